"""The verdicts that a run keeps, each with the version of the rule that gave it."""

import hashlib
import json
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..plumbing.console import warn
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing
from ..plumbing.inputs import versions
from ..records import KEPT_VERDICTS, Row
from ..tasks.task import Task
from .results import checked

# A row of extracted.jsonl, with `answer`, `cues` and `threshold`: what was judged, and under what.
# One with a null id holds a whole mode's `acceptance`, where format 1 kept no more than that.
Kept = dict[str, Any]
# In place of `answer`: the row is being made again, and this verdict stays only to be compared.
SET_ASIDE = "set aside"


class Store:
    """By mode and id. They wait in a temporary file, so memory does not grow with their size."""

    def __init__(self, folder: Path | None = None):
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._offsets: defaultdict[str, dict[str | None, int]] = defaultdict(dict)
        self._as_read = versions([folder / KEPT_VERDICTS] if folder else [])
        self.rule_versions: defaultdict[str, set[int]] = defaultdict(set)
        self.unsaved = False
        if folder and (folder / KEPT_VERDICTS).exists():
            self._take(folder / KEPT_VERDICTS)

    def _take(self, path: Path) -> None:
        """A verdict follows from its answer, so one that was edited can simply be given again."""
        edited = 0
        for kept, is_intact in _read(path):
            if is_intact:
                self.put(kept)
            else:
                edited += 1
        self.unsaved = bool(edited)
        if edited:
            warn(
                f"CHANGED: {edited} of the verdicts in {path} are not as extractlab saved them. "
                "They are passed over, and the current rule judges those answers again."
            )

    def __iter__(self) -> Iterator[Kept]:
        return (self._at(at) for mode in self._offsets.values() for at in mode.values())

    def get(self, mode: str, id: str | None) -> Kept | None:
        at = self._offsets[mode].get(id)
        return None if at is None else self._at(at)

    def put(self, kept: Kept) -> None:
        self._offsets[kept["mode"]][kept["id"]] = self._spool.seek(0, 2)
        self._spool.write(json.dumps(kept).encode() + b"\n")
        if kept["id"] is not None and kept["answer"] != SET_ASIDE:
            self.rule_versions[kept["mode"]].add(kept["rule_version"])
        self.unsaved = True

    def drop(self, mode: str, id: str | None) -> None:
        del self._offsets[mode][id]
        self.unsaved = True

    def is_current(self) -> bool:
        """Whether no other command has written the file since it was read."""
        return self._as_read == versions(self._as_read)

    def save(self, folder: Path) -> None:
        with replacing(folder / KEPT_VERDICTS) as file:
            file.writelines(json_line(sealed(kept)) + "\n" for kept in self)
        self._as_read, self.unsaved = versions([folder / KEPT_VERDICTS]), False

    def _at(self, offset: int) -> Kept:
        self._spool.seek(offset)
        kept: Kept = json.loads(self._spool.readline())
        return kept


def sealed(kept: Kept) -> Kept:
    """As a line of the file, with a digest of itself."""
    return kept | {"seal": _key(kept)}


def answer_key(text: str, row: Row) -> str:
    """What a verdict is on. A new id or label leaves it the same."""
    return _key([text, row.raw, row.derived, row.error, row.finish_reason, row.support])


def answers_key(answers: Iterable[tuple[str, Row]]) -> str:
    """What a mode's `acceptance` is of: these answers with these labels, in any order."""
    return _key(sorted(_key([answer_key(text, row), row.expected]) for text, row in answers))


def cues_key(task: Task) -> str:
    return _key(task.evidence_inputs)


def _key(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:20]


def _read(path: Path) -> Iterator[tuple[Kept, bool]]:
    """Each verdict, and whether it still matches its digest."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if not line.strip():
                    continue
                kept = dict(json.loads(line))
                is_intact = kept.pop("seal", None) == _key(kept)
                if kept["id"] is not None:
                    checked(kept)
                elif not isinstance(kept["acceptance"], dict):
                    raise ValueError("`acceptance` is damaged")
                for key, kind in (("mode", str), ("answer", str), ("rule_version", int)):
                    if not isinstance(kept[key], kind):
                        raise ValueError(f"`{key}` is damaged")
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {number}: {error}; move the file away to judge the run afresh"
                ) from None
            yield kept, is_intact
