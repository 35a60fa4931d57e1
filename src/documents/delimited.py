"""Reading CSV, for documents and class lists: its delimiter, and records with their lines."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..plumbing.errors import InputError

Record = tuple[int, list[str]]  # The line on which it starts, and its cells.

_LONGEST_CELL = 2**31 - 1  # The most that Windows takes.
_DELIMITERS = "\t,;|"  # The tab is first, so that a single column keeps its commas.


def best_delimiter(lines: Sequence[str], is_known: Callable[[str], bool]) -> str:
    """The one that sets apart the most cells that the caller knows, and then the most cells."""
    csv.field_size_limit(_LONGEST_CELL)

    def fit(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(lines, delimiter=delimiter)
        headers = [row for row in rows if any(map(is_known, row))]
        known = sum(is_known(cell) for row in headers for cell in row)
        return known, min(map(len, headers), default=0)

    return max(_DELIMITERS, key=fit)


def records(
    name: str, lines: Iterable[str], delimiter: str, *, above: int = 0, trim: bool = False
) -> Iterator[Record]:
    """`above` lines were left out before `lines`. With `trim`, spaces round a cell are dropped."""
    csv.field_size_limit(_LONGEST_CELL)
    # Without `strict`, one unclosed quote would swallow the rest of the file as one cell.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=trim, strict=True)
    line = above + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells] if trim else cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a cell that opens with a quote must close with one, "
            f'and a quote inside it is written "" ({error})'
        ) from None


def split_row(where: str, count: int, wanted: int, delimiter: str) -> InputError:
    """The refusal of a row of `count` cells, whose values may stand under the wrong names."""
    if count > wanted:
        return InputError(
            f"{where}: it has more cells than the header's {wanted}: put quotes round a cell "
            f"that holds {delimiter!r}, or name the extra column"
        )
    return InputError(
        f"{where}: it has only {count} of the header's {wanted} cells: put quotes round a cell "
        f"that holds a line break, end the row with a {delimiter!r} for each empty cell, "
        "or delete a row of totals or notes"
    )
