"""Tables whose cells are parted by tabs, bars, semicolons or wide gaps."""

import re
from bisect import bisect_right
from itertools import groupby

from .scan import Scan

Cell = tuple[int, int]
_PAIRS = re.compile(
    r"^([^\d\n:/]{1,40}) / ([^\d\n:/]{1,40}):([^\n:]{1,40}?) / ([^\n:]{1,40})$", re.MULTILINE
)
_CELL = re.compile(r"[^\s|;]+(?: [^\s|;]+)*")
_PARTING = re.compile(r"  |[\t|;]")
_FIGURE = re.compile(r"\d(?!\d? ?%)")
_MOST_COLUMNS = 50
_AMOUNT = re.compile(r"[^\d\n]{0,5}\d[\d ,.]{0,15}[.,]\d\d[^\d\n]{0,4}")
_STACKED = re.compile(rf"\n{_AMOUNT.pattern}\n\s{{0,9}}{_AMOUNT.pattern}(?:\n|\Z)")


def headed_cells(scan: Scan) -> dict[int, list[tuple[Cell, Cell]]]:
    """For each line that is a row under a heading: its cells, each with its column's heading."""
    if "tables" not in scan.notes:
        scan.notes["tables"] = _rows(scan) if _PARTING.search(scan.text) else {}
        if _STACKED.search(scan.text):
            scan.notes["tables"] |= _stacks(scan)
    rows: dict[int, list[tuple[Cell, Cell]]] = scan.notes["tables"]
    return rows


def heading_over(scan: Scan, position: int) -> Cell | None:
    rows = headed_cells(scan)
    row = rows.get(scan.line_of(position), ()) if rows else ()
    return next((heading for (start, end), heading in row if start <= position < end), None)


def _rows(scan: Scan) -> dict[int, list[tuple[Cell, Cell]]]:
    rows = {}
    headings: list[Cell] = []
    for line, (start, end) in enumerate(scan.lines):
        if not any(map(str.isalnum, scan.text[start:end])):
            continue  # a rule under the headings
        cells = [cell.span() for cell in _CELL.finditer(scan.text, start, end)]
        if len(cells) == len(headings):
            rows[line] = list(zip(cells, headings, strict=True))
        else:
            headings = cells if _is_heading(scan, cells) else []
    return rows


def _is_heading(scan: Scan, cells: list[Cell]) -> bool:
    if not 1 < len(cells) <= _MOST_COLUMNS or _FIGURE.search(scan.text, cells[0][0], cells[-1][1]):
        return False
    if len(cells) > 2:
        return True
    # "Supplier | Acme Tools" is a label and its value, and heads nothing.
    first, last = scan.word_range(*cells[1])
    return first == last or not scan.read_words.isdisjoint(range(first, last + 1))


def _stacks(scan: Scan) -> dict[int, list[tuple[Cell, Cell]]]:
    """A scanner may read a column of labels first, then the column of their amounts."""
    rows: dict[int, list[tuple[Cell, Cell]]] = {}
    lines = scan.lines
    for amounts, group in groupby(
        range(len(lines)), lambda i: bool(_AMOUNT.fullmatch(scan.text, *lines[i]))
    ):
        run = list(group)
        labels = lines[max(run[0] - len(run), 0) : run[0]]
        worded = not any(_FIGURE.search(scan.text, *label) for label in labels)
        if amounts and worded and len(labels) == len(run) > 1:
            rows |= {line: [(lines[line], label)] for line, label in zip(run, labels, strict=True)}
    return rows


def paired_heading(scan: Scan, position: int) -> tuple[int, int] | None:
    """The span of a value's own label in a line such as "Issued / due: 1 May / 30 May"."""
    if "pairs" not in scan.notes:
        scan.notes["pairs"] = list(_PAIRS.finditer(scan.text)) if " / " in scan.text else []
    pairs: list[re.Match[str]] = scan.notes["pairs"]
    if not pairs:
        return None
    pair = pairs[bisect_right(pairs, position, key=lambda pair: pair.start()) - 1]
    places = (place for place in (1, 2) if pair.start(place + 2) <= position < pair.end(place + 2))
    return next(map(pair.span, places), None)
