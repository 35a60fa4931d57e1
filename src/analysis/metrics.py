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

    def metrics(self) -> dict[str, Any]:
        """The figures that r4 publishes."""
        return {
            "n": self.grades.total(),
            **{name: rate.share for name, rate in rates_of(self.grades).items()},
            "errors": count_by(self.grades, "loud")["error"],
            "truncated": count_by(self.grades, "truncated")[True],
            "mean_latency_ms": mean(self.times),
        }


def count_by(grades: Counter[Grade], part: str) -> Counter[Any]:
    """`count_by(grades, "valid")` is, say, `{True: 80, False: 20}`."""
    counts: Counter[Any] = Counter()
    for grade, count in grades.items():
        counts[getattr(grade, part)] += count
    return counts


def rates_of(grades: Counter[Grade]) -> dict[str, Rate]:
    """Readable, valid, right field by field, and right as a whole. The last two need labels."""
    labelled = [(grade, count) for grade, count in grades.items() if grade.exact is not None]
    return {
        "parseable": Rate(count_by(grades, "parseable")[True], grades.total()),
        "valid": Rate(count_by(grades, "valid")[True], grades.total()),
        "field_accuracy": Rate(
            sum(grade.fields_correct * count for grade, count in labelled),
            sum(grade.fields * count for grade, count in labelled),
        ),
        "exact": Rate(count_by(grades, "exact")[True], sum(count for _, count in labelled)),
    }


def rates(responses: Iterable[Scored]) -> dict[str, Rate]:
    return rates_of(Tally(responses).grades)


def metrics(responses: Iterable[Scored]) -> dict[str, Any]:
    return Tally(responses).metrics()


def mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
