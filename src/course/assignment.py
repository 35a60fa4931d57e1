"""What a class is to do, and for how many marks: the whole course, or an instructor's choice."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from ..plumbing.errors import InputError
from ..plumbing.parsing import letters, suggestion
from .kinds import Exercise
from .syllabus import exercises
from .work import WORK_FORMAT

WORK_FORMATS = range(1, WORK_FORMAT + 1)

_Kind = TypeVar("_Kind", bound=Exercise)


@dataclass(frozen=True)
class LateRule:
    """What late work loses, in per cent of the assignment's marks."""

    percent: float = 0
    percent_per_day: float = 0


@dataclass(frozen=True)
class Assignment:
    # Work keeps the exercises of the format that it was begun in.
    by_format: Mapping[int, tuple[Exercise, ...]]
    title: str = ""  # Empty only for the whole course with no file.
    due: datetime | None = None
    late: LateRule = LateRule()
    source: str = ""  # The file's text.
    work_format: int = WORK_FORMAT

    @property
    def exercises(self) -> tuple[Exercise, ...]:
        return self.by_format[self.work_format]

    @cached_property
    def in_any_format(self) -> dict[str, Exercise]:
        """By name, each as the newest format that marks it has it."""
        found = {each.name: each for each in self.exercises}
        for work_format in reversed(WORK_FORMATS):
            for each in self.by_format[work_format]:
                if each.name not in found or (each.marks and not found[each.name].marks):
                    found[each.name] = each
        return found

    @cached_property
    def out_of(self) -> float:
        return sum(exercise.marks for exercise in self.exercises)

    @property
    def deadline(self) -> str:
        if not self.due:
            return ""
        return f"Your work is due by {self.due:%Y-%m-%d %H:%M %Z}".rstrip() + "."

    def set_for(self, work_format: int) -> "Assignment":
        return self if work_format == self.work_format else replace(self, work_format=work_format)

    def changed(self, name: str, change: Callable[[Exercise], Exercise]) -> "Assignment":
        """A copy in which the exercise of that name has been through `change`."""
        by_format = {
            work_format: tuple(change(each) if each.name == name else each for each in some)
            for work_format, some in self.by_format.items()
        }
        return replace(self, by_format=by_format)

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
    by_format = {each: exercises(each) for each in WORK_FORMATS}
    return Assignment(by_format, work_format=work_format)
