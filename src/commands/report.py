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
from ..records import GENERATION, JOURNAL, MANIFEST, MODELS, REPORT
from ..report.grid import ModelFigures
from ..report.page.pages import results_page, run_page, write_models_page
from . import options
from .saved import add_baseline, chosen_run, folder_of, open_run, runs_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    options.add(parser, "modes", "limit", *options.TASK)
    add_baseline(parser)


def main(args: argparse.Namespace) -> int:
    if _has_only_verified(args.out):
        results_page(stored_results(args.out), REASONS).save(args.out / REPORT)
    else:
        runs = {
            name: chosen_run(args, folder, modes=modes, limit=args.limit)
            for name, (folder, modes) in runs_in(args.out, args.modes).items()
        }
        write_reports(args.out, runs)
    say(f"Saved {args.out / REPORT}. It opens in a browser, with no server or network.")
    return 0


def report_folder(
    folder: Path, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> Path:
    """Write the report of the run in `folder`, and return its path."""
    write_reports(folder, {"": open_run(folder, modes=modes, limit=limit)})
    return folder / REPORT


def write_reports(folder: Path, runs: Mapping[str, ScoredRun]) -> dict[str, dict[str, Any]]:
    """Write each run's page, and for models their grid. Returns the evaluations made on the way."""
    evaluations, pages = {}, {}
    for name, scored in runs.items():
        own_folder = folder_of(folder, name)
        page = run_page(scored, verdicts_to_show(own_folder, scored.task, scored.modes))
        page.save(own_folder / REPORT)
        evaluations[name], pages[name] = page.evaluation, own_folder / REPORT
    if "" not in runs:
        models = [ModelFigures.of(name, run, evaluations[name]) for name, run in runs.items()]
        write_models_page(folder / REPORT, runs, models, pages)
    return evaluations


def _has_only_verified(folder: Path) -> bool:
    """An earlier version's `verify` made no run."""
    has_run = any((folder / name).exists() for name in (MANIFEST, GENERATION, JOURNAL, MODELS))
    return not has_run and (folder / VERIFIED).exists()
