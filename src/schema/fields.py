"""A schema seen as fields, and a value seen as leaves. Both are addressed by dotted paths.

A list's items are one field, `lines.*`; a tuple's members are a field each, `point.0`. In a list
at the top level, the field `*.name` has the leaves `0.name`, `1.name` and so on.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from .references import inlined, merged
from .validator import TYPES, has_type, listed, type_of, violations

ANY_ITEM = "*"


@dataclass(frozen=True)
class Field:
    path: str
    keys: tuple[str, ...]
    types: frozenset[str]  # Without null.
    nullable: bool
    required: bool  # Within its own object or tuple.
    enum: tuple[Any, ...] | None  # Without null.
    title: str | None
    description: str | None
    schema: dict[str, Any]  # Its own, with no `$ref`, and with "X or null" reduced to X.
    dispensable: bool = False  # It, or an object around it, may be null or left out.

    @cached_property
    def _children(self) -> list["Field"]:
        return list(_fields_in(self))


def fields_of(schema: dict[str, Any]) -> tuple[Field, ...]:
    """The fields that hold no other field, in the schema's order."""
    return tuple(field for field in all_fields(schema) if not children(field))


def all_fields(schema: dict[str, Any]) -> Iterator[Field]:
    """Every field, each object or array just before what it holds."""
    return descendants(whole(schema))


def descendants(parent: Field) -> Iterator[Field]:
    for child in children(parent):
        yield child
        yield from descendants(child)


def whole(schema: dict[str, Any]) -> Field:
    """The top level, as a field with an empty path."""
    return _field((), inlined(schema), required=True)


def children(parent: Field) -> list[Field]:
    """What an object or array holds. Alternatives contribute the fields of each."""
    return parent._children.copy()


def _fields_in(parent: Field) -> Iterator[Field]:
    options = alternatives(parent.schema)
    shapes: dict[str, list[Any]] = {}
    for option in options:
        for name, part in _parts_by_key(option).items():
            if part is not False and part not in shapes.get(name, []):
                shapes.setdefault(name, []).append(part)
    demanded = [_required_keys(option) for option in options if shapes]
    for name, parts in shapes.items():
        schema = parts[0] if len(parts) == 1 else {"anyOf": parts}
        required = name == ANY_ITEM or all(name in keys for keys in demanded)
        yield _field((*parent.keys, name), schema, required, parent.dispensable)


def members(option: dict[str, Any]) -> list[dict[str, Any]]:
    """The schemas of a tuple's positions, as far as a value can reach."""
    first = option.get("prefixItems", [])
    reached = first[: int(option.get("maxItems", len(first)))]
    return list(takewhile(lambda part: part is not False, reached))


def least_members(option: dict[str, Any]) -> int:
    """A tuple that does not say how short it may be is asked for whole."""
    count = len(members(option))
    return min(count, int(option.get("minItems", count)))


def _parts_by_key(option: dict[str, Any]) -> dict[str, Any]:
    parts: dict[str, Any] = {str(n): part for n, part in enumerate(members(option))}
    if isinstance(option.get("items"), dict):
        parts[ANY_ITEM] = option["items"]
    return {**option.get("properties", {}), **parts}


def _required_keys(option: dict[str, Any]) -> set[str]:
    return {*option.get("required", ()), *map(str, range(least_members(option)))}


def alternatives(schema: Any) -> list[dict[str, Any]]:
    """The schemas, none with `anyOf`, of which a value must fit one."""
    if schema is False:
        return []
    if "anyOf" not in schema:
        return [schema]
    beside = {key: value for key, value in schema.items() if key != "anyOf"}
    return [merged(option, beside) for part in schema["anyOf"] for option in alternatives(part)]


def choices(option: dict[str, Any]) -> list[Any] | None:
    """The values of `enum` or `const` that the other keywords allow too."""
    values = [option["const"]] if "const" in option else option.get("enum")
    if values is None:
        return None
    rest = {key: value for key, value in option.items() if key != "enum" or "const" in option}
    return [value for value in values if not violations(rest, value)]


def types_of(option: dict[str, Any]) -> list[str]:
    """The types that one alternative is meant to take, null included."""
    values = choices(option)
    if values is not None:
        names = listed(option["type"]) if "type" in option else map(type_of, values)
        return [name for name in dict.fromkeys(names) if any(has_type(v, name) for v in values)]
    if "type" in option:
        return listed(option["type"])
    if "properties" in option or "items" in option or "prefixItems" in option:
        return ["object" if "properties" in option else "array"]
    return [name for name in TYPES if name != "integer"]


def _field(
    keys: tuple[str, ...], schema: dict[str, Any], required: bool, within_dispensable: bool = False
) -> Field:
    every = alternatives(schema)
    options = [option for option in every if set(types_of(option)) - {"null"}]
    if len(options) == 1:
        schema = options[0]
    elif options:
        schema = schema | {"anyOf": options}
    types = frozenset(name for option in every for name in types_of(option))
    lists = [choices(option) for option in options]
    named = tuple(value for each in lists for value in each or () if value is not None)
    return Field(
        path=".".join(keys),
        keys=keys,
        types=types - {"null"},
        nullable="null" in types,
        required=required,
        enum=named if lists and None not in lists else None,
        title=schema.get("title"),
        description=schema.get("description"),
        schema=schema,
        dispensable=within_dispensable or "null" in types or not required,
    )


class FieldIndex:
    """Finds the field that a leaf's path falls under, however many fields there are."""

    def __init__(self, fields: Iterable[Field] = ()):
        self._field: Field | None = None
        self._next: dict[str | None, FieldIndex] = {}  # By step of a path; None is any item.
        for field in fields:
            node = self
            for key in field.keys:
                for step in [None] if key == ANY_ITEM else key.split("."):
                    node = node._next.setdefault(step, FieldIndex())
            node._field = field

    def at(self, path: str) -> Field | None:
        """`items.0.price` finds `items.*.price`. A tuple's own member comes before `*`."""
        nodes = [self]
        for step in path.split("."):
            ways = (step, None) if step.isdecimal() or step == ANY_ITEM else (step,)
            nodes = [node._next[way] for node in nodes for way in ways if way in node._next]
        return next((node._field for node in nodes if node._field), None)


def leaves(value: object) -> dict[str, Any]:
    """What is scored, by path: {"a": [1], "b": []} gives {"a.0": 1, "b": []}."""
    found: dict[str, Any] = {}
    pending = _parts("", value)
    while pending:
        path, part = pending.pop()
        inner = _parts(f"{path}.", part) if isinstance(part, (dict, list)) else []
        if inner:
            pending += inner
        else:
            found[path] = part
    return found


def _parts(prefix: str, value: object) -> list[tuple[str, Any]]:
    """A container's parts, last first."""
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return []
    return [(f"{prefix}{key}", part) for key, part in reversed(value.items())]
