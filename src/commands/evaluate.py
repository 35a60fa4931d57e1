"""`evaluate`: score the saved rows, write evaluation.json and print the comparison."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..analysis.evaluation import CAUSES, EVALUATION_FORMAT, evaluate
from ..analysis.explanation import Verdicts
from ..analysis.requirements import Requirement
from ..analysis.scoring import MODES_WITHOUT_CALL, WRITTEN_BY_CODE
from ..analysis.selection import Known, ScoredRun
from ..plumbing.console import note, say
from ..plumbing.errors import WorkError
from ..plumbing.files import write_json
from ..records import EVALUATION, REPORT, read_manifest
from ..report.grid import ModelFigures
from ..report.terminal import details_text, models_text, summary_text
from . import options
from .saved import (
    add_baseline,
    chosen_run,
    folder_of,
    open_run,
    refuse_changed,
    refuse_unfinished,
    runs_in,
    say_if_changed,
)

Evaluations = Mapping[str, dict[str, Any]]  # By model. An ordinary run's is under "".

_MOST_EXPLAINED = 5000  # Rows. Past this, their causes would take seconds.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    options.add(parser, "modes", "limit", "details", *options.TASK)
    add_baseline(parser)
    parser.add_argument(
        "--rejudge", action="store_true", help="also give the verdicts of the current checks"
    )
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="CONDITION",
        help="exit 1 unless it holds, as in 'constrained.exact>=0.8'; may be repeated",
    )


def main(args: argparse.Namespace) -> int:
    requirements = [Requirement.parse(text) for text in args.require]
    runs, evaluations = {}, {}
    for name, (folder, modes) in runs_in(args.out, args.modes).items():
        runs[name], evaluations[name] = _evaluate(args, folder, modes, requirements)
    measured = [
        (name, requirement, requirement.measured(evaluation, runs[name].unavailable))
        for name, evaluation in evaluations.items()
        for requirement in requirements
    ]
    _publish(args.out, runs, evaluations, args.details)
    if requirements:
        for name, scored in runs.items():
            refuse_changed(scored, folder_of(args.out, name))
        _check(measured)
    return 0


def conclude(
    folder: Path,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    details: bool = False,
    known: Mapping[Path, Known] | None = None,
) -> Path:
    """The end of `run`: evaluation.json, the printed finding and the page, from one scoring.

    `known` has the scores given on the way, by run's folder. Returns the page's path.
    An unfinished selection raises WorkError.
    """
    from .report import write_reports  # `evaluate` itself loads no extraction code.

    runs = {}
    for name, (each, its_modes) in runs_in(folder, modes).items():
        runs[name] = open_run(each, modes=its_modes, limit=limit, known=(known or {}).get(each))
        say_if_changed(runs[name])
    _publish(folder, runs, write_reports(folder, runs), details)
    return folder / REPORT


def _evaluate(
    args: argparse.Namespace,
    folder: Path,
    modes: Sequence[str],
    requirements: Sequence[Requirement],
) -> tuple[ScoredRun, dict[str, Any]]:
    required = {each.figure.partition(".")[0] for each in requirements}
    wants_verdicts = args.details or args.rejudge or "acceptance" in required
    wants_causes = wants_verdicts or bool(required & {*CAUSES, "against"})
    explain = wants_causes or _is_small(folder, modes, args.limit)
    scored = chosen_run(args, folder, modes=modes, limit=args.limit, with_tokens=explain)
    if not explain:
        note(
            f"Over {_MOST_EXPLAINED:,} rows, so {', '.join(CAUSES)} are null in {EVALUATION}. "
            "--details works them out, and takes several times as long."
        )
        return scored, evaluate(scored, explain=False)
    is_extraction = any(mode in (*WRITTEN_BY_CODE, *MODES_WITHOUT_CALL) for mode in scored.modes)
    verdicts: Verdicts | None = None
    if wants_verdicts or is_extraction:
        from ..extraction.report import CurrentVerdicts  # r4's steps load no extraction code.

        verdicts = CurrentVerdicts(scored.task)
    return scored, evaluate(scored, verdicts)


def _is_small(folder: Path, modes: Sequence[str], limit: int | None) -> bool:
    manifest = read_manifest(folder)
    planned = manifest.planned if manifest else {}
    counts = (planned.get(mode, 0) for mode in modes or planned)
    return sum(min(count, limit or count) for count in counts) <= _MOST_EXPLAINED


def _publish(
    folder: Path, runs: Mapping[str, ScoredRun], evaluations: Evaluations, details: bool
) -> None:
    for name, scored in runs.items():
        _save(folder_of(folder, name), evaluations[name])
        if details:
            say(details_text(scored, evaluations[name]))
    if "" not in runs:
        _save(folder, {"format": EVALUATION_FORMAT, "models": evaluations})
        models = [ModelFigures.of(name, run, evaluations[name]) for name, run in runs.items()]
        say(models_text(runs, models))
    elif not details:
        say(summary_text(runs[""], evaluations[""], folder))
    for name, scored in runs.items():
        refuse_unfinished(scored, folder_of(folder, name))


def _save(folder: Path, evaluation: object) -> None:
    try:
        write_json(folder / EVALUATION, evaluation)
    except OSError as error:
        note(f"Could not save {folder / EVALUATION}: {error.strerror}.")


def _check(measured: Sequence[tuple[str, Requirement, float | None]]) -> None:
    unmet = 0
    for model, requirement, value in measured:
        met = requirement.is_met(value)
        if not met:
            unmet += 1
        if value is None:
            found = "this run cannot measure it"
        else:
            found = f"it is {value * 100:.6g}%" if requirement.in_percent else f"it is {value:.6g}"
        by = f" by {model}" if model else ""
        note(f"{'met' if met else 'NOT MET'}{by}: {requirement.text} ({found})")
    if unmet:
        raise WorkError(f"{unmet} of {len(measured)} requirements not met")
