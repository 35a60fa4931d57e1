"""`evaluate`: score the saved rows, write evaluation.json and print the comparison."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis.evaluation import evaluate
from ..analysis.selection import ScoredRun
from ..console import say
from ..files import write_json
from ..report.terminal import evaluation_text
from . import options
from .saved import chosen_run, open_run, refuse_unfinished

EVALUATION = "evaluation.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out", "modes", "limit", *options.TASK)


def main(args: argparse.Namespace) -> int:
    scored = chosen_run(args, modes=args.modes, limit=args.limit)
    _publish(args.out, scored, evaluate(scored))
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
    write_json(folder / EVALUATION, evaluation)
    say(evaluation_text(scored, evaluation))
    refuse_unfinished(scored, folder)
