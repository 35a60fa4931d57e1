"""The kinds of exercise. The terminal, the worksheet, the lab and `grade` ask each how it behaves.

They tell apart only the three ways to answer: a file to `Edit`, a line in a `form`, or a paragraph.
To add a kind, subclass `Exercise`, override what differs, and list it in `syllabus`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from textwrap import indent
from typing import Any, ClassVar, cast

from ..plumbing.errors import InputError
from ..plumbing.paths import LESSON
from .exercises import coding, contrasts, format1, puzzles, repairs, shares, toy
from .exercises.dice import Dice
from .exercises.questions import Form, Question, Script
from .work import Work
from .work_limit import TOO_SLOW, TooMuchWork, limited_work

# What makes a learner's own question or cases from an exercise's script.
_BUILDERS: dict[str, Callable[[Dice, Script], Any]] = {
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
    "code-is-amount": coding.is_amount,
    "code-outcome": coding.outcome,
    "code-field-accuracy": coding.field_accuracy,
    "code-decode": coding.strict_decode,
    "code-mask": coding.mask,
    "repair-ticket": repairs.ticket_schema,
    "repair-date": repairs.date_schema,
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Exercise:
    """By default any text answers it, the learner may improve it, and it earns nothing."""

    kind: ClassVar[str]
    by_hand: ClassVar[bool] = False  # Its marks come from the instructor, not from `is_right`.

    name: str
    title: str = ""  # For a heading. With none, the name serves.
    episode: int = 0  # 0: an instructor's own question that belongs to none.
    ask: str = ""
    rule: str = ""
    rows: Sequence[Sequence[Any]] = ()
    hints: tuple[str, ...] = ()
    marks: float = 0
    required: bool = False  # The course is not complete without it, though it may earn nothing.
    rubric: str = ""  # What earns the marks, for whoever gives them by hand.
    needs: str = ""  # The exercise that must be answered first.
    formats: tuple[int, ...] = ()  # The formats of work whose course has it. Empty: all.
    optional_in: tuple[int, ...] = ()  # The formats whose whole course gives no marks for it.

    @property
    def page(self) -> Path | None:
        return episode_page(self.episode)

    @property
    def optional(self) -> bool:
        """The course is complete without it."""
        return not (self.marks or self.required)

    def text(self, work: Work) -> str:
        return self.ask

    def form(self, work: Work) -> Form | None:
        """How to type an answer of one line. None for a paragraph or a file."""
        return None

    def stored(self, work: Work, typed: str) -> str:
        """What to save for `typed`. Raises InputError for what is no answer at all."""
        form = self.form(work)
        if form and form.read(typed) is None:
            raise InputError(f"type {form.how}")
        return typed

    def store(self, work: Work, answer: str) -> None:
        work.answers[self.name] = answer

    def obstacle(self, work: Work, folder: Path) -> str | None:
        """What the learner must do first. It may take results from `folder` into `work`."""
        return None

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


@lru_cache(maxsize=128)
def _built(exercise: Exercise, learner: str, work_format: int, *variation: int) -> Any:
    older = format1.QUESTIONS if work_format == 1 else {}
    build = older.get(exercise.name) or _BUILDERS[exercise.name]
    script = Script(exercise.ask, exercise.rule, exercise.rows)
    return build(Dice(learner, exercise.name, *variation), script)


@dataclass(frozen=True, kw_only=True, eq=False)
class Prediction(Exercise):
    """A question built from the learner's id. The first answer counts."""

    kind = "prediction"
    marks: float = 1

    def question(self, work: Work, variation: int = 0) -> Question:
        """Variation 0 is the one that counts; the others are practice."""
        return cast(Question, _built(self, work.learner, work.format, variation))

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


