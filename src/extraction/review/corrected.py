"""Writes the results of `extract` and `verify`, with a person's corrections applied."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...documents.corpus import Corpus
from ...documents.corrections_log import CORRECTIONS, document_key
from ...plumbing.console import note
from ...plumbing.errors import InputError
from ...plumbing.files import taking_turns
from ...records import stored_documents
from ...tasks.contract import complaint
from ...tasks.task import Task
from ..results import CHECKED, JUDGED, write_jsonl
from ..tables import write_tables
from .corrections import Corrections
from .draft import Draft
from .outline import Outline

_DISMISSED = "a person found that this text has no valid answer"

Judged = Iterable[tuple[str, dict[str, Any]]]  # Each text with the model's row.


def with_texts(folder: Path, results: Iterable[dict[str, Any]]) -> Judged:
    """Rows of `extract`, whose texts are in the run's documents."""
    documents = Corpus(stored_documents(folder))
    position = {document.id: number for number, document in enumerate(documents)}
    for row in results:
        if row["id"] not in position:
            raise InputError(
                f"the run in {folder} has no document {row['id']!r}: run extract again"
            )
        yield documents[position[row["id"]]].text, row


def publish(path: Path, task: Task, judged: Judged) -> None:
    """Write the JSONL file at `path`, and the CSV files beside it."""
    with taking_turns(path):
        notice = lapse_notice(write_results(path, task, judged))
    if notice:
        note(notice)


def lapse_notice(count: int) -> str | None:
    said = f"Corrections of texts that are not among these results: {count:,}."
    return f"{said} They stay in {CORRECTIONS}." if count else None


def write_results(path: Path, task: Task, judged: Judged) -> int:
    """As `publish`, for a caller whose turn it is. Gives the number of unused corrections."""
    outline = Outline(task.schema)
    corrections = Corrections(path.with_name(CORRECTIONS)).all_current(outline)
    applied: set[str] = set()

    def rows() -> Iterator[dict[str, Any]]:
        for text, result in judged:
            key = document_key(result["id"], text) if corrections else None
            if key is not None and key in corrections:
                applied.add(key)
                result = _row(Draft(task, outline, text, result, corrections[key]), task)
            yield result

    write_jsonl(path, rows())
    write_tables(path, task, with_model=bool(applied))
    return len(corrections) - len(applied)


def _row(draft: Draft, task: Task) -> dict[str, Any]:
    result = draft.result
    problem = complaint(task, draft.values)
    row = {key: value for key, value in result.items() if key != "error"}
    row |= {"values": draft.values, "verdict": "review", "fields": dict(_checks(draft))}
    if draft.dismissed:
        row |= {"values": None, "verdict": "failed", "fields": {}, "error": _DISMISSED}
    elif draft.finished:
        row["verdict"] = CHECKED
    elif problem:
        row |= {"verdict": "failed", "error": f"its review is unfinished: {problem}"}
    elif result["verdict"] == "accept" and not (draft.open or draft.parts[""].differs):
        row["verdict"] = "accept"
    if "doubts" in row and draft.is_cleared:
        row["doubts"] = []
    return row | {"model": {key: result[key] for key in JUDGED if key in result}}


def _checks(draft: Draft) -> Iterator[tuple[str, dict[str, Any]]]:
    for path, part in draft.parts.items():
        own = None if part.changed else draft.result["fields"].get(part.model_path)
        if path in draft.open:
            doubt = _check(draft.open[path], passed=False)
            yield path, own if own and not own["passed"] else doubt
        elif path in draft.decided:
            check = _check("corrected" if part.differs else "confirmed", passed=True)
            place = draft.decided[path]
            if place:
                start, end = place
                check["evidence"] = {"start": start, "end": end, "text": draft.text[start:end]}
            elif own and own["passed"]:
                check["evidence"] = own["evidence"]
            yield path, check | {"by": "person"}
        elif own and own["passed"]:
            yield path, own


def _check(reason: str, *, passed: bool) -> dict[str, Any]:
    return {"reason": reason, "evidence": None, "passed": passed, "confidence": None}
