"""An answer's fields as the page's script reads them, with their checks and their marks.

Values travel as their JSON spelling: a browser would round a large integer and drop the 0 of 1.0.
"""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from ...evidence import PASSING, Span, reader_for
from ...schema.fields import leaves
from ...schema.spans import value_spans
from ...tasks.task import Task
from ..table import plural

Fields = dict[str, dict[str, Any]]
Result = Mapping[str, Any]  # A row of extracted.jsonl or verified.jsonl.
Mark = tuple[int, int, str]

spelled = json.JSONEncoder(ensure_ascii=False).encode
_MOST_MARKS = 5  # Of each kind, for one field.
# verified.jsonl names no task. With no schema a value can still be found, but not its rivals.
_ANY_TASK = Task("any", {"type": "object"}, "")


class FieldMarker:
    def __init__(self, task: Task | None):
        self._reader = reader_for(task or _ANY_TASK)

    def fields(self, text: str | None, mode: str, values: object, result: Result | None) -> Fields:
        """`values` are the answer's, which a failed `result` may have left out."""
        if isinstance(values, str) and (spans := value_spans(values)):
            doubt = {"reason": "not_an_object", "doubtful": True}
            return {p: {"path": p, "unread": values[slice(*at)]} | doubt for p, at in spans.items()}
        checks, shown_as = result["fields"] if result else {}, "value"
        if text is not None and result and result["verdict"] == "failed":
            if values is None and mode == "rules":
                # A verdict of format 1 has no values.
                values, shown_as = result["values"] or self._reader.rules(text), "unread"
            if not checks and isinstance(values, dict | list):
                checks = self._reader.verify(text, values).to_json()["fields"]
        given = leaves(values)
        fields: Fields = {path: {"path": path, shown_as: spelled(v)} for path, v in given.items()}
        sizes = _sizes(given)
        for path, check in checks.items():
            if path not in fields:
                fields[path] = {"path": path} | ({"size": sizes[path]} if path in sizes else {})
            fields[path] |= {"reason": check["reason"], "doubtful": check["reason"] not in PASSING}
            if check.get("confidence") is not None:
                fields[path]["confidence"] = check["confidence"]
            if text is not None:
                fields[path]["marks"] = self._marks(text, path, given.get(path), check)
        return fields

    def _marks(self, text: str, path: str, value: object, check: Mapping[str, Any]) -> list[Mark]:
        """A doubt's saved evidence may be the value itself, or what speaks against it."""
        evidence = check.get("evidence")
        cited = [(evidence["start"], evidence["end"])] if evidence else []
        if check["reason"] in PASSING:
            return [(*span, "evidence") for span in cited]
        value = None if isinstance(value, list | dict) else value
        places = self._reader.locate(text, path, value)
        own = [span for span in cited if _touches(places, *span)]
        others = [*cited, *(span[:2] for span in self._reader.rivals(text, path, value))]
        rivals = [span for span in dict.fromkeys(others) if span not in own]
        against = "missed" if value is None else "rival"
        return [
            (start, end, kind)
            for kind, spans in (("given", own or places), (against, rivals))
            for start, end, *_ in spans[:_MOST_MARKS]
        ]


def _touches(places: Sequence[Span], start: int, end: int) -> bool:
    before = bisect_left(places, end, key=attrgetter("start"))
    return before > 0 and start < places[before - 1].end


def _sizes(given: Mapping[str, Any]) -> dict[str, str]:
    """A list or an object may have a check of its own. Its size then stands for its value."""
    parts: defaultdict[str, set[str]] = defaultdict(set)
    for steps in (path.split(".") for path in given):
        for depth, step in enumerate(steps):
            parts[".".join(steps[:depth])].add(step)
    return {
        path: plural(len(steps), "item" if "0" in steps else "key") for path, steps in parts.items()
    }
