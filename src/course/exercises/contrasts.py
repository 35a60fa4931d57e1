"""Questions that set a few answers side by side, on either side of one rule.

The result is drawn first, evenly from all that it can be, and answers are then chosen to fit. So
a neighbour's result is right no more often than a guess. The real checker sorts the answers.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

from ...analysis.scoring import Scored
from ...structure import Score, score
from .dice import CATEGORIES, FIRST_TICKET, PRIORITIES, Dice, Ticket, other
from .questions import COUNTS, LETTERS, Question, described, response, shown, why_scored


class Case(NamedTuple):
    about: str  # What sets it apart, in words that are the same for every learner.
    raw: str
    ending: str | None = "stop"


class Check(NamedTuple):
    word: str
    ask: str
    passes: Callable[[Score], bool]
    parts: tuple[int, ...]  # Which of `why_scored`'s reasons bear on it.


_READABLE = Check(
    "readable", "are readable as strict JSON", lambda result: result["parseable"], (0,)
)
_SILENT = Check(
    "silent",
    "are silent failures: valid, and yet wrong",
    lambda result: result["valid"] and result["fields_correct"] < 3,
    (1, 2),
)


@dataclass(frozen=True)
class _SideBySide(Question):
    cases: Sequence[Case]
    verdicts: Callable[[str], list[str]]  # What a typed result says of each case.
    why: Callable[[Case], str]

    def _judged(self, typed: str) -> list[tuple[Case, str, str]]:
        said = self.verdicts(self.right if self.form.read(typed) is None else typed)
        return list(zip(self.cases, self.verdicts(self.right), said, strict=True))

    def reasons_for(self, typed: str) -> list[str]:
        return [
            f"{letter}  {truth}{f' (you said {said})' * (said != truth)}: {self.why(case)}."
            for letter, (case, truth, said) in zip("abcd", self._judged(typed), strict=False)
        ]

    def mistakes(self, typed: str) -> list[str]:
        return [
            f"{case.about}: said {said}"
            for case, truth, said in self._judged(typed)
            if said != truth
        ]


def _drawn(dice: Dice, cases: Sequence[Case], fits: Callable[[Case], bool]) -> list[Case]:
    """Four cases, of which one to three fit. The first on each side is always among them."""
    pattern = [digit == "1" for digit in f"{dice.between(1, 14):04b}"]
    sides: dict[bool, list[Case]] = {True: [], False: []}
    for case in cases:
        sides[fits(case)].append(case)
    for side, (first, *rest) in sides.items():
        sides[side] = dice.shuffled([first, *dice.shuffled(rest)[: pattern.count(side) - 1]])
    return [sides[side].pop() for side in pattern]


def _listed(ticket: Ticket, answers: Sequence[str], ask: str) -> str:
    lines = (
        f"  {letter}       " + answer.replace("\n", "\n          ")
        for letter, answer in zip("abcd", answers, strict=False)
    )
    return "\n".join([shown(ticket), "", *lines, "", ask])


def _letters(cases: Sequence[Case], fits: Callable[[Case], bool]) -> str:
    return " ".join(letter for letter, case in zip("abcd", cases, strict=True) if fits(case))


def _verdicts(word: str) -> Callable[[str], list[str]]:
    def verdicts(typed: str) -> list[str]:
        chosen = str(LETTERS.read(typed))
        return [word if letter in chosen else f"not {word}" for letter in "abcd"]

    return verdicts


def _why(ticket: Ticket, parts: Sequence[int]) -> Callable[[Case], str]:
    def why(case: Case) -> str:
        result = score(case.raw, ticket.label)
        # An answer has nothing to show for the checks after the one that it fails.
        relevant = parts if result["valid"] else parts[:1] if result["parseable"] else (0,)
        # With no label there are no fields to compare, which is most of the work.
        reasons = why_scored(case.raw, ticket.label if 2 in relevant else {})
        said = "; ".join(reasons[part] for part in relevant)
        if parts != _SILENT.parts or _SILENT.passes(result):
            return said
        # "Not silent" is two very different things.
        return f"it is correct, as {reasons[2]}" if result["valid"] else f"it is loud, as {said}"

    return why


def which(
    dice: Dice, ticket: Ticket, check: Check, answers: Mapping[str, str], rule: str
) -> Question:
    """Which of four answers pass `check`? `answers` needs three that do and three that do not."""
    fitting = {raw for raw in answers.values() if check.passes(score(raw, ticket.label))}

    def fits(case: Case) -> bool:
        return case.raw in fitting

    cases = _drawn(dice, [Case(*each) for each in answers.items()], fits)
    ask = f"Which of these answers {check.ask}?"
    text, right = _listed(ticket, [case.raw for case in cases], ask), _letters(cases, fits)
    why = _why(ticket, check.parts)
    return _SideBySide(text, LETTERS, right, (), rule, cases, _verdicts(check.word), why)


def how_many(dice: Dice, ticket: Ticket, slips: Mapping[str, list[Any]], rule: str) -> Question:
    """Correct fields in three answers. `slips` has wrong values, those that teach most first."""
    first, *rest = slips
    cases = []
    for count in dice.pick(list(permutations(range(4), 3))):
        wrong = {key: dice.pick(slips[key]) for key in [first, *dice.shuffled(rest)][: 3 - count]}
        about = f"{first} is {json.dumps(wrong[first])}" if wrong else "the right answer"
        cases.append(Case(about, ticket.answer(**wrong)))
    ask = "How many fields are correct in a, in b and in c?"
    right = " ".join(str(score(case.raw, ticket.label)["fields_correct"]) for case in cases)

    def verdicts(typed: str) -> list[str]:
        return [f"{count} correct" for count in str(COUNTS.read(typed))]

    text = _listed(ticket, [case.raw for case in cases], ask)
    return _SideBySide(text, COUNTS, right, (), rule, cases, verdicts, _why(ticket, (2,)))


def valid_and_wrong(dice: Dice) -> Question:
    """r4's own exercise is always one of the four."""
    ticket = FIRST_TICKET
    answers = {
        "an amount of 99999": ticket.answer(montant=99999),
        "the other priority": ticket.answer(priorite="haute"),
        "the other category": ticket.answer(categorie="technique"),
        "the right answer": ticket.answer(),
        "an answer that is cut off": ticket.answer()[:20],
        "a sentence": "Sure! The category is billing.",
        "keys in English": '{"category": "billing", "priority": "low", "amount": 1}',
    }
    rule = "The contract allows any integer and either word. Only the label can tell which is true."
    return which(dice, ticket, _SILENT, answers, rule)


