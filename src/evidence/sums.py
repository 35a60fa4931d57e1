"""What a text's own arithmetic says about its amounts."""

from bisect import bisect_left
from decimal import Decimal
from itertools import pairwise

from ..values.mentions import Mention
from .printed import Printed

_MOST_STEPS = 6  # With more amounts to add or leave out, almost any sum can be reached.


def size(number: Mention) -> Decimal:
    return abs(Decimal(number.readings[0]))


def after(printed: Printed, number: Mention, end: int | None = None) -> list[Mention]:
    """The next few figures, as far as the offset `end`."""
    first = bisect_left(printed.numbers, number.end, key=lambda each: each.start)
    near = printed.numbers[first : first + 3 * _MOST_STEPS]
    near = [each for each in near if end is None or each.end <= end]
    return [each for each in near if not (each.percent or each.spelled)]


def leads_to(printed: Printed, earlier: Mention, later: Mention) -> bool:
    """Whether the figures between two amounts, added or taken off, turn one into the other."""
    if later.start <= earlier.start:
        return False
    steps = [size(each) for each in after(printed, earlier, later.start) if size(each)]
    reached = {size(earlier)}
    for step in steps[-_MOST_STEPS:]:
        reached |= {total + sign * step for total in reached for sign in (1, -1)}
    return size(later) in reached


def payment_of(printed: Printed, amount: Mention) -> tuple[Mention, ...]:
    """The two later figures, such as cash and change, whose difference is this amount."""
    later = after(printed, amount)
    for paid, change in pairwise(later):
        if size(amount) and size(paid) - size(change) == size(amount):
            return paid, change
    return ()


def paid_instead(printed: Printed, amount: Mention) -> Mention | None:
    """A later amount that this one leads to and that is paid, as a total is after rounding."""
    if payment_of(printed, amount):
        return None
    later = (each for each in after(printed, amount) if size(each) != size(amount))
    for each in later:
        payment = [size(figure) for figure in payment_of(printed, each)]
        if (
            payment
            and payment[1]
            and payment[0] != size(amount)
            and leads_to(printed, amount, each)
        ):
            return each
    return None


def is_superseded_by(printed: Printed, other: Mention, amount: Mention) -> bool:
    """Whether `other` is a step on the way to `amount`, or the payment shows `amount` as final."""
    if leads_to(printed, other, amount):
        return True
    payment = payment_of(printed, amount)
    return bool(payment) and other not in payment and not payment_of(printed, other)
