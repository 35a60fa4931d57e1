"""A document's numbers, and the sums among them, such as a total being cash less change."""

import re
from bisect import bisect_left
from decimal import Decimal
from itertools import pairwise
from math import isfinite

from ..values.fractions import find_fractions
from ..values.locales import Locale
from ..values.mentions import Mention
from ..values.numbers import find_numbers as find_numbers  # The manual imports it from here.

_OPEN_FIGURE = re.compile(r"[^0-9.,]*([1-9][0-9]{0,2})([.,])([0-9]{3})[^0-9.,]*")
_MARK = re.compile(r"[.,]")
_MOST_STEPS = 6  # With more amounts to add or leave out, almost any sum can be reached.


def numbers_in(text: str, locale: Locale, marks: dict[str, str]) -> list[Mention]:
    """Every number, in order. "1 1/2" is one number, and its three figures are none.

    `marks` settles figures such as "25.000": with {".": "grouping"} that is 25000.
    """
    plain = find_numbers(text, locale)
    if marks:
        plain = [_settled(number, marks) for number in plain]
    fractions = find_fractions(text)
    if not fractions:
        return plain
    taken = {at for each in fractions for at in range(each.start, each.end)}
    kept = [each for each in plain if each.start not in taken and each.end - 1 not in taken]
    return sorted([*kept, *fractions], key=lambda each: each.start)


def _settled(number: Mention, marks: dict[str, str]) -> Mention:
    figure = open_figure(number)
    if figure is None or figure[0] not in marks:
        return number
    mark, grouped = figure
    return _with_size(number, grouped if marks[mark] == "grouping" else grouped.scaleb(-3))


def readings_of(number: Mention) -> tuple[Decimal, ...]:
    """A field may hold 20% as 20 or as 0.2."""
    shares = (each.scaleb(-2) for each in number.readings) if number.percent else ()
    return (*number.readings, *shares)


def open_figure(number: Mention) -> tuple[str, Decimal] | None:
    """For a figure such as "1.727": its mark, and its size if that mark parts thousands."""
    found = _OPEN_FIGURE.fullmatch(number.text)
    return (found[2], Decimal(found[1] + found[3])) if found else None


def in_whole_numbers(number: Mention) -> Mention:
    """A field of integers cannot mean 9.614 by "9,614"."""
    figure = open_figure(number) if len(number.bare) == 2 else None
    if figure is None:
        return number
    return _with_size(number, figure[1])


def _with_size(number: Mention, bare: Decimal) -> Mention:
    readings = tuple(bare * sign * scale for sign in number.signs for scale in number.scales)
    return number._replace(bare=(bare,), readings=readings)


def is_amount(number: Mention) -> bool:
    """Whether a number looks like money or a measure, and not like a count."""
    return not number.percent and (number.money or bool(_MARK.search(number.text)))


def is_number(value: object) -> bool:
    """Whether a JSON value is a number that a text could print."""
    return type(value) is int or (type(value) is float and isfinite(value))


def size(number: Mention) -> Decimal:
    return abs(Decimal(number.readings[0]))


def after(numbers: list[Mention], number: Mention, end: int | None = None) -> list[Mention]:
    """The next few figures, as far as the offset `end`."""
    first = bisect_left(numbers, number.end, key=lambda each: each.start)
    near = numbers[first : first + 3 * _MOST_STEPS]
    near = [each for each in near if end is None or each.end <= end]
    return [each for each in near if not (each.percent or each.spelled)]


def leads_to(numbers: list[Mention], earlier: Mention, later: Mention) -> bool:
    """Whether the figures between two amounts, added or taken off, turn one into the other."""
    if later.start <= earlier.start:
        return False
    steps = [size(each) for each in after(numbers, earlier, later.start) if size(each)]
    reached = {size(earlier)}
    for step in steps[-_MOST_STEPS:]:
        reached |= {total + sign * step for total in reached for sign in (1, -1)}
    return size(later) in reached


def payment_of(numbers: list[Mention], amount: Mention) -> tuple[Mention, ...]:
    """The two later figures, such as cash and change, whose difference is this amount."""
    later = after(numbers, amount)
    for paid, change in pairwise(later):
        if size(amount) and size(paid) - size(change) == size(amount):
            return paid, change
    return ()


def paid_instead(numbers: list[Mention], amount: Mention) -> Mention | None:
    """A later amount that this one leads to and that is paid, as a total is after rounding."""
    if payment_of(numbers, amount):
        return None
    later = (each for each in after(numbers, amount) if size(each) != size(amount))
    for each in later:
        payment = [size(figure) for figure in payment_of(numbers, each)]
        if not payment:
            continue
        paid, change = payment
        if change and paid != size(amount) and leads_to(numbers, amount, each):
            return each
    return None


def is_superseded_by(numbers: list[Mention], other: Mention, amount: Mention) -> bool:
    """Whether `other` is a step on the way to `amount`, or the payment shows `amount` as final."""
    if leads_to(numbers, other, amount):
        return True
    payment = payment_of(numbers, amount)
    return bool(payment) and other not in payment and not payment_of(numbers, other)
