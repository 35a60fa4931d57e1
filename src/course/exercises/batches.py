"""Questions about several responses: what is counted, and out of what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ...analysis.metrics import rates
from ...analysis.scoring import Scored
from .dice import CATEGORIES, Dice, Ticket, other
from .questions import FRACTION, Question, described, response, shown

_Share = tuple[int, int]


def kinds_of_answer(ticket: Ticket) -> tuple[str, list[str], list[str | None]]:
    """The right answer; those with two correct fields and with one; those with no object."""
    right, amount = ticket.answer(), ticket.label["montant"]
    category = other(ticket.label["categorie"], CATEGORIES)
    wrong = [ticket.answer(montant=amount + 1), ticket.answer(categorie=category, montant=0)]
    return right, wrong, [None, right[:-1]]


def responses(ticket: Ticket, raws: Sequence[str | None]) -> list[Scored]:
    scored = {raw: response(ticket, raw) for raw in set(raws)}
    return [scored[raw] for raw in raws]


def cut_short(ticket: Ticket) -> Scored:
    return response(ticket, ticket.answer(), "length")


def batch(dice: Dice, ticket: Ticket) -> list[Scored]:
    """Four to seven responses, always with a right one, a wrong one and one with no object."""
    right, wrong, lost = kinds_of_answer(ticket)
    raws = [right, dice.pick(wrong), dice.pick(lost)]
    raws += [dice.pick([right, right, *wrong, *lost]) for _ in range(dice.between(1, 4))]
    return dice.shuffled(responses(ticket, raws))


def field_accuracy(ticket: Ticket, calls: Sequence[Scored]) -> Question:
    hits, of = rates(calls)["field_accuracy"]
    readable = 3 * sum(each.parseable for each in calls)
    rule = (
        f"Every response sent brings 3 fields to the denominator. {hits}/{readable} leaves out "
        "the failures, and would rise if the model failed more loudly."
    )
    slips = {
        "left the failures out of the denominator": (hits, readable),
        "counted whole responses, not fields": _exact_among(calls),
    }
    return _question(ticket, calls, "What is field_accuracy?", (hits, of), rule, slips)


def exact(ticket: Ticket, calls: Sequence[Scored]) -> Question:
    hits, of = rates(calls)["exact"]
    rule = (
        "Exact needs every field, a valid object and `stop`. The denominator is all that was sent."
    )
    slips = {
        "counted the object that ended with `length`": (hits + 1, of),
        "left the failures out of the denominator": _exact_among(_not_loud(calls)),
    }
    return _question(ticket, calls, "What share is exact?", (hits, of), rule, slips)


def silent_share(ticket: Ticket, calls: Sequence[Scored]) -> Question:
    ask = "An application uses every response that is not loud. What share of those is wrong?"
    rule = "With no label, silent looks the same as correct. This is the share that does harm."
    return _wrong_among(ticket, calls, _not_loud(calls), ask, rule)


def in_the_text(plain: Ticket, order: int, amounts: Sequence[int]) -> Question:
    ticket = Ticket(f"Commande {order}. {plain.text}", plain.label)
    calls = responses(ticket, [ticket.answer(montant=each) for each in amounts])
    kept = [each for each in calls if str(each.answer["montant"]) in ticket.text]
    ask = (
        "A filter keeps a response if the digits of its montant occur in the ticket.\n"
        "What share of the responses that it keeps is wrong?"
    )
    rule = (
        f"The filter drops {ticket.label['montant'] + 1} and keeps {order}, the order number. "
        "Evidence needs the right role as well as the right digits."
    )
    return _wrong_among(ticket, calls, kept, ask, rule)


def _not_loud(calls: Sequence[Scored]) -> list[Scored]:
    return [each for each in calls if not each.loud]


def _exact_among(calls: Sequence[Scored]) -> _Share:
    return sum(bool(each.exact) for each in calls), len(calls)


def _wrong_among(
    ticket: Ticket, calls: Sequence[Scored], kept: Sequence[Scored], ask: str, rule: str
) -> Question:
    right, of = _exact_among(kept)
    slips = {
        "divided by all the calls": (of - right, len(calls)),
        "counted every call, kept or not": (len(calls) - right, len(calls)),
        "gave the share that is right": (right, of),
    }
    return _question(ticket, calls, ask, (of - right, of), rule, slips)


@dataclass(frozen=True)
class _Fraction(Question):
    slips: Mapping[str, _Share]  # What each usual mistake leads to.

    def mistakes(self, typed: str) -> list[str]:
        said = FRACTION.read(typed)
        named = [slip for slip, share in self.slips.items() if Fraction(*share) == said]
        return named[:1] or ["gave a fraction that no usual mistake explains"]


def _question(
    ticket: Ticket,
    calls: Sequence[Scored],
    ask: str,
    share: _Share,
    rule: str,
    slips: Mapping[str, _Share],
) -> Question:
    numbered = list(enumerate(calls, start=1))
    listed = "\n".join(
        f"  {number}  {each.row.finish_reason or 'error':<6}  {each.row.raw or each.row.error}"
        for number, each in numbered
    )
    return _Fraction(
        f"{shown(ticket)}\n\n{len(calls)} calls, each with how it ended:\n\n{listed}\n\n{ask}",
        FRACTION,
        "/".join(map(str, share)),
        [f"{number} is {described(each)}." for number, each in numbered],
        rule,
        slips,
    )
