"""The explanations and code that an instructor marks. A mark belongs to the text that earned it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...plumbing.errors import InputError
from ..assignment import Assignment
from ..work import Work


@dataclass(frozen=True)
class Item:
    exercise: str
    learner: str
    answer: str
    context: str
    mark: float | None
    out_of: float
    comment: str
    key: str  # Ties a mark to the very text that earned it, however the sheet is sorted.


def items_of(
    learner: str, work: Work, assignment: Assignment, entered: Mapping[str, Item]
) -> list[Item]:
    items = []
    for exercise in assignment.exercises:
        answer = work.answers.get(exercise.name, "").strip()
        if answer and exercise.by_hand and exercise.marks:
            context = exercise.context(work)
            digest = hashlib.sha256(repr((work.learner, exercise.name, answer)).encode())
            key = f"v1-{digest.hexdigest()[:16]}"
            earlier = entered.get(key)
            mark, comment = (earlier.mark, earlier.comment) if earlier else (None, "")
            items.append(
                Item(exercise.name, learner, answer, context, mark, exercise.marks, comment, key)
            )
    return items


def read_points(typed: str, most: float, where: str) -> float:
    if re.fullmatch(r"[0-9]{1,6}([.,][0-9]{1,3})?|[.,][0-9]{1,2}", typed):
        points = float(typed.replace(",", "."))
        if points <= tidy(most):
            return tidy(points)
    raise InputError(f"{where}: the mark {typed[:20]!r} is not a number from 0 to {tidy(most)}")


def tidy(points: float) -> float:
    """2 rather than 2.0, and no binary dust after a sum."""
    points = round(points, 3)
    return int(points) if points == int(points) else points
