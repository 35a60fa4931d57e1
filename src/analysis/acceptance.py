"""Whether to accept an answer without a label, and, given labels, how often that was wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..evidence.reader import NoCandidate, Reader
from ..records import Row
from ..tasks.contract import complaint, is_valid, same
from ..tasks.fields import leaves
from ..tasks.task import Task
from .intervals import rate_json, upper_bound
from .metrics import Rate
from .scoring import LOUD, Scored, answer_of, why_loud
from .tokens import confidence


@dataclass(frozen=True)
class Rule:
    """What `accept` takes beyond the evidence, which it always takes."""

    min_probability: float = 0.0  # The model's own, for each value that it wrote.
    agree_with_rules: bool = False

    def __str__(self) -> str:
        parts = ["evidence"]
        parts += [f"probability >= {self.min_probability}"] if self.min_probability else []
        return " + ".join(parts + (["agreement with rules"] if self.agree_with_rules else []))


DEFAULT_RULE = Rule()


def judge(reader: Reader, task: Task, text: str, row: Row, rule: Rule) -> dict[str, Any]:
    """A row of extracted.jsonl. The row's label, if it has one, is not looked at."""
    parseable, values = answer_of(row)
    if loud := why_loud(row, parseable, parseable and is_valid(task, values)):
        cause = f"{LOUD[loud]}: {complaint(task, values)}" if loud == "invalid" else LOUD[loud]
        failure = {"verdict": "failed", "fields": {}, "doubts": [], "error": row.error or cause}
        return {"id": row.id, "values": None} | failure
    doubts = improbable(row, rule.min_probability)
    doubts += disputed(reader, task, text, values) if rule.agree_with_rules else []
    judged = {"id": row.id, "values": values} | reader.verify(text, values).to_json()
    if doubts and judged["verdict"] == "accept":
        judged["verdict"] = "review"
    return judged | {"doubts": doubts}


def improbable(row: Row, least: float) -> list[str]:
    if not least:
        return []
    if (chances := confidence(row)) is None:
        return ["the rule needs token probabilities, and the server gave none"]
    return [
        f"{path}: the model gave this value probability {chance:.2g}, below {least}"
        for path, chance in chances.items()
        if chance < least
    ]


def disputed(reader: Reader, task: Task, text: str, values: Any) -> list[str]:
    try:
        theirs = leaves(reader.rules(text))
    except NoCandidate as error:
        return [f"rules alone give no answer: {error}"]
    ours = leaves(values)
    return [
        f"{path}: rules alone give another value"
        for path in ours | theirs
        if not same(task, ours.get(path), theirs.get(path))
    ]


def accepted_by_evidence(
    task: Task, modes: Mapping[str, Sequence[Scored]]
) -> dict[str, list[bool]]:
    """For each response, whether the evidence alone accepts it. A loud one is never accepted."""
    reader = Reader(task)
    known: dict[tuple[str, str], bool] = {}  # Modes often give a document the same answer.

    def accepts(response: Scored) -> bool:
        if response.loud or (document := response.document) is None:
            return False
        if (key := (document.id, repr(response.answer))) not in known:
            known[key] = reader.verify(document.text, response.answer).verdict == "accept"
        return known[key]

    return {mode: list(map(accepts, responses)) for mode, responses in modes.items()}


def acceptance(responses: Sequence[Scored], accepted: Sequence[bool]) -> dict[str, Any]:
    """How much was accepted, how much of that is wrong, and what was held back."""
    verdicts = {
        outcome: [ok for r, ok in zip(responses, accepted, strict=True) if r.outcome == outcome]
        for outcome in ("correct", "silent")
    }
    right, silent = verdicts["correct"], verdicts["silent"]
    wrong = Rate(sum(silent), sum(silent) + sum(right))
    return {
        "accepted": rate_json(Rate(sum(accepted), len(responses))),
        "wrong": rate_json(wrong),
        "wrong_upper_bound": upper_bound(*wrong),
        "silent_flagged": rate_json(Rate(silent.count(False), len(silent))),
        "correct_flagged": rate_json(Rate(right.count(False), len(right))),
    }
