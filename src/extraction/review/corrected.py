"""The files of `extract` and `verify`, with the values of a person beside those of the model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...documents.corpus import Corpus
from ...plumbing.console import note
from ...plumbing.errors import InputError
from ...plumbing.files import taking_turns
from ...records import stored_documents
from ...tasks.contract import complaint
from ...tasks.task import Task
from ..results import CHECKED, JUDGED, read_results, write_jsonl, write_table
from .corrections import CORRECTIONS, Corrections, digest_of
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
    """Write the JSONL file at `path`, and the CSV file of the same name."""
    with taking_turns(path):
        if said := lapse_notice(write_results(path, task, judged)):
            note(said)


def lapse_notice(count: int) -> str | None:
    said = f"Corrections that have lapsed, since none of these results has their text: {count:,}."
    return f"{said} They stay in {CORRECTIONS}." if count else None


def write_results(path: Path, task: Task, judged: Judged) -> int:
    """As `publish`, for a caller whose turn it is. Gives the number of lapsed corrections."""
    corrections, outline = Corrections(path.with_name(CORRECTIONS)).current, Outline(task.schema)
    applied: set[str] = set()

    def rows() -> Iterator[dict[str, Any]]:
        for text, result in judged:
            if corrections and (digest := digest_of(text)) in corrections:
                applied.add(digest)
                result = _row(task, text, Draft(task, outline, result, corrections[digest]))
            yield result

    write_jsonl(path, rows())
    written = read_results(path, corrected=True)
    write_table(path.with_suffix(".csv"), task, written, with_model=bool(applied))
    return len(corrections) - len(applied)


def _row(task: Task, text: str, draft: Draft) -> dict[str, Any]:
    result = draft.result
    if not (draft.decided or draft.finished or draft.dismissed):
        return result
    row = {key: value for key, value in result.items() if key != "error"}
    row |= {"values": draft.values, "verdict": "review", "fields": dict(_checks(text, draft))}
    if draft.dismissed:
        row |= {"values": None, "verdict": "failed", "fields": {}, "error": _DISMISSED}
    elif draft.finished:
        row["verdict"] = CHECKED
    elif problem := complaint(task, draft.values):
        row |= {"verdict": "failed", "error": f"its review is unfinished: {problem}"}
    elif result["verdict"] == "accept" and not draft.open:
        row["verdict"] = "accept"
    row |= {"doubts": []} if "doubts" in row else {}
    return row | {"model": {key: result[key] for key in JUDGED if key in result}}


def _checks(text: str, draft: Draft) -> Iterator[tuple[str, dict[str, Any]]]:
    for path, part in draft.parts.items():
        own = None if part.changed else draft.result["fields"].get(part.model_path)
        if path in draft.open:
            doubt = _check(draft.open[path], passed=False)
            yield path, own if own and not own["passed"] else doubt
        elif path in draft.decided:
            check = _check("corrected" if part.changed else "confirmed", passed=True)
            if place := draft.decided[path]:
                start, end = place
                check["evidence"] = {"start": start, "end": end, "text": text[start:end]}
            elif own and own["passed"]:
                check["evidence"] = own["evidence"]
            yield path, check | {"by": "person"}
        elif own and own["passed"]:
            yield path, own


def _check(reason: str, *, passed: bool) -> dict[str, Any]:
    return {"reason": reason, "evidence": None, "passed": passed, "confidence": None}
