"""Questions about several responses: what is counted, and out of what.

The share is drawn first, evenly from all that it can be, and responses are then made to fit.
Each `ask_` function takes the responses as given, since work in format 1 drew them another way.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..numbers import same_number
from .dice import CATEGORIES, Dice, Ticket, other
from .questions import FRACTION, Question, Script, TicketResponse, response, shown

_Share = tuple[int, int]
_Calls = Sequence[TicketResponse]


def _distinct(shares: Iterable[_Share]) -> list[_Share]:
    """2/4 and 3/6 are one answer, so only the first of them is on offer."""
    firsts: dict[Fraction, _Share] = {}
    for share in shares:
        firsts.setdefault(Fraction(*share), share)
    return list(firsts.values())


_OF_FIELDS = _distinct((hits, of) for of in (12, 15, 18) for hits in range(4, of - 3))
_OF_CALLS = _distinct((hits, of) for of in range(4, 9) for hits in range(1, of - 1))
_OF_KEPT = _distinct((wrong, of) for of in range(3, 8) for wrong in range(1, of))


def _kinds_of_answer(
    ticket: Ticket,
) -> tuple[TicketResponse, list[TicketResponse], list[TicketResponse]]:
    """The right answer; those with two correct fields and with one; those with no object."""
    raw, amount = ticket.answer(), ticket.label["montant"]
    category = other(ticket.label["categorie"], CATEGORIES)
    wrong = [ticket.answer(montant=amount + 1), ticket.answer(categorie=category, montant=0)]
    lost = [response(ticket, None), response(ticket, raw[:-1])]
    return response(ticket, raw), [response(ticket, each) for each in wrong], lost


def batch(dice: Dice, ticket: Ticket) -> list[TicketResponse]:
    """Four to seven responses, always with a right one, a wrong one and one with no object."""
    right, wrong, lost = _kinds_of_answer(ticket)
    calls = [right, dice.pick(wrong), dice.pick(lost)]
    calls += [dice.pick([right, right, *wrong, *lost]) for _ in range(dice.between(1, 4))]
    return dice.shuffled(calls)


def field_accuracy(dice: Dice, script: Script) -> Question:
    ticket, (hits, of) = dice.ticket(), dice.pick(_OF_FIELDS)
    right, (two, one), lost = _kinds_of_answer(ticket)
    counts = [0] * (of // 3 - 2)  # Beside one response that is right and one that is lost.
    for _ in range(hits - 3):
        counts[dice.pick([at for at, count in enumerate(counts) if count < 3])] += 1
    calls = []
    for count in (3, 0, *counts):
        by_fields_correct = (dice.pick(lost), one, two, right)
        calls.append(by_fields_correct[count])
    return ask_field_accuracy(script, ticket, dice.shuffled(calls))


def ask_field_accuracy(script: Script, ticket: Ticket, calls: _Calls) -> Question:
    hits, of = fields_among(calls)
    readable = 3 * sum(each.score["parseable"] for each in calls)
    slips = {
        "left the failures out of the denominator": (hits, readable),
        "counted whole responses, not fields": _exact_among(calls),
    }
    return _question(script.filled(hits=hits, readable=readable), ticket, calls, (hits, of), slips)


def exact(dice: Dice, script: Script) -> Question:
    ticket, (hits, of) = dice.ticket(), dice.pick(_OF_CALLS)
    right, wrong, lost = _kinds_of_answer(ticket)
    calls = [right] * hits + [dice.pick([*wrong, *lost]) for _ in range(of - hits - 1)]
    return ask_exact(dice, script, ticket, calls)


def ask_exact(dice: Dice, script: Script, ticket: Ticket, others: _Calls) -> Question:
    calls = dice.shuffled([*others, response(ticket, ticket.answer(), "length")])
    hits, of = _exact_among(calls)
    slips = {
        "counted the object that ended with `length`": (hits + 1, of),
        "left the failures out of the denominator": _exact_among([c for c in calls if not c.loud]),
    }
    return _question(script, ticket, calls, (hits, of), slips)


def silent_share(dice: Dice, script: Script) -> Question:
    ticket, (silent, passed) = dice.ticket(), dice.pick(_OF_KEPT)
    right, wrong, lost = _kinds_of_answer(ticket)
    calls = [dice.pick(wrong) for _ in range(silent)]
    calls += [right] * (passed - silent) + dice.shuffled(lost)[: dice.between(1, 2)]
    return ask_silent_share(script, ticket, dice.shuffled(calls))


def ask_silent_share(script: Script, ticket: Ticket, calls: _Calls) -> Question:
    return _wrong_among(script, ticket, calls, [each for each in calls if not each.loud])


def in_the_text(dice: Dice, script: Script) -> Question:
    ticket, order, (wrong, kept) = dice.ticket(), dice.between(1000, 9999), dice.pick(_OF_KEPT)
    amount = ticket.label["montant"]
    if str(amount + 1) in str(order):
        order = 9999  # Otherwise the filter would keep the amount that it is meant to drop.
    amounts = [order] * wrong + [amount] * (kept - wrong) + [amount + 1] * dice.between(1, 2)
    return ask_in_the_text(script, ticket, order, dice.shuffled(amounts))


def ask_in_the_text(script: Script, plain: Ticket, order: int, amounts: Sequence[int]) -> Question:
    ticket = Ticket(f"Commande {order}. {plain.text}", plain.label)
    calls = [response(ticket, ticket.answer(montant=each)) for each in amounts]
    kept = [call for call, each in zip(calls, amounts, strict=True) if str(each) in ticket.text]
    script = script.filled(dropped=ticket.label["montant"] + 1, order=order)
    return _wrong_among(script, ticket, calls, kept)


def fields_among(calls: _Calls) -> _Share:
    return sum(each.score["fields_correct"] for each in calls), 3 * len(calls)


def _exact_among(calls: _Calls) -> _Share:
    return sum(each.outcome == "correct" for each in calls), len(calls)


def _wrong_among(script: Script, ticket: Ticket, calls: _Calls, kept: _Calls) -> Question:
    right, of = _exact_among(kept)
    slips = {
        "divided by all the calls": (of - right, len(calls)),
        "counted every call, kept or not": (len(calls) - right, len(calls)),
        "gave the share that is right": (right, of),
    }
    return _question(script, ticket, calls, (of - right, of), slips)


@dataclass(frozen=True)
class _Fraction(Question):
    slips: Mapping[str, _Share]  # What each usual mistake leads to.

    def is_right(self, typed: str) -> bool:
        return same_number(typed, self.right)

    def mistakes(self, typed: str) -> list[str]:
        for slip, (hits, of) in self.slips.items():
            if same_number(typed, f"{hits}/{of}"):
                return [slip]
        return ["gave a share that no usual mistake explains"]


def _question(
    script: Script, ticket: Ticket, calls: _Calls, share: _Share, slips: Mapping[str, _Share]
) -> Question:
    numbered = list(enumerate(calls, start=1))
    listed = "\n".join(
        f"  {number}  {each.row.finish_reason or 'error':<6}  {each.row.raw or each.row.error}"
        for number, each in numbered
    )
    parts = (shown(ticket), f"{len(calls)} calls, each with how it ended:", listed, script.ask)
    reasons = [f"{number} is {each.described}." for number, each in numbered]
    right = "/".join(map(str, share))
    return _Fraction("\n\n".join(parts), FRACTION, right, reasons, script.rule, slips)
