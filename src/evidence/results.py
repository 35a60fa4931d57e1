"""What a Reader is given and what it hands back."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from .reasons import PASSING

Verdict = Literal["accept", "review", "failed"]


class Support(NamedTuple):
    """What a model's two readings say about one value, or about one list's length."""

    agreed: bool
    probability: float | None = None  # None: the server gives no probabilities.


class Span(NamedTuple):
    start: int
    end: int
    text: str


class Doubt(NamedTuple):
    """A reason not to pass a value, and the stretch of the sheet that shows it."""

    reason: str
    at: tuple[int, int] | None = None
    variety: str = ""  # Tells apart vetoes that share a reason, since examples waive each alone.


class Check(NamedTuple):
    reason: str
    evidence: Span | None = None
    confidence: float | None = None  # The readings' probability, or 0 if they differ or are vetoed.

    @property
    def passed(self) -> bool:
        return self.reason in PASSING

    def to_json(self) -> dict[str, Any]:
        return {
            "reason": self.reason,
            "evidence": self.evidence and self.evidence._asdict(),
            "passed": self.passed,
            "confidence": self.confidence,
        }


@dataclass(frozen=True)
class Verification:
    verdict: Verdict
    fields: dict[str, Check]

    def to_json(self) -> dict[str, Any]:
        fields = {path: check.to_json() for path, check in self.fields.items()}
        return {"verdict": self.verdict, "fields": fields}