def absent_amount(dice: Dice) -> Question:
    ticket = dice.ticket(montant=None)
    answers = {
        "0 for no amount": ticket.answer(montant=0),
        "-1 for no amount": ticket.answer(montant=-1),
        "an invented amount": ticket.answer(montant=dice.between(100, 899)),
        "null for no amount": ticket.answer(),
        "an empty string": ticket.answer(montant=""),
        "a word for no amount": ticket.answer(montant="inconnu"),
    }
    return which(dice, ticket, _SILENT, answers, "Only null says that the ticket gives no amount.")


def duplicate_key(dice: Dice) -> Question:
    ticket = dice.ticket()
    amount, spelled = ticket.label["montant"], ticket.with_amount_spelled
    answers = {
        "a key twice, with one value": spelled(f'{amount}, "montant": {amount}'),
        "a key twice, with two values": spelled(f'{amount + 100}, "montant": {amount}'),
        "a key twice, far apart": spelled(f'{amount}, "categorie": null'),
        "keys that differ by a capital": ticket.answer(Montant=amount),
        "one value under two keys": ticket.answer(total=amount),
        "one key in two objects": ticket.answer(montant={"montant": amount}),
    }
    rule = (
        "Parsers disagree on which of an object's two equal keys wins, so `decode` takes neither."
    )
    return which(dice, ticket, _READABLE, answers, rule)


def almost_an_integer(dice: Dice) -> Question:
    ticket = dice.ticket(montant=1)
    slips: dict[str, list[Any]] = {
        "montant": [True, 1.0, "1"],
        "categorie": [other(ticket.label["categorie"], CATEGORIES), None],
        "priorite": [other(ticket.label["priorite"], PRIORITIES), None],
    }
    rule = 'Python finds True == 1 == 1.0, so the checker compares types too. "1" is a string.'
    return how_many(dice, ticket, slips, rule)


def wrapped(dice: Dice) -> Question:
    ticket = dice.ticket()
    right = ticket.answer()
    answers = {
        "a fence": f"```json\n{right}\n```",
        "a greeting": f"Voici le JSON : {right}",
        "a closing remark": f"{right} Voilà !",
        "a list": f"[{right}]",
        "an outer object": f'{{"ticket": {right}}}',
        "line breaks": right.replace(", ", ",\n "),
    }
    rule = "Nothing is unwrapped. A fence or a greeting is not JSON; a list is JSON but no ticket."
    return which(dice, ticket, _READABLE, answers, rule)


def envelope(dice: Dice) -> Question:
    ticket = dice.ticket()
    right, short = ticket.answer(), ticket.answer(montant=ticket.label["montant"] // 10)
    pool = [
        Case("the right object, ended by `length`", right, "length"),
        Case("no finish_reason", right, None),
        Case("a cut object, ended by `stop`", right[:-1]),
        Case("a digit missing, ended by `stop`", short),
        Case("the right object, ended by `stop`", right),
        Case("null for the amount, ended by `stop`", ticket.answer(montant=None)),
    ]

    def scored(case: Case) -> Scored:
        return response(ticket, case.raw, case.ending)

    def is_loud(case: Case) -> bool:
        return bool(scored(case).loud)

    def choice(case: Case) -> str:
        ending = f'"finish_reason": "{case.ending}",\n ' if case.ending else ""
        return f'{{{ending}"message": {{"content":\n  {json.dumps(case.raw)}}}}}'

    cases = _drawn(dice, pool, is_loud)
    ask = "Each is `choices[0]` of a response with HTTP status 200. Which responses are loud?"
    return _SideBySide(
        _listed(ticket, list(map(choice, cases)), ask),
        LETTERS,
        _letters(cases, is_loud),
        (),
        "Only `stop` is a normal ending, and a normal ending says nothing about the values.",
        cases,
        _verdicts("loud"),
        lambda case: f"it is {described(scored(case))}",
    )
