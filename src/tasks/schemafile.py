"""Reading a task's schema."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from .reading import parse_json, read_text

MAX_SCHEMA_BYTES = 4 << 20


def read_schema(path: Path) -> dict[str, Any]:
    schema = parse_json(read_text(path, MAX_SCHEMA_BYTES), str(path))
    if not isinstance(schema, dict):
        raise InputError(f"{path}: the top level must be an object")
    return schema
