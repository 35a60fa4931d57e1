"""Rows of a CSV or TSV file, as a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .columns import LABEL_KEYS, OWN_KEYS, Columns
from .fields import all_fields
from .reading import letters
from .sources import MAX_FILE_BYTES, Source, at_most
from .task import Task

HEADER_LINES = 50
MAX_COLUMNS = 16_384  # A worksheet's width.

_DELIMITERS = "\t,;|"
_LONGEST_HEADER = 20_000  # Characters searched for `text`; a line may be a whole document.


class Header(NamedTuple):
    above: int  # How many lines stand above it.
    delimiter: str
    known: int  # How many of its names mean something here.


def find_header(text: str, task: Task) -> Header | None:
    """The line with a `text` column and the most known names; a title may stand above it."""
    names = {*OWN_KEYS, *LABEL_KEYS, *(letters(f.path) for f in all_fields(task.schema))}
    best, best_score = None, (0, 0, 0)
    for index, line in enumerate(islice(_lines(text), HEADER_LINES)):
        if "text" not in (start := line[:_LONGEST_HEADER].casefold()):
            continue
        for delimiter in _DELIMITERS:
            cells = [letters(cell) for cell in start.split(delimiter)]
            score = (len(names.intersection(cells)), -index, len(cells))
            if "text" in cells and score > best_score:
                best, best_score = Header(index, delimiter, score[0]), score
    return best


def table_rows(
    path: Path, text: str, task: Task, label_key: str, complete: bool
) -> Iterator[Source]:
    """`complete` demands a column for every required field, once there is one for any."""
    if not (header := find_header(text, task)):
        raise InputError(
            f"{path}: no header with a column named `text` in its first {HEADER_LINES} lines; "
            "give that name to the column that holds the documents"
        )
    (line, names), *rows = at_most(path, _records(path, text, header), extra=1)
    try:
        if len(names) > MAX_COLUMNS:
            raise InputError(f"there are over {MAX_COLUMNS:,} columns")
        columns = Columns(names, task, label_key)
        if complete:
            columns.check_complete()
        width = max(at for at, name in enumerate(names, start=1) if name)
        for line, cells in rows:
            if any(cells[width:]):
                raise InputError(
                    f"it has more cells than the header's {width}: put quotes round a cell "
                    f"that holds {header.delimiter!r}, or name the extra column"
                )
            if cells[:width] != names[:width]:  # Files joined end to end repeat their header.
                yield Source(f"{path}, line {line}", columns.row(cells + [""] * width))
    except InputError as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _records(path: Path, text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The header and each row that is not blank, with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = islice(_lines(text), header.above, None)
    # Without `strict`, one unclosed quote would swallow the rest of the file as one document.
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.above + 1
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield line, cells
            line = header.above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a cell that opens with a quote must close with one, "
            f'and a quote inside it is written "" ({error})'
        ) from None


def _lines(text: str) -> Iterator[str]:
    return (found[0] for found in re.finditer(r".*\n|.+", text))
