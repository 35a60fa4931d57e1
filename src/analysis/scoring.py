"""Scores one saved row: is it readable, is it valid, and which of its fields are right?"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from .. import structure
from ..records import Document, Row
from ..schema.decimals import Decimals
from ..schema.fields import FieldIndex, all_fields, fields_of, leaves, whole
from ..schema.spans import opening
from ..tasks.contract import is_valid, same
from ..tasks.task import Task
from .alignment import Aligner

Outcome = Literal["correct", "loud", "silent"]
OUTCOMES: tuple[Outcome, ...] = ("correct", "loud", "silent")
WRITTEN_BY_CODE = ("grounded", "rules")  # Code writes their JSON, so `raw` is never scored.
# We make no call for these, so their rows need no `finish_reason`.
MODES_WITHOUT_CALL = ("rules", "claimed")

# Why a response is loud, in the order of the checks: the first that applies is the reason.
LOUD = {
    "error": "there is no answer",
    "truncated": "cut short at the token limit",
    "unfinished": "the server did not report a normal ending",
    "undecodable": "not strict JSON",
    "invalid": "breaks the contract",
}


class FieldResult(NamedTuple):
    path: str
    expected: Any
    actual: Any  # None also where the answer has no such field: see `given`.
    given: bool
    correct: bool


@dataclass(frozen=True, slots=True)
class Scored:
    row: Row
    document: Document | None  # None for a bare generation.json.
    answer: Any  # What `raw` decodes to, or `derived`. None if it is not parseable.
    parseable: bool
    valid: bool
    loud: str | None  # A key of LOUD.
    fenced: bool
    fields: tuple[FieldResult, ...]  # One for each leaf of the label.
    extra: tuple[FieldResult, ...]  # Values that the label lacks, such as a list's extra items.
    fields_correct: int
    exact: bool | None  # None without a label.

    @property
    def outcome(self) -> Outcome | None:
        """None where only a label could tell correct from silent."""
        if self.loud:
            return "loud"
        if self.exact is None:
            return None
        return "correct" if self.exact else "silent"

    @property
    def wrong(self) -> tuple[FieldResult, ...]:
        return (*(field for field in self.fields if not field.correct), *self.extra)


class Scorer:
    def __init__(self, task: Task):
        self._task = task
        self._named = FieldIndex(all_fields(task.schema))
        self._innermost = FieldIndex(fields_of(task.schema))
        self._aligner = Aligner(task)
        self._shape, self._decimals = top_shape(task), Decimals(task.schema)

    def score(self, row: Row, document: Document | None = None) -> Scored:
        """`{"montant": 2}` against the label `{"montant": 1}` is valid, not exact: `silent`."""
        parseable, answer = answer_of(row)
        valid = parseable and is_valid(self._task, answer)
        compared = self._decimals.as_numbers(answer) if valid else answer
        given = leaves(compared) if isinstance(compared, self._shape) else None
        label = leaves(self._aligner.aligned(self._decimals.as_numbers(row.expected), compared))
        fields = tuple(self._compare(path, value, given) for path, value in label.items())
        extra = self._extra(label, given) if given and row.expected is not None else ()
        if self._task.checker == "r4":
            text = row.raw if row.derived is None else json.dumps(answer)
            score = structure.score(text if parseable else None, row.expected or {})
            valid, right = score["valid"], score["fields_correct"]
        else:
            right = sum(field.correct for field in fields)
        loud = why_loud(row, parseable, valid)
        all_right = right == len(fields) and not extra
        exact = None if row.expected is None else all_right and not loud
        if loud == "truncated" and valid and not all_right and _was_completed(row):
            loud = None  # The repair hid the cut from whoever reads the object.
        fenced = _fenced(row)
        return Scored(
            row, document, answer, parseable, valid, loud, fenced, fields, extra, right, exact
        )

    def _compare(self, path: str, expected: Any, given: dict[str, Any] | None) -> FieldResult:
        if given is not None and path in given:
            actual = given[path]
            return FieldResult(path, expected, actual, True, same(self._task, actual, expected))
        # Leaving an optional key out says the same as null.
        field = self._named.at(path) if given is not None and expected is None else None
        return FieldResult(path, expected, None, False, field is not None and not field.required)

    def _extra(self, label: dict[str, Any], given: dict[str, Any]) -> tuple[FieldResult, ...]:
        if given.keys() <= label.keys():
            return ()
        filled = {parent for path in label for parent in _parents(path)}
        return tuple(
            FieldResult(path, None, value, True, False)
            for path, value in given.items()
            if path not in label
            and (value is not None or path.rpartition(".")[2].isdecimal())
            and self.asked_for(path)
            # An empty list where the label has items: those items are already counted as wrong.
            and not (value in ([], {}) and path in filled)
        )

    def asked_for(self, path: str) -> bool:
        """Whether the schema names `path`, or leaves its shape open. Other keys are `valid`'s."""
        return bool(self._named.at(path)) or any(map(self._innermost.at, _parents(path)))


def top_shape(task: Task) -> type:
    """What an answer must be for its parts to count as fields."""
    return list if "array" in whole(task.schema).types else dict


def _parents(path: str) -> Iterator[str]:
    return (path[:at] for at, mark in enumerate(path) if mark == ".")


def generated_text(row: Row) -> str:
    """What the model wrote. The tokens still hold a fence that the server took off `raw`."""
    return "".join(token.text for token in row.tokens) if row.tokens else row.raw or ""


def answer_of(row: Row) -> tuple[bool, Any]:
    """Whether the row holds a readable answer, and that answer."""
    if row.mode in WRITTEN_BY_CODE or row.derived is not None:
        return row.derived is not None, row.derived
    try:
        return True, structure.decode(row.raw or "")
    except ValueError:
        return False, None


def why_loud(row: Row, parseable: bool, valid: bool) -> str | None:
    if row.error is not None:
        return "error"
    if row.finish_reason == "length":
        return "truncated"
    needs_ending = row.finish_reason is not None or row.mode not in MODES_WITHOUT_CALL
    if needs_ending and row.finish_reason != "stop":
        return "unfinished"
    if not parseable:
        return "undecodable"
    return None if valid else "invalid"


def written_by_cues(row: Row) -> bool:
    """Earlier versions let the task's cues write a `grounded` row, without asking the model."""
    return row.mode == "grounded" and row.completion_tokens == 0 and row.derived is not None


def calls_made(row: Row) -> int | None:
    """What this way of asking cost. None where the row does not tell."""
    if row.mode == "rules" or written_by_cues(row):
        return 0
    if row.mode in ("grounded", "claimed"):
        return None
    return 1 + len(row.attempts or ())


def _was_completed(row: Row) -> bool:
    """Whether a repair made an object out of a raw answer that is not JSON."""
    if row.derived is None or row.mode in WRITTEN_BY_CODE:
        return False
    return not structure.score(row.raw, {})["parseable"]


def _fenced(row: Row) -> bool:
    text = generated_text(row)
    return "```" in text[: opening(text)]
