"""The production path: a run in one mode, then a verdict on each of its rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from .analysis.acceptance import DEFAULT_RULE, judge
from .analysis.calibration import CALIBRATION, calibrated_model, load_rule
from .console import note
from .documents.sample import sample
from .evidence.profiles import profiles_of
from .evidence.reader import Reader
from .files import sole_writer
from .records import Manifest, read_rows
from .runs.derived import evidence_digest
from .runs.generate import generate
from .runs.grounded import array_in
from .runs.identity import Job
from .runs.serving import DEFAULT_MODEL, Serving
from .tasks.task import Task
from .verdicts import write_jsonl, write_table
from .weights.lock import locked_models

EXTRACTED, EXTRACTED_TABLE = "extracted.jsonl", "extracted.csv"
_LARGER_MODEL = "smollm2-1.7b"


def default_mode(task: Task) -> str:
    if array := array_in(task):
        note(f"`{array}` is an array, so the mode is constrained; every value is still verified.")
        return "constrained"
    return "grounded"


def default_model(task: Task, calibration: Path | None) -> str:
    """The larger model is worth its cost only where the evidence leaves it real choices."""
    if calibration and (name := calibrated_model(calibration)) in locked_models():
        return name
    known = all(profile.familiar or profile.kind == "currency" for profile in profiles_of(task))
    return DEFAULT_MODEL if known else _LARGER_MODEL


def extract(
    job: Job, folder: Path, choice: Serving, calibration: Path | None = None
) -> list[dict[str, Any]]:
    """Make what is missing of the run in `folder`, and write and return its verdicts."""
    (mode,), reader, rule = job.modes, Reader(job.task), DEFAULT_RULE
    if calibration is None and (folder / CALIBRATION).exists():
        calibration = folder / CALIBRATION
    choice = replace(choice, default_model=default_model(job.task, calibration))

    def adopt_rule(manifest: Manifest) -> None:
        nonlocal rule
        if calibration:
            # A verdict rests on evidence in every mode, even one whose rows do not.
            identity = manifest.identity | {"evidence": evidence_digest(job.task)}
            rule = load_rule(calibration, replace(manifest, identity=identity), mode)
        source = f"from {calibration}" if calibration else "not calibrated: no bound on its error"
        note(f"Acceptance rule: {rule} ({source})")

    generate(job, folder, choice, before=adopt_rule)
    texts = {document.id: document.text for document in sample(job.documents, job.limit)}
    with sole_writer(folder):
        rows = (row for row in read_rows(folder) if row.mode == mode and row.id in texts)
        results = [judge(reader, job.task, texts[r.id], r, rule) | {"mode": mode} for r in rows]
        write_jsonl(folder / EXTRACTED, results)
        write_table(folder / EXTRACTED_TABLE, job.task, results)
    return results
