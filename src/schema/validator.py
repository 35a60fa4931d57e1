"""Validates a value against a JSON Schema (draft 2020-12, the keywords of `keywords.py`)."""

import math
import operator
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, NamedTuple

from ..plumbing.parsing import shown
from .formats import has_format
from .matching import matches
from .references import is_never, modern, target

TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")

_Keys = tuple[str | int, ...]


class Violation(NamedTuple):
    """It is put into words only when asked: most are of an alternative that did not fit."""

    keys: _Keys
    keyword: str
    complaint: str  # {0} stands for the value, and {1} for the demand.
    value: object = None
    demand: object = None

    @property
    def path(self) -> str:
        """Dotted; empty for the value as a whole."""
        return ".".join(map(str, self.keys))

    @property
    def message(self) -> str:
        return self.complaint.format(shown(self.value), shown(self.demand))

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.keys else self.message


def violations(schema: Any, value: object) -> list[Violation]:
    """Every way in which `value` breaks `schema`; none if it is valid.

    {"age": "9"} may give one that prints as `age: "9" is not of type "integer"`.
    """
    try:
        return _check(schema, schema, value, ())
    except RecursionError:
        return [Violation((), "$ref", "nested too deeply to be checked")]


def type_of(value: object) -> str:
    """The narrowest JSON Schema type of a decoded value: 1.0 is an integer, and true is not."""
    if isinstance(value, float) and math.isfinite(value):
        return "integer" if value.is_integer() else "number"
    return _TYPE_NAMES.get(type(value), "no JSON")


def has_type(value: object, types: str | list[str] | frozenset[str]) -> bool:
    """`types` is one name or several, as in a `type` keyword."""
    kind = type_of(value)
    return kind in types or (kind == "integer" and "number" in types)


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


def _check(root: Any, schema: Any, value: Any, keys: _Keys) -> list[Violation]:
    if schema is True:
        return []
    if is_never(schema):
        return [Violation(keys, "false", "no value is allowed here")]
    found = []
    for keyword, demand in schema.items():
        if keyword in _RULES:
            kind, holds, complaint = _RULES[keyword]
            if (not kind or has_type(value, kind)) and not holds(value, demand):
                found.append(Violation(keys, keyword, "{0} " + complaint, value, demand))
    if "$ref" in schema:
        found += _check(root, target(root, schema["$ref"]), value, keys)
    if "allOf" in schema:
        found += (each for part in schema["allOf"] for each in _check(root, part, value, keys))
    if "anyOf" in schema:
        found += _check_alternatives(root, "anyOf", schema, value, keys)
    if "oneOf" in schema:
        found += _check_alternatives(root, "oneOf", schema, value, keys)
    if isinstance(value, dict):
        found += _check_object(root, schema, value, keys)
    elif isinstance(value, list):
        first, rest = modern(schema).get("prefixItems", ()), modern(schema).get("items", True)
        for index, item in enumerate(value):
            found += _check(
                root, first[index] if index < len(first) else rest, item, (*keys, index)
            )
    return found


def _check_alternatives(
    root: Any, keyword: str, schema: dict[str, Any], value: Any, keys: _Keys
) -> list[Violation]:
    outcomes = []
    for part in schema[keyword]:
        found = _check(root, part, value, keys)
        outcomes.append(found)
        if not found and keyword == "anyOf":
            break
    if outcomes.count([]) > 1:
        return [Violation(keys, keyword, "{0} fits more than one alternative", value)]
    if [] in outcomes:
        return []
    # With one branch of the right type, as in "an address or null", that branch says what is wrong.
    of_its_type = [found for found in outcomes if all(v[:2] != (keys, "type") for v in found)]
    if len(of_its_type) == 1:
        return of_its_type[0]
    return [Violation(keys, keyword, "{0} fits none of the alternatives", value)]


def _check_object(
    root: Any, schema: dict[str, Any], value: dict[str, Any], keys: _Keys
) -> list[Violation]:
    found = [
        Violation((*keys, name), "required", "this key is missing")
        for name in schema.get("required", ())
        if name not in value
    ]
    known, other = schema.get("properties", {}), schema.get("additionalProperties", True)
    for name, part in value.items():
        inner = (*keys, name)
        if "propertyNames" in schema:
            found += _check(root, schema["propertyNames"], name, inner)
        demands = [known[name]] if name in known else []
        if by_pattern := schema.get("patternProperties"):
            demands += [each for pattern, each in by_pattern.items() if matches(name, pattern)]
        if not demands and other is False:
            found.append(Violation(inner, "additionalProperties", "this key is not allowed"))
            continue
        for demand in demands or [other]:
            found += _check(root, demand, part, inner)
    return found


def _is_among(value: Any, allowed: list[Any]) -> bool:
    if value is None or isinstance(value, str):
        return value in allowed
    return identity(value) in map(identity, allowed)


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

# Keyword: the type that it applies to, if not all, its test, and what to say when that fails.
_RULES: dict[str, tuple[str, Callable[[Any, Any], bool], str]] = {
    "type": ("", has_type, "is not of type {1}"),
    "enum": ("", _is_among, "is not one of {1}"),
    "const": ("", lambda value, only: _is_among(value, [only]), "is not {1}"),
    "minimum": ("number", operator.ge, "is below the minimum {1}"),
    "maximum": ("number", operator.le, "is above the maximum {1}"),
    "exclusiveMinimum": ("number", operator.gt, "is not above {1}"),
    "exclusiveMaximum": ("number", operator.lt, "is not below {1}"),
    "multipleOf": ("number", _is_multiple, "is not a multiple of {1}"),
    "minLength": ("string", lambda text, n: len(text) >= n, "has fewer than {1} characters"),
    "maxLength": ("string", lambda text, n: len(text) <= n, "has more than {1} characters"),
    "pattern": ("string", matches, "does not match the pattern {1}"),
    "format": ("string", has_format, "is not a real value of the format {1}"),
    "minItems": ("array", lambda items, n: len(items) >= n, "has fewer than {1} items"),
    "maxItems": ("array", lambda items, n: len(items) <= n, "has more than {1} items"),
    "minProperties": ("object", lambda keys, n: len(keys) >= n, "has fewer than {1} keys"),
    "maxProperties": ("object", lambda keys, n: len(keys) <= n, "has more than {1} keys"),
    "uniqueItems": ("array", _is_unique, "holds the same item twice"),
}
