"""The responses behind each question in batches.py.

The share is drawn first, evenly from all that it can be, and responses are then made to fit.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from . import batches
from .dice import Dice
from .questions import Question


def _share(dice: Dice, pairs: Iterable[tuple[int, int]]) -> tuple[int, int]:
    return dice.pick(_distinct(tuple(pairs)))


@cache
def _distinct(pairs: tuple[tuple[int, int], ...]) -> list[tuple[int, int]]:
    """2/4 and 3/6 are one answer, so only the first of them is on offer."""
    firsts: dict[Fraction, tuple[int, int]] = {}
    for pair in pairs:
        firsts.setdefault(Fraction(*pair), pair)
    return list(firsts.values())


def _some_of_several(dice: Dice) -> tuple[int, int]:
    return _share(dice, ((part, of) for of in range(3, 8) for part in range(1, of)))


def field_accuracy(dice: Dice) -> Question:
    ticket = dice.ticket()
    hits, of = _share(dice, ((hits, of) for of in (12, 15, 18) for hits in range(4, of - 3)))
    right, (two, one), lost = batches.kinds_of_answer(ticket)
    counts = [0] * (of // 3 - 2)  # Beside one response that is right and one that is lost.
    for _ in range(hits - 3):
        counts[dice.pick([at for at, count in enumerate(counts) if count < 3])] += 1
    raws = [(dice.pick(lost), one, two, right)[count] for count in (3, 0, *counts)]
    return batches.field_accuracy(ticket, batches.responses(ticket, dice.shuffled(raws)))


def exact(dice: Dice) -> Question:
    ticket = dice.ticket()
    hits, of = _share(dice, ((hits, of) for of in range(4, 9) for hits in range(1, of - 1)))
    right, wrong, lost = batches.kinds_of_answer(ticket)
    raws = [right] * hits + [dice.pick([*wrong, *lost]) for _ in range(of - hits - 1)]
    responses = [*batches.responses(ticket, raws), batches.cut_short(ticket)]
    return batches.exact(ticket, dice.shuffled(responses))


def silent_share(dice: Dice) -> Question:
    ticket = dice.ticket()
    silent, passed = _some_of_several(dice)
    right, wrong, lost = batches.kinds_of_answer(ticket)
    raws: list[str | None] = [dice.pick(wrong) for _ in range(silent)]
    raws += [right] * (passed - silent) + dice.shuffled(lost)[: dice.between(1, 2)]
    return batches.silent_share(ticket, batches.responses(ticket, dice.shuffled(raws)))


def in_the_text(dice: Dice) -> Question:
    ticket, order = dice.ticket(), dice.between(1000, 9999)
    wrong, kept = _some_of_several(dice)
    amount = ticket.label["montant"]
    if str(amount + 1) in str(order):
        order = 9999  # Otherwise the filter would keep the amount that it is meant to drop.
    amounts = [order] * wrong + [amount] * (kept - wrong) + [amount + 1] * dice.between(1, 2)
    return batches.in_the_text(ticket, order, dice.shuffled(amounts))
