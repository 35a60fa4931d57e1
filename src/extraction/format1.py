"""Finding the verdicts of a run of format 1, which had no file for them.

`extract` left its own in extracted.jsonl, report.html has one for each answer that it shows, and
evaluation.json has each mode's totals. One is taken only if it is on the answer that the run has.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..documents.sample import sample
from ..plumbing.errors import InputError
from ..records import (
    DERIVED_MODES,
    EVALUATION,
    EXTRACTED,
    KEPT_VERDICTS,
    REPORT,
    Row,
    Run,
    read_manifest,
    shelved_documents,
    shelved_rows,
)
from ..structure import decode
from .results import VERDICT_FORMAT, checked, read_results
from .verdicts import Store, answer_key, answers_key

_PAGE_DATA = re.compile(rb'<script id="data" type="application/json">([^<]*)</script>')
# Such a file may be the user's own, or edited. It then gives no verdicts, and the ledger keeps it.
_UNREADABLE = (FileNotFoundError, InputError, ValueError, TypeError, LookupError, AttributeError)


def open_store(folder: Path) -> Store:
    """The verdicts of the run in `folder`, whatever its format."""
    store = Store(folder)
    if lacks_its_verdicts(folder):
        _gather(folder, store)
    return store


def lacks_its_verdicts(folder: Path) -> bool:
    manifest = read_manifest(folder)
    return bool(manifest and manifest.format == 1) and not (folder / KEPT_VERDICTS).exists()


def _gather(folder: Path, store: Store) -> None:
    if not any((folder / name).exists() for name in (EXTRACTED, REPORT, EVALUATION)):
        return
    run = Run(None, None, shelved_documents(folder), shelved_rows(folder, with_tokens=False))
    # The page comes first, so that what `extract` saved takes its place.
    for source in (_of_page(folder / REPORT, run), _of_extract(folder / EXTRACTED, run)):
        with suppress(*_UNREADABLE):
            for row, result in source:
                answer = answer_key(run.documents[row.id].text, row)
                store.put(result | _version_1(row.mode, row.id, answer))
    with suppress(*_UNREADABLE):
        for entry in json.loads((folder / EVALUATION).read_bytes()).values():
            if entry["format"] == 1 and (answers := _counted_in(entry, run)):
                totals = {"acceptance": dict(entry["acceptance"])}
                store.put(totals | _version_1(entry["mode"], None, answers_key(answers)))


def _version_1(mode: str, id: str | None, answer: str) -> dict[str, Any]:
    under = {"rule_version": 1, "cues": None, "threshold": None, "format": VERDICT_FORMAT}
    return {"id": id, "mode": mode, "answer": answer} | under


def _of_extract(path: Path, run: Run) -> Iterator[tuple[Row, dict[str, Any]]]:
    for result in read_results(path):
        row = run.by_mode.get(result["mode"], {}).get(result["id"])
        if result["rule_version"] != 1 or not row:
            continue
        if result["verdict"] != "failed":
            if result["values"] == _values(row):
                yield row, result
        elif not row.earlier or result.get("error") == row.error:
            yield row, result


def _of_page(path: Path, run: Run) -> Iterator[tuple[Row, dict[str, Any]]]:
    data = json.loads(_PAGE_DATA.findall(path.read_bytes())[0])
    for document in () if "format" in data else data["documents"]:
        for mode, answer in zip(data["columns"], document["answers"], strict=True):
            row = run.by_mode.get(mode, {}).get(document["id"])
            if row and answer and answer.get("verdict") and answer["ms"] == row.latency_ms:
                yield row, _as_shown(answer, row, document["text"])


def _as_shown(answer: dict[str, Any], row: Row, text: str) -> dict[str, Any]:
    fields = {}
    for field in answer["fields"]:
        if "reason" in field:
            span = field.get("span")
            evidence = span and {"start": span[0], "end": span[1], "text": text[span[0] : span[1]]}
            fields[field["path"]] = {"reason": field["reason"], "evidence": evidence}
    result = {"id": row.id, "values": _values(row), "verdict": answer["verdict"], "fields": fields}
    if answer["verdict"] == "failed":
        result |= {"values": None, "error": row.error or answer["note"]}
    return checked(result | {"doubts": []})


def _values(row: Row) -> Any:
    with suppress(ValueError):
        return row.derived if row.mode in DERIVED_MODES else decode(row.raw or "")
    return None


def _counted_in(entry: dict[str, Any], run: Run) -> list[tuple[str, Row]]:
    """The answers that an entry of evaluation.json added up, if the run still has just those."""
    rows, chosen = run.by_mode.get(entry["mode"], {}), sample([*run.documents.values()], entry["n"])
    answers = [(each.text, rows[each.id]) for each in chosen if each.id in rows]
    retried = sum(bool(row.earlier) for _, row in answers)
    unchanged = entry["complete"] and (len(answers), retried) == (entry["n"], entry["retried"])
    return answers if unchanged else []
