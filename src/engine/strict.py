"""A schema in the forms that pickier servers take, and an answer back in the schema's own form."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

from ..schema.fields import alternatives, choices, types_of
from ..schema.references import with_parts
from ..schema.validator import has_type, violations
from ..structure import decode

Schema = dict[str, Any]
_WRAPPER = "value"
_WORDING = ("title", "description")
_KEYWORDS = {
    "string": ("pattern", "format"),
    "array": ("items", "prefixItems", "minItems", "maxItems"),
    "object": ("properties", "required", "additionalProperties"),
}


def without_type_lists(schema: Schema) -> Schema:
    """The same schema with `anyOf` for every list of types, which LM Studio can misread."""
    return _everywhere(schema, lambda node: _one_type_each(_typed(node)))


def for_strict_mode(schema: Schema) -> Schema:
    """As OpenAI wants it: an object at the top, no optional key, no tuple, a type on every enum.

    It has no list of types either, which other services refuse.
    """
    strict = _strict(schema)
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


def _strict(schema: Schema) -> Schema:
    return _everywhere(schema, lambda node: _one_type_each(_all_required(_as_list(_typed(node)))))


def _everywhere(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    return change(with_parts(schema, lambda part: _everywhere(part, change)))


def _typed(node: Schema) -> Schema:
    if "enum" not in node or "type" in node:
        return node
    types = types_of(node)
    return {"type": types[0] if len(types) == 1 else types} | node


def _one_type_each(node: Schema) -> Schema:
    if not isinstance(node.get("type"), list):
        return node
    options = []
    for name in node["type"]:
        option = {"type": name} | {k: node[k] for k in _KEYWORDS.get(name, ()) if k in node}
        if "enum" in node:
            option["enum"] = choices(node | option)
        options += [option] if option.get("enum") != [] else []
    return {"anyOf": options} | _wording(node)


def _as_list(node: Schema) -> Schema:
    if "prefixItems" not in node:
        return node
    rest = {key: value for key, value in node.items() if key != "prefixItems"}
    return rest | {"items": {"anyOf": node["prefixItems"] or [{"type": "null"}]}}


def _all_required(node: Schema) -> Schema:
    if "properties" not in node:
        return node
    properties = dict(node["properties"])
    for key, part in properties.items():
        if _gets_null(node, key):
            bare = {name: value for name, value in part.items() if name not in _WORDING}
            properties[key] = {"anyOf": [*alternatives(bare), {"type": "null"}]} | _wording(part)
    return node | {"properties": properties, "required": list(properties)}


def _wording(node: Schema) -> Schema:
    """What a server may show the model about a field."""
    return {name: node[name] for name in _WORDING if name in node}


def _gets_null(node: Schema, key: str) -> bool:
    """Whether null has to stand in for leaving `key` out. Without it a value would be invented."""
    return key not in node.get("required", ()) and bool(violations(node["properties"][key], None))


def _without_stand_in_nulls(value: Any, schema: Schema) -> Any:
    if not isinstance(value, dict | list):
        return value
    options = [option for option in alternatives(schema) if has_type(value, types_of(option))]
    if len(options) > 1:  # Of a union, the branch that the answer fits best.
        options.sort(key=lambda option: len(violations(_strict(option), value)))
    option = options[0] if options else {}
    if isinstance(value, list):
        parts = chain(option.get("prefixItems", ()), repeat(option.get("items", {})))
        return list(map(_without_stand_in_nulls, value, parts))
    known = option.get("properties", {})
    return {
        key: _without_stand_in_nulls(item, known.get(key, {}))
        for key, item in value.items()
        if not (item is None and key in known and _gets_null(option, key))
    }
