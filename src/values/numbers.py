"""The numbers in a text, in digits or in words. `1.727` stays open unless something settles it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from .currency_edges import currency_edges
from .date_shapes import date_shapes
from .figures import Figure, figures
from .languages import either, languages, languages_of, vocabulary
from .locales import Locale, check_locale
from .mentions import Mention
from .number_words import scaled, spelled_numbers
from .page import Page, page_of
from .references import is_hour
from .signs import no_cents_end, signed
from .spellings import spellings

_NEXT_WORD = re.compile(r"( ?)([a-z]++)(?![0-9'])")
_CLAUSE_END = re.compile(r" ?(?:[.,;!?)](?![0-9])|\r?\n|\Z)")
# Between a scale and its currency: "1,5 Mio. €", "2 millions d'euros".
_LINK_TO_CURRENCY = re.compile(r"\.| [a-z]'| [a-z]{2} ")


@dataclass(slots=True)
class _Number:
    """A number on a page, while its neighbours may still change it."""

    start: int
    end: int
    values: tuple[Decimal, ...]
    spelled: bool = False
    percent: bool = False
    holds_currency: bool = False


def find_numbers(text: str, locale: str | Locale | None = None) -> list[Mention]:
    """Every number in `text`, in order, with `Decimal` readings."""
    page = page_of(text)
    found = [*_in_digits(page, check_locale(locale).decimal), *_in_words(page)]
    kept: list[_Number] = []
    reached = 0
    for number in sorted(found, key=lambda each: each.start):
        if number.start < reached:
            continue
        if not (kept and _absorb_cents(page, kept[-1], number)):
            kept.append(number)
        # The "cent" of "50 cent" and of "10 pour cent" is no number.
        unit = _unit_pattern().match(page.folded, number.end)
        number.percent = bool(unit and unit["percent"])
        reached = unit.end() if unit else kept[-1].end
    return [_mention(page, number) for number in kept]


def _in_digits(page: Page, local_mark: str | None) -> Iterator[_Number]:
    found = list(figures(page))
    marks = None
    for start, end, by_mark in found:
        values = sorted(by_mark.values(), reverse=True)
        if values[0] == values[-1]:
            del values[1:]
        if (dash_end := no_cents_end(page, end)) > end and not _decimals(values[0]):
            values, end = values[:1], dash_end
        if len(values) > 1:
            marks = _marks_in_use(page, found, local_mark) if marks is None else marks
            if len(marks) == 1:
                values = [by_mark[marks[0]]]
            elif not marks and _is_grouped_money(page, start, end):
                values = values[:1]
        scale, end = _scale(page, start, end)
        start, end, signs = signed(page, start, end)
        if scale != 1 or signs != (1,):
            values = [
                *dict.fromkeys(scaled(each, scale * sign) for sign in signs for each in values)
            ]
        yield _Number(start, end, tuple(values))


def _marks_in_use(page: Page, found: list[Figure], local_mark: str | None) -> list[str]:
    """The decimal marks that the locale and the document's clear amounts show."""
    marks = {local_mark} if local_mark else set()
    for start, end, by_mark in found:
        if len(by_mark) == 1:
            ((mark, value),) = by_mark.items()
            # "Version 2.10" and "room 4.5" are written so in every country.
            amount = value >= 1000 or _decimals(value) == 2 or _is_money(page, start, end)
            if amount and page.word_before(start) not in vocabulary("numbering"):
                marks.add(mark)
    return list(marks)


def _is_grouped_money(page: Page, start: int, end: int) -> bool:
    """No English text prices anything in thousandths after a comma: "the fee is $3,400"."""
    if "," not in page.folded[start:end] or "en" not in languages_of(page):
        return False
    # A bare price shows no language.
    enough = 5 if page.folded[start - 1 : start] in ("$", "£") else 10
    return len(page.words) > enough and _is_money(page, start, end)


def _scale(page: Page, start: int, end: int) -> tuple[int, int]:
    """The factor that follows a figure (k, Mio., million) and where it ends."""
    word = _NEXT_WORD.match(page.folded, end)
    if not word or word[2] not in _scales():
        return 1, end
    factor, needs_money = _scales()[word[2]]
    if len(word[2]) == 1:  # "4K" is a screen, and "5 m" a length
        needs_money = needs_money or bool(word[1]) or page.text[end].isupper()
    if needs_money and not _is_money(page, start, word.end()):
        return 1, end
    return factor, word.end()


