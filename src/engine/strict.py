"""A schema in the forms that pickier servers take, and an answer back in the schema's own form."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

from ..structure import decode

Schema = dict[str, Any]
_WRAPPER = "value"
_TYPES: dict[type, str] = {str: "string", bool: "boolean", int: "integer", float: "number"}
_TYPES |= {type(None): "null", list: "array", dict: "object"}
_KEYWORDS = {
    "string": ("pattern", "format"),
    "array": ("items", "prefixItems", "minItems", "maxItems"),
    "object": ("properties", "required", "additionalProperties"),
}


def without_type_lists(schema: Schema) -> Schema:
    """The same schema with `anyOf` for every list of types, which LM Studio can misread."""
    return _everywhere(schema, lambda node: _one_type_each(_typed(node)))


def for_strict_mode(schema: Schema) -> Schema:
    """As OpenAI wants it: an object at the top, no optional key, no tuple, a type on every enum."""
    strict = _everywhere(schema, lambda node: _all_required(_as_list(_typed(node))))
    if schema.get("type") == "object":
        return strict
    closed = {"required": [_WRAPPER], "additionalProperties": False}
    return {"type": "object", "properties": {_WRAPPER: strict}} | closed


def from_strict_mode(raw: str, schema: Schema) -> Any:
    """What an answer to `for_strict_mode(schema)` means. None if it means just what it says."""
    try:
        written = decode(raw)
        value = written if schema.get("type") == "object" else written[_WRAPPER]
        meant = _without_stand_in_nulls(value, schema)
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return meant if meant != written and isinstance(meant, dict | list) else None


def _everywhere(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    node = dict(schema)
    if "properties" in node:
        node["properties"] = {k: _everywhere(v, change) for k, v in node["properties"].items()}
    for key in ("anyOf", "prefixItems"):
        if key in node:
            node[key] = [_everywhere(part, change) for part in node[key]]
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            node[key] = _everywhere(node[key], change)
    return change(node)


def _typed(node: Schema) -> Schema:
    if "enum" not in node or "type" in node:
        return node
    types = list(dict.fromkeys(_TYPES[type(value)] for value in node["enum"]))
    return {"type": types[0] if len(types) == 1 else types} | node


def _one_type_each(node: Schema) -> Schema:
    if not isinstance(node.get("type"), list):
        return node
    options = []
    for name in node["type"]:
        option = {"type": name} | {k: node[k] for k in _KEYWORDS.get(name, ()) if k in node}
        if "enum" in node:
            option["enum"] = [value for value in node["enum"] if _is_a(name, value)]
        options += [option] if option.get("enum") != [] else []
    return {"anyOf": options}


def _is_a(name: str, value: object) -> bool:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return name == "number" or (name == "integer" and value % 1 == 0)
    return _TYPES[type(value)] == name


def _as_list(node: Schema) -> Schema:
    if "prefixItems" not in node:
        return node
    rest = {key: value for key, value in node.items() if key != "prefixItems"}
    return rest | {"items": {"anyOf": node["prefixItems"] or [{"type": "null"}]}}


def _all_required(node: Schema) -> Schema:
    if "properties" not in node:
        return node
    properties = {
        key: {"anyOf": [*_options(part), {"type": "null"}]} if _gets_null(node, key) else part
        for key, part in node["properties"].items()
    }
    return node | {"properties": properties, "required": list(properties)}


def _gets_null(node: Schema, key: str) -> bool:
    """Whether null has to stand in for leaving `key` out. Without it a value would be invented."""
    return key not in node.get("required", ()) and not any(
        _allows(option, None) for option in _options(node["properties"][key])
    )


def _options(node: Schema) -> list[Schema]:
    return [o for part in node["anyOf"] for o in _options(part)] if "anyOf" in node else [node]


def _allows(option: Schema, value: Any) -> bool:
    """Whether `value` has the outline that this branch of a union has in strict mode."""
    if "enum" in option:
        return value in option["enum"]
    types = option.get("type", list(_TYPES.values()))
    if not any(_is_a(name, value) for name in ([types] if isinstance(types, str) else types)):
        return False
    if not isinstance(value, dict) or "properties" not in option:
        return True
    return value.keys() == option["properties"].keys() and all(
        (value[key] is None and _gets_null(option, key))
        or any(_allows(branch, value[key]) for branch in _options(part))
        for key, part in option["properties"].items()
    )


def _without_stand_in_nulls(value: Any, schema: Schema) -> Any:
    option = next((option for option in _options(schema) if _allows(option, value)), {})
    if isinstance(value, list):
        parts = chain(option.get("prefixItems", ()), repeat(option.get("items", {})))
        return list(map(_without_stand_in_nulls, value, parts))
    if not isinstance(value, dict) or "properties" not in option:
        return value
    return {
        key: _without_stand_in_nulls(item, option["properties"][key])
        for key, item in value.items()
        if item is not None or not _gets_null(option, key)
    }