@dataclass(frozen=True, kw_only=True, eq=False)
class Edit(Exercise):
    """A file to repair, as often as it takes. What is saved is its text when last checked."""

    @property
    def starter(self) -> Path:
        raise NotImplementedError

    def tried(self, work: Work, path: Path, source: str) -> tuple[str, list[str] | None]:
        """What to tell the learner about the file at `path`, and any results to save."""
        raise NotImplementedError


def _tally(cases: int, failed: Sequence[str]) -> str:
    passed = f"{cases - len(failed)} of {cases} cases pass."
    return f"{passed} The first that fails:\n{failed[0]}" if failed else passed


@dataclass(frozen=True, kw_only=True, eq=False)
class Code(Edit):
    """A function to repair. Only the learner runs it, so the instructor reads it and marks it."""

    kind = "code"
    by_hand = True
    rubric: str = "The code follows the rule in general, and not the listed cases one by one."

    @property
    def function(self) -> str:
        return self.name.removeprefix("code-").replace("-", "_")

    @property
    def starter(self) -> Path:
        return LESSON / "starters" / f"{self.function}.py"

    def cases(self, work: Work) -> list[coding.CodeCase]:
        return cast(list[coding.CodeCase], _built(self, work.learner, work.format))

    def tried(self, work: Work, path: Path, source: str) -> tuple[str, list[str]]:
        cases = self.cases(work)
        results, printed = coding.run_file(path, cases)
        told = _tally(len(cases), coding.failures(self.function, cases, results))
        if self.function == "mask":
            masks = dict(zip((case.argument for case in cases), results, strict=False))
            told += f"\n\n{toy.watched(masks)}"
        if printed.strip():
            told += f"\n\nYour code printed:\n{indent(printed.rstrip(), '  ')}"
        return told, results

    def is_done(self, work: Work) -> bool:
        results = work.results.get(self.name)
        return bool(results) and results == [case.result for case in self.cases(work)]

    def context(self, work: Work) -> str:
        cases = self.cases(work)
        failed = coding.failures(self.function, cases, work.results.get(self.name, []))
        right = f"{len(cases) - len(failed)} of {len(cases)}"
        return f"Not run here. Of the results that the learner reports, {right} are right."


def _schema_failures(
    source: str, cases: list[repairs.SchemaCase]
) -> list[tuple[repairs.SchemaCase, str]]:
    with limited_work("the schema"):
        return repairs.failures(source, cases)


@dataclass(frozen=True, kw_only=True, eq=False)
class Repair(Edit):
    """A schema to repair. It is data, so grading tries it again."""

    kind = "schema"
    marks: float = 1

    @property
    def starter(self) -> Path:
        return LESSON / "starters" / f"{self.name.removeprefix('repair-')}.schema.json"

    def cases(self, work: Work) -> list[repairs.SchemaCase]:
        return cast(list[repairs.SchemaCase], _built(self, work.learner, work.format))

    def text(self, work: Work) -> str:
        listed = (f"  {case.wanted}  {case.answer}" for case in self.cases(work))
        return "\n".join([self.ask, "", *listed])

    def tried(self, work: Work, path: Path, source: str) -> tuple[str, None]:
        cases = self.cases(work)
        failed = [
            f"  {case.answer}\n    was {result}\n    rule: {case.rule}"
            for case, result in _schema_failures(source, cases)
        ]
        return _tally(len(cases), failed), None

    def is_done(self, work: Work) -> bool:
        return self.name in work.answers and not self.mistakes(work)

    def is_right(self, work: Work) -> bool:
        return self.is_done(work)

    def mistakes(self, work: Work) -> list[str]:
        try:
            failed = _schema_failures(work.answers[self.name], self.cases(work))
        except TooMuchWork:
            return [TOO_SLOW]
        except InputError:
            return ["it is not a schema"]
        return [f"{case.about}: {result.split()[0]}" for case, result in failed]


@dataclass(frozen=True, kw_only=True, eq=False)
class Written(Exercise):
    kind = "written"
    by_hand = True
    marks: float = 1
