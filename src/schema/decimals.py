"""Reads the numbers that a Decimal field holds in quotes, as Pydantic writes them: "48.10"."""

import json
import re
from typing import Any

from .fields import Field, FieldIndex, fields_of

_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]{1,15}(?:\.[0-9]+)?")


def unquoted(field: Field, value: Any) -> Any:
    """In a field of numbers, "48.10" gives 48.1. Any other value is left as it is."""
    may_be_number = "number" in field.types and isinstance(value, str)
    return float(value) if may_be_number and _PLAIN_NUMBER.fullmatch(value) else value


class Decimals:
    def __init__(self, schema: dict[str, Any]):
        # Only a choice of types makes a Decimal, so most schemas are spared the search.
        self._may_have_any = re.search('"(any|one)Of"', json.dumps(schema)) is not None
        self._fields = FieldIndex(each for each in fields_of(schema) if "string" not in each.types)

    def as_numbers(self, value: Any, path: str = "") -> Any:
        """{"total": "48.10"} gives {"total": 48.1}. Whether the quotes are valid is not checked."""
        if not self._may_have_any:
            return value
        prefix = f"{path}." if path else ""
        if isinstance(value, dict):
            return {key: self.as_numbers(part, prefix + key) for key, part in value.items()}
        if isinstance(value, list):
            return [self.as_numbers(part, f"{prefix}{n}") for n, part in enumerate(value)]
        field = self._fields.at(path) if isinstance(value, str) else None
        return unquoted(field, value) if field else value
