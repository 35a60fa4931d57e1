"""Mode `claimed`: the answers of another system as the rows of a run, for `verify`."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from ..analysis.alignment import Aligner
from ..analysis.scoring import answer_of
from ..evidence import Support
from ..plumbing.disk_dict import DiskDict
from ..records import Document, Row
from ..runs.modes import CodeMode
from ..schema.decimals import Decimals
from ..tasks.contract import same
from ..tasks.task import Task
from .acceptance import CLAIMED, support_in

_INDEX = re.compile(r"(?<![^.])[0-9]+(?![^.])")


def claimed_row(task: Task, id: str, raw: str | None, reading: Row | None = None) -> Row:
    """With the model's own `reading` of the text, the row says how far that bears `raw` out."""
    if raw is None:
        return Row(id, CLAIMED, error="no answer was given", latency_ms=None)
    row = Row(id, CLAIMED, raw=raw, latency_ms=None)
    if reading is None:
        return row
    values = Decimals(task.schema).as_numbers(answer_of(row)[1])
    support = {
        path: [each.agreed] if each.probability is None else list(each)
        for path, each in _support_for(task, values, reading).items()
    }
    return Row(id, CLAIMED, raw=raw, latency_ms=None, second_raw=reading.raw, support=support)


def claimed_mode(rows: Iterable[Row]) -> CodeMode:
    """The mode that answers with these rows. Other claims give it another digest."""
    saved: DiskDict[dict[str, Any]] = DiskDict(json.loads)
    digest = hashlib.sha256()
    for row in rows:
        line = row.to_line()
        saved.put(row.id, line)
        digest.update(line)

    def fill(document: Document, parts: dict[str, Any]) -> None:
        row = saved[document.id]
        parts |= {key: row.get(key) for key in ("raw", "error", "second_raw", "support")}
        parts["latency_ms"] = None

    return CodeMode(CLAIMED, digest.hexdigest(), lambda *_: fill, calls_model=False)


def _support_for(task: Task, values: object, reading: Row) -> dict[str, Support]:
    """The model's support for each of `values`, which is none where it read something else."""
    read = support_in(reading)
    ours = _with_lengths(Aligner(task).aligned(reading.derived, values))
    theirs, as_read = _with_lengths(values), _with_lengths(reading.derived)
    # An item that has changed places is no surer than the least sure of its kind.
    weakest: dict[str, Support] = {}
    for path in sorted(read, key=lambda path: (read[path].agreed, read[path].probability or 0)):
        weakest.setdefault(_INDEX.sub("*", path), read[path])
    support = {}
    for path in dict.fromkeys((*theirs, *read)):
        moved = not same(task, ours.get(path), as_read.get(path))
        found = weakest.get(_INDEX.sub("*", path)) if moved else read.get(path)
        alike = same(task, theirs.get(path), ours.get(path))
        support[path] = found if found and alike else Support(False)
    return support


def _with_lengths(value: object, path: str = "") -> dict[str, Any]:
    """The leaves of `value` by path, and under each list's own path, its length."""
    if not isinstance(value, dict | list):
        return {path: value}
    # A list that has been aligned is a dict by position.
    is_list = isinstance(value, list) or any(isinstance(key, int) for key in value)
    found: dict[str, Any] = {path: [len(value)]} if is_list else {}
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        found |= _with_lengths(part, f"{path}.{key}" if path else str(key))
    return found or {path: value}
