"""Finds what looks like a date, and reads it day first, month first and year first."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from .folded_text import FoldedText
from .languages import vocabulary
from .month_names import NamedDate, named_dates
from .world_dates import world_dates

RECENT_YEARS = range(1970, 2040)  # What two digits mean in a date that cannot lie far back.
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
# The first digit stands apart so that the search skips quickly over other characters.
_IN_FIGURES = re.compile(
    r"""(?P<first>[0-9](?<![0-9]{2})[0-9]{0,3}+)
    (?: (?P<mark>[./-])(?P<second>[0-9]{1,2}+)(?P=mark)(?P<third>[0-9]{2}(?:[0-9]{2})?|[0-9])
      | [ ]?(?P<spaced>[./-])[ ]?(?P<middle>[0-9]{1,2}+)[ ]?(?P=spaced)[ ]?(?P<year>[0-9]{4})
      | (?P<gap>[ ./-])(?P<roman>[ivx]{1,4})(?P=gap)(?P<roman_year>[0-9]{4})
      | (?<=[0-9]{4})\.[ ](?P<late_month>[0-9]{1,2}+)\.[ ](?P<late_day>[0-9]{1,2}+)(?![.,][0-9])
      | (?P<compact>[0-9]{4})
    )(?![0-9])""",
    re.VERBOSE,
)


class DateShape(NamedTuple):
    """`readings` is by order (dmy, mdy, ymd) or month; an impossible or partial date has none."""

    start: int
    end: int
    readings: dict[str, date]
    mark: str = ""  # the separator, where the order is open to doubt


@lru_cache(maxsize=1)
def date_shapes(doc: FoldedText) -> list[DateShape]:
    kept: list[DateShape] = []
    for shape in sorted(
        [*_in_figures(doc), *_named(doc)], key=lambda each: (each.start, -each.end)
    ):
        if not kept or shape.start >= kept[-1].end:
            kept.append(shape)
        elif shape.readings and not kept[-1].readings:
            kept[-1] = shape
    return kept


def dated(doc: FoldedText) -> set[int]:
    """The offsets that lie in a whole date."""
    return {at for shape in date_shapes(doc) if shape.readings for at in range(*shape[:2])}


@lru_cache(maxsize=1)
def with_month_names(doc: FoldedText) -> list[NamedDate]:
    return [*named_dates(doc), *world_dates(doc)]


def _named(doc: FoldedText) -> list[DateShape]:
    """A name that means two months has both readings."""
    by_span: dict[tuple[int, int], dict[str, date]] = {}
    for start, end, year, month, day in with_month_names(doc):
        readings = _readings(**{f"month {month}": (year, month, day)})
        by_span.setdefault((start, end), {}).update(readings)
    return [DateShape(*span, readings) for span, readings in by_span.items()]


def _in_figures(doc: FoldedText) -> Iterator[DateShape]:
    position = 0
    while found := _IN_FIGURES.search(doc.folded, position):
        start, end = found.span()
        mark = found["mark"] or found["spaced"] or found["gap"] or ""
        shape = None if _inside_reference(doc, start, end, mark) else _shape(doc, found, mark)
        if shape and shape.readings:
            yield shape
        position = end if shape and shape.readings else found.end("first")


def _shape(doc: FoldedText, found: re.Match[str], mark: str) -> DateShape | None:
    start, end = found.span()
    first = found["first"]
    if found["compact"]:
        # Eight digits are a date only where one is expected.
        alone = not doc.before(start).strip() and doc.ends_line(end)
        if not (alone or doc.word_before(start) in vocabulary("dates.cues")):
            return None
        return DateShape(
            start, end, _readings(ymd=(first, found["compact"][:2], found["compact"][2:]))
        )
    if found["late_day"]:  # 2025. 10. 21.
        return DateShape(start, end, _readings(ymd=(first, found["late_month"], found["late_day"])))
    if found["roman"]:
        month = _ROMAN.index(found["roman"]) + 1 if found["roman"] in _ROMAN else 0
        return DateShape(start, end, _readings(dmy=(found["roman_year"], month, first)))
    second, third = found["second"] or found["middle"], found["third"] or found["year"]
    if len(first) == 4:
        return DateShape(start, end, _readings(ymd=(first, second, third)))
    orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
    if mark != "." and len(second) == len(third) == 2:
        orders["ymd"] = (first, second, third)
    return DateShape(start, end, _readings(**orders), mark)


def _inside_reference(doc: FoldedText, start: int, end: int, mark: str) -> bool:
    """As in FV/12/03/2022, 01.02.03.04.05 or "version 1.10.23"."""
    lead, rest = doc.folded[max(0, start - 2) : start].rjust(2), doc.folded[end : end + 2]
    word = doc.word_before(start)
    if word in vocabulary("numbering"):
        return True
    glued = lead[1].isalpha() or (lead[0].isalnum() and lead[1] in (mark, "_"))
    if glued and word not in vocabulary("dates.cues"):
        # Two ISO dates with a dash between them are a period.
        return not (mark == "-" and _IN_FIGURES.fullmatch(doc.folded, start - 11, start - 1))
    if rest[:1] == mark and rest[1:].isalnum() and (rest[1].isdigit() or mark != "."):
        return not (mark == "-" and _IN_FIGURES.fullmatch(doc.folded, end + 1, end + 11))
    return False


def _readings(**orders: tuple[str, int | str, int | str]) -> dict[str, date]:
    """Those of the years, months and days that the calendar has."""
    readings = {}
    for order, (digits, month, day) in orders.items():
        year = int(digits or 0)
        if len(digits) == 2:
            first = RECENT_YEARS.start
            year = first + (year - first) % 100
        try:
            if 1800 <= year < 2200:
                readings[order] = date(year, int(month), int(day))
        except ValueError:
            continue
    return readings
