"""The explanations and code that an instructor marks. A mark belongs to the text that earned it."""

import hashlib
from dataclasses import dataclass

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


def items_of(work: Work, assignment: Assignment, entered: dict[str, Item]) -> list[Item]:
    items = []
    for exercise in assignment.exercises:
        if exercise.by_hand and (answer := work.answers.get(exercise.name, "").strip()):
            context = exercise.context(work)
            digest = hashlib.sha256(repr((work.learner, exercise.name, answer)).encode())
            key = f"v1-{digest.hexdigest()[:16]}"
            earlier = entered.get(key)
            mark, comment = (earlier.mark, earlier.comment) if earlier else (None, "")
            items.append(
                Item(
                    exercise.name, work.learner, answer, context, mark, exercise.marks, comment, key
                )
            )
    return items


def tidy(points: float) -> float:
    """2 rather than 2.0, and no binary dust after a sum."""
    return int(points) if points == int(points) else round(points, 3)
