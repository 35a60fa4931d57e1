"""Coding tasks: the cases for each, and running a learner's own file on them.

Only `learn` calls `run_file`. Grading compares the results that a submission reports.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.metrics import rates
from ..analysis.scoring import Scored
from ..errors import WorkError
from ..structure import Score, valid
from .batches import batch
from .dice import FIRST_TICKET, Dice, Ticket
from .questions import response

TIME_LIMIT_S = 10
_RUNNER = Path(__file__).with_name("runner.py")


class Case(NamedTuple):
    argument: Any
    result: str  # As `repr` spells it, which keeps True apart from 1.


def is_amount(dice: Dice) -> list[Case]:
    ticket = dice.ticket()
    amount = ticket.label["montant"]
    values = [amount, -amount, 0, None, True, False, float(amount), str(amount), "", [amount]]
    return [Case(value, repr(valid(ticket.label | {"montant": value}))) for value in values]


def _any_ticket(dice: Dice) -> Ticket:
    """For cases that show only scores. One ticket for everyone is scored just once in a class."""
    dice.ticket()  # Saved results depend on the throws that follow these.
    return FIRST_TICKET


def outcome(dice: Dice) -> list[Case]:
    ticket = _any_ticket(dice)
    right, wrong = ticket.answer(), ticket.answer(montant=0)
    responses = [
        *(response(ticket, raw) for raw in (right, wrong, right[:-1], None)),
        *(response(ticket, raw, end) for raw in (right, wrong) for end in ("length", None)),
        response(ticket, ticket.answer(devise="EUR")),
    ]
    return [
        Case(
            {"error": each.row.error, "finish_reason": each.row.finish_reason, **_score(each)},
            repr(each.outcome),
        )
        for each in dice.shuffled(responses)
    ]


def field_accuracy(dice: Dice) -> list[Case]:
    ticket = _any_ticket(dice)
    batches = [
        [response(ticket, ticket.answer())],
        [response(ticket, ticket.answer()), response(ticket, None)],
        [response(ticket, ticket.answer(montant="?"))],
        batch(dice, ticket),
        [],
    ]
    return [
        Case([_score(each) for each in some], repr(tuple(rates(some)["field_accuracy"])))
        for some in batches
    ]


def _score(scored: Scored) -> Score:
    return Score(
        parseable=scored.parseable, valid=scored.valid, fields_correct=scored.fields_correct
    )


def run_file(path: Path, cases: Sequence[Case]) -> list[str]:
    """What the function named after `path` returns for each case. Its prints go to the terminal."""
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-B", _RUNNER, path],
            input=json.dumps([case.argument for case in cases]).encode(),
            stdout=subprocess.PIPE,
            timeout=TIME_LIMIT_S,
            check=False,
        )
        results: list[str] | str = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        results = f"still running after {TIME_LIMIT_S} s: look for a loop that never ends"
    except ValueError:
        results = "it ended Python before it gave a result"
    if isinstance(results, str):
        raise WorkError(f"{path}: {results}")
    return results


def failures(name: str, cases: Sequence[Case], results: Sequence[str]) -> list[str]:
    padded = [*results, *["nothing"] * len(cases)]
    return [
        f"  {name}({case.argument!r})\n    expected  {case.result}\n    got       {result}"
        for case, result in zip(cases, padded, strict=False)
        if result != case.result
    ]
