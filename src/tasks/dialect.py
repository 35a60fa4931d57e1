"""A schema as the engine needs it."""

from typing import Any

from .references import inlined


def for_engine(schema: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The schema to send, and notices for the user."""
    return inlined(schema), []


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """`schema` with null taken from every field that has another choice."""
    return _without_null(inlined(schema))


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    result = dict(schema)
    if isinstance(types := schema.get("type"), list) and len(types) > 1:
        kept = [name for name in types if name != "null"]
        result["type"] = kept if len(kept) > 1 else kept[0]
    if "enum" in schema:
        result["enum"] = [value for value in schema["enum"] if value is not None] or [None]
    if "anyOf" in schema:
        result["anyOf"] = [_without_null(p) for p in schema["anyOf"] if p.get("type") != "null"]
    if "properties" in schema:
        result["properties"] = {k: _without_null(v) for k, v in schema["properties"].items()}
    if isinstance(schema.get("items"), dict):
        result["items"] = _without_null(schema["items"])
    return result
