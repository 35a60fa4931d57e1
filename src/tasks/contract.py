"""What "valid" and "the same" mean for a task: by its schema, or by r4's stricter checker."""

from .. import structure
from .task import Task
from .validator import identity, violations


def is_valid(task: Task, value: object) -> bool:
    if task.checker == "r4":
        return structure.valid(value)
    return not violations(task.schema, value)


def same(task: Task, actual: object, expected: object) -> bool:
    """Whether one leaf of an answer matches its label."""
    if task.checker == "r4":
        return type(actual) is type(expected) and actual == expected
    if isinstance(actual, str) and isinstance(expected, str):
        return actual.split() == expected.split()
    return identity(actual) == identity(expected)


def complaint(task: Task, value: object) -> str | None:
    """Why `value` is not valid, in one line; None if it is."""
    if is_valid(task, value):
        return None
    found = violations(task.schema, value)
    return "; ".join(map(str, found[:3])) or "r4's checker takes no 1.0 for an integer"
