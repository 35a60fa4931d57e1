"""Questions about several responses: what is counted, and out of what."""

from collections.abc import Sequence

from ..analysis.metrics import rates
from ..analysis.scoring import Scored
from .dice import CATEGORIES, Dice, Ticket, other
from .questions import FRACTION, Question, described, response, shown


def batch(dice: Dice, ticket: Ticket) -> list[Scored]:
    """Four to seven responses, always with a right one, a wrong one and one with no object."""
    right, amount = ticket.answer(), ticket.label["montant"]
    category = other(ticket.label["categorie"], CATEGORIES)
    wrong = [ticket.answer(montant=amount + 1), ticket.answer(categorie=category, montant=0)]
    lost = [None, right[:-1]]
    raws = [right, dice.pick(wrong), dice.pick(lost)]
    raws += [dice.pick([right, right, *wrong, *lost]) for _ in range(dice.between(1, 4))]
    scored = {raw: response(ticket, raw) for raw in set(raws)}
    return dice.shuffled([scored[raw] for raw in raws])


def field_accuracy(dice: Dice) -> Question:
    ticket = dice.ticket()
    responses = batch(dice, ticket)
    hits, of = rates(responses)["field_accuracy"]
    readable = rates([each for each in responses if each.parseable])["field_accuracy"].of
    rule = (
        f"Every response sent brings 3 fields to the denominator. {hits}/{readable} leaves out "
        "the failures, and would rise if the model failed more loudly."
    )
    return _question(ticket, responses, "What is field_accuracy?", (hits, of), rule)


def exact(dice: Dice) -> Question:
    ticket = dice.ticket()
    responses = dice.shuffled([*batch(dice, ticket), response(ticket, ticket.answer(), "length")])
    rule = (
        "Exact needs every field, a valid object and `stop`. The denominator is all that was sent."
    )
    return _question(ticket, responses, "What share is exact?", rates(responses)["exact"], rule)


def silent_share(dice: Dice) -> Question:
    ticket = dice.ticket()
    responses = batch(dice, ticket)
    passed = [each for each in responses if not each.loud]
    ask = "An application uses every response that is not loud. What share of those is wrong?"
    rule = "With no label, silent looks the same as correct. This is the share that does harm."
    return _question(ticket, responses, ask, _wrong_among(passed), rule)


def in_the_text(dice: Dice) -> Question:
    plain, order = dice.ticket(), dice.between(1000, 9999)
    ticket = Ticket(f"Commande {order}. {plain.text}", plain.label)
    amount = ticket.label["montant"]
    amounts = [amount, order, amount + 1]
    amounts += [dice.pick([amount, amount, order, amount + 1]) for _ in range(dice.between(1, 3))]
    responses = [response(ticket, ticket.answer(montant=each)) for each in dice.shuffled(amounts)]
    kept = [each for each in responses if str(each.answer["montant"]) in ticket.text]
    ask = (
        "A filter keeps a response if the digits of its montant occur in the ticket.\n"
        "What share of the responses that it keeps is wrong?"
    )
    rule = (
        f"The filter drops {amount + 1} and keeps {order}, the order number. "
        "Evidence needs the right role as well as the right digits."
    )
    return _question(ticket, responses, ask, _wrong_among(kept), rule)


def _wrong_among(responses: Sequence[Scored]) -> tuple[int, int]:
    return sum(not each.exact for each in responses), len(responses)


def _question(
    ticket: Ticket, responses: Sequence[Scored], ask: str, share: tuple[int, int], rule: str
) -> Question:
    numbered = list(enumerate(responses, start=1))
    listed = "\n".join(
        f"  {number}  {each.row.finish_reason or 'error':<6}  {each.row.raw or each.row.error}"
        for number, each in numbered
    )
    return Question(
        f"{shown(ticket)}\n\n{len(responses)} calls, each with how it ended:\n\n{listed}\n\n{ask}",
        FRACTION,
        "/".join(map(str, share)),
        [f"{number} is {described(each)}." for number, each in numbered],
        rule,
    )
