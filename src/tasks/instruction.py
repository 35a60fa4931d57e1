"""What a schema alone is enough for: an instruction, and room for the answer."""

import json
import math
from typing import Any

from ..plumbing.parsing import letters
from ..schema.fields import ANY_ITEM, Field, all_fields, children, fields_of, whole
from ..schema.formats import FORMATS
from ..schema.validator import TYPES

# An instruction is part of a run's identity, so naming these would keep saved runs from resuming.
_TOLD_BY_THEIR_PATTERN = ("duration", "ipv4", "ipv6", "hostname")


def default_instruction(schema: dict[str, Any]) -> str:
    """A grammar does not show the model its schema, so this says all that it needs to know."""
    fields = list(all_fields(schema))
    lines = [_one_line(schema["description"])] if schema.get("description") else []
    top = whole(schema)
    is_list = "array" in top.types
    lines.append(_list_opening(top, fields) if is_list else "Extract these fields from the text:")
    lines += [_line(field) for field in fields if field.keys[-1] != ANY_ITEM]
    if any(field.nullable for field in fields):
        lines.append("Use null for a field that the text does not state.")
    shape = "array" if is_list else "object that has these keys"
    lines.append(f"Answer with only a JSON {shape}.")
    return "\n".join(lines)


def _list_opening(top: Field, fields: list[Field]) -> str:
    opening = f"Extract a {summary(top)} from the text"
    if fields[0].keys == (ANY_ITEM,) and fields[0].description:
        opening += f" ({_one_line(fields[0].description)})"
    named = any(field.keys[-1] != ANY_ITEM for field in fields)
    return f"{opening}, with these fields:" if named else f"{opening}."


def default_max_tokens(schema: dict[str, Any]) -> int:
    """Room for every key and a long value, and for ten items in each list."""
    needed = sum(
        (len(field.path) // 2 + (48 if "string" in field.types and not field.enum else 20))
        * 10 ** field.keys.count(ANY_ITEM)
        for field in fields_of(schema)
    )
    return min(max(256, needed), 4096)


def summary(field: Field) -> str:
    """The values that a field takes, in a few words."""
    if field.enum is not None:
        kinds = [json.dumps(value, ensure_ascii=False) for value in field.enum]
    else:
        kinds = [_kind(field, name) for name in TYPES if name in field.types]
    if field.nullable:
        kinds.append("null")
    if len(kinds) < 2:
        return "".join(kinds)
    return f"{', '.join(kinds[:-1])} or {kinds[-1]}"


def _line(field: Field) -> str:
    name = field.keys[-1]
    indent = "  " * (sum(key != ANY_ITEM for key in field.keys) - 1)
    line = f"{indent}- {name} ({summary(field)}{'' if field.required else ', optional'})"
    # Pydantic makes up a title from each name; that one adds nothing.
    title = field.title if field.title and letters(field.title) != letters(name) else None
    about = field.description or title
    return f"{line}: {_one_line(about)}" if about else line


def _kind(field: Field, name: str) -> str:
    schema = field.schema
    if name == "array" and "prefixItems" in schema:
        parts = children(field)
        kinds = [f"{summary(p)}..." if p.keys[-1] == ANY_ITEM else summary(p) for p in parts]
        return f"list [{', '.join(kinds)}]"
    if name == "array":
        items = [summary(part) for part in children(field) if part.keys[-1] == ANY_ITEM]
        return f"list of {items[0]}" if items else "list"
    by_pattern = "pattern" in schema and schema.get("format") in _TOLD_BY_THEIR_PATTERN
    if name == "string" and schema.get("format") in FORMATS and not by_pattern:
        return FORMATS[schema["format"]].words
    if name == "string" and 0 < len(schema.get("pattern", "")) <= 40:
        return f"string matching {schema['pattern']}"
    low, high = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
    # Zod bounds every integer by 2**53, which is no news to a reader.
    if name in ("integer", "number") and -(2**52) < low <= high < 2**52:
        return f"{name} from {low} to {high}"
    return name


def _one_line(text: str) -> str:
    return " ".join(text.split())
