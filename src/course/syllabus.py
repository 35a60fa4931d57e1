"""The course's exercises in order, from lesson/exercises.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..plumbing.paths import LESSON
from .experiment import STEPS
from .kinds import Choice, Code, Exercise, Prediction, Repair, Written
from .work import WORK_FORMAT

_KINDS = {each.kind: each for each in (Prediction, Choice, Code, Repair, Written)}


def exercise_from(name: str, table: Mapping[str, Any]) -> Exercise:
    """`kind` chooses the class, and every other key is one of its fields."""
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
    }
    kind = fields.pop("kind")
    return (STEPS.get(name) or _KINDS[kind])(name=name, **fields)


@cache
def exercises(work_format: int = WORK_FORMAT) -> tuple[Exercise, ...]:
    tables = tomllib.loads((LESSON / "exercises.toml").read_text(encoding="utf-8"))
    every = (exercise_from(name, table) for name, table in tables.items())
    return tuple(each for each in every if not each.formats or work_format in each.formats)
