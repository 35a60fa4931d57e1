"""The exercises in order. Their words are in lesson/exercises.toml; their answers are computed."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from ..errors import InputError
from ..paths import LESSON
from ..tasks.reading import letters, suggestion
from . import batches, coding, single
from .dice import Dice
from .questions import Question

_QUESTIONS: dict[str, Callable[[Dice], Question]] = {
    "valid-and-wrong": single.valid_and_wrong,
    "absent-amount": single.absent_amount,
    "null-in-quotes": single.null_in_quotes,
    "missing-key": single.missing_key,
    "extra-key": single.extra_key,
    "allowed-values": single.allowed_values,
    "duplicate-key": single.duplicate_key,
    "not-a-number": single.not_a_number,
    "almost-an-integer": single.almost_an_integer,
    "wrapped": single.wrapped,
    "envelope": single.envelope,
    "grammar": single.grammar,
    "field-accuracy": batches.field_accuracy,
    "exact": batches.exact,
    "silent-share": batches.silent_share,
    "planted": single.planted,
    "in-the-text": batches.in_the_text,
}
_CASES: dict[str, Callable[[Dice], list[coding.Case]]] = {
    "code-is-amount": coding.is_amount,
    "code-outcome": coding.outcome,
    "code-field-accuracy": coding.field_accuracy,
}
# The closing experiment's three steps. Each needs the one before.
REWORD, FORECAST, CONCLUSION = "reword", "forecast", "why-result"

Kind = Literal["prediction", "code", "written", "experiment"]


@dataclass(frozen=True)
class Exercise:
    name: str
    episode: int
    kind: Kind
    hints: list[str]
    ask: str = ""  # A prediction builds its own text.
    marks: int = 0  # What an instructor may give. A prediction is one point, given by `grade`.

    def question(self, learner: str, variation: int = 0) -> Question:
        """Variation 0 is the one that counts; the others are practice."""
        return _QUESTIONS[self.name](Dice(learner, self.name, variation))

    def is_right(self, learner: str, answers: Mapping[str, str]) -> bool:
        return self.question(learner).is_right(answers.get(self.name, ""))

    def cases(self, learner: str) -> list[coding.Case]:
        return _cases(self.name, learner)

    def passes(self, learner: str, results: Mapping[str, list[str]]) -> bool:
        return results.get(self.name) == [case.result for case in self.cases(learner)]

    @property
    def function(self) -> str:
        return self.name.removeprefix("code-").replace("-", "_")

    @property
    def starter(self) -> Path:
        return LESSON / "starters" / f"{self.function}.py"

    @property
    def page(self) -> Path:
        return _page(self.episode)


@lru_cache(maxsize=len(_CASES))
def _cases(name: str, learner: str) -> list[coding.Case]:
    return _CASES[name](Dice(learner, name))


@cache
def _page(episode: int) -> Path:
    return next(LESSON.glob(f"{episode:02}-*.md"))


@cache
def exercises() -> tuple[Exercise, ...]:
    tables = tomllib.loads((LESSON / "exercises.toml").read_text(encoding="utf-8"))
    return tuple(Exercise(name, **table) for name, table in tables.items())


def of_kind(*kinds: Kind) -> list[Exercise]:
    return [exercise for exercise in exercises() if exercise.kind in kinds]


def find(name: str) -> Exercise:
    """By its name, however it is typed, or by its number."""
    for number, exercise in enumerate(exercises(), start=1):
        if letters(name) in (letters(exercise.name), str(number)):
            return exercise
    names = [exercise.name for exercise in exercises()]
    raise InputError(f"no exercise {name[:40]!r}; {suggestion(name, names)}")
