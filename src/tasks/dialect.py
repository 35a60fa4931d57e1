"""A schema as the engine needs it. Answers are always checked against the schema as written."""

from typing import Any

from .enginepattern import engine_pattern
from .fields import ANY_ITEM, alternatives, choices, types_of
from .formats import FORMATS
from .references import inlined
from .validator import listed

# The engine obeys these by cutting or padding a value, or else passes over them.
_CHECKED_AFTERWARDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
)
_SAFE_INTEGER = 2**53 - 1  # Zod's bounds on every integer.

_Notices = dict[str, None]  # A set that keeps its order.


def for_engine(schema: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The schema to send, and what the user should know about how it differs."""
    notices: _Notices = {}
    return _translated(inlined(schema), (), notices), list(notices)


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """`schema` with null taken from every field that has another choice."""
    return _without_null(inlined(schema))


def _translated(schema: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    options = [option for option in alternatives(schema) if types_of(option)]
    return _any_of([_option(option, keys, notices) for option in options])


def _option(option: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    path, types = ".".join(keys), types_of(option)
    sent: dict[str, Any] = {"type": _spelled(types)}
    if (values := choices(option)) is not None:
        if "null" in listed(option.get("type", [])) and None not in values:
            notices[f"{path}: null is in `type` but not in `enum`, so it is not allowed"] = None
        return sent | {"enum": values}
    left_out = [key for key in _CHECKED_AFTERWARDS if _binds(key, option.get(key))]
    if "string" in types:
        sent |= _shape(option)
        if "pattern" in option and "pattern" not in sent:
            left_out.append("pattern")
    if left_out:
        names = ", ".join(f"`{key}`" for key in left_out)
        why = "the engine would ignore that, or silently change a value to fit"
        notices[f"{path}: each answer is checked for {names} afterwards; {why}"] = None
    if "array" in types and isinstance(option.get("items"), dict):
        sent["items"] = _translated(option["items"], (*keys, ANY_ITEM), notices)
    return sent | _members(option, keys, notices) if "object" in types else sent


def _binds(keyword: str, limit: Any) -> bool:
    if limit is None or (keyword in ("minLength", "minItems", "uniqueItems") and not limit):
        return False
    return bool(abs(limit) != _SAFE_INTEGER)


def _shape(option: dict[str, Any]) -> dict[str, Any]:
    if "pattern" in option and (pattern := engine_pattern(option["pattern"])):
        return {"pattern": pattern}
    if option.get("format") == "date":
        return {"format": "date"}
    if "pattern" not in option and option.get("format") in FORMATS:
        return {"pattern": engine_pattern(f"^{FORMATS[option['format']].shape}$")}
    return {}


def _members(option: dict[str, Any], keys: tuple[str, ...], notices: _Notices) -> dict[str, Any]:
    if not option.get("properties"):
        other = option.get("additionalProperties", {})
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
        if not (types := [name for name in types_of(option) if name != "null"]):
            continue
        kept = option | {"type": _spelled(types)}
        if "enum" in option:
            kept["enum"] = [value for value in option["enum"] if value is not None]
        if "properties" in option:
            kept["properties"] = {k: _without_null(v) for k, v in option["properties"].items()}
        if "items" in option:
            kept["items"] = _without_null(option["items"])
        options.append(kept)
    return _any_of(options) if options else schema


def _any_of(options: list[dict[str, Any]]) -> dict[str, Any]:
    return options[0] if len(options) == 1 else {"anyOf": options}


def _spelled(types: list[str]) -> str | list[str]:
    return types[0] if len(types) == 1 else types
