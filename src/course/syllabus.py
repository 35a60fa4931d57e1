"""The course's exercises in order, from lesson/exercises.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from ..plumbing.paths import LESSON
from . import capstone, experiment
from .fixed_questions import MultipleChoice
from .kinds import Code, Exercise, Prediction, Repair, Written
from .work import WORK_FORMAT

_KINDS = {each.kind: each for each in (Prediction, MultipleChoice, Code, Repair, Written)}
_STEPS: dict[str, type[Exercise]] = {**experiment.STEPS, **capstone.STEPS}


def exercise_from(name: str, table: Mapping[str, Any]) -> Exercise:
    """`kind` chooses the class, and every other key is one of its fields."""
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
    }
    kind = fields.pop("kind")
    return (_STEPS.get(name) or _KINDS[kind])(name=name, **fields)


@cache
def catalogue(work_format: int = WORK_FORMAT) -> tuple[Exercise, ...]:
    """What an assignment can choose from, each exercise with its full marks."""
    tables = tomllib.loads((LESSON / "exercises.toml").read_text(encoding="utf-8"))
    every = (exercise_from(name, table) for name, table in tables.items())
    return tuple(each for each in every if not each.formats or work_format in each.formats)


@cache
def exercises(work_format: int = WORK_FORMAT) -> tuple[Exercise, ...]:
    """The whole course, as it is for work in this format."""
    return tuple(
        replace(each, marks=0, required=False) if work_format in each.optional_in else each
        for each in catalogue(work_format)
    )
