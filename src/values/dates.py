"""The dates in a text. An order of day and month that nothing settles is left open."""

import re
from collections.abc import Sequence
from datetime import date

from .date_shapes import RECENT_YEARS, DateShape, date_shapes
from .folded_text import FoldedText, folded_text
from .languages import world
from .locales import Locale, check_locale
from .mentions import Mention

_STATE_AND_ZIP = re.compile(r", ([A-Z]{2}) {1,2}[0-9]{5}(?![0-9])")
_DECLARED = re.compile(r"\((dd|jj|tt|mm)[./-](?:mm|dd)[./-][yajr]{2,4}\) ?:? *\Z")


def find_dates(text: str, locale: str | Locale | None = None) -> list[Mention]:
    """Every whole and possible date in `text`, in order, with `datetime.date` readings.

    "25/12/18" reads as 2018 and is marked `short_year`, so that a caller can doubt its century.
    """
    doc = folded_text(text)
    shapes = [shape for shape in date_shapes(doc) if shape.readings]
    order = check_locale(locale).order
    if not shapes:
        return []
    if order == "dmy" and _has_us_address(doc):
        order = None  # The locale and the document disagree.
    orders = _orders_in_use(shapes, order)
    return [_mention(doc, each, _narrow(each, _declared(doc, each) or orders)) for each in shapes]


def _mention(doc: FoldedText, shape: DateShape, days: tuple[date, ...]) -> Mention:
    figures = re.findall("[0-9]+", doc.folded[shape.start : shape.end])
    short_year = all(len(figure) <= 2 for figure in figures) and doc.folded[shape.end - 1].isascii()
    if short_year:
        far_off = [day for day in days if day.year not in RECENT_YEARS]
        days = tuple(dict.fromkeys((*days, *in_either_century(far_off))))
    return Mention(*doc.quote(shape.start, shape.end), days, short_year=short_year)


def in_either_century(days: Sequence[date]) -> list[date]:
    """What "25-MAR-29" may mean: the day in 2029, and then the one in 1929."""
    likely = [day for day in days if day.year >= RECENT_YEARS.start]
    # 2000 was a leap year, and 1900 was not.
    possible = [day for day in likely if day != date(2000, 2, 29)]
    return [*likely, *(day.replace(year=day.year - 100) for day in possible)]


def _declared(doc: FoldedText, shape: DateShape) -> set[str]:
    """The order that a date's own label gives it: "Due (DD/MM/YYYY):"."""
    found = shape.mark and _DECLARED.search(doc.folded, max(0, shape.start - 16), shape.start)
    return {"mdy" if found[1] == "mm" else "dmy"} if found else set()


def _has_us_address(doc: FoldedText) -> bool:
    printed = _STATE_AND_ZIP.findall(doc.text)
    return bool(printed) and not set(printed).isdisjoint(world("locales")["us_states"].split())


def _orders_in_use(shapes: list[DateShape], local: str | None) -> set[str]:
    """The one order that fits the locale and every date, or else all that something supports."""
    # 25.12.2024 would be written so in any case, which says nothing about 03/04/2024.
    possible = [
        set(shape.readings)
        for shape in shapes
        if shape.mark and (shape.mark != "." or "dmy" not in shape.readings)
    ]
    if local:
        possible.append({local})
    every = {"dmy", "mdy", "ymd"}
    return every.intersection(*possible) or every


def _narrow(shape: DateShape, orders: set[str]) -> tuple[date, ...]:
    if not shape.mark:
        orders = set(shape.readings)
    elif shape.mark == ".":
        orders = {"dmy", "mdy"} if orders == {"mdy"} else {"dmy"}
    likely = [day for order, day in shape.readings.items() if order in orders]
    return tuple(dict.fromkeys(likely or shape.readings.values()))
