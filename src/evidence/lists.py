"""Doubts about a list: values from the wrong row, repeats, and rows that do not add up."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

from ..schema.validator import identity
from .claims import Tie
from .places import Place
from .printed import is_number
from .profiles import Profile
from .results import Doubt
from .sheet import Cut
from .sums import leads_to
from .vetoes import Answer

_MOST_COLUMNS = 8


class Cell(NamedTuple):
    path: str
    row: str  # The path of the list's item that holds it.
    value: Any


# One list's values, by field. Nulls are left out.
Columns = dict[Profile, list[Cell]]


def of_rows(answer: Answer, columns: Columns) -> Iterator[tuple[str, Doubt]]:
    """The doubts about each cell, by its path."""
    printed = {
        p: cells
        for p, cells in columns.items()
        if p.kind != "choice" or answer.analysis.claims(p, Tie.CUED)
    }
    if not printed:
        return
    # A row is known by the column whose values differ most, and by a name rather than a number.
    key = max(printed, key=lambda p: (p.kind in ("text", "identifier"), _variety(printed[p])))
    yield from _repeats(answer, key, printed[key])
    heads = _heads(answer, key, printed[key])
    names = {cell.row: identity(cell.value) for cell in printed[key]}
    if len({name for _, name in heads}) > 1:
        for profile, cells in printed.items():
            # A value that all rows share may be printed once, above them.
            if profile is not key and _variety(cells) > 1:
                tries = (_strays(answer, profile, cells, heads, names, way) for way in (1, -1))
                yield from min(tries, key=len)


def _variety(cells: list[Cell]) -> int:
    return len({identity(cell.value) for cell in cells})


def _repeats(answer: Answer, profile: Profile, cells: list[Cell]) -> Iterator[tuple[str, Doubt]]:
    """A list may hold a value only as often as the text prints it."""
    uses: Counter[Any] = Counter()
    for cell in cells:
        uses[identity(cell.value)] += 1
        places = answer.places(profile, cell.value)
        if places and uses[identity(cell.value)] > len(places):
            yield cell.path, Doubt("unconfirmed", places[0][:2], "repeated")


def _heads(answer: Answer, key: Profile, cells: list[Cell]) -> list[tuple[Place, Any]]:
    """Where each row's name is printed, in order. "Tea" within "Iced tea" is not the row "Tea"."""
    values = {identity(cell.value): cell.value for cell in cells}
    found = [(place, name) for name, value in values.items() for place in _own(answer, key, value)]
    heads: list[tuple[Place, Any]] = []
    for place, name in sorted(found, key=lambda pair: (pair[0].start, -pair[0].end)):
        if not heads or place.start >= heads[-1][0].end:
            heads.append((place, name))
    return heads


def _own(answer: Answer, profile: Profile, value: Any) -> list[Place]:
    places = answer.places(profile, value)
    return [place for place in places if place.holds_value] or places


def _strays(
    answer: Answer,
    profile: Profile,
    cells: list[Cell],
    heads: list[tuple[Place, Any]],
    names: dict[str, Any],
    way: int,
) -> list[tuple[str, Doubt]]:
    """The cells outside their row, if a row's values follow its name (1) or lead up to it (-1)."""
    sheet, starts = answer.analysis.sheet, [place.start for place, _ in heads]

    def owner(place: Place) -> Any:
        first, last = sheet.span(sheet.around(sheet.tokens(*place[:2]).start, Cut.LINE))
        on_line = range(bisect_left(starts, first), bisect_right(starts, last))
        at = bisect_right(starts, place.start) - (way > 0)
        if on_line:
            at = min(max(at, on_line[0]), on_line[-1])
        return heads[at][1] if 0 <= at < len(heads) else None

    owners: dict[Any, set[Any]] = {}
    located, strays = {name for _, name in heads}, []
    for cell in cells:
        places = answer.places(profile, cell.value)
        if identity(cell.value) not in owners:
            owners[identity(cell.value)] = {owner(p) for p in places if sheet.tokens(*p[:2])}
        name = names.get(cell.row)
        if places and name in located and name not in owners[identity(cell.value)]:
            strays.append((cell.path, Doubt("mixed_rows", places[0][:2])))
    return strays


def of_totals(
    answer: Answer, tables: dict[str, Columns], values: dict[str, tuple[Profile, Any]]
) -> Iterator[tuple[str, Doubt]]:
    """Doubts each total that no list beside it adds up to."""
    numbers: dict[str, dict[str, Any]] = {}  # By the path of the object that holds them.
    for path, (_, value) in values.items():
        if is_number(value):
            numbers.setdefault(path.rpartition(".")[0], {})[path] = value
    sums: dict[str, list[Decimal]] = {}
    for path, columns in tables.items():
        sums.setdefault(path.rpartition(".")[0], []).extend(_sums(columns))
    for parent, beside in numbers.items():
        for path, value in beside.items():
            if sums.get(parent) and values[path][0].is_total:
                others = [each for name, each in beside.items() if name != path]
                if not _adds_up(answer, sums[parent], value, others):
                    places = answer.likeliest(*values[path])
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
    return any(leads_to(printed, subtotal, each) for subtotal in subtotals for each in totals)


def _sums(columns: Columns) -> Iterator[Decimal]:
    """The sum of each numeric column, and of each two multiplied, as quantity and price are."""
    numeric = [
        {cell.row: Decimal(str(cell.value)) for cell in cells}
        for profile, cells in columns.items()
        if all(is_number(cell.value) for cell in cells)
    ][:_MOST_COLUMNS]
    for chosen in (*combinations(numeric, 1), *combinations(numeric, 2)):
        rows = {row for column in chosen for row in column}
        yield sum(
            (Decimal(prod(column.get(row, 1) for column in chosen)) for row in rows),
            Decimal(0),
        )
