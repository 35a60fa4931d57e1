"""The production path: a run in one mode, then a verdict on each of its rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..analysis.scoring import Scorer
from ..plumbing.console import note, warn
from ..plumbing.files import sole_writer
from ..plumbing.paths import PROGRAM
from ..records import DERIVED_MODES, EXTRACTED, READINGS, Document, Row, read_rows
from ..runs.generate import Plan, carry_out, generate_on, planned
from ..runs.identity import Job
from ..runs.serving import Host, Serving
from ..tasks.task import Task
from ..weights.lock import locked_models
from .acceptance import ACCEPT_NOTHING, Judge, Rule, default_rule
from .calibration import (
    CALIBRATION,
    DEFAULT_MAX_ERROR,
    calibrate,
    calibrated_model,
    load_rule,
    no_looser_than_set_aside,
)
from .format1 import open_store
from .judging import Verdicts, whose_verdicts
from .modes import evidence_digest
from .results import read_results
from .review.corrected import publish, with_texts
from .review.origin import save_origin

HELD_OUT = "held-out"  # A run of its own, in a folder under --out.


def host_for(choice: Serving, calibration: Path | None = None) -> Host:
    name = calibrated_model(calibration) if calibration else None
    calibrated = name if name in locked_models() else None
    return Host(replace(choice, extracting=True, calibrated=calibrated))


def saved_calibration(folder: Path) -> Path | None:
    return folder / CALIBRATION if (folder / CALIBRATION).exists() else None


def extract(
    host: Host,
    job: Job,
    folder: Path,
    calibration: Path | None = None,
    *,
    rejudge: bool = False,
    options: Sequence[str] | None = None,
) -> Iterator[dict[str, Any]]:
    """Make what is missing of the run in `folder` and write its verdicts, which are read back.

    `options` are those of the command line, for `review` to show again.
    """
    (mode,) = job.modes
    # New rows would bring new verdicts, and an upgrade is no request for those.
    keep = not (rejudge or job.fresh) and mode in DERIVED_MODES and _has_verdicts(folder, mode)
    verdicts = Verdicts(job.task, folder)
    with planned(host, replace(job, keep_outdated=keep), folder) as plan:
        saved, bound = _calibrated_rule(calibration, plan) if calibration else (Rule(0), None)
        position = {document.id: number for number, document in enumerate(plan.documents)}

        def text_of(row: Row) -> str:
            return plan.documents[position[row.id]].text

        def judge_at_once(row: Row) -> None:
            """`rules` has no threshold to wait for, and has just worked out the text's evidence."""
            if mode == "rules" and not rejudge:
                verdicts.on(text_of(row), row)

        carry_out(plan._replace(job=replace(plan.job, commentary=judge_at_once)))
    if bound:
        note(f"Acceptance rule: {saved} (from {calibration}: at most {bound:.1%} wrong)")
    rule = saved if bound else _uncalibrated_rule(plan, at_least=saved)

    def rows() -> Iterator[Row]:
        return (row for row in read_rows(folder) if row.mode == mode and row.id in position)

    with sole_writer(folder):
        for row in rows():
            verdicts.update(text_of(row), row, rule, rejudge=rejudge)
        if rejudge or verdicts.replaced_any:
            verdicts.drop_totals(mode)
        verdicts.save()
        export(folder, job.task, filter(None, (verdicts.saved(mode, id) for id in position)))
        save_origin(folder / EXTRACTED, options)
    if mode == "grounded":
        _tell_if_agreement_alone(rows())
    return read_results(folder / EXTRACTED, corrected=True)


def export(folder: Path, task: Task, results: Iterable[dict[str, Any]]) -> None:
    """Write `extract`'s two files from the model's `results` and the folder's corrections."""
    versions: Counter[int] = Counter()

    def counted() -> Iterator[dict[str, Any]]:
        for result in results:
            versions[result["rule_version"]] += 1
            yield result

    publish(folder / EXTRACTED, task, with_texts(folder, counted()))
    if said := whose_verdicts(versions, remedy="extract --rejudge"):
        warn(f"{said} A threshold or bound set now does not apply to those that are kept.")


def _has_verdicts(folder: Path, mode: str) -> bool:
    return bool(open_store(folder).rule_versions[mode])


def verify(
    host: Host | None, job: Job, claims: Sequence[object], folder: Path
) -> list[dict[str, Any]]:
    """A verdict on the values claimed for each document. A `host`'s model reads them too."""
    judge, rows = Judge(job.task), {}
    if host:
        generate_on(host, replace(job, modes=["grounded"]), folder / READINGS)
        rows = {row.id: row for row in read_rows(folder / READINGS)}
        _tell_if_agreement_alone(rows.values())
    return [
        {"id": document.id, "values": values}
        | judge.claimed(document.text, values, rows.get(document.id))
        for document, values in zip(job.documents, claims, strict=True)
    ]


def _calibrated_rule(calibration: Path, plan: Plan) -> tuple[Rule, float | None]:
    task, (mode,) = plan.job.task, plan.job.modes
    # A verdict rests on evidence in every mode, even one whose rows do not.
    identity = plan.manifest.identity | {"evidence": evidence_digest(task)}
    # A rule that merely lies in the folder must not stand in the way of new examples.
    may_lapse = task.shown is not None and calibration == plan.folder / CALIBRATION
    return load_rule(
        calibration, replace(plan.manifest, identity=identity), mode, may_lapse=may_lapse
    )


def _uncalibrated_rule(plan: Plan, at_least: Rule) -> Rule:
    job, host, (mode,) = plan.job, plan.host, plan.job.modes
    if job.held_out and mode == "grounded":
        # A server that is kept between calls has its threshold set once.
        if (key := ("rule", id(job.held_out))) not in host.prepared:
            host.prepared[key] = _held_out_rule(host, job, plan.folder / HELD_OUT)
        rule: Rule = host.prepared[key]
        if rule >= at_least:
            return no_looser_than_set_aside(rule, plan.folder, mode)
    rule = max(default_rule(mode), at_least)
    note(f"Acceptance rule: {rule} (not calibrated: no bound on its error)")
    return no_looser_than_set_aside(rule, plan.folder, mode)


def _held_out_rule(host: Host, job: Job, folder: Path) -> Rule:
    note(f"Reading {len(job.held_out)} held-out examples, to set the threshold.")
    documents = {
        (id := f"example-{number}"): Document(id, example.text, example.values)
        for number, example in enumerate(job.held_out, start=1)
    }
    trial = replace(job, corpus_name=HELD_OUT, documents=list(documents.values()), limit=None)
    generate_on(host, trial, folder)
    scorer = Scorer(job.task)
    scored = [scorer.score(row, documents[row.id]) for row in read_rows(folder)]
    chosen = calibrate(job.task, scored, "grounded", DEFAULT_MAX_ERROR).chosen
    if chosen.rule == ACCEPT_NOTHING:
        warn(
            f"No threshold kept the wrong acceptances among {chosen.documents} held-out examples "
            f"within {DEFAULT_MAX_ERROR:.0%}, so no document is accepted. To allow more, run "
            f"`{PROGRAM} calibrate --out {folder} --max-error SHARE`, and give its file to "
            "--calibration."
        )
        return chosen.rule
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


def _tell_if_agreement_alone(rows: Iterable[Row]) -> None:
    if {len(entry) for row in rows for entry in (row.support or {}).values()} == {1}:
        note(
            "This server gave no token probabilities, so a field passes on the agreement of its "
            "two readings alone. That lets more wrong values through."
        )
