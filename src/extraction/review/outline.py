"""Splits a document's values into fields and list items, each paired with the model's own."""

import copy
import hashlib
import json
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from ...schema.fields import ANY_ITEM, Field, children, fields_of, leaves, whole
from ...schema.validator import identity

Keys = tuple[str | int, ...]
Kind = Literal["value", "list", "group"]  # A group is an object or a tuple.
MISSING: Any = object()  # A key that is not there, which is not null.


class SchemaNode(NamedTuple):
    field: Field
    members: dict[str, "SchemaNode"]


class Part(NamedTuple):
    keys: Keys
    shape: SchemaNode | None  # None for a key that the schema does not name.
    kind: Kind
    value: Any
    model_path: str | None  # None within an item that the model did not give.
    model_value: Any
    dormant: bool  # An object around it is null or left out.

    @property
    def path(self) -> str:
        return path_of(self.keys)

    @property
    def slot(self) -> Keys:
        """Its keys, or those of the list around it: a position means nothing in another list."""
        return tuple(takewhile(lambda key: isinstance(key, str), self.keys))

    @property
    def vacant(self) -> bool:
        """A group that is null or left out, as it may be."""
        if self.kind != "group" or isinstance(self.value, dict | list) or not self.shape:
            return False
        return bool(self.keys) and (self.shape.field.nullable or not self.shape.field.required)

    @property
    def is_question(self) -> bool:
        """Whether there is something to decide here, and not only in its members."""
        return not self.dormant and (self.kind != "group" or self.vacant)

    @property
    def differs(self) -> bool:
        """Whether anything in it is not as the model gave it."""
        return self.model_path is None or identity(self.value) != identity(self.model_value)

    @property
    def changed(self) -> bool:
        """Whether the model's check is of something else. A list's check is of its length."""
        if self.kind == "list" and type(self.value) is type(self.model_value) is list:
            return len(self.value) != len(self.model_value)
        return self.differs


class Outline:
    def __init__(self, schema: dict[str, Any]):
        self._top = _node(whole(schema))
        paths = sorted(field.path for field in fields_of(schema))
        self.fields_digest, self.schema_digest = _digest(paths), _digest(schema)

    def overlaps(self, values: Any) -> bool:
        """Whether `values`, which another schema asked for, have a field of this one."""
        if isinstance(values, dict):
            return not self._top.members.keys().isdisjoint(values)
        return isinstance(values, list) and "array" in self._top.field.types

    def container(self, values: Any) -> Any:
        """`values`, or an empty start if they are not of the top level's type."""
        kind = list if "array" in self._top.field.types else dict
        return values if isinstance(values, kind) else kind()

    def parts(self, values: Any, model: Any) -> dict[str, Part]:
        """By path, each list or group just before what it holds. The top level's path is empty."""
        return {part.path: part for part in _parts((), self._top, values, "", model, False)}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def path_of(keys: Keys) -> str:
    return ".".join(map(str, keys))


def is_within(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith(f"{outer}.")


def value_at(value: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(key, int):
            value = value[key] if isinstance(value, list) and key < len(value) else MISSING
        else:
            value = value.get(key, MISSING) if isinstance(value, dict) else MISSING
    return value


def with_value(outer: Any, keys: Keys, value: Any) -> Any:
    """A copy of `outer` with `value` at `keys`. MISSING takes a key or an item out."""
    if not keys:
        return value
    if value is MISSING and value_at(outer, keys) is MISSING:
        return outer
    key, kind = keys[0], list if isinstance(keys[0], int) else dict
    inner = with_value(value_at(outer, (key,)), keys[1:], value)
    changed: Any = copy.copy(outer) if isinstance(outer, kind) else kind()
    if isinstance(key, int):
        changed += [None] * (key + 1 - len(changed))
    if inner is MISSING:
        del changed[key]
    else:
        changed[key] = inner
    return changed


def kind_of(shape: SchemaNode | None, value: Any) -> Kind:
    if not shape or not shape.members:
        return "value"
    types = shape.field.types
    if isinstance(value, dict) and "object" in types:
        return "group"
    if (isinstance(value, list) and "array" in types) or types == {"array"}:
        return "list" if ANY_ITEM in shape.members else "group"
    return "group" if types == {"object"} else "value"


def _node(field: Field) -> SchemaNode:
    return SchemaNode(field, {member.keys[-1]: _node(member) for member in children(field)})


def _parts(
    keys: Keys,
    shape: SchemaNode | None,
    value: Any,
    model_path: str | None,
    model: Any,
    dormant: bool,
) -> Iterator[Part]:
    part = Part(keys, shape, kind_of(shape, value), value, model_path, model, dormant)
    yield part
    if not shape or part.kind == "value":
        return
    for key, was in _members(part, shape).items():
        inner = shape.members.get(str(key))
        if isinstance(key, int):
            inner = inner or shape.members.get(ANY_ITEM)
        origin: tuple[str | None, Any] = None, MISSING
        if model_path is not None and was is not None:
            origin = f"{model_path}.{was}" if keys else str(was), value_at(model, (was,))
        yield from _parts(
            (*keys, key), inner, value_at(value, (key,)), *origin, dormant or part.vacant
        )


def _members(part: Part, shape: SchemaNode) -> dict[Any, Any]:
    """The key of each member, with the key that it had in the model's answer."""
    items = part.value if isinstance(part.value, list) else []
    if part.kind == "list":
        return _paired(items, part.model_value if isinstance(part.model_value, list) else [])
    if isinstance(part.value, dict) or "array" not in shape.field.types:
        named = (key for key in shape.members if key != ANY_ITEM)
        return {key: key for key in (*named, *(part.value if isinstance(part.value, dict) else ()))}
    return {key: key for key in range(max(len(items), len(shape.members)))}


def _paired(items: list[Any], theirs: list[Any]) -> dict[int, int | None]:
    """Equal items pair first, so removing one item casts no doubt on those after it."""
    waiting: dict[Any, list[int]] = {}
    for number, item in reversed(list(enumerate(theirs))):
        waiting.setdefault(identity(item), []).append(number)
    pairs: dict[int, int | None] = {}
    for number, item in enumerate(items):
        equal = waiting.get(identity(item))
        pairs[number] = equal.pop() if equal else None
    left = {number: _facts(theirs[number]) for each in waiting.values() for number in each}
    for number in [number for number, paired in pairs.items() if paired is None]:
        facts = _facts(items[number])
        likeness = {n: (len(facts & other), n == number) for n, other in sorted(left.items())}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is not None and any(likeness[best]):
            pairs[number] = best
            del left[best]
    return pairs


def _facts(item: Any) -> set[Any]:
    return {(path, identity(value)) for path, value in leaves(item).items()}
