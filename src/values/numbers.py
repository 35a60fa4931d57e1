"""Finds the numbers in a text, in digits or in words. `1.727` may keep two readings."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import pairwise

from .currency_edges import currency_edges
from .date_shapes import date_shapes
from .east_asian_numbers import east_asian_numbers
from .figures import Figure, figures
from .folded_text import FoldedText, folded_text
from .languages import either, is_in_its_language, languages_of, vocabulary
from .locales import Locale, check_locale
from .mentions import Mention
from .non_numbers import is_hour
from .number_words import scaled, spelled_numbers
from .scales import declared_scales, is_money, scale_of
from .signs import follows_minus_word, has_ledger_mark, no_cents_end, signed

_NEXT_WORD = re.compile(r"( ?)([a-z]++)(?![0-9'])")
_MINOR_UNIT = re.compile(r" ?(¢|[a-z]++)")
_RANGE_LINK = re.compile(r" ?[-—~/] ?| [a-z]{1,3} ")  # a dash, "to", "and", "bis", "à"
_CLAUSE_END = re.compile(r" ?(?:[.,;!?)](?![0-9])|\r?\n|\Z)")


@dataclass(slots=True)
class _Number:
    """A number on a document, while its neighbours may still change it."""

    start: int
    end: int
    bare: tuple[Decimal, ...]
    signs: tuple[int, ...] = (1,)
    scales: tuple[int, ...] = (1,)
    spelled: bool = False
    percent: bool = False
    holds_currency: bool = False

    @property
    def values(self) -> tuple[Decimal, ...]:
        if self.signs == self.scales == (1,) and len(self.bare) == 1:
            return (+self.bare[0],)
        factors = [sign * scale for sign in self.signs for scale in self.scales]
        return tuple(dict.fromkeys(scaled(each, by) for by in factors for each in self.bare))


def find_numbers(text: str, locale: str | Locale | None = None) -> list[Mention]:
    """Every number in `text`, in order, with `Decimal` readings.

    "FV/17: 1 951,01 zł" has one, which reads as 1951.01. "1.727" reads as 1727 or 1.727.
    """
    doc = folded_text(text)
    east_asian = (_with_sign(doc, *each) for each in east_asian_numbers(doc))
    found = [*east_asian, *_in_digits(doc, check_locale(locale).decimal), *_in_words(doc)]
    kept: list[_Number] = []
    reached = 0
    for number in sorted(found, key=lambda each: each.start):
        if number.start < reached:
            continue
        if not (kept and _absorb_cents(doc, kept[-1], number)):
            kept.append(number)
        # The "cent" of "50 cent" and of "10 pour cent" is no number.
        unit = _unit_pattern().match(doc.folded, number.end)
        number.percent = bool(unit and unit["percent"])
        reached = unit.end() if unit else kept[-1].end
    for low, high in pairwise(kept):
        _join_range(doc, low, high)
    _apply_headings(doc, kept)
    return [_mention(doc, _as_minor_unit(doc, number)) for number in kept]


def _in_digits(doc: FoldedText, local_mark: str | None) -> Iterator[_Number]:
    found = list(figures(doc))
    marks = None
    for start, end, by_mark in found:
        values = sorted(by_mark.values(), reverse=True)
        if values[0] == values[-1]:
            del values[1:]
        dash_end = no_cents_end(doc, end)
        if dash_end > end and not _decimals(values[0]):
            values, end = values[:1], dash_end
        if len(values) > 1:
            marks = _marks_in_use(doc, found, local_mark) if marks is None else marks
            if len(marks) == 1:
                values = [by_mark[marks[0]]]
            elif not marks and _is_grouped_money(doc, start, end):
                values = values[:1]
        scales, scale_end = scale_of(doc, start, end)
        number = _with_sign(doc, start, scale_end, values, scales)
        if -1 in number.signs and doc.folded.startswith(")", end) and scales == (1,):
            # The scale may stand outside the brackets: "$(1.2) million".
            number.scales, scale_end = scale_of(doc, number.start, end + 1)
            if number.scales != (1,):
                if doc.folded[number.start - 1 : number.start] == "(":
                    number.start -= 1
                number.end = scale_end
        yield number


def _with_sign(
    doc: FoldedText, start: int, end: int, bare: Sequence[Decimal], scales: tuple[int, ...] = (1,)
) -> _Number:
    start, end, signs = signed(doc, start, end)
    return _Number(start, end, tuple(bare), signs, scales)


def _join_range(doc: FoldedText, low: _Number, high: _Number) -> None:
    """In "$45 - $50k" the scale may belong to both ends, and the dash is no minus."""
    edges = currency_edges(doc)
    start, end = edges.after.get(low.end, low.end), edges.before.get(high.start, high.start)
    link = _RANGE_LINK.fullmatch(doc.folded, start, end)
    if not link or low.bare[0] * low.scales[0] >= high.bare[0] * high.scales[0]:
        return
    # "Invoice 17 - EUR 410" and "Item 3 - 45.00" are no ranges.
    priced_alike = low.start in edges.before or high.start not in edges.before
    alike = priced_alike and _decimals(low.bare[0]) == _decimals(high.bare[0])
    if link[0] == " - " and alike and not has_ledger_mark(doc, high.start, high.end):
        high.signs = high.signs[:1]
    if low.scales == (1,) and low.bare[0] < high.bare[0]:
        low.scales = tuple(dict.fromkeys((*high.scales, 1)))


def _apply_headings(doc: FoldedText, numbers: list[_Number]) -> None:
    """Below "(in thousands)" a figure may be scaled, or be a count or a year."""
    headings = declared_scales(doc)
    if not headings:
        return
    for number in numbers:
        above = bisect(headings, number.start, key=lambda heading: heading.end)
        if above and number.scales == (1,) and not (number.percent or number.spelled):
            number.scales = (1, *headings[above - 1].factors)


def _marks_in_use(doc: FoldedText, found: list[Figure], local_mark: str | None) -> list[str]:
    """The decimal marks that the locale and the document's clear amounts show."""
    marks = {local_mark} if local_mark else set()
    for start, end, by_mark in found:
        if len(by_mark) == 1:
            ((mark, value),) = by_mark.items()
            # "Version 2.10" and "room 4.5" are written so in every country.
            amount = value >= 1000 or _decimals(value) == 2 or is_money(doc, start, end)
            if amount and doc.word_before(start) not in vocabulary("numbering"):
                marks.add(mark)
    return list(marks)


