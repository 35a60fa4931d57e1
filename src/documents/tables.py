"""Documents' rows out of a CSV or TSV file or a workbook, as a spreadsheet saves them."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ..plumbing.console import warn
from ..plumbing.errors import InputError, located
from ..plumbing.parsing import letters
from ..plumbing.textfile import TextFile
from ..schema.fields import all_fields
from ..tasks.task import Task
from .columns import Columns
from .delimited import Record, best_delimiter, records, split_row
from .rows import LABEL_KEYS, OWN_KEYS, SourceRow, check_count
from .workbook import MAX_COLUMNS, MergedCells, Workbook

HEADER_LINES = 50

_LONGEST_HEADER = 20_000  # Characters searched for `text`; a line may be a whole document.
_COLUMN_NAME = re.compile(r"(?:[^\W\d][\w.#-]*(?: [\w.#-]+){0,2})?")
_NO_HEADER = (
    f"no header with a column named `text` in its first {HEADER_LINES} lines; "
    "give that name to the column that holds the documents"
)


class Header(NamedTuple):
    above: int  # How many lines stand above it.
    known: int  # How many of its names mean something here.
    delimiter: str = ""


def find_header(file: TextFile, task: Task) -> Header | None:
    """The line with a `text` column and the most known names; a title may stand above it."""
    names, headers = _known_names(task), []
    for index, line in enumerate(islice(file.lines(), HEADER_LINES)):
        start = line[:_LONGEST_HEADER].casefold()
        if "text" in start:
            delimiter = best_delimiter([start], lambda cell: letters(cell) in names)
            headers.append(Header(index, _known(start.split(delimiter), names), delimiter))
    return _best(headers)


def csv_rows(file: TextFile, task: Task, label_key: str) -> Iterator[SourceRow]:
    header = find_header(file, task)
    if not header:
        raise InputError(f"{file.name}: {_NO_HEADER}")

    def filled() -> Iterator[Record]:
        lines = islice(file.lines(), header.above, None)
        every = records(file.name, lines, header.delimiter, above=header.above, trim=True)
        return (record for record in every if any(record[1]))

    check_count(file.name, islice(filled(), 1, None))
    if len(next(filled())[1]) == 1:
        _check_one_column(file, islice(filled(), 1, None))
    whole = _unsplit(file.name, filled(), header.delimiter)
    return _rows(f"{file.name}, line", whole, task, label_key)


def resembles_table(file: TextFile) -> bool:
    """Whether the first line could name columns, and the next ones have as many cells."""
    lines = [line for line in islice(file.lines(), HEADER_LINES) if line.strip()]
    if len(lines) < 2:
        return False
    if re.fullmatch('"?[a-z][a-z_]*"?\n', lines[0]):  # A single column, such as `body`.
        return True
    delimiter = best_delimiter(lines[:1], bool)
    names, *rows = csv.reader(lines, delimiter=delimiter)
    has_names = len(names) > 1 and all(_COLUMN_NAME.fullmatch(name) for name in names)
    return has_names and any(names[1:]) and all(len(row) == len(names) for row in rows[:2])


def _check_one_column(file: TextFile, table: Iterator[Record]) -> None:
    """With one column, only quotes tell a line break in a document from the document's end."""
    quoted = {number for number, line in enumerate(file.lines(), start=1) if line.startswith('"')}
    fix = "put quotes round each document, or add an `id` column"
    neighbours = 0
    for (line, cells), (next_line, next_cells) in pairwise(table):
        if line in quoted or next_line in quoted:
            continue
        neighbours += 1
        first, second = cells[0], next_cells[0]
        runs_on = first[:1].isupper() and first[-1].isalnum() and second[:1].islower()
        if runs_on or first.endswith((",", ":", ";")):
            raise InputError(f"{file.name}, line {next_line}: it may continue line {line}: {fix}")
    if neighbours:
        warn(f"{file.name}: each unquoted line is one document. If any has several lines, {fix}.")


