"""What a class is to do, and for how many marks: the whole course, or an instructor's choice."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from ..plumbing.errors import InputError
from ..plumbing.parsing import letters, suggestion
from .kinds import Exercise
from .syllabus import exercises
from .work import WORK_FORMAT

_Kind = TypeVar("_Kind", bound=Exercise)


@dataclass(frozen=True)
class LateRule:
    """What late work loses, in per cent of the assignment's marks."""

    percent: float = 0
    percent_per_day: float = 0


@dataclass(frozen=True)
class Assignment:
    exercises: tuple[Exercise, ...]
    title: str = ""  # Empty only for the whole course with no file.
    due: datetime | None = None
    late: LateRule = LateRule()
    source: str = ""  # The file's text.

    @property
    def out_of(self) -> float:
        return sum(exercise.marks for exercise in self.exercises)

    @property
    def deadline(self) -> str:
        return (
            f"Your work is due by {self.due:%Y-%m-%d %H:%M %Z}".rstrip() + "." if self.due else ""
        )

    def set_for(self, work_format: int) -> "Assignment":
        """With no file, work is held to the course as it was in its format."""
        return self if self.title else replace(self, exercises=exercises(work_format))

    def of_kind(self, kind: type[_Kind]) -> list[_Kind]:
        return [exercise for exercise in self.exercises if isinstance(exercise, kind)]

    def find(self, name: str) -> Exercise:
        """By its name, however it is typed, or by its number."""
        for number, exercise in enumerate(self.exercises, start=1):
            if letters(name) in (letters(exercise.name), str(number)):
                return exercise
        names = [exercise.name for exercise in self.exercises]
        where = f" in the assignment {self.title!r}" if self.title else ""
        raise InputError(f"no exercise {name[:40]!r}{where}; {suggestion(name, names)}")


def whole_course(work_format: int = WORK_FORMAT) -> Assignment:
    return Assignment(exercises(work_format))
