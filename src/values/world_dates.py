"""Finds dates in languages of which only the months are known, and in East Asian writing."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from .folded_text import FoldedText, fold
from .languages import either, entries, world
from .month_names import NamedDate, is_priced

YEAR = r"(?:1[89]|2[01])[0-9]{2}(?![0-9]|[.,][0-9])"
DAY = r"(?<![0-9a-z])(?<![0-9][.,:/])(?P<day>0?[1-9]|[12][0-9]|3[01])(?![0-9])"
_WORD = r"(?P<month>[^\W\d_]{3,14}+)"
_YEAR_FIRST = re.compile(
    rf"(?<![0-9])(?P<year>{YEAR})\.? {_WORD}\.? (?P<day>[0-9]{{1,2}})(?![0-9]|[.,:][0-9])"
)
_EAST_ASIAN = re.compile(
    r"""(?<![0-9])
    (?:(?:(?P<era>令和|平成|昭和|民國|民国)[ ]?)?(?P<year>[0-9]{1,4}|元)[ ]?[年년][ ]?)?
    (?P<month>[0-9]{1,2})[ ]?[月월][ ]?(?P<day>[0-9]{1,2})[ ]?[日일号號]""",
    re.VERBOSE,
)
_YEAR_ZERO = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}


def world_dates(doc: FoldedText) -> Iterator[NamedDate]:
    """A name that means two months gives two dates at one place."""
    habits = world("months")["habits"]
    for found in doc.at_figures(_day_first()):
        if found["year"] and is_priced(doc, found.end()):
            continue
        months = _months(found["month"], with_short=bool(found["year"]))
        for tag, month in months.items():
            if found["mark"] == "." or tag not in habits["day_with_point"].split():
                yield NamedDate(*found.span(), found["year"] or "", month, int(found["day"]))
    for found in doc.at_figures(_YEAR_FIRST):
        for tag, month in _months(found["month"], with_short=True).items():
            if tag in habits["year_first"].split():
                yield NamedDate(*found.span(), found["year"], month, int(found["day"]))
    if doc.folded.isascii():
        return
    for found in _EAST_ASIAN.finditer(doc.folded):
        yield NamedDate(*found.span(), _era_year(found), int(found["month"]), int(found["day"]))


def _era_year(found: re.Match[str]) -> str:
    year = (found["year"] or "").replace("元", "1")
    if found["era"]:
        return str(_YEAR_ZERO[found["era"]] + int(year))
    return year if len(year) == 4 else ""  # Fewer digits may count from an era that is not named.


@lru_cache(maxsize=1024)
def _months(word: str, *, with_short: bool) -> dict[str, int]:
    """What `word` means in each language that has it."""
    return {
        tag: number
        for kind in (("short", "names") if with_short else ("names",))
        for tag, number, forms in _forms(kind)
        if forms.fullmatch(word)
    }


@cache
def _forms(kind: str) -> list[tuple[str, int, re.Pattern[str]]]:
    return [
        (tag, number, re.compile(forms))
        for tag, months in world("months")[kind].items()
        for number, forms in enumerate(fold(months).split(), start=1)
    ]


@cache
def _day_first() -> re.Pattern[str]:
    link = rf"(?:(?:{either(entries(world('months')['links']))})\s)?"
    return re.compile(
        rf"{DAY}(?P<mark>\.?[º°]|[.»\"]|-[^\W\d]{{1,2}}(?= )|)(?:\s{{0,3}}{link}|[/-]){_WORD}"
        rf"(?:(?:\.?(?: ?,)?\s{{0,3}}{link}|[/-])(?P<year>{YEAR}))?"
    )
