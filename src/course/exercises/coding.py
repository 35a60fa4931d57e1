"""Coding tasks: the cases for each, and running a learner's own file on them.

Only `learn` and `lab` call `run_file`. Grading compares the results that a submission reports.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE, TimeoutExpired
from typing import Any, NamedTuple

from ...plumbing.errors import WorkError
from ...plumbing.system import child
from ...structure import decode, valid
from .dice import Dice
from .questions import Script, response
from .shares import batch, fields_among

TIME_LIMIT_S = 10
REFUSED = "raises ValueError"
_RUNNER = Path(__file__).with_name("runner.py")


class CodeCase(NamedTuple):
    argument: Any
    result: str  # As `repr` spells it, which keeps True apart from 1.
    rule: str = ""  # Shown if the case fails.


def is_amount(dice: Dice, script: Script) -> list[CodeCase]:
    ticket = dice.ticket()
    amount = ticket.label["montant"]
    values = [amount, -amount, 0, None, True, False, float(amount), str(amount), "", [amount]]
    return [CodeCase(v, repr(valid(ticket.label | {"montant": v})), script.rule) for v in values]


def outcome(dice: Dice, script: Script) -> list[CodeCase]:
    ticket = dice.ticket()
    right, wrong = ticket.answer(), ticket.answer(montant=0)
    responses = [
        *(response(ticket, raw) for raw in (right, wrong, right[:-1], None)),
        *(response(ticket, raw, end) for raw in (right, wrong) for end in ("length", None)),
        response(ticket, ticket.answer(devise="EUR")),
    ]
    return [
        CodeCase(
            {"error": each.row.error, "finish_reason": each.row.finish_reason, **each.score},
            repr(each.outcome),
            script.filled(described=each.described).rule,
        )
        for each in dice.shuffled(responses)
    ]


def field_accuracy(dice: Dice, script: Script) -> list[CodeCase]:
    ticket = dice.ticket()
    batches = [
        [response(ticket, ticket.answer())],
        [response(ticket, ticket.answer()), response(ticket, None)],
        [response(ticket, ticket.answer(montant="?"))],
        batch(dice, ticket),
        [],
    ]
    return [
        CodeCase([each.score for each in some], repr(fields_among(some)), script.rule)
        for some in batches
    ]


def strict_decode(dice: Dice, script: Script) -> list[CodeCase]:
    rows = script.filled(amount=dice.between(100, 899)).rows
    return [CodeCase(raw, _decoded(raw), rule) for raw, rule in rows]


def mask(_: Dice, script: Script) -> list[CodeCase]:
    return [CodeCase(written, repr(allowed), rule) for written, allowed, rule in script.rows]


def _decoded(raw: str) -> str:
    try:
        return repr(decode(raw))
    except ValueError:
        return REFUSED


def run_file(path: Path, cases: Sequence[CodeCase]) -> tuple[list[str], str]:
    """What the function named after `path` returns for each case, and what it prints."""
    command = [sys.executable, "-I", "-B", "-X", "utf8", str(_RUNNER), str(path)]
    arguments = json.dumps([case.argument for case in cases]).encode()
    try:
        with child(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
            output, _ = process.communicate(arguments, TIME_LIMIT_S)
        results, printed = json.loads(output)
    except TimeoutExpired:
        results = f"still running after {TIME_LIMIT_S} s: look for a loop that never ends"
    except (ValueError, TypeError):
        results = "it ended Python before it gave a result"
    if isinstance(results, str):
        raise WorkError(f"{path.name}: {results}")
    if any(case.result == REFUSED for case in cases):
        # Where refusing is part of the task, the wording of a refusal is the learner's own.
        results = [REFUSED if each.startswith("ValueError:") else each for each in results]
    return results, printed


def failures(name: str, cases: Sequence[CodeCase], results: Sequence[str]) -> list[str]:
    """An account of each case whose result is wrong or missing."""
    accounts = []
    for number, case in enumerate(cases):
        result = results[number] if number < len(results) else "nothing"
        if result != case.result:
            account = f"  {name}({case.argument!r})\n    expected  {case.result}\n"
            account += f"    got       {result}"
            accounts.append(f"{account}\n    rule      {case.rule}" if case.rule else account)
    return accounts
