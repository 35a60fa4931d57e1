"""`calibrate`: set the threshold from a labelled run, and save it for `extract`."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

from ..extraction.calibration import (
    CALIBRATION,
    DEFAULT_MAX_ERROR,
    SET_ASIDE,
    Calibration,
    Trial,
    calibrate,
    clean_acceptances_needed,
    distinct_labelled,
    saved_form,
)
from ..extraction.modes import evidence_digest
from ..plumbing.console import note, say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.files import write_json
from ..plumbing.ledger import Ledger
from ..records import DERIVED_MODES, Manifest
from ..report.table import Table, counted, paragraph, percent
from ..report.terminal import blocks, provenance
from ..tasks.task import Task
from . import options
from .saved import chosen_run, refuse_changed, refuse_unfinished


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out", "modes", "limit", *options.TASK)
    parser.add_argument(
        "--max-error",
        type=_share,
        default=DEFAULT_MAX_ERROR,
        metavar="SHARE",
        help="the most wrong answers to allow among those accepted (default: 0.05)",
    )


def _share(text: str) -> float:
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 1e-9 <= share < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share between 0 and 1, as 0.05 or 5%")
    return share


def main(args: argparse.Namespace) -> int:
    mode, *others = args.modes or ("grounded",)
    if others:
        raise InputError("a rule is made for one mode: give --modes just one")
    scored = chosen_run(args, modes=[mode], limit=args.limit)
    if (manifest := scored.run.manifest) is None:
        raise InputError(f"{args.out} has no manifest and no texts, and a rule needs both")
    refuse_changed(scored, args.out)
    refuse_unfinished(scored, args.out)
    manifest = _with_evidence(manifest, scored.task, mode)
    responses = distinct_labelled(scored.modes[mode])
    needed, path = clean_acceptances_needed(args.max_error, mode), args.out / CALIBRATION
    if len(responses) < needed:
        _set_aside(path)
        raise WorkError(
            f"too few labels: this run has {len(responses)} distinct labelled documents. A bound "
            f"of {percent(args.max_error)} takes {needed} acceptances with none wrong, so at "
            "least that many documents, and more if some go to review. No rule was saved"
        )
    calibration = calibrate(scored.task, responses, mode, args.max_error)
    heading = paragraph(" ".join([*provenance(scored), f"Mode {mode}."]))
    say(blocks(heading, _table(calibration.trials)))
    if not calibration.passed:
        _set_aside(path)
        raise WorkError(f"{_why_not(calibration, needed)}. No rule was saved")
    write_json(path, saved_form(calibration, manifest, mode))
    promise = (
        f"Chosen: {calibration.chosen.rule}. With 95% confidence, at most "
        f"{percent(calibration.chosen.bound)} of what it accepts is wrong. That holds for "
        "documents like the labelled ones, with this task and model."
    )
    say(f"\n{paragraph(promise)}\nSaved {path}")
    return 0


def _with_evidence(manifest: Manifest, task: Task, mode: str) -> Manifest:
    """The rule is checked with today's evidence, whether or not the rows were made with any."""
    today = evidence_digest(task)
    if mode not in DERIVED_MODES:
        return replace(manifest, identity=manifest.identity | {"evidence": today})
    if manifest.identity.get("evidence") != today:
        raise InputError(
            "these rows were made under another verdict, so `extract` would refuse a rule measured "
            "on them. `generate` makes them again; then calibrate. No rule was saved"
        )
    return manifest


def _table(trials: tuple[Trial, ...]) -> str:
    rows = [
        [
            str(trial.rule),
            counted({"hits": trial.accepted, "of": trial.documents}),
            counted({"hits": trial.wrong, "of": trial.accepted}),
            percent(trial.bound),
        ]
        for trial in trials
    ]
    return Table(["rule", "accepted", "wrong of those", "95% bound"], rows).terminal()


def _why_not(calibration: Calibration, needed: int) -> str:
    best, limit = min(calibration.trials, key=lambda t: t.bound), percent(calibration.max_error)
    if best.wrong:
        return (
            f"the check failed: at best, {best.wrong} of {best.accepted} accepted answers were "
            f"wrong, so the share may be as high as {percent(best.bound)}, above {limit}"
        )
    if not best.accepted:
        return "the check failed: no rule accepted anything. `show ID` gives each field's reason"
    return (
        f"too few labels: {best.accepted} were accepted, none wrong, and a bound of {limit} takes "
        f"{needed}. At this rate that is about "
        f"{math.ceil(needed * best.documents / best.accepted)} labelled documents"
    )


def _set_aside(path: Path) -> None:
    """A rule saved earlier must not pass for the result of a check that has just failed."""
    if path.exists():
        with Ledger(path.parent) as ledger:
            ledger.remove(path.with_name(SET_ASIDE))
        note(
            f"The rule saved earlier is now {path.replace(path.with_name(SET_ASIDE))}. It gives no "
            "bound, but `extract` keeps its threshold where that is the stricter one."
        )