def workbook_rows(book: Workbook, task: Task, label_key: str) -> Iterator[SourceRow]:
    """The rows of the one visible sheet that has a header."""
    names, headers = _known_names(task), {}
    for sheet in book.sheets:
        top = enumerate(islice(_trimmed(book.rows(sheet)), HEADER_LINES))
        header = _best(Header(index, _known(cells, names)) for index, (_, cells) in top)
        if header:
            headers[sheet] = header
    if not headers:
        raise InputError(f"{book.name}: each visible sheet has {_NO_HEADER}")
    sheet = book.only(list(headers), "a `text` column")
    merges: list[MergedCells] = []
    table = islice(_trimmed(book.rows(sheet, merges.append)), headers[sheet].above, None)
    return _rows(f"{book.name}, sheet {sheet!r}, row", table, task, label_key, merges)


def _known_names(task: Task) -> set[str]:
    fields = (letters(field.path) for field in all_fields(task.schema))
    return {*OWN_KEYS, *LABEL_KEYS, "raw", *fields}


def _known(cells: list[str], names: set[str]) -> int:
    """How many of `names` a row holds. Without `text`, it is no header and none counts."""
    found = names.intersection(letters(cell[:_LONGEST_HEADER]) for cell in cells)
    return len(found) if "text" in found else 0


def _best(headers: Iterable[Header]) -> Header | None:
    return max((each for each in headers if each.known), key=lambda each: each.known, default=None)


def _trimmed(rows: Iterable[Record]) -> Iterator[Record]:
    for number, cells in rows:
        # Only plain text is trimmed: a number or an error would lose its kind.
        trimmed = [cell.strip() if type(cell) is str else cell for cell in cells]
        if any(trimmed):
            yield number, trimmed


def _width(names: list[str]) -> int:
    return max(at for at, name in enumerate(names, start=1) if name)


def _unsplit(name: str, table: Iterator[Record], delimiter: str) -> Iterator[Record]:
    """Refuse a row with more or fewer cells than the rest, even if the extra ones are empty.

    In `a2,Total: 1,250.00,` the comma pushes only an empty cell off the end.
    """
    header = next(table)
    yield header
    names, usual = header[1], 0
    width = _width(names)
    ends_in_text = letters(names[width - 1]) == "text"  # It is never empty, so a shift shows.
    for line, cells in table:
        count, where = len(cells), f"{name}, line {line}"
        if count < width or any(cells[width:]):
            raise split_row(where, count, width, delimiter)
        if not ends_in_text and cells != names:
            usual = usual or min(count, len(names))  # The header may end in unnamed columns.
            if count != usual:
                raise split_row(where, count, usual, delimiter)
        yield line, cells


def _rows(
    place: str,
    table: Iterator[Record],
    task: Task,
    label_key: str,
    merges: Iterable[MergedCells] = (),
) -> Iterator[SourceRow]:
    """`merges` is complete only once `table` has been read."""
    number, names = next(table)
    numbers: list[int] = []
    width = _width(names)
    with located(f"{place} {number}"):
        if len(names) > MAX_COLUMNS:
            raise InputError(f"there are over {MAX_COLUMNS:,} columns")
        # Beside claims, a column is a label only if its name starts with `expected`.
        labels = Columns(names, task, "expected", prefixed=label_key != "expected")
        if labels.has_labels or label_key == "expected":
            labels.check_complete()
        readers = [labels] if label_key == "expected" else [labels, Columns(names, task, label_key)]
    for number, cells in table:
        if cells[:width] == names[:width]:  # Files joined end to end repeat their header.
            continue
        with located(f"{place} {number}"):
            cells = cells + [""] * (width - len(cells))
            row = {key: value for each in readers for key, value in each.row(cells).items()}
        numbers.append(number)
        yield SourceRow(f"{place} {number}", row)
    for merge in merges:
        below = bisect_right(numbers, merge.top)
        is_used = any(each.uses(merge.column) for each in readers)
        if is_used and below < bisect_right(numbers, merge.bottom):
            raise InputError(
                f"{place} {numbers[below]}: it shares the merged cell {merge.name} with the row "
                "above, and would be read as empty: unmerge it, and give each row its value"
            )