def _is_grouped_money(doc: FoldedText, start: int, end: int) -> bool:
    """No English text prices anything in thousandths after a comma: "the fee is $3,400"."""
    if "," not in doc.folded[start:end] or "en" not in languages_of(doc):
        return False
    # A bare price shows no language.
    enough = 5 if doc.folded[start - 1 : start] in ("$", "£") else 10
    return len(doc.words) > enough and is_money(doc, start, end)


def _in_words(doc: FoldedText) -> Iterator[_Number]:
    dates = iter(date_shapes(doc))
    date = next(dates, None)
    for start, end, value in spelled_numbers(doc):
        while date and date.end <= start:
            date = next(dates, None)
        in_date = date and date.start < end
        if not (
            in_date or is_hour(doc, end, int(value)) or _ordinal_pattern().match(doc.folded, end)
        ):
            signs = (1, -1) if follows_minus_word(doc, start) else (1,)
            yield _Number(start, end, (value,), signs, spelled=True)


def _absorb_cents(doc: FoldedText, main: _Number, cents: _Number) -> bool:
    """Make one amount of "12€50", "12 euros 50", "12 zł 50/100" or "45 zł 60 gr"."""
    currency_end = currency_edges(doc).after.get(main.end)
    if currency_end is None or cents.start - currency_end > 5 or _decimals(main.values[0]):
        return False
    gap, value = doc.folded[currency_end : cents.start], cents.values[0]
    if _decimals(value) or not 0 <= value < 100:
        return False
    unit = _NEXT_WORD.match(doc.folded, cents.end)
    if unit and unit[2] in vocabulary("money.cents"):
        if gap.strip(" ,") not in ("", *vocabulary("numbers.joiners")):
            return False
        end = unit.end()
    elif doc.folded.startswith("/100", cents.end) and gap == " ":  # as on a cheque
        end = cents.end + len("/100")
    else:
        two_digits = cents.end - cents.start == 2 or (cents.spelled and main.spelled and value > 9)
        closed = gap == "" or (gap == " " and _CLAUSE_END.match(doc.folded, cents.end))
        if not (two_digits and closed) or cents.end in currency_edges(doc).after:
            return False
        end = cents.end
    # With cents of its own, "1.250 € 50" can only be grouped.
    sizes = dict.fromkeys(each.copy_abs() for each in main.values if not _decimals(each))
    main.end, main.bare, main.scales = end, tuple(each + value.scaleb(-2) for each in sizes), (1,)
    main.holds_currency = True
    return True


def _as_minor_unit(doc: FoldedText, number: _Number) -> _Number:
    """A field may count "80p" or "50 cents" in either unit, so both are readings."""
    unit = _MINOR_UNIT.match(doc.folded, number.end)
    if not unit or number.holds_currency:
        return number
    named = is_in_its_language(doc, unit[1], "money.cents")
    glued = doc.text[number.end : unit.end()] in vocabulary("money.cent_signs")
    if (named or glued or unit[1] == "¢") and not is_money(doc, number.start, number.end):
        number.bare = (*(each.scaleb(-2) for each in number.bare), *number.bare)
    return number


def _mention(doc: FoldedText, number: _Number) -> Mention:
    start, end = number.start, number.end
    money = number.holds_currency or is_money(doc, start, end)
    weak = doc.folded[start:end] in vocabulary("numbers.weak") and not (money or number.percent)
    readings = number.values
    return Mention(
        *doc.quote(start, end),
        readings,
        spelled=number.spelled,
        weak=weak,
        decimals=_decimals(readings[0]),
        percent=number.percent,
        money=money,
        bare=number.bare,
        signs=number.signs,
        scales=number.scales,
    )


def _decimals(value: Decimal) -> int:
    return -int(value.as_tuple().exponent)


@cache
def _unit_pattern() -> re.Pattern[str]:
    percent, cents = (either(vocabulary(key)) for key in ("percent", "money.cents"))
    return re.compile(rf" ?(?:(?P<percent>%|(?:{percent})\b)|(?:{cents})\b)")


@cache
def _ordinal_pattern() -> re.Pattern[str]:
    """What makes the "twenty" of "twenty-third" no number."""
    return re.compile(rf"-(?:{either(vocabulary('dates.ordinals'))})\b")
