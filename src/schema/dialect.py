"""Rewrites a schema into the subset that the engine can enforce as a grammar."""

from typing import Any

from .enginepattern import engine_pattern
from .fields import ANY_ITEM, alternatives, choices, least_members, members, types_of
from .formats import FORMATS
from .references import inlined
from .validator import listed

# The engine obeys these by cutting or padding a value, or else passes over them.
_CHECKED_AFTERWARDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
    *("minProperties", "maxProperties"),
)
_NOTHING_AT_ZERO = ("minLength", "minItems", "minProperties", "uniqueItems")
_SAFE_INTEGER = 2**53 - 1  # Zod's bounds on every integer.

_Notices = dict[str, None]  # A set that keeps its order.


def for_engine(schema: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The schema to send, and what the user should know about how it differs.

    {"type": "integer", "minimum": 0} is sent without its minimum, which is checked afterwards.
    """
    notices: _Notices = {}
    return _translated(inlined(schema), (), notices), list(notices)


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """`schema` with null taken from every field that has another choice."""
    return _without_null(inlined(schema))


def _translated(schema: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    options = [option for option in alternatives(schema) if types_of(option)]
    forms = [form for option in options for form in _by_length(option)]
    sent = _any_of([_option(form, keys, notices) for form in forms])
    # The engine passes over a description, but some servers show it to the model.
    descriptions = [option["description"] for option in options if "description" in option]
    return sent | {"description": descriptions[0]} if descriptions else sent


def _by_length(option: dict[str, Any]) -> list[dict[str, Any]]:
    """The engine's tuples have one length, so one with optional members is sent as several."""
    if not _is_fixed_tuple(option):
        return [option]
    first = members(option)
    rest = {key: v for key, v in option.items() if key not in ("items", "minItems", "maxItems")}
    lengths = range(least_members(option), len(first) + 1)
    return [rest | {"prefixItems": first[:length]} for length in lengths]


def _is_fixed_tuple(option: dict[str, Any]) -> bool:
    return "prefixItems" in option and not isinstance(option.get("items"), dict)


def _option(option: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    path, types = ".".join(keys) or "the top level", types_of(option)
    sent: dict[str, Any] = {"type": _spelled(types)}
    values = choices(option)
    if values is not None:
        if "null" in listed(option.get("type", [])) and None not in values:
            notices[f"{path}: null is in `type` but not in `enum`, so it is not allowed"] = None
        return sent | {"enum": values}
    left_out = [key for key in _CHECKED_AFTERWARDS if _binds(key, option.get(key))]
    if "string" in types:
        sent |= _shape(option)
        if "pattern" in option and not engine_pattern(option["pattern"]):
            left_out.append("pattern")
    if "prefixItems" in option and not _is_fixed_tuple(option):
        left_out.append("prefixItems")
    limits_names = option.get("propertyNames", {}) not in ({}, {"type": "string"}, True)
    if limits_names and not option.get("properties"):
        left_out.append("propertyNames")
    if option.get("patternProperties"):
        left_out.append("patternProperties")
    if left_out:
        names = ", ".join(f"`{key}`" for key in left_out)
        why = "the engine would ignore that, or silently change a value to fit"
        notices[f"{path}: each answer is checked for {names} afterwards; {why}"] = None
    if "array" in types:
        sent |= _items(option, keys, notices)
    return sent | _properties(option, keys, notices) if "object" in types else sent


def _binds(keyword: str, limit: Any) -> bool:
    if limit is None or (keyword in _NOTHING_AT_ZERO and not limit):
        return False
    return bool(abs(limit) != _SAFE_INTEGER)


def _shape(option: dict[str, Any]) -> dict[str, Any]:
    pattern = engine_pattern(option["pattern"]) if "pattern" in option else None
    if pattern:
        return {"pattern": pattern}
    if option.get("format") == "date":
        return {"format": "date"}
    if option.get("format") in FORMATS:
        return {"pattern": engine_pattern(f"^{FORMATS[option['format']].shape}$")}
    return {}


def _items(option: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    first = [_translated(part, (*keys, str(n)), notices) for n, part in enumerate(members(option))]
    if _is_fixed_tuple(option):
        return {"prefixItems": first, "minItems": len(first), "maxItems": len(first)}
    if not isinstance(option.get("items"), dict):
        return {}
    return {"items": _any_of([*first, _translated(option["items"], (*keys, ANY_ITEM), notices)])}


def _properties(option: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    if not option.get("properties"):
        other = option.get("additionalProperties", {})
        options = [part for part in option.get("patternProperties", {}).values() if part]
        if options and other and isinstance(other, dict):
            options.append(other)
        if options:
            other = {"anyOf": options}
        if not isinstance(other, dict) or not other:
            return {"additionalProperties": other is not False}
        return {"additionalProperties": _translated(other, (*keys, ANY_ITEM), notices)}
    properties = {
        name: _translated(part, (*keys, name), notices)
        for name, part in option["properties"].items()
        if part is not False
    }
    required = option.get("required", [])
    return {"properties": properties, "required": required, "additionalProperties": False}


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    options = []
    for option in alternatives(schema):
        types = [name for name in types_of(option) if name != "null"]
        if not types:
            continue
        kept = option | {"type": _spelled(types)}
        if "enum" in option:
            kept["enum"] = [value for value in option["enum"] if value is not None]
        if "properties" in option:
            kept["properties"] = {k: _without_null(v) for k, v in option["properties"].items()}
        if "prefixItems" in option:
            kept["prefixItems"] = [_without_null(part) for part in option["prefixItems"]]
        if isinstance(option.get("items"), dict):
            kept["items"] = _without_null(option["items"])
        options.append(kept)
    return _any_of(options) if options else schema


def _any_of(options: list[dict[str, Any]]) -> dict[str, Any]:
    return options[0] if len(options) == 1 else {"anyOf": options}


def _spelled(types: list[str]) -> str | list[str]:
    return types[0] if len(types) == 1 else types
