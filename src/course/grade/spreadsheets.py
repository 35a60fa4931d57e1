"""A CSV file or a workbook with every cell as it stands, for files that are written back."""

import codecs
import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...documents.delimited import best_delimiter, records
from ...documents.workbook import WORKBOOK_SUFFIXES, Workbook
from ...plumbing.errors import InputError
from ...plumbing.files import replacing
from ...plumbing.inputs import own_files
from ...plumbing.parsing import letters
from ...plumbing.textfile import UTF8, TextFile, opened

_MAX_BYTES = 256 << 20
_HEADER_LINES = 1000  # How far down the header of one of our own sheets is looked for.


class Spreadsheet(NamedTuple):
    rows: list[list[str]]
    places: list[str]  # Where each row is, for a message.
    # How to write it back as CSV. The defaults are what Excel opens without a question.
    delimiter: str = ","
    encoding: str = "utf-8-sig"
    line_end: str = "\r\n"

    def write(self, path: Path) -> None:
        with replacing(path, encoding=self.encoding) as file:
            writer = csv.writer(file, delimiter=self.delimiter, lineterminator=self.line_end)
            writer.writerows(self.rows)


def read_table(path: Path, is_known: Callable[[str], bool], encoding: str) -> Spreadsheet:
    """A CSV file, or the visible sheet of a workbook that has cells that the caller knows."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return _read_csv(path, is_known, encoding, None)
    with opened(path, _MAX_BYTES) as file:
        book = Workbook(str(path), file)
        fitting = [
            sheet
            for sheet in book.sheets
            if any(is_known(cell) for _, cells in book.rows(sheet) for cell in cells)
        ]
        if not fitting:
            return Spreadsheet([], [])
        sheet = book.only(fitting, "the learners' ids")
        numbered = list(book.rows(sheet))
    width = max(len(cells) for _, cells in numbered)
    return Spreadsheet(
        [cells + [""] * (width - len(cells)) if cells else [] for _, cells in numbered],
        [f"{path}, sheet {sheet!r}, row {number}" for number, _ in numbered],
    )


def _read_csv(
    path: Path, is_known: Callable[[str], bool], encoding: str | None, searched: int | None
) -> Spreadsheet:
    """Read with the delimiter that sets apart the most cells that the caller knows."""
    with opened(path, _MAX_BYTES) as file:
        original = file.read()
        lines = list(TextFile(str(path), file, encoding).lines())
    delimiter = best_delimiter(lines[:searched], is_known)
    numbered = list(records(str(path), lines, delimiter))
    return Spreadsheet(
        [cells for _, cells in numbered],
        [f"{path}, line {line}" for line, _ in numbered],
        delimiter if any(cells[1:] for _, cells in numbered) else ",",
        "utf-8-sig" if original.startswith(codecs.BOM_UTF8) else encoding or UTF8,
        "\r\n" if b"\r" in original else "\n",
    )


def read_own(
    path: Path, columns: Sequence[str], needed: Sequence[str]
) -> tuple[Spreadsheet, int, dict[str, int]]:
    """A sheet that `grade` gave the instructor to fill in: its header's row, and its columns."""
    sheet, wanted = Spreadsheet([list(columns)], [""]), {letters(name): name for name in needed}
    if path.exists():
        _check_saved_as_csv(path)
        with own_files():
            sheet = _read_csv(path, lambda text: letters(text[:20]) in wanted, None, _HEADER_LINES)
    for top, row in enumerate(sheet.rows):
        names = [letters(text) for text in row]
        if wanted.keys() <= set(names):
            return sheet, top, {name: names.index(key) for key, name in wanted.items()}
    raise InputError(f"{path} must keep its columns: {', '.join(needed)}")


def _check_saved_as_csv(path: Path) -> None:
    """A spreadsheet offers to save in its own format, which leaves the edits beside our file."""
    for other in map(path.with_suffix, (*WORKBOOK_SUFFIXES, ".xls", ".ods", ".numbers")):
        if other.exists() and other.stat().st_mtime > path.stat().st_mtime:
            raise InputError(
                f"{other} is newer than {path.name}, which is the one that is read: "
                f'save it as {path.name} (in Excel, "CSV UTF-8"), or move it away'
            )


def cell_at(row: list[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""