def _in_words(page: Page) -> Iterator[_Number]:
    dates = iter(date_shapes(page))
    date = next(dates, None)
    for start, end, value in spelled_numbers(page):
        while date and date.end <= start:
            date = next(dates, None)
        in_date = date and date.start < end
        if not (
            in_date or is_hour(page, end, int(value)) or _ordinal_pattern().match(page.folded, end)
        ):
            yield _Number(start, end, (value,), spelled=True)


def _absorb_cents(page: Page, main: _Number, cents: _Number) -> bool:
    """Make one amount of "12€50", "12 euros 50", "12 zł 50/100" or "45 zł 60 gr"."""
    currency_end = currency_edges(page).after.get(main.end)
    if currency_end is None or cents.start - currency_end > 5 or _decimals(main.values[0]):
        return False
    gap, value = page.folded[currency_end : cents.start], cents.values[0]
    if _decimals(value) or not 0 <= value < 100:
        return False
    unit = _NEXT_WORD.match(page.folded, cents.end)
    if unit and unit[2] in vocabulary("money.cents"):
        if gap.strip(" ,") not in _joiners():
            return False
        end = unit.end()
    elif page.folded.startswith("/100", cents.end) and gap == " ":  # as on a cheque
        end = cents.end + len("/100")
    else:
        two_digits = cents.end - cents.start == 2 or (cents.spelled and main.spelled and value > 9)
        closed = gap == "" or (gap == " " and _CLAUSE_END.match(page.folded, cents.end))
        if not (two_digits and closed) or cents.end in currency_edges(page).after:
            return False
        end = cents.end
    # With cents of its own, "1.250 € 50" can only be grouped.
    whole = main.values[0]
    main.end, main.values = end, (whole + value.scaleb(-2).copy_sign(whole),)
    main.holds_currency = True
    return True


def _mention(page: Page, number: _Number) -> Mention:
    start, end = number.start, number.end
    money = number.holds_currency or _is_money(page, start, end)
    weak = page.folded[start:end] in vocabulary("numbers.weak") and not (money or number.percent)
    decimals = _decimals(number.values[0])
    return Mention(
        *page.quote(start, end),
        number.values,
        number.spelled,
        weak,
        decimals,
        number.percent,
        money,
    )


def _is_money(page: Page, start: int, end: int) -> bool:
    edges = currency_edges(page)
    if start in edges.before or end in edges.after:
        return True
    if page.folded[start] in "-(" and start + 1 in edges.after:
        return True
    link = _LINK_TO_CURRENCY.match(page.folded, end)
    if not link or link.end() not in edges.after:
        return False
    return page.word_before(end) in _scales() or ("'" in link[0] and page.folded[end - 1] == "0")


def _decimals(value: Decimal) -> int:
    return -int(value.as_tuple().exponent)


@cache
def _scales() -> dict[str, tuple[int, bool]]:
    """Each word's factor, and whether it is one only in an amount of money."""
    scales = {
        word: (factor, False)
        for spelling in spellings()
        for word, factor in spelling.large.items()
        if factor >= 1000
    }
    for file in languages().values():
        for key, needs_money in (("abbreviations", False), ("money_abbreviations", True)):
            scales |= {word: (factor, needs_money) for word, factor in file["numbers"][key].items()}
    return scales


@cache
def _joiners() -> frozenset[str]:
    return vocabulary("numbers.joiners") | {""}


@cache
def _unit_pattern() -> re.Pattern[str]:
    percent, cents = (either(vocabulary(key)) for key in ("percent", "money.cents"))
    return re.compile(rf" ?(?:(?P<percent>%|(?:{percent})\b)|(?:{cents})\b)")


@cache
def _ordinal_pattern() -> re.Pattern[str]:
    """What makes the "twenty" of "twenty-third" no number."""
    return re.compile(rf"-(?:{either(vocabulary('dates.ordinals'))})\b")
