"""The kinds of exercise. `learn` and `grade` ask an exercise how it behaves.

To add a kind, subclass `Exercise`, override what differs, and list it in `syllabus.KINDS`.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import ClassVar

from ..plumbing.errors import InputError
from ..plumbing.paths import LESSON
from . import experiment
from .exercises import coding, contrasts, format1, puzzles, repairs, shares, toy
from .exercises.dice import Dice
from .exercises.questions import OUTCOME, Form, Question, one_of, shown
from .work import Work


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """By default any text answers it, the learner may improve it, and it earns nothing."""

    kind: ClassVar[str]
    by_hand: ClassVar[bool] = False  # Its marks come from the instructor, not from `is_right`.

    name: str
    episode: int = 0  # 0: an instructor's own question that belongs to none.
    ask: str = ""
    hints: tuple[str, ...] = ()
    marks: float = 0
    needs: str = ""  # The exercise that must be answered first.
    formats: tuple[int, ...] = ()  # The formats of work whose course has it. Empty: all.

    @property
    def page(self) -> Path | None:
        return episode_page(self.episode)

    @property
    def optional(self) -> bool:
        """The course is complete without it."""
        return not self.marks

    def text(self, work: Work) -> str:
        return self.ask

    def form(self, work: Work) -> Form | None:
        """None where any text will do."""
        return None

    def stored(self, work: Work, typed: str) -> str:
        """What to save for `typed`. Raises InputError for what is no answer at all."""
        if (form := self.form(work)) and form.read(typed) is None:
            raise InputError(f"type {form.how}")
        return typed

    def is_done(self, work: Work) -> bool:
        return self.name in work.answers

    def is_final(self, work: Work) -> bool:
        """Whether the saved answer can no longer be changed."""
        return False

    def is_right(self, work: Work) -> bool:
        """Whether the saved answer earns the marks. Grading calls it, so it runs no saved code."""
        return False

    def reply(self, work: Work) -> str:
        """What the learner is told about the saved answer."""
        return "Saved."

    def mistakes(self, work: Work) -> list[str]:
        """What is wrong with the saved answer, in words that can be counted across a class."""
        return [work.answers[self.name]]

    def context(self, work: Work) -> str:
        """What whoever marks it by hand should see beside the answer."""
        return ""


@cache
def episode_page(episode: int) -> Path | None:
    return next(LESSON.glob(f"{episode:02}-*.md"), None)


QUESTIONS: dict[str, Callable[[Dice], Question]] = {
    "valid-and-wrong": contrasts.valid_and_wrong,
    "absent-amount": contrasts.absent_amount,
    "duplicate-key": contrasts.duplicate_key,
    "almost-an-integer": contrasts.almost_an_integer,
    "wrapped": contrasts.wrapped,
    "envelope": contrasts.envelope,
    "field-accuracy": shares.field_accuracy,
    "exact": shares.exact,
    "silent-share": shares.silent_share,
    "in-the-text": shares.in_the_text,
    "next-token": puzzles.next_token,
    "find-the-error": puzzles.find_the_error,
    "threshold": puzzles.threshold,
}


@dataclass(frozen=True, kw_only=True)
class Prediction(Exercise):
    """A question built from the learner's id. The first answer counts."""

    kind = "prediction"
    marks: float = 1

    def question(self, work: Work, variation: int = 0) -> Question:
        """Variation 0 is the one that counts; the others are practice."""
        return _question(self.name, work.learner, work.format, variation)

    def text(self, work: Work) -> str:
        return self.question(work).text

    def form(self, work: Work) -> Form:
        return self.question(work).form

    def is_final(self, work: Work) -> bool:
        return self.is_done(work)

    def is_right(self, work: Work) -> bool:
        return self.question(work).is_right(work.answers.get(self.name, ""))

    def reply(self, work: Work) -> str:
        return self.question(work).explain(work.answers[self.name])

    def mistakes(self, work: Work) -> list[str]:
        return self.question(work).mistakes(work.answers[self.name])


@lru_cache(maxsize=128)
def _question(name: str, learner: str, work_format: int, variation: int) -> Question:
    if work_format == 1 and name in format1.QUESTIONS:
        return format1.QUESTIONS[name](Dice(learner, name, variation))
    return QUESTIONS[name](Dice(learner, name, variation))


@dataclass(frozen=True, kw_only=True)
class Choice(Exercise):
    """Multiple choice, in an order of the learner's own. The choice's text is what is saved."""

    kind = "choice"
    marks: float = 1
    choices: tuple[str, ...]
    answer: str = ""  # Left out of the learners' copy of an assignment, and so is `why`.
    why: str = ""

    def lettered(self, work: Work) -> dict[str, str]:
        order = Dice(work.learner, self.name).shuffled(self.choices)
        return dict(zip(ascii_lowercase, order, strict=False))

    def text(self, work: Work) -> str:
        choices = (f"{letter}) {choice}" for letter, choice in self.lettered(work).items())
        return "\n".join([self.ask, "", *choices])

    def form(self, work: Work) -> Form:
        return one_of(*ascii_lowercase[: len(self.choices)])

    def stored(self, work: Work, typed: str) -> str:
        return self.lettered(work)[str(self.form(work).read(super().stored(work, typed)))]

    def is_final(self, work: Work) -> bool:
        return self.is_done(work)

    def is_right(self, work: Work) -> bool:
        return work.answers.get(self.name) == self.answer

    def reply(self, work: Work) -> str:
        if not self.answer:
            return "Saved. Your instructor has the answer."
        verdict = "Right:" if self.is_right(work) else "Not quite. The answer is:"
        return f"{verdict} {self.answer}\n{self.why}".strip()


