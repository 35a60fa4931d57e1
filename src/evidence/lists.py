"""Checks an answer's lists: values in the wrong row, repeats, and rows that do not add up."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

from .labels import Analysis, Tie
from .numbers import is_number, leads_to
from .places import Answer, LocatedValue, Place
from .profiles import Profile
from .results import Doubt
from .tokens import Cut, Tokens

_MOST_COLUMNS = 8


class RowValue(NamedTuple):
    path: str
    row: str  # The path of the list's item that holds it.
    located: LocatedValue


# One list's values, by field. Nulls are left out.
Columns = dict[Profile, list[RowValue]]


def of_rows(analysis: Analysis, columns: Columns) -> Iterator[tuple[str, Doubt]]:
    """The doubts about each cell, by its path."""
    printed = [
        cells for p, cells in columns.items() if p.kind != "choice" or analysis.claims(p, Tie.CUED)
    ]
    if not printed:
        return
    # A row is known by the column whose values differ most, and by a name rather than a number.
    key = max(
        printed, key=lambda c: (c[0].located.profile.kind in ("text", "identifier"), _variety(c))
    )
    yield from _repeats(key)
    heads, names = _heads(key), {cell.row: cell.located for cell in key}
    if len({name for _, name in heads}) > 1:
        for cells in printed:
            # A value that all rows share may be printed once, above them.
            if cells is not key and _variety(cells) > 1:
                tries = (
                    _outside_their_rows(analysis.doc, cells, heads, names, way) for way in (1, -1)
                )
                yield from min(tries, key=len)


def _variety(cells: list[RowValue]) -> int:
    return len({cell.located for cell in cells})


def _repeats(cells: list[RowValue]) -> Iterator[tuple[str, Doubt]]:
    """A list may hold a value only as often as the text prints it."""
    uses: Counter[LocatedValue] = Counter()
    for path, _, located in cells:
        uses[located] += 1
        if located.places and uses[located] > len(located.places):
            yield path, Doubt("unconfirmed", located.places[0][:2])


def _heads(cells: list[RowValue]) -> list[tuple[Place, LocatedValue]]:
    """Where each row's name is printed, in order. "Tea" within "Iced tea" is not the row "Tea"."""
    found = [
        (place, name)
        for name in dict.fromkeys(cell.located for cell in cells)
        for place in [each for each in name.places if each.holds_value] or name.places
    ]
    heads: list[tuple[Place, LocatedValue]] = []
    for place, name in sorted(found, key=lambda pair: (pair[0].start, -pair[0].end)):
        if not heads or place.start >= heads[-1][0].end:
            heads.append((place, name))
    return heads


def _outside_their_rows(
    doc: Tokens,
    cells: list[RowValue],
    heads: list[tuple[Place, LocatedValue]],
    names: dict[str, LocatedValue],
    way: int,
) -> list[tuple[str, Doubt]]:
    """The cells outside their row, if a row's values follow its name (1) or lead up to it (-1)."""
    starts = [place.start for place, _ in heads]

    def owner(place: Place) -> LocatedValue | None:
        first, last = doc.span(doc.around(doc.tokens(*place[:2]).start, Cut.LINE))
        on_line = range(bisect_left(starts, first), bisect_right(starts, last))
        at = bisect_right(starts, place.start)
        if way > 0:
            at -= 1
        if on_line:
            at = min(max(at, on_line[0]), on_line[-1])
        return heads[at][1] if 0 <= at < len(heads) else None

    owners = {
        located: {owner(place) for place in located.places if doc.tokens(*place[:2])}
        for located in {cell.located for cell in cells}
    }
    printed_names = {name for _, name in heads}
    return [
        (path, Doubt("mixed_rows", located.places[0][:2]))
        for path, row, located in cells
        if located.places and names.get(row) in printed_names and names[row] not in owners[located]
    ]


def of_totals(answer: Answer, tables: dict[str, Columns]) -> Iterator[tuple[str, Doubt]]:
    """Doubts each total that no list beside it adds up to."""
    numbers: dict[str, dict[str, LocatedValue]] = {}  # By the path of the object that holds them.
    for path, located in answer.located.items():
        if is_number(located.value):
            numbers.setdefault(path.rpartition(".")[0], {})[path] = located
    sums: dict[str, list[Decimal]] = {}
    for path, columns in tables.items():
        sums.setdefault(path.rpartition(".")[0], []).extend(_sums(columns))
    for parent, beside in numbers.items():
        for path, located in beside.items():
            if sums.get(parent) and located.profile.is_total:
                others = [each.value for name, each in beside.items() if name != path]
                if not _adds_up(answer, sums[parent], located.value, others):
                    places = located.likeliest()
                    yield path, Doubt("sum_mismatch", places[0][:2] if places else None)


def _adds_up(answer: Answer, sums: list[Decimal], value: Any, others: list[Any]) -> bool:
    """Whether the rows make the total: alone, with the answer's other numbers, or by a subtotal."""
    printed, wanted = answer.analysis.printed, Decimal(str(value))
    reached = set(sums)
    for other in others[:_MOST_COLUMNS]:
        reached |= {each + sign * Decimal(str(other)) for each in reached for sign in (1, -1)}
    if any(abs(abs(each) - abs(wanted)) < Decimal("0.005") for each in reached):
        return True
    subtotals = [number for each in sums for number in printed.by_size.get(abs(each), [])[-3:]]
    totals = printed.by_size.get(abs(wanted), [])[-3:]
    return any(
        leads_to(printed.numbers, subtotal, each) for subtotal in subtotals for each in totals
    )


def _sums(columns: Columns) -> Iterator[Decimal]:
    """The sum of each numeric column, and of each two multiplied, as quantity and price are."""
    numeric = [
        {cell.row: Decimal(str(cell.located.value)) for cell in cells}
        for cells in columns.values()
        if all(is_number(cell.located.value) for cell in cells)
    ][:_MOST_COLUMNS]
    for chosen in (*combinations(numeric, 1), *combinations(numeric, 2)):
        rows = {row for column in chosen for row in column}
        yield sum(
            (Decimal(prod(column.get(row, 1) for column in chosen)) for row in rows),
            Decimal(0),
        )
