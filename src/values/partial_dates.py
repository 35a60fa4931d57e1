"""Days that a text prints without their year or their month, or with a month that is not known."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from .date_shapes import dated, with_month_names
from .folded_text import FoldedText, folded_text
from .languages import either, entries, languages, vocabulary
from .mentions import Mention
from .non_numbers import DAY_AND_MONTH, is_day_and_month
from .world_dates import DAY, YEAR

# Scripts that write their vowels as marks have words that \w does not match.
_WORD = r"(?:[^\W\d_]|[\u0900-\u0e7f]){1,20}+[.,]?"
_UNKNOWN_MONTH = re.compile(rf"{DAY}\.?(?: {_WORD}){{1,3}} (?P<year>{YEAR})")
_FIGURES = re.compile(r"(?<![0-9a-z])(?<![0-9][.,:/-])[0-9]{1,2}[./][0-9]{1,2}(?![0-9]|[./][0-9])")
_NEXT_WORD = re.compile(r"[ -]([a-z]++)")
_LEAP_YEAR = 2024


class PartialDate(NamedTuple):
    year: int | None
    month: int | None
    day: int


# Start, end, and one reading.
_Found = tuple[int, int, PartialDate]


def find_partial_dates(text: str) -> list[Mention]:
    """Every day that is no part of a whole date, in order, with `PartialDate` readings.

    An ordinal that may count the next word ("the 13th floor") is marked `weak`.
    """
    doc = folded_text(text)
    taken = dated(doc)
    mentions = []
    for finder in (_named, _in_figures, _unknown_month, _ordinals):  # the surest first
        by_span: dict[tuple[int, int], dict[PartialDate, None]] = {}
        for start, end, reading in finder(doc):
            if _is_possible(reading):
                by_span.setdefault((start, end), {})[reading] = None
        # In "mar. 5 août" the later name is the month, and the earlier a weekday.
        for (start, end), readings in sorted(by_span.items(), reverse=True):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                weak = finder is _ordinals and _may_count(doc, end)
                mentions.append(Mention(*doc.quote(start, end), tuple(readings), weak=weak))
    return sorted(mentions)


def _named(doc: FoldedText) -> Iterator[_Found]:
    for found in with_month_names(doc):
        if not found.year:
            yield found.start, found.end, PartialDate(None, found.month, found.day)


def _in_figures(doc: FoldedText) -> Iterator[_Found]:
    """As in "15.07." and "le 15/10". A slash leaves the order open."""
    for found in doc.at_figures(_FIGURES):
        start, end = found.span()
        first, second = map(int, re.split("[./]", found[0]))
        if "." in found[0]:
            # With no word such as "bis", "15.07." may be a price that ends a sentence.
            dotted = DAY_AND_MONTH.match(doc.folded, start)
            if dotted and (is_day_and_month(doc, dotted) or _stands_apart(doc, *dotted.span())):
                yield start, dotted.end(), PartialDate(None, second, first)
        elif found[0][0] == "0" or doc.word_before(start) in vocabulary("dates.cues"):
            yield start, end, PartialDate(None, second, first)
            yield start, end, PartialDate(None, first, second)


def _stands_apart(doc: FoldedText, start: int, end: int) -> bool:
    """At the head of its line, or with a point that cannot be a full stop."""
    following = doc.text[end : end + 2].lstrip(" ")[:1]
    return not doc.before(start).strip() or following.islower() or following in (",", "-", ")")


def _unknown_month(doc: FoldedText) -> Iterator[_Found]:
    for found in doc.at_figures(_UNKNOWN_MONTH):
        yield *found.span(), PartialDate(int(found["year"]), None, int(found["day"]))


def _ordinals(doc: FoldedText) -> Iterator[_Found]:
    """As in "13th", or "thirteenth" after its article."""
    in_figures, in_words = _ordinal_patterns()
    for found in doc.at_figures(in_figures):
        yield *found.span(), PartialDate(None, None, int(found["day"]))
    for found in in_words.finditer(doc.folded):
        yield *found.span(1), PartialDate(None, None, _ordinal_days()[found[1].replace("-", " ")])


def _may_count(doc: FoldedText, end: int) -> bool:
    word = _NEXT_WORD.match(doc.folded, end)
    return word is not None and word[1] not in vocabulary("common")


def _is_possible(reading: PartialDate) -> bool:
    try:
        date(_LEAP_YEAR, 1 if reading.month is None else reading.month, reading.day)
    except ValueError:
        return False
    return True


@cache
def _ordinal_days() -> dict[str, int]:
    return {
        word: day for day, word in enumerate(entries(languages()["en"]["dates"]["ordinals"]), 1)
    }


@cache
def _ordinal_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    suffixes, days = either(vocabulary("dates.day_suffixes", "en")), either(_ordinal_days())
    return re.compile(rf"{DAY}(?:{suffixes})\b"), re.compile(rf"the (?<=\bthe )({days})\b")
