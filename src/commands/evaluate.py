"""`evaluate`: score the saved rows, write evaluation.json and print the comparison."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis.evaluation import evaluate
from ..analysis.requirements import Requirement
from ..analysis.selection import ScoredRun
from ..console import note, say
from ..errors import WorkError
from ..files import write_json
from ..report.terminal import evaluation_text
from . import options
from .saved import chosen_run, open_run, refuse_unfinished

EVALUATION = "evaluation.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out", "modes", "limit", *options.TASK)
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="CONDITION",
        help="exit 1 unless it holds, as in 'constrained.exact>=0.8'; may be repeated",
    )


def main(args: argparse.Namespace) -> int:
    requirements = [Requirement.parse(text) for text in args.require]
    scored = chosen_run(args, modes=args.modes, limit=args.limit)
    evaluation = evaluate(scored)
    measured = [(requirement, requirement.measured(evaluation)) for requirement in requirements]
    _publish(args.out, scored, evaluation)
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
    folder: Path, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> dict[str, Any]:
    """Write and print the evaluation. An unfinished selection then raises WorkError."""
    scored = open_run(folder, modes=modes, limit=limit)
    evaluation = evaluate(scored)
    _publish(folder, scored, evaluation)
    return evaluation


def _publish(folder: Path, scored: ScoredRun, evaluation: dict[str, Any]) -> None:
    try:
        write_json(folder / EVALUATION, evaluation)
    except OSError as error:
        note(f"Could not save {folder / EVALUATION}: {error.strerror}.")
    say(evaluation_text(scored, evaluation))
    refuse_unfinished(scored, folder)
