"""Reading a task's schema, and refusing one that no answer could be asked or scored by."""

import json
from pathlib import Path
from typing import Any

from ..plumbing.errors import InputError, located
from ..plumbing.parsing import parse_json, read_text, suggestion
from .fields import ANY_ITEM, Field, alternatives, children, descendants, whole
from .keywords import check_keywords

MAX_SCHEMA_BYTES = 4 << 20


def read_schema(path: Path) -> dict[str, Any]:
    return _parsed(read_text(path, MAX_SCHEMA_BYTES), str(path))


def schema_from(value: dict[str, Any], where: str) -> dict[str, Any]:
    """A copy of `value`, held to the same checks and limits as a file. `where` opens an error."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{where}: not JSON: {error}") from None
    if len(text.encode(errors="surrogatepass")) > MAX_SCHEMA_BYTES:
        raise InputError(f"{where} is over the limit of {MAX_SCHEMA_BYTES >> 20:,} MiB")
    return _parsed(text, where)


def _parsed(text: str, where: str) -> dict[str, Any]:
    schema: dict[str, Any] = parse_json(text, where)
    with located(where):
        check_schema(schema)
    return schema


def check_schema(schema: Any) -> None:
    check_keywords(schema)
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(schema.get("json_schema", schema.get("schema")), dict):
        raise InputError("this is a request's wrapper: keep only what is under its `schema` key")
    top = whole(schema)
    if top.types not in ({"object"}, {"array"}) or top.nullable or not children(top):
        raise InputError(
            'the top level must be an object with fields, {"type": "object", "properties": {...}}, '
            'or a list, {"type": "array", "items": {...}}'
        )
    _check_required(top)
    paths = set()
    for field in descendants(top):
        if field.path in paths:
            raise InputError(f"two fields share the path `{field.path}`: rename one")
        if not field.types and not field.nullable:
            raise InputError(f"`{field.path}` can have no value: nothing in its `enum` fits it")
        paths.add(field.path)
        _check_required(field)


def _check_required(field: Field) -> None:
    for option in alternatives(field.schema):
        names = option.get("properties", {})
        if "" in names or ANY_ITEM in names:
            raise InputError(f"a field's name cannot be empty or `{ANY_ITEM}`")
        for name in option.get("required", ()):
            if names.get(name, False) is False:
                path = ".".join((*field.keys, name))
                hint = f"; {suggestion(name, names)}" if names else ""
                raise InputError(f"`{path}` is in `required` but not in `properties`{hint}")
