"""What a Reader is given and hands back. Reason codes are stable: users' scripts match on them."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

REASONS = {
    "supported": "The text states this value in this field's role.",
    "implied": "The text implies this value without printing it, and both readings gave it.",
    "absent": "The field is null, and nothing in the text could be its value.",
    "left_open": "The field is null, and the text itself hesitates between values.",
    "unchecked": "The field is declared a judgement, so the text cannot confirm or refute it.",
    "not_in_text": "The text never states this value.",
    "from_example": "The text never states this value, but one of the prompt's examples does.",
    "fragment": "The value is only a part of what the text prints, such as 11 for 11,113.79.",
    "dropped_sign": "The text prints this figure with a minus, or with a mark that may be one.",
    "dropped_scale": "The text prints this figure with a scale, such as the k of 45k.",
    "quoted": "The value stands only in a quoted message or in text that is struck out.",
    "wrong_role": "The text states this value as something else, such as a subtotal.",
    "planted": "The value comes from wording that gives orders to whoever reads the text.",
    "withdrawn": "The text denies this value or corrects it.",
    "rival_values": "The text gives more than one value in this role.",
    "outranked": "The text supports another value better in this role.",
    "ambiguous": "What is printed can be read in two ways, and nothing settles which.",
    "unconfirmed": "The value is in the text, but too little ties it to this field.",
    "missed_value": "The field is null or its list is short, but the text states a value for it.",
    "possible_value": "The field is null or its list is short, and the text may hold a value.",
    "unfamiliar_wording": "The field is null, but the text may state it in unknown words.",
    "unread_attachment": "The field is null or a list, and an unread attachment may hold a value.",
    "sum_mismatch": "The rows do not add up to the total.",
    "mixed_rows": "The text gives this value in another row.",
    "readings_differ": "The model's two readings did not give the same value.",
    "improbable": "The model's two readings agree, but their probability is below the threshold.",
    "not_an_object": "The values are not a JSON object, so no field can be read.",
    "breaks_schema": "The schema does not allow this value or this key.",
    "missing_key": "The schema requires this key, and it is missing.",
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
