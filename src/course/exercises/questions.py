"""A prediction to make: how its answer is typed, and why the right answer is right."""

import json
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from ...analysis.scoring import LOUD, OUTCOMES, why_loud
from ...plumbing.errors import InputError
from ...plumbing.parsing import parse_json
from ...records import Row
from ...report.document import why_unreadable
from ...schema.validator import violations
from ...structure import SCHEMA, Score, decode, score, valid
from ..numbers import read_share
from .dice import Dice, Ticket


class Script(NamedTuple):
    """An exercise's words, from lesson/exercises.toml. A $name in them is still to be filled in."""

    ask: str = ""
    rule: str = ""
    rows: Sequence[Sequence[Any]] = ()

    def filled(self, **values: object) -> "Script":
        def fill(cell: Any) -> Any:
            return _as_format(cell) % values if "$" in cell else cell

        return Script(fill(self.ask), fill(self.rule), [[*map(fill, row)] for row in self.rows])


@cache
def _as_format(template: str) -> str:
    """string.Template would search the text again for each learner."""
    return re.sub(r"\$(\w+)", r"%(\1)s", template.replace("%", "%%"))


class Form(NamedTuple):
    """`read` gives equal values for two spellings of one answer, and None for no answer at all."""

    how: str
    read: Callable[[str], Hashable | None]
    choices: tuple[str, ...] = ()  # For a page to offer, where there are few.
    several: bool = False
    start: str = ""  # For a page to offer, where the answer is a text to change.


def words(typed: str) -> list[str]:
    return re.findall(r"-?\w+", typed.lower())


def symbols(pattern: str, typed: str) -> str | None:
    """`a, and then c` is `ac`, if that fits the pattern."""
    joined = "".join(word for word in words(typed) if word not in ("and", "then"))
    return joined if re.fullmatch(pattern, joined) else None


@lru_cache(maxsize=256)
def _letters(typed: str) -> str | None:
    chosen = symbols("[a-d]{1,4}", typed)
    return "".join(sorted(set(chosen))) if chosen else None


def one_of(*choices: str) -> Form:
    def read(typed: str) -> str | None:
        word = " ".join(words(typed))
        return word if word in choices else None

    return Form(f"one of: {', '.join(choices)}", read, choices)


LETTERS = Form("one to three letters, as in: a c", _letters, tuple("abcd"), several=True)
COUNTS = Form("three numbers from 0 to 3, as in: 2 2 0", partial(symbols, "[0-3]{3}"))
FRACTION = Form("a share, as in: 5/9, 0.56 or 56%", read_share)
OUTCOME = one_of(*OUTCOMES)


@dataclass(frozen=True)
class Question:
    text: str
    form: Form
    right: str
    reasons: Sequence[str]
    rule: str

    def is_right(self, typed: str) -> bool:
        return self.form.read(typed) == self.form.read(self.right)

    def explain(self, typed: str) -> str:
        """The verdict on `typed`, then what decided each part of the answer."""
        reasons = [f"  {reason}" for reason in self.reasons_for(typed)]
        verdict = "Right:" if self.is_right(typed) else "Not quite. The answer is"
        return "\n".join([f"{verdict} {self.right}.", *reasons, self.rule])

    def reasons_for(self, typed: str) -> Sequence[str]:
        return self.reasons

    def mistakes(self, typed: str) -> list[str]:
        """What is wrong with `typed`, in words that can be counted across a class."""
        return [f"said {' '.join(typed.lower().split())}; the answer was {self.right}"]


Builder = Callable[[Dice, Script], Question]


def shown(ticket: Ticket) -> str:
    return f"  Ticket  {ticket.text}\n  Label   {ticket.answer()}"


def typed_json(text: str, what: str) -> Any:
    """JSON that a learner typed. A slip such as a trailing comma is named in plain words."""
    slip = why_unreadable(text)
    if slip:
        raise InputError(f"{what}: not JSON: {slip}")
    return parse_json(text, what)


def why_scored(raw: str, label: dict[str, Any]) -> tuple[str, str, str]:
    """What decides parseable, valid and fields_correct."""
    try:
        obj = decode(raw)
    except ValueError:
        reading = f"it is unreadable ({why_unreadable(raw)})"
        return reading, "there is no object to check", "nothing to compare"
    given = obj if isinstance(obj, dict) else {}
    wrong = [
        f"{key} is {json.dumps(given[key], ensure_ascii=False)}, not {json.dumps(value)}"
        if key in given
        else f"{key} is missing"
        for key, value in label.items()
        if not score(raw, {key: value})["fields_correct"]
    ]
    broken = violations(SCHEMA, obj)
    if valid(obj):
        contract = "it has the three keys, each with an allowed value"
    elif broken:
        path, message = broken[0].path, broken[0].message
        contract = f"{message} ({path})" if path else "it is not an object"
    else:
        contract = "montant is a float, and `valid` takes only an int"
    return "it is strict JSON", contract, "; ".join(wrong) or "every key, type and value matches"


class TicketResponse(NamedTuple):
    """A row about a ticket, put through the lesson's own checker."""

    row: Row
    score: Score
    loud: str | None  # Why, as a key of LOUD.

    @property
    def outcome(self) -> str:
        if self.loud:
            return "loud"
        return "correct" if self.score["fields_correct"] == 3 else "silent"

    @property
    def described(self) -> str:
        why = LOUD[self.loud] if self.loud else "valid"
        return f"{self.outcome} ({why}; {self.score['fields_correct']} of 3 fields correct)"


def judged(row: Row, label: dict[str, Any]) -> TicketResponse:
    result = score(row.raw if row.derived is None else json.dumps(row.derived), label)
    return TicketResponse(row, result, why_loud(row, result["parseable"], result["valid"]))


def response(ticket: Ticket, raw: str | None, finish_reason: str | None = "stop") -> TicketResponse:
    """A made-up response. With no text, it is a call that timed out."""
    if raw is None:
        return judged(Row("", "free", None, error="timed out"), ticket.label)
    return judged(Row("", "free", None, raw, finish_reason=finish_reason), ticket.label)
