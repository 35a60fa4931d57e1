"""Documents' rows out of a CSV or TSV file or a workbook, as a spreadsheet saves them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..plumbing.errors import InputError, located
from ..plumbing.parsing import letters
from ..plumbing.textfile import TextFile
from ..schema.fields import all_fields
from ..tasks.task import Task
from .columns import LABEL_KEYS, OWN_KEYS, Columns
from .delimited import Record, best_delimiter, records, split_row
from .sources import Source, check_count
from .workbook import MAX_COLUMNS, Merge, Workbook

HEADER_LINES = 50

_LONGEST_HEADER = 20_000  # Characters searched for `text`; a line may be a whole document.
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
        if "text" in (start := line[:_LONGEST_HEADER].casefold()):
            delimiter = best_delimiter([start], lambda cell: letters(cell) in names)
            headers.append(Header(index, _known(start.split(delimiter), names), delimiter))
    return _best(headers)


def csv_rows(file: TextFile, task: Task, label_key: str) -> Iterator[Source]:
    if not (header := find_header(file, task)):
        raise InputError(f"{file.name}: {_NO_HEADER}")

    def filled() -> Iterator[Record]:
        lines = islice(file.lines(), header.above, None)
        every = records(file.name, lines, header.delimiter, above=header.above, trim=True)
        return (record for record in every if any(record[1]))

    check_count(file.name, islice(filled(), 1, None))
    whole = _unsplit(file.name, filled(), header.delimiter)
    return _rows(f"{file.name}, line", whole, task, label_key)


def workbook_rows(book: Workbook, task: Task, label_key: str) -> Iterator[Source]:
    """The rows of the one visible sheet that has a header."""
    names, headers = _known_names(task), {}
    for sheet in book.sheets:
        top = enumerate(islice(_trimmed(book.rows(sheet)), HEADER_LINES))
        if header := _best(Header(index, _known(cells, names)) for index, (_, cells) in top):
            headers[sheet] = header
    if not headers:
        raise InputError(f"{book.name}: each visible sheet has {_NO_HEADER}")
    sheet = book.only(list(headers), "a `text` column")
    merges: list[Merge] = []
    table = islice(_trimmed(book.rows(sheet, merges.append)), headers[sheet].above, None)
    return _rows(f"{book.name}, sheet {sheet!r}, row", table, task, label_key, merges)


def _known_names(task: Task) -> set[str]:
    return {*OWN_KEYS, *LABEL_KEYS, *(letters(field.path) for field in all_fields(task.schema))}


def _known(cells: list[str], names: set[str]) -> int:
    """How many of `names` a row holds. Without `text`, it is no header and none counts."""
    found = names.intersection(letters(cell[:_LONGEST_HEADER]) for cell in cells)
    return len(found) if "text" in found else 0


def _best(headers: Iterable[Header]) -> Header | None:
    return max((each for each in headers if each.known), key=lambda each: each.known, default=None)


def _trimmed(rows: Iterable[Record]) -> Iterator[Record]:
    for number, cells in rows:
        # Only plain text is trimmed: a number or an error would lose its kind.
        if any(cells := [cell.strip() if type(cell) is str else cell for cell in cells]):
            yield number, cells


def _width(names: list[str]) -> int:
    return max(at for at, name in enumerate(names, start=1) if name)


def _unsplit(name: str, table: Iterator[Record], delimiter: str) -> Iterator[Record]:
    """Refuse a row with more or fewer cells than the rest, even if the extra ones are empty.

    In `a2,Total: 1,250.00,` the comma pushes only an empty cell off the end.
    """
    yield (header := next(table))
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
    place: str, table: Iterator[Record], task: Task, label_key: str, merges: Iterable[Merge] = ()
) -> Iterator[Source]:
    """`merges` is complete only once `table` has been read."""
    number, names = next(table)
    numbers: list[int] = []
    width = _width(names)
    with located(f"{place} {number}"):
        if len(names) > MAX_COLUMNS:
            raise InputError(f"there are over {MAX_COLUMNS:,} columns")
        columns = Columns(names, task, label_key)
        if label_key == "expected":
            columns.check_complete()
    for number, cells in table:
        if cells[:width] == names[:width]:  # Files joined end to end repeat their header.
            continue
        with located(f"{place} {number}"):
            row = columns.row(cells + [""] * (width - len(cells)))
        numbers.append(number)
        yield Source(f"{place} {number}", row)
    for merge in merges:
        below = bisect_right(numbers, merge.top)
        if below < bisect_right(numbers, merge.bottom) and columns.uses(merge.column):
            raise InputError(
                f"{place} {numbers[below]}: it shares the merged cell {merge.name} with the row "
                "above, and would be read as empty: unmerge it, and give each row its value"
            )