CASES: dict[str, Callable[[Dice], list[coding.Case]]] = {
    "code-is-amount": coding.is_amount,
    "code-outcome": coding.outcome,
    "code-field-accuracy": coding.field_accuracy,
    "code-decode": coding.strict_decode,
    "code-mask": toy.cases,
}


@dataclass(frozen=True, kw_only=True)
class Edit(Exercise, ABC):
    """A file to repair, as often as it takes. What is saved is its text when last checked."""

    @property
    @abstractmethod
    def starter(self) -> Path: ...

    @abstractmethod
    def tried(self, work: Work, path: Path, source: str) -> tuple[str, list[str] | None]:
        """What to tell the learner about the file at `path`, and any results to save."""


def _tally(cases: int, failed: Sequence[str]) -> str:
    first = [" The first that fails:", failed[0]] if failed else []
    return f"{cases - len(failed)} of {cases} cases pass." + "\n".join(first)


@dataclass(frozen=True, kw_only=True)
class Code(Edit):
    """A function to repair. Only the learner runs it, so the instructor reads it and marks it."""

    kind = "code"
    by_hand = True

    @property
    def function(self) -> str:
        return self.name.removeprefix("code-").replace("-", "_")

    @property
    def starter(self) -> Path:
        return LESSON / "starters" / f"{self.function}.py"

    def cases(self, work: Work) -> list[coding.Case]:
        return _cases(self.name, work.learner)

    def tried(self, work: Work, path: Path, source: str) -> tuple[str, list[str]]:
        cases = self.cases(work)
        results = coding.run_file(path, cases)
        told = _tally(len(cases), coding.failures(self.function, cases, results))
        return f"{told}\n\n{toy.watched(results)}" if self.function == "mask" else told, results

    def is_done(self, work: Work) -> bool:
        results = work.results.get(self.name)
        return bool(results) and results == [case.result for case in self.cases(work)]

    def context(self, work: Work) -> str:
        cases = self.cases(work)
        failed = coding.failures(self.function, cases, work.results.get(self.name, []))
        right = f"{len(cases) - len(failed)} of {len(cases)}"
        return f"Not run here. Of the results that the learner reports, {right} are right."


@lru_cache(maxsize=32)
def _cases(name: str, learner: str) -> list[coding.Case]:
    return CASES[name](Dice(learner, name))


REPAIRS: dict[str, Callable[[Dice], list[repairs.Case]]] = {
    "repair-ticket": repairs.ticket_schema,
    "repair-date": repairs.date_schema,
}


@dataclass(frozen=True, kw_only=True)
class Repair(Edit):
    """A schema to repair. It is data, so grading tries it again."""

    kind = "schema"
    marks: float = 1

    @property
    def starter(self) -> Path:
        return LESSON / "starters" / f"{self.name.removeprefix('repair-')}.schema.json"

    def cases(self, work: Work) -> list[repairs.Case]:
        return REPAIRS[self.name](Dice(work.learner, self.name))

    def text(self, work: Work) -> str:
        return f"{self.ask}\n\n{repairs.listed(self.cases(work))}"

    def tried(self, work: Work, path: Path, source: str) -> tuple[str, None]:
        cases = self.cases(work)
        failed = [
            f"  {json.dumps(case.answer)}\n    was {result}\n    rule: {case.rule}"
            for case, result in repairs.failures(source, cases)
        ]
        return _tally(len(cases), failed), None

    def is_done(self, work: Work) -> bool:
        return self.name in work.answers and not self.mistakes(work)

    def is_right(self, work: Work) -> bool:
        return self.is_done(work)

    def mistakes(self, work: Work) -> list[str]:
        try:
            failed = repairs.failures(work.answers[self.name], self.cases(work))
        except InputError:
            return ["it is not a schema"]
        return [f"{case.about}: {'refused' if case.accepted else 'accepted'}" for case, _ in failed]


@dataclass(frozen=True, kw_only=True)
class Written(Exercise):
    kind = "written"
    by_hand = True
    marks: float = 1

    def context(self, work: Work) -> str:
        return experiment.account(work) if self.name == experiment.CONCLUSION else ""


@dataclass(frozen=True, kw_only=True)
class Experiment(Exercise):
    """The rewording, its label and the forecast. None can change once a result could be seen."""

    kind = "experiment"

    @property
    def optional(self) -> bool:
        return False

    def text(self, work: Work) -> str:
        if self.name == experiment.REWORD:
            return f"{shown(experiment.ticket_of(work.learner))}\n\n{self.ask}"
        wording = work.answers.get(experiment.REWORD)
        if wording and self.name == experiment.RELABEL:
            return f"{shown(experiment.ticket_of(work.learner))}\n  Yours   {wording}\n\n{self.ask}"
        return f"  Yours   {wording}\n\n{self.ask}" if wording else self.ask

    def form(self, work: Work) -> Form | None:
        return {experiment.RELABEL: experiment.LABEL, experiment.FORECAST: OUTCOME}.get(self.name)

    def stored(self, work: Work, typed: str) -> str:
        original = experiment.ticket_of(work.learner).text
        if self.name == experiment.REWORD and typed.split() == original.split():
            raise InputError("that is the same ticket: change its wording")
        return super().stored(work, typed)

    def is_final(self, work: Work) -> bool:
        return experiment.FORECAST in work.answers and self.is_done(work)

    def reply(self, work: Work) -> str:
        return experiment.about_label(work) if self.name == experiment.RELABEL else "Saved."
