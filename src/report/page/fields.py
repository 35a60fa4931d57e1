"""An answer's fields as the page's script reads them, with their checks and their marks.

Values travel as their JSON spelling: a browser would round a large integer and drop the 0 of 1.0.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from ...evidence import Reader, Span
from ...schema.fields import leaves
from ...schema.spans import value_spans
from ..table import plural, spelled

Fields = dict[str, dict[str, Any]]
Result = Mapping[str, Any]  # A row of extracted.jsonl or verified.jsonl.
Mark = tuple[int, int, str]

_MOST_MARKS = 5  # Of each kind, for one field.
# The text has nothing against such a value, so its saved evidence is where it stands.
_DOUBTS_OF_THE_MODEL = ("improbable", "readings_differ")


def fields_shown(reader: Reader, text: str | None, values: Any, result: Result | None) -> Fields:
    """`values` are the answer's. With none, the `result` may have those that were found."""
    if isinstance(values, str) and (spans := value_spans(values)):
        doubt = {"reason": "not_an_object", "doubtful": True}
        return {p: {"path": p, "unread": values[slice(*at)]} | doubt for p, at in spans.items()}
    checks, shown_as = result["fields"] if result else {}, "value"
    if result and values is None:
        values, shown_as = result["values"], "unread"
    # The verdict on an answer that breaks the schema stops there, and has looked at no field.
    unexamined = result and result["verdict"] == "failed" and not checks
    if unexamined and text is not None and isinstance(values, dict | list):
        checks = reader.verify(text, values).to_json()["fields"]
    given = leaves(values)
    fields: Fields = {path: {"path": path, shown_as: spelled(v)} for path, v in given.items()}
    sizes = _sizes(given) if checks.keys() - given else {}
    for path, check in checks.items():
        if path not in fields:
            fields[path] = {"path": path} | ({"size": sizes[path]} if path in sizes else {})
        fields[path] |= {"reason": check["reason"], "doubtful": not check["passed"]}
        if check.get("confidence") is not None:
            fields[path]["confidence"] = check["confidence"]
        if text is not None:
            fields[path]["marks"] = _marks(reader, text, path, given.get(path), check)
    return fields


def _marks(reader: Reader, text: str, path: str, value: Any, check: Result) -> list[Mark]:
    evidence = check["evidence"]
    cited = [(evidence["start"], evidence["end"])] if evidence else []
    if check["passed"] or check["reason"] in _DOUBTS_OF_THE_MODEL:
        return [(*span, "evidence" if check["passed"] else "given") for span in cited]
    # A veto saves one place, which may be the value itself or what speaks against it.
    value = None if isinstance(value, list | dict) else value
    places = reader.locate(text, path, value)
    own = [span for span in cited if _touches(places, *span)]
    others = [*cited, *(span[:2] for span in reader.rivals(text, path, value))]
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
