"""What "valid" and "the same" mean for a task: by its schema, or by r4's stricter checker."""

from collections.abc import Hashable
from typing import Any

from .. import structure
from ..schema.fields import Field, all_fields, alternatives, types_of, whole
from ..schema.validator import identity, violations
from .task import Task


def is_valid(task: Task, value: object) -> bool:
    if task.checker == "r4":
        return structure.valid(value)
    return not violations(task.schema, value)


def same(task: Task, actual: object, expected: object) -> bool:
    """Whether one leaf of an answer matches its label."""
    if task.checker == "r4":
        return type(actual) is type(expected) and actual == expected
    return comparable(actual) == comparable(expected)


def comparable(leaf: object) -> Hashable:
    """Equal for two leaves that are the same: runs of white space do not count."""
    return " ".join(leaf.split()) if isinstance(leaf, str) else identity(leaf)


def lists_of(schema: dict[str, Any]) -> list[Field]:
    """The fields that are lists, and not tuples. A list at the top level has the path ""."""
    return [field for field in (whole(schema), *all_fields(schema)) if _list_options(field)]


def unordered_lists(task: Task) -> frozenset[str]:
    """The paths of the lists whose order does not count: those so named, and every set."""
    sets = (
        field.path
        for field in lists_of(task.schema)
        if all(option.get("uniqueItems") for option in _list_options(field))
    )
    return frozenset((*task.unordered, *sets))


def _list_options(field: Field) -> list[dict[str, Any]]:
    arrays = [option for option in alternatives(field.schema) if "array" in types_of(option)]
    return [option for option in arrays if "prefixItems" not in option]


def complaint(task: Task, value: object) -> str | None:
    """Why `value` is not valid, in one line; None if it is."""
    if is_valid(task, value):
        return None
    found = violations(task.schema, value)
    return "; ".join(map(str, found[:3])) or "r4's checker takes no 1.0 for an integer"
