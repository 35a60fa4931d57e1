"""`report`: write a run, or the runs of several models, as an HTML page."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..analysis.selection import ScoredRun
from ..evidence import REASONS
from ..extraction.report import stored_results, verdicts_to_show
from ..extraction.results import VERIFIED
from ..plumbing.console import say
from ..records import GENERATION, JOURNAL, MANIFEST, REPORT
from ..report.grid import ModelFigures
from ..report.page.pages import results_page, run_page, write_models_page
from . import options
from .saved import add_baseline, chosen_run, model_folders, open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    options.add(parser, "modes", "limit", *options.TASK)
    add_baseline(parser)


def main(args: argparse.Namespace) -> int:
    folders = model_folders(args.out)
    if _has_only_verified(args.out):
        results_page(stored_results(args.out), REASONS).save(args.out / REPORT)
    elif folders:
        runs = {name: _chosen(args, folder) for name, folder in folders.items()}
        evaluations = {name: write_report(folders[name], run) for name, run in runs.items()}
        write_grid(args.out, runs, evaluations)
    else:
        write_report(args.out, _chosen(args, args.out))
    say(f"Saved {args.out / REPORT}. It opens in a browser, with no server or network.")
    return 0


def _chosen(args: argparse.Namespace, folder: Path) -> ScoredRun:
    return chosen_run(args, folder, modes=args.modes, limit=args.limit, shelved=True)


def report_folder(
    folder: Path, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> Path:
    """Write the report of the run in `folder`, and return its path."""
    if _has_only_verified(folder):
        results_page(stored_results(folder), REASONS).save(folder / REPORT)
    else:
        write_report(folder, open_run(folder, modes=modes, limit=limit, shelved=True))
    return folder / REPORT


def write_report(folder: Path, scored: ScoredRun) -> dict[str, Any]:
    """Returns the run's evaluation, which is made on the way."""
    page = run_page(scored, verdicts_to_show(folder, scored.task, scored.modes))
    page.save(folder / REPORT)
    return page.evaluation


def write_grid(
    folder: Path, runs: Mapping[str, ScoredRun], evaluations: Mapping[str, Mapping[str, Any]]
) -> None:
    models = [ModelFigures.of(name, run, evaluations[name]) for name, run in runs.items()]
    write_models_page(folder / REPORT, runs, models, model_folders(folder))


def _has_only_verified(folder: Path) -> bool:
    """An earlier version's `verify` made no run."""
    has_run = any((folder / name).exists() for name in (MANIFEST, GENERATION, JOURNAL))
    return not has_run and (folder / VERIFIED).exists()
