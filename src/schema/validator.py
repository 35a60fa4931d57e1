"""JSON Schema (draft 2020-12) for the keywords that `keywords.py` admits."""

import math
import operator
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from ..plumbing.parsing import shown
from .formats import has_format
from .matching import matches
from .references import is_never, modern, target

TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")


class Violation(NamedTuple):
    path: str  # Dotted; empty for the value as a whole.
    keyword: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


def violations(schema: Any, value: object) -> list[Violation]:
    """Every way in which `value` breaks `schema`; none if it is valid."""
    try:
        return list(_check(schema, schema, value, ()))
    except RecursionError:
        return [Violation("", "$ref", "nested too deeply to be checked")]


def type_of(value: object) -> str:
    """The narrowest JSON Schema type of a decoded value: 1.0 is an integer, and true is not."""
    if isinstance(value, float) and math.isfinite(value):
        return "integer" if value.is_integer() else "number"
    return _TYPE_NAMES.get(type(value), type(value).__name__)


def has_type(value: object, names: list[str] | frozenset[str]) -> bool:
    kind = type_of(value)
    return kind in names or (kind == "integer" and "number" in names)


def listed(types: str | list[str]) -> list[str]:
    """The names in a `type` keyword."""
    return [types] if isinstance(types, str) else types


def identity(value: Any) -> Hashable:
    """Equal for equal JSON values. Python alone takes true for 1."""
    if isinstance(value, dict):
        return frozenset((key, identity(part)) for key, part in value.items())
    if isinstance(value, list):
        return tuple(identity(part) for part in value)
    return (bool, value) if isinstance(value, bool) else value


def _check(root: Any, schema: Any, value: Any, keys: tuple[str, ...]) -> Iterator[Violation]:
    path = ".".join(keys)
    if is_never(schema):
        yield Violation(path, "false", "no value is allowed here")
        return
    if schema is True:
        return
    for keyword, demand in schema.items():
        if keyword in _RULES:
            kinds, holds, complaint = _RULES[keyword]
            if (not kinds or has_type(value, kinds)) and not holds(value, demand):
                yield Violation(path, keyword, f"{shown(value)} {complaint.format(shown(demand))}")
    if "$ref" in schema:
        yield from _check(root, target(root, schema["$ref"]), value, keys)
    for part in schema.get("allOf", ()):
        yield from _check(root, part, value, keys)
    for keyword in ("anyOf", "oneOf"):
        if keyword in schema:
            outcomes = [list(_check(root, part, value, keys)) for part in schema[keyword]]
            yield from _judge_alternatives(keyword, outcomes, value, path)
    if isinstance(value, dict):
        yield from _check_object(root, schema, value, keys)
    elif isinstance(value, list):
        yield from _check_array(root, modern(schema), value, keys)


def _check_array(
    root: Any, schema: dict[str, Any], value: list[Any], keys: tuple[str, ...]
) -> Iterator[Violation]:
    first, rest = schema.get("prefixItems", ()), schema.get("items", True)
    for index, item in enumerate(value):
        part = first[index] if index < len(first) else rest
        yield from _check(root, part, item, (*keys, str(index)))


def _judge_alternatives(
    keyword: str, outcomes: list[list[Violation]], value: Any, path: str
) -> list[Violation]:
    if keyword == "oneOf" and outcomes.count([]) > 1:
        return [Violation(path, keyword, f"{shown(value)} fits more than one alternative")]
    if [] in outcomes:
        return []
    # With one branch of the right type, as in "an address or null", that branch says what is wrong.
    of_its_type = [found for found in outcomes if all(v[:2] != (path, "type") for v in found)]
    if len(of_its_type) == 1:
        return of_its_type[0]
    return [Violation(path, keyword, f"{shown(value)} fits none of the alternatives")]


def _check_object(
    root: Any, schema: dict[str, Any], value: dict[str, Any], keys: tuple[str, ...]
) -> Iterator[Violation]:
    for name in schema.get("required", ()):
        if name not in value:
            yield Violation(".".join((*keys, name)), "required", "this key is missing")
    known, other = schema.get("properties", {}), schema.get("additionalProperties", True)
    by_pattern = schema.get("patternProperties", {})
    for name, part in value.items():
        inner = (*keys, name)
        if "propertyNames" in schema:
            yield from _check(root, schema["propertyNames"], name, inner)
        demands = [known[name]] if name in known else []
        demands += [each for pattern, each in by_pattern.items() if matches(name, pattern)]
        if not demands and other is False:
            yield Violation(".".join(inner), "additionalProperties", "this key is not allowed")
            continue
        for demand in demands or [other]:
            yield from _check(root, demand, part, inner)


def _is_multiple(number: float, step: float) -> bool:
    # By decimal spelling: in binary floating point 0.07 is no multiple of 0.01.
    return Fraction(repr(number)) % Fraction(repr(step)) == 0


def _is_unique(items: list[Any], demanded: bool) -> bool:
    return not demanded or len({identity(item) for item in items}) == len(items)


_TYPE_NAMES: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    str: "string",
    list: "array",
    dict: "object",
}

# Keyword: the types it applies to (none means all), its test, and what to say when that fails.
_RULES: dict[str, tuple[list[str], Callable[[Any, Any], bool], str]] = {
    "type": ([], lambda value, types: has_type(value, listed(types)), "is not of type {}"),
    "enum": ([], lambda value, all_: identity(value) in map(identity, all_), "is not one of {}"),
    "const": ([], lambda value, only: identity(value) == identity(only), "is not {}"),
    "minimum": (["number"], operator.ge, "is below the minimum {}"),
    "maximum": (["number"], operator.le, "is above the maximum {}"),
    "exclusiveMinimum": (["number"], operator.gt, "is not above {}"),
    "exclusiveMaximum": (["number"], operator.lt, "is not below {}"),
    "multipleOf": (["number"], _is_multiple, "is not a multiple of {}"),
    "minLength": (["string"], lambda text, n: len(text) >= n, "has fewer than {} characters"),
    "maxLength": (["string"], lambda text, n: len(text) <= n, "has more than {} characters"),
    "pattern": (["string"], matches, "does not match the pattern {}"),
    "format": (["string"], has_format, "is not a real value of the format {}"),
    "minItems": (["array"], lambda items, n: len(items) >= n, "has fewer than {} items"),
    "maxItems": (["array"], lambda items, n: len(items) <= n, "has more than {} items"),
    "minProperties": (["object"], lambda keys, n: len(keys) >= n, "has fewer than {} keys"),
    "maxProperties": (["object"], lambda keys, n: len(keys) <= n, "has more than {} keys"),
    "uniqueItems": (["array"], _is_unique, "holds the same item twice"),
}
