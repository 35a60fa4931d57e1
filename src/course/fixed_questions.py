"""Questions with one answer for everyone: a choice, several, a number or a short text."""

import unicodedata
from dataclasses import dataclass, replace
from string import ascii_lowercase

from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from .exercises.dice import Dice
from .exercises.questions import Form, words
from .kinds import Exercise
from .numbers import read_number, same_number
from .work import Work


@dataclass(frozen=True, kw_only=True, eq=False)
class FixedQuestion(Exercise):
    """The first answer counts."""

    marks: float = 1
    answer: str = ""  # As it is saved. The learners' copy of an assignment has none, and no `why`.
    also_right: tuple[str, ...] = ()
    why: str = ""

    def matches(self, saved: str, right: str) -> bool:
        return saved == right

    def accepting(self, answer: str) -> "FixedQuestion":
        """A copy in which `answer`, as the instructor writes it, is right too."""
        return replace(self, also_right=(*self.also_right, answer))

    def is_final(self, work: Work) -> bool:
        return self.is_done(work)

    def is_right(self, work: Work) -> bool:
        saved = work.answers.get(self.name, "")
        return any(self.matches(saved, each) for each in (self.answer, *self.also_right) if each)

    def reply(self, work: Work) -> str:
        if not self.answer:
            return "Saved. Your instructor has the answer."
        verdict = "Right:" if self.is_right(work) else "Not quite. The answer is:"
        return f"{verdict} {self.answer}\n{self.why}".strip()


@dataclass(frozen=True, kw_only=True, eq=False)
class MultipleChoice(FixedQuestion):
    """Each learner sees the choices in an order of their own, so their texts are what is saved."""

    kind = "choice"
    choices: tuple[str, ...]

    def lettered(self, work: Work) -> dict[str, str]:
        order = Dice(work.learner, self.name).shuffled(self.choices)
        return dict(zip(ascii_lowercase, order, strict=False))

    def text(self, work: Work) -> str:
        choices = (f"{letter}) {choice}" for letter, choice in self.lettered(work).items())
        return "\n".join([self.ask, "", *choices])

    def form(self, work: Work) -> Form:
        return Form(f"one of: {', '.join(self._letters)}", self._read, self._letters)

    def stored(self, work: Work, typed: str) -> str:
        """`c a` gives the texts of those two choices, sorted, each on a line."""
        chosen = self._read(super().stored(work, typed)) or ""
        lettered = self.lettered(work)
        return "\n".join(sorted(lettered[letter] for letter in chosen))

    def can_read(self, work: Work) -> bool:
        return set(work.answers[self.name].split("\n")) <= set(self.choices)

    def accepting(self, answer: str) -> FixedQuestion:
        """Several choices are written as `one + another`."""
        chosen = [answer] if answer in self.choices else answer.split(" + ")
        for each in chosen:
            if each not in self.choices:
                raise InputError(f"write the text of a choice; {suggestion(each, self.choices)}")
        return super().accepting("\n".join(sorted(chosen)))

    @property
    def _letters(self) -> tuple[str, ...]:
        return tuple(ascii_lowercase[: len(self.choices)])

    def _read(self, typed: str) -> str | None:
        letter = " ".join(words(typed))
        return letter if letter in self._letters else None


class SeveralChoices(MultipleChoice):
    """The marks are for all of the right choices and no other."""

    kind = "several"

    def form(self, work: Work) -> Form:
        how = f"the letter of each that fits, from a to {self._letters[-1]}, with spaces between"
        return Form(how, self._read, self._letters, several=True)

    def _read(self, typed: str) -> str | None:
        said = [word for word in words(typed) if word != "and"]
        # `ac` is two letters, but `bad` is more likely a word.
        in_order = all(list(word) == sorted(set(word)) for word in said)
        chosen = set("".join(said))
        return (
            "".join(sorted(chosen)) if in_order and chosen and chosen <= {*self._letters} else None
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class NumberQuestion(FixedQuestion):
    kind = "number"
    tolerance: float = 0

    def form(self, work: Work) -> Form:
        return Form("a number, as in: 1250, 0.4, 40% or 2/5", read_number)

    def accepting(self, answer: str) -> FixedQuestion:
        if read_number(answer) is None:
            raise InputError(f"{answer[:40]!r} is not a number")
        return super().accepting(answer)

    def matches(self, saved: str, right: str) -> bool:
        return same_number(saved, right, self.tolerance)


class TextQuestion(FixedQuestion):
    kind = "text"

    def form(self, work: Work) -> Form:
        return Form("a word or a few", _plain_text)

    def matches(self, saved: str, right: str) -> bool:
        return _plain_text(saved) == _plain_text(right) or same_number(saved, right)

    def mistakes(self, work: Work) -> list[str]:
        return [_plain_text(work.answers[self.name]) or ""]


def _plain_text(typed: str) -> str | None:
    """Case, spacing, quotes and a full stop do not count: `"Silent  Error."` is `silent error`."""
    text = " ".join(unicodedata.normalize("NFKC", typed).casefold().replace("’", "'").split())
    return text.rstrip(".").strip(" \"'“”‘«»`").rstrip(".") or text or None
