"""Adds up the scores of one mode's responses.

The denominator is every response sent: a failed call lowers a rate, it does not leave it.
"""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from .scoring import Outcome, Scored, calls_made, written_by_cues


class Rate(NamedTuple):
    hits: int
    of: int

    @property
    def share(self) -> float | None:
        """None, not 0, when there was nothing to count."""
        return self.hits / self.of if self.of else None


class Grade(NamedTuple):
    """What is counted of one response. Many responses have the same, so they take little room."""

    family: str | None
    parseable: bool
    valid: bool
    loud: str | None
    outcome: Outcome | None
    exact: bool | None
    fields_correct: int
    fields: int
    truncated: bool
    fenced: bool
    sent_again: bool
    by_cues: bool
    calls: int | None


class Tally:
    """Running totals. Each response goes by once, and is not kept."""

    def __init__(self, responses: Iterable[Scored] = ()):
        self.first: dict[Outcome | None, str] = {}  # The id of the first with each outcome.
        self.grades: Counter[Grade] = Counter()
        self.outcomes: dict[str, Outcome] = {}  # By id, where there is a label.
        self.fields: Counter[tuple[str, bool]] = Counter()  # By path, and whether it is right.
        self.times, self.tokens_read, self.tokens_written = array("d"), array("d"), array("d")
        for response in responses:
            self.add(response)

    def add(self, response: Scored) -> None:
        row, outcome = response.row, response.outcome
        grade = Grade(
            response.document.family if response.document else None,
            response.parseable,
            response.valid,
            response.loud,
            outcome,
            response.exact,
            response.fields_correct,
            len(response.fields),
            row.finish_reason == "length",
            response.fenced,
            bool(row.earlier),
            written_by_cues(row),
            calls_made(row),
        )
        self.grades[grade] += 1
        self.first.setdefault(outcome, row.id)
        if outcome and response.exact is not None:
            self.outcomes[sys.intern(row.id)] = outcome  # One copy of an id for all the modes.
        for field in response.fields:
            self.fields[field.path, field.correct] += 1
        if row.latency_ms is not None:
            self.times.append(row.latency_ms)
        if row.prompt_tokens is not None:
            self.tokens_read.append(row.prompt_tokens)
        if row.completion_tokens is not None:
            self.tokens_written.append(row.completion_tokens)

    def count(self, part: str) -> Counter[Any]:
        """`count("valid")` is, say, `{True: 80, False: 20}`."""
        counts: Counter[Any] = Counter()
        for grade, count in self.grades.items():
            counts[getattr(grade, part)] += count
        return counts

    def rates(self) -> dict[str, Rate]:
        """Readable, valid, right field by field, and right as a whole. The last two need labels."""
        labelled = [(grade, n) for grade, n in self.grades.items() if grade.exact is not None]
        return {
            "parseable": Rate(self.count("parseable")[True], self.grades.total()),
            "valid": Rate(self.count("valid")[True], self.grades.total()),
            "field_accuracy": Rate(
                sum(grade.fields_correct * n for grade, n in labelled),
                sum(grade.fields * n for grade, n in labelled),
            ),
            "exact": Rate(self.count("exact")[True], sum(n for _, n in labelled)),
        }

    def metrics(self) -> dict[str, Any]:
        """The figures that r4 publishes."""
        return {
            "n": self.grades.total(),
            **{name: rate.share for name, rate in self.rates().items()},
            "errors": self.count("loud")["error"],
            "truncated": self.count("truncated")[True],
            "mean_latency_ms": mean(self.times),
        }


def mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
