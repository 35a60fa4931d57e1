"""One answer as the page's script reads it."""

from collections.abc import Mapping
from typing import Any

from ...analysis.kinds import KINDS
from ...analysis.scoring import LOUD, Scored
from ...analysis.tokens import CHOOSERS, Choice, values_of
from ...evidence import PASSING
from ...records import Row
from ...tasks.task import Task
from ..document import checks
from .fields import Fields, Result, spelled

Answer = dict[str, Any]

# The order of the queue. Within a verdict, more doubts come first.
_URGENCY = {"accept": 0, "review": 1, "failed": 2}


def doubts_of(result: Result) -> dict[str, str]:
    """The reason for each field that its text does not bear out."""
    reasons = {path: check["reason"] for path, check in result["fields"].items()}
    return {path: reason for path, reason in reasons.items() if reason not in PASSING}


def claimed(result: Result, fields: Fields) -> Answer:
    """Values that came with no raw answer."""
    derived = None if result["values"] is None else spelled(result["values"])
    return {"fields": list(fields.values()), "derived": derived} | queued(result)


def queued(result: Result) -> Answer:
    """What makes an answer an entry of the review queue."""
    remarks = [*result.get("doubts", ()), *filter(None, [result.get("error")])]
    causes = [f"{path}: {reason}" for path, reason in doubts_of(result).items()] + remarks
    return {
        "status": result["verdict"],
        "note": "; ".join(causes),
        "remarks": remarks,
        "doubt": _URGENCY[result["verdict"]] + len(causes) / (len(causes) + 1),
    }


def answered(
    task: Task,
    response: Scored,
    result: Result | None,
    fields: Fields,
    kinds: Mapping[str, str],
    chosen: Mapping[str, Choice],
) -> Answer:
    row = response.row
    # The label's fields come first and in its order, so that modes line up.
    fields = {field.path: {"path": field.path} for field in response.fields} | fields
    for field in (*response.fields, *response.extra):
        fields[field.path] |= {"expected": spelled(field.expected), "right": field.correct}
    for path, value in () if response.parseable else values_of(row).items():
        fields.setdefault(path, {"path": path})["unread"] = value.spelled
    for path in {**kinds, **chosen}:
        fields[path]["mistake"] = _mistake(kinds.get(path), chosen.get(path))
    return {
        "status": response.outcome or "valid",
        "note": _note(response),
        "remarks": _remarks(response),
        "checks": [str(each) for each in checks(task, response) if each.passed is not None],
        "verdict": result and result["verdict"],
        "fields": list(fields.values()),
        "raw": row.raw,
        "derived": None if row.derived is None else spelled(row.derived),
        "ms": row.latency_ms,
        # Tokens are most of a page's weight, and most have no rival to name.
        "tokens": row.tokens and [t[:2] if t.top is None else t for t in row.tokens],
        "forced": _forced(row),
        "sampled": bool(task.temperature) or row.mode == "free",
    }


def _mistake(kind: str | None, choice: Choice | None) -> str:
    said = [f"is wrong: {KINDS[kind]}." if kind and kind != "other" else "is wrong."]
    return " ".join(said + ([f"{CHOOSERS[choice.by].capitalize()}.", choice.why] if choice else []))


def _note(response: Scored) -> str:
    if response.loud:
        return LOUD[response.loud]
    return "; ".join(
        f"{field.path}: {spelled(field.actual) if field.given else 'no key'}, "
        f"not {spelled(field.expected)}"
        for field in response.wrong
    )


def _remarks(response: Scored) -> list[str]:
    row = response.row
    remarks = [f"An earlier attempt failed: {each.get('error')}" for each in row.earlier or ()]
    if response.fenced and "```" not in (row.raw or ""):
        remarks.append("The server took off a Markdown fence; the tokens still show it.")
    return remarks


def _forced(row: Row) -> list[tuple[int, str]]:
    """The overrides that changed or ended a value, each with that value's path."""
    if all(token.top is None for token in row.tokens or ()):
        return []
    return [
        (index, path)
        for path, value in values_of(row).items()
        for index in (*value.forced, value.ended)
        if index is not None
    ]
