"""`calibrate`: choose the threshold from a run's labels, and save it for `extract`."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..documents.corpus import Corpus
from ..documents.sample import sample
from ..extraction.acceptance import threshold_in_words
from ..extraction.calibration import (
    CALIBRATION,
    DEFAULT_MAX_ERROR,
    Trial,
    clean_acceptances_needed,
    estimated,
    labelled_rows,
    proved,
    save_calibration,
    threshold_in_force,
    trials,
    usual_modes,
)
from ..plumbing.console import say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.ledger import set_aside
from ..report.table import Table, counted, paragraph, percent
from ..report.terminal import blocks, provenance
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
    if args.modes is not None and len(args.modes) != 1:
        raise InputError("a threshold is made for one mode: give --modes just one")
    scored = chosen_run(args, modes=args.modes, limit=args.limit)
    run, task = scored.run, scored.task
    if run.manifest is None:
        raise InputError(f"{args.out} has no manifest and no texts, and a threshold needs both")
    refuse_changed(scored, args.out)
    refuse_unfinished(scored, args.out)
    chosen_documents = sample(Corpus(run.documents.values()), args.limit)
    limited = replace(run, documents={each.id: each for each in chosen_documents})
    modes = args.modes or usual_modes(run)
    labelled, mode = labelled_rows(limited, task, modes, args.out), modes[0]
    if not labelled:
        raise WorkError(
            f"the run in {args.out} has no labels: extract labelled documents, or finish some "
            f"of these in `{options.review_command(args.out)}`"
        )
    tried, from_review = trials(task, labelled, mode), any(each.picked for each in labelled)
    heading = paragraph(" ".join([*provenance(scored), f"Mode {' and '.join(modes)}."]))
    say(blocks(heading, _table(tried)))

    def save(chosen: Trial) -> None:
        _keep_a_copy(args.out)
        save_calibration(args.out, run, mode, chosen, args.max_error, from_review=from_review)
        said = f"Chosen: {threshold_in_words(chosen.threshold)}. {_promise(chosen)}"
        say(f"\n{paragraph(said)}\nSaved {args.out / CALIBRATION}")

    in_force = threshold_in_force(args.out, task, run.manifest, mode)
    best = estimated(tried, in_force, args.max_error)._replace(bound=None)
    if from_review:
        save(best)
        return 0
    chosen = proved(tried, args.max_error)
    if chosen:
        save(chosen)
        return 0
    if best.threshold > in_force:  # A failed check is no reason to go on accepting as much.
        save(best)
    raise WorkError(_why_not(tried, args.max_error))


def _keep_a_copy(folder: Path) -> None:
    if (folder / CALIBRATION).exists():
        set_aside(folder, [CALIBRATION])


def _promise(chosen: Trial) -> str:
    if chosen.bound is None:
        return "These labels give it no bound. The random sample in `review` gives one."
    return (
        f"With 95% confidence, at most {percent(chosen.bound)} of what it accepts is wrong. That "
        "holds if the labelled documents are a random sample of yours, with this task and model."
    )


def _table(tried: Sequence[Trial]) -> str:
    rows = [
        [
            threshold_in_words(trial.threshold),
            counted({"hits": trial.accepted, "of": trial.documents}),
            counted({"hits": trial.wrong, "of": trial.accepted}),
            "-" if trial.bound is None else percent(trial.bound),
        ]
        for trial in tried
    ]
    return Table(["threshold", "accepted", "wrong of those", "95% bound"], rows).terminal()


def _why_not(tried: Sequence[Trial], max_error: float) -> str:
    best, limit = min(tried, key=lambda trial: trial.bound or 1), percent(max_error)
    if best.wrong:
        return (
            f"the check failed: at best, {best.wrong} of {best.accepted} accepted answers were "
            f"wrong, so the share may be as high as {percent(best.bound or 1)}, above {limit}"
        )
    if not best.accepted:
        return "the check failed: nothing was accepted. `show ID` gives each field's reason"
    needed = clean_acceptances_needed(max_error, len(tried))
    return (
        f"too few labels: {best.accepted} distinct documents were accepted, none wrong, and a "
        f"bound of {limit} takes {needed} acceptances. At this rate that is about "
        f"{math.ceil(needed * best.documents / best.accepted)} labelled documents"
    )
