"""A spreadsheet's CSV with every cell as it stands, for files that are written back."""

import csv
import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..tasks.reading import read_text

_MAX_BYTES = 256 << 20


class Sheet(NamedTuple):
    rows: list[list[str]]
    delimiter: str


def read_csv(path: Path, is_known: Callable[[str], bool]) -> Sheet:
    """Read with the delimiter that sets apart the most cells that the caller knows."""
    text = read_text(path, _MAX_BYTES)
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_BYTES))

    def rows(delimiter: str, strict: bool) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict))

    def fit(delimiter: str) -> int:
        return sum(is_known(cell) for row in rows(delimiter, strict=False) for cell in row)

    delimiter = max(",;\t|", key=fit)
    try:
        # Without `strict`, one unclosed quote would swallow every learner below it.
        return Sheet(rows(delimiter, strict=True), delimiter)
    except csv.Error as error:
        raise InputError(
            f"{path}: a cell that opens with a quote must close with one ({error})"
        ) from None


def cell_at(row: list[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""
