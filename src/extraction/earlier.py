"""The results that a folder already has. Their verdicts stand until someone asks for new ones."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..analysis.scoring import answer_of
from ..evidence import RULE_VERSION
from ..plumbing.console import warn
from ..plumbing.disk_dict import DiskDict
from ..plumbing.errors import InputError
from ..plumbing.files import json_line
from ..plumbing.ledger import Ledger
from ..records import Document, Row, read_manifest, read_run, stored_documents, stored_task
from ..tasks.task import Task
from .acceptance import CLAIMED
from .results import read_results


class EarlierResults:
    """Those at `path`, which need not exist. They are read before the run can replace them."""

    def __init__(self, path: Path | None, task: Task):
        self._task_key = _task_key(task)
        self._by_basis: DiskDict[dict[str, Any]] = DiskDict(json.loads)
        self._by_document: dict[str, tuple[str, str]] = {}  # Its mode and its verdict.
        self._same_task = True
        try:
            # A verdict that was edited by hand must not pass for the checks' own.
            if path and path.exists() and not Ledger(path.parent).is_edited(path):
                self._read(path)
        except InputError as error:  # The writer keeps a copy of a file that is not as it left it.
            warn(f"Not all of the earlier results can be read, so those are judged again: {error}")

    def _read(self, path: Path) -> None:
        folder, task_key, texts = path.parent, self._task_key, {}
        if read_manifest(folder):
            task_key = _task_key(Task.from_json(stored_task(folder)))
            texts = {each.id: _digest([each.id, each.text]) for each in stored_documents(folder)}
        self._same_task = task_key == self._task_key
        for result in _with_basis(path, task_key):
            self._by_basis.put(result["basis"], json_line(result).encode(errors="backslashreplace"))
            if result["id"] in texts:
                self._by_document[texts[result["id"]]] = result["mode"], result["verdict"]

    def basis(self, text: str, row: Row) -> str:
        """A digest of all that a verdict rests on, but for its threshold and the code's version."""
        return _basis(self._task_key, text, row)

    def kept(self, basis: str, threshold: float, is_finished: bool) -> dict[str, Any] | None:
        """Another threshold is a request for a new verdict. An upgrade is no such request.

        Nor does a document that a person has finished get one: the spot check rests on it.
        """
        result = self._by_basis.get(basis)
        if result is None:
            return None
        is_older = result["rule_version"] != RULE_VERSION
        return result if is_older or is_finished or result.get("threshold") == threshold else None

    def verdict_on(self, document: Document) -> str | None:
        return self._mode_and_verdict(document)[1]

    def mode_of(self, document: Document) -> str | None:
        """The mode that wrote this document's result, if that was for the same task."""
        return self._mode_and_verdict(document)[0] if self._same_task else None

    def _mode_and_verdict(self, document: Document) -> tuple[str | None, str | None]:
        if not self._by_document:
            return None, None
        return self._by_document.get(_digest([document.id, document.text]), (None, None))


def _with_basis(path: Path, task_key: str) -> Iterator[dict[str, Any]]:
    """Earlier releases stored no `basis`. Theirs is worked out from the rows beside them."""
    run = None
    for result in read_results(path):
        result.setdefault("mode", CLAIMED)
        if "basis" in result:
            yield result
        elif "text" in result:
            row = Row(result["id"], CLAIMED, raw=json_line(result["values"]))
            yield result | {"basis": _basis(task_key, result["text"], row)}
        elif read_manifest(path.parent):
            run = run or read_run(path.parent, on_disk=True)
            saved = run.by_mode.get(result["mode"], {}).get(result["id"])
            if saved and _is_about(result, saved):
                yield result | {"basis": _basis(task_key, run.documents[saved.id].text, saved)}


def _is_about(result: dict[str, Any], row: Row) -> bool:
    """False if the row has been made again since."""
    if result["verdict"] == "failed":
        return not row.earlier or result.get("error") == row.error
    return bool(result["values"] == answer_of(row)[1])


def _basis(task_key: str, text: str, row: Row) -> str:
    answer = [row.mode, row.raw, row.derived, row.error, row.finish_reason, row.support]
    return _digest([task_key, text, answer])


def _task_key(task: Task) -> str:
    return _digest([task.schema, task.checker, task.evidence_inputs])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:20]
