"""What a Reader hands back."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..tasks.fields import Field

Verdict = Literal["accept", "review", "failed"]


class NoCandidate(Exception):
    """A field that cannot be null has no value in the text."""


class Span(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Candidate:
    """A judgement's value that the text does not name has the empty span at 0."""

    printed: str
    value: Any
    start: int
    end: int


@dataclass(frozen=True)
class Offer:
    """What a model may choose among for one field."""

    field: Field
    candidates: tuple[Candidate, ...]  # best first
    null: bool
    free: bool  # a judgement for which no list can be made
    problem: str | None = None  # why there is nothing to choose


class Check(NamedTuple):
    reason: str
    evidence: Span | None = None

    def to_json(self) -> dict[str, Any]:
        span = self.evidence
        evidence = span and {"start": span.start, "end": span.end, "text": span.text}
        return {"reason": self.reason, "evidence": evidence}


@dataclass(frozen=True)
class Verification:
    verdict: Verdict
    fields: dict[str, Check]

    def to_json(self) -> dict[str, Any]:
        fields = {path: check.to_json() for path, check in self.fields.items()}
        return {"verdict": self.verdict, "fields": fields}
