"""Whether to accept an answer without a label, and, given labels, how often that was wrong."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ..analysis.alignment import Aligner
from ..analysis.intervals import rate_json, upper_bound
from ..analysis.metrics import Rate
from ..analysis.scoring import LOUD, Outcome, answer_of, why_loud
from ..analysis.tokens import confidence
from ..evidence import Reader, Support, reader_for
from ..records import Row
from ..schema.fields import all_fields, alternatives, whole
from ..tasks.contract import complaint, is_valid, same
from ..tasks.examples import Variants
from ..tasks.task import Task

DEFAULT_THRESHOLD = 0.9
_INDEX = re.compile(r"(?<![^.])[0-9]+(?![^.])")


@dataclass(frozen=True, order=True)
class Rule:
    """How probable each value must be. In `grounded` that is the product of its two readings."""

    min_probability: float

    def __str__(self) -> str:
        if self == ACCEPT_NOTHING:
            return "accept nothing"
        return (
            f"probability >= {self.min_probability}" if self.min_probability else "evidence alone"
        )


ACCEPT_NOTHING = Rule(1.0)  # No answer is certain, whatever its probability is rounded to.


def default_rule(mode: str) -> Rule:
    """With one reading, the evidence must wholly understand a value, and that is the test."""
    return Rule(DEFAULT_THRESHOLD if mode == "grounded" else 0.0)


def has_text(text: str) -> bool:
    """False for nothing but blanks and invisible marks, such as the form feed that a scan gives."""
    return any(mark.isprintable() and mark not in " \ufffd" for mark in text)


class Judge:
    """Gives rows their verdicts. A row's label, if it has one, is not looked at."""

    def __init__(self, task: Task):
        self._task, self._variants = task, Variants(task)
        self._readers = {id(task): reader_for(task)}
        self._reversible = _has_two_orders(task)

    def verdict(self, text: str, row: Row, rule: Rule | None = None) -> dict[str, Any]:
        """A row of extracted.jsonl."""
        least = (rule or default_rule(row.mode)).min_probability
        parseable, values = answer_of(row)
        loud = why_loud(row, parseable, parseable and is_valid(self._task, values))
        if loud and row.mode == "rules":
            values = self._reader(text).rules(text)  # Its row has no answer, but some were found.
        # Two readings that break the schema in one field still give the others.
        elif loud and not (loud == "invalid" and row.support):
            failure = {"verdict": "failed", "fields": {}, "doubts": []}
            return {"id": row.id, "values": None} | failure | self._error(row, loud, values)
        support = _support(row)
        if (
            support
            and not self._reversible
            and all(s.probability is None for s in support.values())
        ):
            support = None  # The same question twice, and no probability: that confirms nothing.
        checked = self._reader(text).verify(text, values, support, least).to_json()
        doubts = [] if row.support else _improbable(row, least)
        if rule == ACCEPT_NOTHING:
            doubts.append("no threshold was good enough on the labelled examples")
        if doubts and checked["verdict"] == "accept":
            checked["verdict"] = "review"
        judged = {"id": row.id, "values": values} | checked | {"doubts": doubts}
        return judged | {"verdict": "failed"} | self._error(row, loud, values) if loud else judged

    def claimed(self, text: str, values: object, row: Row | None = None) -> dict[str, Any]:
        """The verdict on values from elsewhere, compared with the model's own `row` if given."""
        support = None if row is None else self._borne_out(values, row)
        return self._reader(text).verify(text, values, support, DEFAULT_THRESHOLD).to_json()

    def _borne_out(self, values: object, row: Row) -> dict[str, Support]:
        """The model's support for each of `values`, which is none where it read something else."""
        read = _support(row) or {}
        ours = _with_lengths(Aligner(self._task).aligned(row.derived, values))
        theirs, as_read = _with_lengths(values), _with_lengths(row.derived)
        # An item that has changed places is no surer than the least sure of its kind.
        weakest: dict[str, Support] = {}
        for path in sorted(read, key=lambda path: (read[path].agreed, read[path].probability or 0)):
            weakest.setdefault(_INDEX.sub("*", path), read[path])
        support = {}
        for path in dict.fromkeys((*theirs, *read)):
            moved = not same(self._task, ours.get(path), as_read.get(path))
            found = weakest.get(_INDEX.sub("*", path)) if moved else read.get(path)
            alike = same(self._task, theirs.get(path), ours.get(path))
            support[path] = found if found and alike else Support(False)
        return support

    def _reader(self, text: str) -> Reader:
        task = self._variants.for_text(text)
        if id(task) not in self._readers:
            self._readers[id(task)] = reader_for(task)
        return self._readers[id(task)]

    def _error(self, row: Row, loud: str, values: object) -> dict[str, str]:
        detail = f": {complaint(self._task, values)}" if loud == "invalid" else ""
        return {"error": row.error or LOUD[loud] + detail}


def _has_two_orders(task: Task) -> bool:
    """Whether the second reading's order of fields is another than the first one's."""
    fields = (whole(task.schema), *all_fields(task.schema))
    options = (option for field in fields for option in alternatives(field.schema))
    return any(len(option.get("properties", ())) > 1 for option in options)


def _support(row: Row) -> dict[str, Support] | None:
    if row.support is None:
        return None
    return {
        path: Support(agreed, round(math.prod(chances), 5) if chances else None)
        for path, (agreed, *chances) in row.support.items()
    }


def _with_lengths(value: object, path: str = "") -> dict[str, Any]:
    """The leaves of `value` by path, and under each list's own path, its length."""
    if not isinstance(value, dict | list):
        return {path: value}
    # A list that has been aligned is a dict by position.
    is_list = isinstance(value, list) or any(isinstance(key, int) for key in value)
    found: dict[str, Any] = {path: [len(value)]} if is_list else {}
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        found |= _with_lengths(part, f"{path}.{key}" if path else str(key))
    return found or {path: value}


def _improbable(row: Row, least: float) -> list[str]:
    if not least or row.mode == "grounded":
        return []
    if (chances := confidence(row)) is None:
        return ["the rule needs token probabilities, and the server gave none"]
    return [
        f"{path}: the model gave this value probability {chance:.2g}, below {least}"
        for path, chance in chances.items()
        if chance < least
    ]


def acceptance(seen: Counter[tuple[Outcome | None, bool]]) -> dict[str, Any]:
    """How much was accepted, how much of that is wrong, and what was held back.

    `seen` counts the responses by their outcome, and by whether they were accepted.
    """
    wrong = Rate(seen["silent", True], seen["silent", True] + seen["correct", True])

    def flagged(outcome: Outcome) -> dict[str, Any]:
        return rate_json(Rate(seen[outcome, False], seen[outcome, False] + seen[outcome, True]))

    return {
        "accepted": rate_json(Rate(sum(n for (_, ok), n in seen.items() if ok), seen.total())),
        "wrong": rate_json(wrong),
        "wrong_upper_bound": upper_bound(*wrong),
        "silent_flagged": flagged("silent"),
        "correct_flagged": flagged("correct"),
    }
