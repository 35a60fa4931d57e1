"""One answer as the page's script reads it."""

from collections.abc import Mapping
from typing import Any

from ...analysis.kinds import KINDS
from ...analysis.scoring import LOUD, Scored
from ...analysis.tokens import CHOOSERS, Choice, values_of
from ...evidence import Reader
from ...extraction.results import causes, urgency
from ...tasks.task import Task
from ..document import checks, forced_tokens, remarks
from ..table import spelled
from .fields import Fields, Result, fields_shown

Answer = dict[str, Any]


def claimed(reader: Reader, text: str | None, result: Result, *more: str) -> Answer:
    """Values that came with no raw answer. `more` are further remarks."""
    values = result["values"]
    fields = list(fields_shown(reader, text, values, result).values())
    derived = None if values is None else spelled(values)
    return {"fields": fields, "derived": derived} | queued(result, *more)


def queued(result: Result | None, *more: str) -> Answer:
    """What makes an answer an entry of the review queue."""
    if result is None:
        return {"status": "unjudged", "note": "extract has not judged this answer"}
    return {
        "status": result["verdict"],
        "note": "; ".join(causes(result)),
        "remarks": [*result.get("doubts", ()), *filter(None, [result.get("error")]), *more],
        "doubt": urgency(result),
    }


def is_verdict_on(result: Result, response: Scored) -> bool:
    """A saved verdict is known by its values. One on a loud answer has either those or none."""
    if response.loud and response.row.mode == "rules":  # Such a row does not keep what was found.
        return bool(result["verdict"] == "failed")
    return result["values"] == response.answer or (result["values"] is None and bool(response.loud))


def answered(
    task: Task,
    response: Scored,
    result: Result | None,
    fields: Fields,
    kinds: Mapping[str, str],
    chosen: Mapping[str, Choice],
) -> Answer:
    row = response.row
    differs = any(field.get("reason") == "readings_differ" for field in fields.values())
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
        "remarks": remarks(response),
        "checks": [str(each) for each in checks(task, response) if each.passed is not None],
        "verdict": result and result["verdict"],
        "fields": list(fields.values()),
        "raw": row.raw,
        "second": row.second_raw if differs else None,
        "derived": None if row.derived is None else spelled(row.derived),
        "ms": row.latency_ms,
        # Tokens are most of a page's weight, and most have no rival to name.
        "tokens": row.tokens and [t[:2] if t.top is None else t for t in row.tokens],
        "forced": forced_tokens(row),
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
