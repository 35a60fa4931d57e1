"""Questions that set a few answers side by side, on either side of one rule.

The result is drawn first, evenly from all that it can be, and answers are then chosen to fit. So
a neighbour's result is right no more often than a guess. The real checker sorts the answers.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

from ...structure import score
from .dice import CATEGORIES, FIRST_TICKET, PRIORITIES, Dice, Ticket, other
from .questions import (
    COUNTS,
    LETTERS,
    Question,
    Script,
    TicketResponse,
    response,
    shown,
    why_scored,
)


class SampleAnswer(NamedTuple):
    ticket: Ticket
    about: str  # What sets it apart, in words that are the same for every learner.
    raw: str
    ending: str = "stop"  # Empty where the server gave no reason.

    def response(self) -> TicketResponse:
        return response(self.ticket, self.raw, self.ending or None)

    def why(self) -> tuple[str, str, str]:
        return why_scored(self.raw, self.ticket.label)


class Criterion(NamedTuple):
    word: str
    fits: Callable[[SampleAnswer], bool]
    why: Callable[[SampleAnswer], str]
    spelled: Callable[[SampleAnswer], str] = lambda case: case.raw


def _is_silent(case: SampleAnswer) -> bool:
    result = score(case.raw, case.ticket.label)
    return result["valid"] and result["fields_correct"] < 3


def _why_silent(case: SampleAnswer) -> str:
    """`Not silent` is two very different things, so it says which."""
    result, (reading, contract, fields) = score(case.raw, case.ticket.label), case.why()
    if not result["valid"]:
        return f"it is loud, as {contract if result['parseable'] else reading}"
    return f"{contract}; {fields}" if _is_silent(case) else f"it is correct, as {fields}"


def _choice(case: SampleAnswer) -> str:
    ending = f'"finish_reason": "{case.ending}",\n ' if case.ending else ""
    return f'{{{ending}"message": {{"content":\n  {json.dumps(case.raw)}}}}}'


_SILENT = Criterion("silent", _is_silent, _why_silent)
_READABLE = Criterion(
    "readable",
    lambda case: score(case.raw, {})["parseable"],
    lambda case: why_scored(case.raw, {})[0],
)
_LOUD = Criterion(
    "loud",
    lambda case: bool(case.response().loud),
    lambda case: f"it is {case.response().described}",
    _choice,
)


@dataclass(frozen=True)
class _SideBySide(Question):
    cases: Sequence[SampleAnswer]
    verdicts: Callable[[str], list[str]]  # What a typed result says of each case.
    why: Callable[[SampleAnswer], str]

    def _judged(self, typed: str) -> list[tuple[SampleAnswer, str, str]]:
        said = self.verdicts(self.right if self.form.read(typed) is None else typed)
        return list(zip(self.cases, self.verdicts(self.right), said, strict=True))

    def reasons_for(self, typed: str) -> list[str]:
        reasons = []
        for letter, (case, truth, said) in zip("abcd", self._judged(typed), strict=False):
            verdict = truth if said == truth else f"{truth} (you said {said})"
            reasons.append(f"{letter}  {verdict}: {self.why(case)}.")
        return reasons

    def mistakes(self, typed: str) -> list[str]:
        return [
            f"{case.about}: said {said}"
            for case, truth, said in self._judged(typed)
            if said != truth
        ]


def _listed(ticket: Ticket, answers: Sequence[str], ask: str) -> str:
    lines = (
        f"  {letter}       " + answer.replace("\n", "\n          ")
        for letter, answer in zip("abcd", answers, strict=False)
    )
    return "\n".join([shown(ticket), "", *lines, "", ask])


def _ticked(word: str, typed: str) -> list[str]:
    return [word if letter in str(LETTERS.read(typed)) else f"not {word}" for letter in "abcd"]


def _counted(typed: str) -> list[str]:
    return [f"{count} correct" for count in str(COUNTS.read(typed))]


def _which(dice: Dice, script: Script, ticket: Ticket, check: Criterion, **more: int) -> Question:
    """Four of the script's answers, of which one to three fit. It needs three on each side."""
    pattern = [digit == "1" for digit in f"{dice.between(1, 14):04b}"]
    sides: dict[bool, list[SampleAnswer]] = {True: [], False: []}
    for row in script.filled(**ticket.values(), **more).rows:
        case = SampleAnswer(ticket, *row)
        sides[check.fits(case)].append(case)
    for side, (first, *rest) in sides.items():
        sides[side] = dice.shuffled([first, *dice.shuffled(rest)[: pattern.count(side) - 1]])
    cases = [sides[side].pop() for side in pattern]
    text = _listed(ticket, [*map(check.spelled, cases)], script.ask)
    right = " ".join(letter for letter, fits in zip("abcd", pattern, strict=True) if fits)
    verdicts = partial(_ticked, check.word)
    return _SideBySide(text, LETTERS, right, (), script.rule, cases, verdicts, check.why)


def valid_and_wrong(dice: Dice, script: Script) -> Question:
    return _which(dice, script, FIRST_TICKET, _SILENT)


def absent_amount(dice: Dice, script: Script) -> Question:
    ticket = dice.ticket(montant=None)
    return _which(dice, script, ticket, _SILENT, invented=dice.between(100, 899))


def duplicate_key(dice: Dice, script: Script) -> Question:
    ticket = dice.ticket()
    return _which(dice, script, ticket, _READABLE, more=ticket.label["montant"] + 100)


def wrapped(dice: Dice, script: Script) -> Question:
    return _which(dice, script, dice.ticket(), _READABLE)


def envelope(dice: Dice, script: Script) -> Question:
    ticket = dice.ticket()
    return _which(dice, script, ticket, _LOUD, short=ticket.label["montant"] // 10)


def almost_an_integer(dice: Dice, script: Script) -> Question:
    """Correct fields in three answers. The amount is the first to go wrong."""
    ticket, cases = dice.ticket(montant=1), []
    slips: dict[str, list[Any]] = {
        "montant": [True, 1.0, "1"],
        "categorie": [other(ticket.label["categorie"], CATEGORIES), None],
        "priorite": [other(ticket.label["priorite"], PRIORITIES), None],
    }
    for count in dice.pick(list(permutations(range(4), 3))):
        keys = ["montant", *dice.shuffled(["categorie", "priorite"])][: 3 - count]
        wrong = {key: dice.pick(slips[key]) for key in keys}
        about = f"montant is {json.dumps(wrong['montant'])}" if wrong else "the right answer"
        cases.append(SampleAnswer(ticket, about, ticket.answer(**wrong)))
    text = _listed(ticket, [case.raw for case in cases], script.ask)
    right = " ".join(str(score(case.raw, ticket.label)["fields_correct"]) for case in cases)
    return _SideBySide(text, COUNTS, right, (), script.rule, cases, _counted, lambda c: c.why()[2])
