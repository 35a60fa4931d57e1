"""Gives an answer its verdict, from its text, its row and its task, and never from a label."""

import math
from collections.abc import Callable
from typing import Any

from ..analysis.scoring import LOUD, answer_of, why_loud
from ..analysis.tokens import confidence
from ..documents.corrections_log import has_text
from ..evidence import Readers, Support
from ..records import Row
from ..schema.fields import all_fields, alternatives, whole
from ..tasks.contract import complaint, is_valid
from ..tasks.task import Task

# A threshold is how probable each value must be. With two readings, it is for their product.
# A model that has to guess a task's conventions is often sure and wrong, so it must be surer.
_WITH_FEW_EXAMPLES, _WITH_MANY_EXAMPLES = 0.9, 0.5
_MANY_EXAMPLES = 10
ACCEPT_NOTHING = 1.0  # No answer is certain, whatever its probability is rounded to.
CLAIMED = "claimed"  # The mode of answers that another system gave.

NO_TEXT = "the document has no text"
AGREEMENT_ALONE = (
    "The two readings agree, but the server gives no probabilities. Agreement alone counts once "
    "about 20 such documents have been found right in review."
)
_NOTHING_WAS_GOOD = "No threshold kept the wrong acceptances low enough on the labelled documents."

# Given valid values, it says why the caller's own code refuses them, or gives None.
Validator = Callable[[Any], str | None]


def default_threshold(task: Task, mode: str) -> float:
    """With one reading, the evidence must wholly understand a value, and that is the test."""
    if mode not in ("grounded", CLAIMED):
        return 0.0
    has_many = len(task.given_examples) >= _MANY_EXAMPLES
    return _WITH_MANY_EXAMPLES if has_many else _WITH_FEW_EXAMPLES


def threshold_in_words(threshold: float) -> str:
    if threshold == ACCEPT_NOTHING:
        return "accept nothing"
    return f"probability >= {threshold}" if threshold else "evidence alone"


def has_probabilities(row: Row) -> bool:
    """Whether a row with two readings knows more about them than that they agree."""
    return any(len(entry) > 1 for entry in (row.support or {}).values())


class Judge:
    """Gives rows their verdicts. Several threads may use one."""

    def __init__(self, task: Task, validator: Validator | None = None):
        self._task, self._validator, self._readers = task, validator, Readers(task)
        self._reversible = _has_two_orders(task)

    def verdict(self, text: str, row: Row, threshold: float | None = None) -> dict[str, Any]:
        """A row of extracted.jsonl.

        "Total: 48.00" with the answer {"total": 40} gives the verdict "review", and under
        `fields` the reason "not_in_text" for `total`.
        """
        if threshold is None:
            threshold = default_threshold(self._task, row.mode)
        if not has_text(text):
            return _failed(row, row.error if row.error and row.mode != "rules" else NO_TEXT)
        parseable, values = answer_of(row)
        loud = why_loud(row, parseable, parseable and is_valid(self._task, values))
        error = self._error(row, loud, values) if loud else None
        # An answer that breaks the schema in one field still gives the others.
        has_some_fields = loud == "invalid" and (row.support or row.mode == CLAIMED)
        if error and row.mode == "rules":
            # Its row has no answer, but some values were found.
            values = self._readers.for_text(text).rules(text)
        elif error and not has_some_fields:
            return _failed(row, error)
        support = self._support(row, threshold)
        checked = self._readers.for_text(text).verify(text, values, support, threshold).to_json()
        doubts = _doubts(row, support, threshold)
        result = {"id": row.id, "values": values} | checked | {"doubts": doubts}
        if error:
            return result | {"verdict": "failed", "error": error}
        if doubts and result["verdict"] == "accept":
            result["verdict"] = "review"
        return self.validated(result)

    def validated(self, result: dict[str, Any]) -> dict[str, Any]:
        """`result`, as `failed` if the validator refuses its values."""
        if not self._validator or result["verdict"] == "failed":
            return result
        refusal = self._validator(result["values"])
        return result | {"verdict": "failed", "error": refusal} if refusal else result

    def _support(self, row: Row, threshold: float) -> dict[str, Support] | None:
        """None where the readings vouch for nothing, so the text must be wholly understood."""
        if row.support is None:
            return None
        if not has_probabilities(row):
            all_agree = all(entry[0] for entry in row.support.values())
            asked_the_same_twice = not self._reversible and row.mode != CLAIMED
            if all_agree and (asked_the_same_twice or (row.mode == CLAIMED and threshold)):
                return None
        return support_in(row)

    def _error(self, row: Row, loud: str, values: object) -> str:
        detail = f": {complaint(self._task, values)}" if loud == "invalid" else ""
        return row.error or LOUD[loud] + detail


def support_in(row: Row) -> dict[str, Support]:
    """{"total": [True, 0.9, 0.8]} in a row gives {"total": Support(True, 0.72)}."""
    return {
        path: Support(agreed, round(math.prod(chances), 5) if chances else None)
        for path, (agreed, *chances) in (row.support or {}).items()
    }


def _failed(row: Row, error: str) -> dict[str, Any]:
    result = {"id": row.id, "values": None, "verdict": "failed"}
    return {**result, "fields": {}, "doubts": [], "error": error}


def _has_two_orders(task: Task) -> bool:
    """Whether the second reading's order of fields is another than the first one's."""
    fields = (whole(task.schema), *all_fields(task.schema))
    options = (option for field in fields for option in alternatives(field.schema))
    return any(len(option.get("properties", ())) > 1 for option in options)


def _doubts(row: Row, support: dict[str, Support] | None, threshold: float) -> list[str]:
    """What the threshold holds against a row, beyond the checks of its fields."""
    if threshold == ACCEPT_NOTHING:
        return [_NOTHING_WAS_GOOD]
    if not threshold:
        return []
    if support is not None:
        all_agree = all(each.agreed for each in support.values())
        return [AGREEMENT_ALONE] if all_agree and not has_probabilities(row) else []
    if row.mode in ("grounded", CLAIMED):
        return []
    chances = confidence(row)
    if chances is None:
        return ["The threshold needs token probabilities, and the server gave none."]
    return [
        f"{path}: the model gave this value probability {chance:.2g}, below {threshold}"
        for path, chance in chances.items()
        if chance < threshold
    ]
