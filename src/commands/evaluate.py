"""`evaluate`: score the saved rows, write evaluation.json and print the comparison."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis.evaluation import CAUSES, evaluation_of
from ..analysis.requirements import Requirement
from ..analysis.selection import ScoredRun
from ..analysis.tally import Causes
from ..extraction.judging import answers_of
from ..extraction.pipeline import export
from ..extraction.results import read_results
from ..plumbing.console import note, say
from ..plumbing.errors import WorkError
from ..plumbing.files import write_json
from ..records import EVALUATION, EXTRACTED, REPORT, read_manifest
from ..report.plain import plain_text
from ..report.terminal import evaluation_text
from . import options
from .report import report_run
from .saved import (
    chosen_run,
    keep_verdicts,
    open_run,
    refuse_changed,
    refuse_unfinished,
    say_if_changed,
    say_which_rule,
)

_MOST_EXPLAINED = 5000  # Rows. Past this, their causes would take seconds.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    options.add(parser, "modes", "limit", "details", *options.TASK, "rejudge")
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="CONDITION",
        help="exit 1 unless it holds, as in 'constrained.exact>=0.8'; may be repeated",
    )


def main(args: argparse.Namespace) -> int:
    requirements = [Requirement.parse(text) for text in args.require]
    asked = args.details or args.rejudge or any(r.figure.startswith(CAUSES) for r in requirements)
    explaining = asked or _planned_rows(args) <= _MOST_EXPLAINED
    scored = chosen_run(
        args, modes=args.modes, limit=args.limit, shelved=True, with_tokens=explaining
    )
    if args.rejudge:
        _update_verdicts(args.out, scored, rejudge=True)
    evaluation = _evaluate(scored, args.details) if explaining else _scores_alone(scored)
    measured = [(requirement, requirement.measured(evaluation)) for requirement in requirements]
    _publish(args.out, scored, evaluation, args.details)
    if requirements:
        refuse_changed(scored, args.out)
    unmet = 0
    for requirement, value in measured:
        met = requirement.is_met(value)
        unmet += not met
        found = "this run cannot measure it" if value is None else f"it is {value:.6g}"
        note(f"{'met' if met else 'NOT MET'}: {requirement.text} ({found})")
    if unmet:
        raise WorkError(f"{unmet} of {len(measured)} requirements not met")
    return 0


def evaluate_folder(
    folder: Path,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    details: bool = False,
) -> dict[str, Any]:
    """Write and print the evaluation. An unfinished selection then raises WorkError."""
    scored = open_run(folder, modes=modes, limit=limit)
    say_if_changed(scored)
    # The run has just been given its task, so other cues or another locale were asked for.
    _update_verdicts(folder, scored, rejudge=False)
    evaluation = _evaluate(scored, details)
    _publish(folder, scored, evaluation, details)
    return evaluation


def _planned_rows(args: argparse.Namespace) -> int:
    planned = manifest.planned if (manifest := read_manifest(args.out)) else {}
    counts = (planned.get(mode, 0) for mode in args.modes or planned)
    return sum(min(count, args.limit or count) for count in counts)


def _evaluate(scored: ScoredRun, details: bool) -> dict[str, Any]:
    causes = {mode: Causes(scored, mode) for mode in scored.modes}
    evaluation = evaluation_of(scored, causes)
    # A recording's plain summary shows no verdict, and its reader has none from before.
    if details or not (scored.run.manifest and scored.run.manifest.recording):
        say_which_rule(scored, sum((each.rule_versions for each in causes.values()), Counter()))
    return evaluation


def _scores_alone(scored: ScoredRun) -> dict[str, Any]:
    note(
        f"Over {_MOST_EXPLAINED:,} rows, so {', '.join(CAUSES)} are null in {EVALUATION}. "
        "--details works them out, and takes several times as long."
    )
    return evaluation_of(scored, {})


def _update_verdicts(folder: Path, scored: ScoredRun, *, rejudge: bool) -> None:
    """Every file that shows a verdict follows, so that no two of them disagree."""
    verdicts = scored.verdicts
    for mode, responses in scored.modes.items():
        for text, row in answers_of(responses):
            verdicts.update(text, row, None, rejudge=rejudge)
        if rejudge:
            verdicts.drop_totals(mode)
    follow = verdicts.replaced_any
    has_extracted = follow and (folder / EXTRACTED).exists()
    extracted = list(read_results(folder / EXTRACTED)) if has_extracted else []
    keep_verdicts(scored, folder)
    if extracted:
        renewed = (verdicts.saved(old.get("mode", ""), old["id"]) or old for old in extracted)
        export(folder, scored.task, renewed)
    if follow and (folder / REPORT).exists():
        texts = list(scored.run.documents.values())
        report_run(folder, open_run(folder, scored.task, texts=texts))


def _publish(folder: Path, scored: ScoredRun, evaluation: dict[str, Any], details: bool) -> None:
    keep_verdicts(scored, folder)
    try:
        write_json(folder / EVALUATION, evaluation)
    except OSError as error:
        note(f"Could not save {folder / EVALUATION}: {error.strerror}.")
    say(evaluation_text(scored, evaluation) if details else plain_text(scored, evaluation, folder))
    refuse_unfinished(scored, folder)
