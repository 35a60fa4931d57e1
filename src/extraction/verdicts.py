"""The verdicts that a run keeps, each with the version of the rule that gave it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ..plumbing.console import warn
from ..plumbing.disk_dict import DiskDict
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
        self._shelves: defaultdict[str, DiskDict[Kept]] = defaultdict(lambda: DiskDict(json.loads))
        self._as_read = versions([folder / KEPT_VERDICTS] if folder else [])
        self.totals: dict[str, Kept] = {}  # By mode, those with a null id.
        self.rule_versions: defaultdict[str, set[int]] = defaultdict(set)
        self.unsaved = False
        if folder and (folder / KEPT_VERDICTS).exists():
            self._take(folder / KEPT_VERDICTS)

    def _take(self, path: Path) -> None:
        """A verdict follows from its answer, so one that was edited can simply be given again."""
        edited = 0
        for kept, spelled in _read(path):
            if spelled:
                self.put(kept, spelled)
            else:
                edited += 1
        self.unsaved = bool(edited)
        if edited:
            warn(
                f"CHANGED: {edited} of the verdicts in {path} are not as extractlab saved them. "
                "They are passed over, and the current rule judges those answers again."
            )

    def __iter__(self) -> Iterator[Kept]:
        return chain(*(shelf.values() for shelf in self._shelves.values()), self.totals.values())

    def get(self, mode: str, id: str) -> Kept | None:
        return self._shelves[mode].get(id)

    def put(self, kept: Kept, spelled: bytes | None = None) -> None:
        self.unsaved = True
        if kept["id"] is None:
            self.totals[kept["mode"]] = kept
            return
        self._shelves[kept["mode"]].put(kept["id"], spelled or _spelled(kept))
        if kept["answer"] != SET_ASIDE:
            self.rule_versions[kept["mode"]].add(kept["rule_version"])

    def is_current(self) -> bool:
        """Whether no other command has written the file since it was read."""
        return self._as_read == versions(self._as_read)

    def save(self, folder: Path) -> None:
        shelved = (shelf.line(id) for shelf in self._shelves.values() for id in shelf)
        with replacing(folder / KEPT_VERDICTS) as file:
            for line in chain(shelved, map(_spelled, self.totals.values())):
                file.write(f'{line[:-1].decode()},"seal":"{_digest(line)}"}}\n')
        self._as_read, self.unsaved = versions([folder / KEPT_VERDICTS]), False


def _spelled(kept: Kept) -> bytes:
    return json_line(kept).encode(errors="backslashreplace")


def answer_key(text: str, row: Row) -> str:
    """What a verdict is on. A new id or label leaves it the same."""
    return _key([text, row.raw, row.derived, row.error, row.finish_reason, row.support])


def answers_key(answers: Iterable[tuple[str, Row]]) -> str:
    """What a mode's `acceptance` is of: these answers with these labels, in any order."""
    return _key(sorted(_key([answer_key(text, row), row.expected]) for text, row in answers))


def cues_key(task: Task) -> str:
    return _key(task.evidence_inputs)


def _key(value: object) -> str:
    return _digest(json.dumps(value, default=str).encode())


def _digest(spelled: bytes) -> str:
    return hashlib.sha256(spelled).hexdigest()[:20]


def _read(path: Path) -> Iterator[tuple[Kept, bytes | None]]:
    """Each verdict, and its JSON if that still matches its digest."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if not line.strip():
                    continue
                kept = dict(json.loads(line))
                digest, spelled = kept.pop("seal", None), _spelled(kept)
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
            yield kept, spelled if digest == _digest(spelled) else None
