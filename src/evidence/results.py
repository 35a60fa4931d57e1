"""The reason codes, and the records that a check takes and returns. Codes never change."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

# Each is worded for the person who checks the document, and who may know nothing of schemas.
REASONS = {
    "supported": "The document gives this value.",
    "implied": "The document does not print this value, but the model took it to be meant, twice.",
    "absent": "This is empty, and no value for it was found in the document.",
    "left_open": "This is empty because the document itself leaves the choice open.",
    "unchecked": "This is a matter of judgement, so it was not checked against the document.",
    "no_text": "The document has no text. It may be a scan or an empty file.",
    "check_original": "Part of the file may be hidden or was not read. Look at the original.",
    "not_in_text": "This value was not found in the document.",
    "from_example": "This value was not found in the document. It may come from an example.",
    "fragment": "This is only part of what is printed, such as 11 for 11,113.79.",
    "dropped_sign": "The figure may be negative: look for a minus, brackets or a credit mark.",
    "dropped_scale": "The figure may be in thousands or millions, as in 45k.",
    "quoted": "This value is only in an earlier, quoted message, or it is struck out.",
    "wrong_role": "The document gives this value as something else, such as a subtotal.",
    "planted": "This value comes from a passage that seems meant to instruct a computer.",
    "withdrawn": "The document says that this value does not apply.",
    "rival_values": "The document gives another value that could be the right one.",
    "outranked": "The document gives a different value under this heading.",
    "unusual_place": "In documents like this one, the value usually stands on another line.",
    "ambiguous": "What is printed can be read in more than one way, as 03/04/29 or 1.727 can.",
    "unconfirmed": "The value is printed, but the wording does not make sure that it belongs here.",
    "missed_value": "Something is missing here that the document gives.",
    "possible_value": "Something may be missing here: the document has a value that could fit.",
    "unfamiliar_wording": "This is empty, but wording that was not understood may give a value.",
    "unread_attachment": "Something may be missing here, because an attachment was not read.",
    "sum_mismatch": "The other amounts in the document do not add up to this total.",
    "mixed_rows": "The document gives this value for a different item.",
    "readings_differ": "The model read the document twice and gave two different answers.",
    "improbable": "The model gave this answer twice, but was not sure enough of it.",
    "not_an_object": "The answer is not in a form that can be read field by field.",
    "breaks_schema": "This field has no value that can be used, or it was not asked for.",
    "missing_key": "This field is required, and the answer leaves it out.",
}

PASSING = frozenset({"supported", "implied", "absent", "left_open", "unchecked"})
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
    """A reason not to pass a value, and the span of the text that shows it."""

    reason: str
    at: tuple[int, int] | None = None


class FieldVerdict(NamedTuple):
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
    fields: dict[str, FieldVerdict]

    def to_json(self) -> dict[str, Any]:
        fields = {path: check.to_json() for path, check in self.fields.items()}
        return {"verdict": self.verdict, "fields": fields}
