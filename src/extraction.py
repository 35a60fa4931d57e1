"""The production path: a run in one mode, then a verdict on each of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .analysis.acceptance import Judge, Rule, default_rule
from .analysis.calibration import (
    CALIBRATION,
    DEFAULT_MAX_ERROR,
    calibrate,
    calibrated_model,
    load_rule,
)
from .analysis.scoring import Scorer
from .console import note
from .documents.sample import sample
from .files import sole_writer
from .records import Document, Manifest, Row, read_rows
from .runs.derived import evidence_digest
from .runs.generate import generate_on
from .runs.identity import Job
from .runs.serving import READING_MODEL, Host, Serving
from .tasks.task import Example
from .verdicts import write_jsonl, write_table
from .weights.lock import locked_models

EXTRACTED, EXTRACTED_TABLE = "extracted.jsonl", "extracted.csv"
HELD_OUT, READINGS = "held-out", "readings"  # Runs of their own, in folders under --out.


def host_for(choice: Serving, calibration: Path | None = None) -> Host:
    """By default, the model that a calibration was made with, or else the one that reads best."""
    name = calibrated_model(calibration) if calibration else None
    return Host(replace(choice, default_model=name if name in locked_models() else READING_MODEL))


def saved_calibration(folder: Path) -> Path | None:
    return folder / CALIBRATION if (folder / CALIBRATION).exists() else None


def extract(
    host: Host, job: Job, folder: Path, calibration: Path | None = None
) -> list[dict[str, Any]]:
    """Make what is missing of the run in `folder`, and write and return its verdicts."""
    (mode,), judge = job.modes, Judge(job.task)
    rule = default_rule(mode)

    def adopt_rule(manifest: Manifest) -> None:
        nonlocal rule
        if calibration:
            # A verdict rests on evidence in every mode, even one whose rows do not.
            identity = manifest.identity | {"evidence": evidence_digest(job.task)}
            rule, bound = load_rule(calibration, replace(manifest, identity=identity), mode)
            promise = f"at most {bound:.1%} wrong" if bound else "no bound on its error"
            note(f"Acceptance rule: {rule} (from {calibration}: {promise})")

    generate_on(host, job, folder, before=adopt_rule)
    if not calibration and job.held_out and mode == "grounded":
        # A server that is kept between calls has its threshold set once.
        key = ("rule", id(job.held_out))
        if key not in host.prepared:
            host.prepared[key] = _held_out_rule(host, job, folder / HELD_OUT)
        rule = host.prepared[key]
    elif not calibration:
        note(f"Acceptance rule: {rule} (not calibrated: no bound on its error)")
    texts = {document.id: document.text for document in sample(job.documents, job.limit)}
    with sole_writer(folder):
        rows = [row for row in read_rows(folder) if row.mode == mode and row.id in texts]
        results = [judge.verdict(texts[row.id], row, rule) | {"mode": mode} for row in rows]
        write_jsonl(folder / EXTRACTED, results)
        write_table(folder / EXTRACTED_TABLE, job.task, results)
    _tell_if_agreement_alone(rows)
    return results


def verify(
    host: Host | None, job: Job, claims: Sequence[object], folder: Path
) -> list[dict[str, Any]]:
    """A verdict on the values claimed for each document. A `host`'s model reads them too."""
    judge, rows = Judge(job.task), {}
    if host:
        generate_on(host, replace(job, modes=["grounded"]), folder / READINGS)
        rows = {row.id: row for row in read_rows(folder / READINGS)}
        _tell_if_agreement_alone(list(rows.values()))
    return [
        {"id": document.id, "values": values}
        | judge.claimed(document.text, values, rows.get(document.id))
        for document, values in zip(job.documents, claims, strict=True)
    ]


def _held_out_rule(host: Host, job: Job, folder: Path) -> Rule:
    note(f"Reading {len(job.held_out)} held-out examples, to set the threshold.")
    documents = {d.id: d for d in map(_as_document, enumerate(job.held_out, start=1))}
    trial = replace(job, corpus_name=HELD_OUT, documents=list(documents.values()), limit=None)
    generate_on(host, trial, folder)
    scorer = Scorer(job.task)
    scored = [scorer.score(row, documents[row.id]) for row in read_rows(folder)]
    chosen = calibrate(job.task, scored, "grounded", DEFAULT_MAX_ERROR).chosen
    bound = (
        f"With 95% confidence, at most {chosen.bound:.1%} of what it accepts from documents like "
        "those is wrong."
    )
    note(
        f"Acceptance rule: {chosen.rule}. Of {chosen.documents} held-out examples it accepts "
        f"{chosen.accepted}, {chosen.wrong} of them wrong. "
        f"{bound if chosen.bound < 1 else 'That gives no bound on its error.'}"
    )
    return chosen.rule


def _as_document(numbered: tuple[int, Example]) -> Document:
    number, example = numbered
    return Document(f"example-{number}", example.text, example.values)


def _tell_if_agreement_alone(rows: Sequence[Row]) -> None:
    entries = [entry for row in rows for entry in (row.support or {}).values()]
    if entries and all(len(entry) == 1 for entry in entries):
        note(
            "This server gave no token probabilities, so a field passes on the agreement of its "
            "two readings alone. That lets more wrong values through."
        )
