"""Dates that name their month: the day and the year are looked for on either side of it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .currency_edges import currency_edges
from .folded_text import FoldedText
from .languages import either, entries, languages, languages_of, vocabulary, world
from .number_word_tables import tables_starting_with, word_tables

_YEAR = r"(?:1[89]|2[01])[0-9]{2}"
_NO_AMOUNT = r"(?![0-9]|[.,:'/][0-9]| ?%)"
_LONG_YEAR = re.compile(
    rf"(?:\.?(?: ?,)?\s{{0,3}}|[/-])({_YEAR})(?![0-9]|[.,][0-9]{{1,3}}(?![0-9./-]))"
)
_SHORT_YEAR = re.compile(rf"(?:\.?,? ?'|[/.-]?|(\.?,? ))([0-9]{{2}}){_NO_AMOUNT}(?! [0-9]{{3}}\b)")
_YEAR_BEFORE = re.compile(rf"(?<![0-9a-z/.-])({_YEAR})[ /.-]\Z")
_TIED = re.compile(r"([/.-]| (?=[0-9]{2} [0-9]{4}\b))[0-9]")
_WORD_NEXT = re.compile(" ?[a-z]")
_LONGEST_FIGURE = len("22nd day of ")
_LONGEST_DAY = 32


class NamedDate(NamedTuple):
    """A partial date has no year, or day 0."""

    start: int
    end: int
    year: str
    month: int
    day: int


class _Month(NamedTuple):
    number: int
    short: bool
    leads: bool  # may stand before its day
    languages: frozenset[str]


def named_dates(doc: FoldedText) -> Iterator[NamedDate]:
    for start, word in doc.places(_months()):
        end, month = start + len(word), _months()[word]
        found = [*_day_first(doc, start, end, month), *_month_first(doc, start, end, month)]
        whole = [each for each in found if each.year]
        if whole:
            yield max(whole, key=lambda each: len(each.year))
        elif _surely_a_month(doc, start, word):
            year, year_end = _year(doc, end, month, short=False)
            if found or year:
                yield found[0] if found else NamedDate(start, year_end, year, month.number, 0)


def _day_first(doc: FoldedText, start: int, end: int, month: _Month) -> Iterator[NamedDate]:
    day = _day_before(False).search(doc.folded, max(0, start - _LONGEST_FIGURE), start)
    if not day and _may_follow_spelled_day(doc, start, end):
        day = _day_before(True).search(doc.folded, max(0, start - _LONGEST_DAY), start)
    number = _day_number(day) if day else 0
    if day and number:
        year, year_end = _year(doc, end, month, short=True)
        if year_end > end or not doc.folded[end : end + 1].isdigit():
            yield NamedDate(day.start(), year_end, year, month.number, number)


def _may_follow_spelled_day(doc: FoldedText, start: int, end: int) -> bool:
    """A quick test before a slow search. The "sept" of "trente-sept" is no month."""
    words = doc.letters[max(0, start - _LONGEST_DAY) : start].split()
    return not (_day_words().isdisjoint(words) or tables_starting_with(doc.folded[start:end]))


def _month_first(doc: FoldedText, start: int, end: int, month: _Month) -> Iterator[NamedDate]:
    day = _day_after().match(doc.folded, end) if month.leads else None
    number = _day_number(day) if day else 0
    if not day or not number or is_priced(doc, day.end()):
        return
    # Two digits that are tied to the day alone are no year: "mar. 05/08", "March 5-10".
    tie = _TIED.match(doc.folded, day.end())
    separator = doc.folded[end : day.end()].rstrip("0123456789")
    short = not tie or (tie[1] == separator and separator != " ")
    year, year_end = _year(doc, day.end(), month, short=short)
    leading = _YEAR_BEFORE.search(doc.folded, max(0, start - 5), start)
    if leading and not year:
        year, start = leading[1], leading.start()
    yield NamedDate(start, year_end, year, month.number, number)


def _year(doc: FoldedText, position: int, month: _Month, *, short: bool) -> tuple[str, int]:
    """The year that follows `position` and where it ends, or "" and `position`."""
    if found := _LONG_YEAR.match(doc.folded, position):
        year = found[1]
    elif short and (found := _SHORT_YEAR.match(doc.folded, position)):
        # In "le 3 mars, 45 articles" the two digits count what follows them.
        loose = found[1] and ("," in found[1] or not month.short)
        year = "" if loose and _WORD_NEXT.match(doc.folded, found.end()) else found[2]
        if _clock_word().match(doc.folded, found.end()) and int(found[2]) <= 24:  # "3 mars 10h20"
            year = ""
    if not found or not year or is_priced(doc, found.end()):
        return "", position
    return year, found.end()


def is_priced(doc: FoldedText, end: int) -> bool:
    """Whether a currency follows that has no amount of its own after it."""
    currency_end = currency_edges(doc).after.get(end)
    if currency_end is None:
        return False
    return not doc.folded[currency_end : currency_end + 2].lstrip()[:1].isdigit()


def _surely_a_month(doc: FoldedText, start: int, word: str) -> bool:
    """With no year to confirm it, "may" needs its capital, and "sie" its language."""
    if word in vocabulary("dates.verbs"):
        return doc.text[start].isupper()
    month = _months()[word]
    if not month.short or (month.leads and doc.text[start].isupper()):
        return True
    after_figure = doc.before(start).rstrip(" .")[-1:].isdigit()
    return after_figure and not month.languages.isdisjoint(languages_of(doc))


def _day_number(found: re.Match[str]) -> int:
    if found["figure"]:
        return int(found["figure"]) if int(found["figure"]) <= 31 else 0
    return _days_in_words()[" ".join(found["words"].replace("-", " ").split())]


def _day_pattern(spelled: bool) -> str:
    suffixes = either(vocabulary("dates.day_suffixes"))
    words = either(_days_in_words()) if spelled else "(?!)"
    return rf"(?:(?P<figure>[0-9]{{1,2}})(?:-?(?:{suffixes}))?|(?P<words>{words}))"


@cache
def _day_before(spelled: bool) -> re.Pattern[str]:
    links = either(vocabulary("dates.links"))
    alone = r"(?<![0-9a-z])(?<![0-9][.,:/])"
    return re.compile(rf"{alone}{_day_pattern(spelled)}(?:\s(?:{links})\s|\.?\s{{0,3}}|[/-])\Z")


@cache
def _day_after() -> re.Pattern[str]:
    links = either(vocabulary("dates.links"))
    lead = rf"(?:\.?\s{{0,3}}(?:(?:{links})\s)?|[/-])"
    return re.compile(rf"{lead}{_day_pattern(True)}(?![a-z0-9]|[.,:'][0-9]{{1,3}}(?![0-9])| ?%)")


@cache
def _clock_word() -> re.Pattern[str]:
    words = vocabulary("clock").union(entries(world("times")["units"]))
    return re.compile(rf" ?(?:{either(words)})(?![a-z])")


@cache
def _days_in_words() -> dict[str, int]:
    days = {word: day for each in word_tables() for word, day in each.small.items() if 0 < day < 32}
    for file in languages().values():
        for day, stem in enumerate(entries(file["dates"]["ordinals"]), start=1):
            days |= {stem + ending: day for ending in file["dates"].get("ordinal_endings", [""])}
    return days


@cache
def _day_words() -> frozenset[str]:
    return frozenset(phrase.split()[-1] for phrase in _days_in_words())


@cache
def _months() -> dict[str, _Month]:
    owners: dict[str, set[str]] = {}
    meanings = {}
    for key in ("short_months", "months"):
        for tag, file in languages().items():
            for number, forms in enumerate(file["dates"][key], start=1):
                for name in entries(forms):
                    owners.setdefault(name, set()).add(tag)
                    meanings[name] = (number, key == "short_months")
    leading = {tag for tag, file in languages().items() if file["dates"].get("month_first")}
    return {
        name: _Month(*meanings[name], bool(tags & leading), frozenset(tags))
        for name, tags in owners.items()
    }
