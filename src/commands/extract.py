"""`extract`: values, evidence and a verdict for each document."""

import argparse
from pathlib import Path

from ..extraction.calibration import find_calibration
from ..extraction.pipeline import Judging, host_for, make_results, names_a_model
from ..extraction.summary import Summary
from ..extraction.tables import item_tables
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..records import EXTRACTED
from ..tasks.task import Task
from . import options
from .generate import chosen_job, chosen_serving
from .report import report_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit", *options.SERVING)
    options.add(parser, "rejudge")
    parser.add_argument(
        "--calibration",
        type=Path,
        metavar="FILE",
        help="a threshold saved by calibrate (default: calibration.json under --out, if any)",
    )


def main(args: argparse.Namespace) -> int:
    if args.modes is not None and len(args.modes) != 1:
        raise InputError("extract gives one answer for a document: give --modes just one")
    task = options.chosen_task(args)
    job = chosen_job(args, task, options.chosen_modes(task, args.modes or ["grounded"]))
    serving = chosen_serving(args)
    rules_first = not (args.modes or names_a_model(serving))
    judging = Judging(args.calibration, args.rejudge, rules_first)
    calibration = find_calibration(args.out, args.calibration)
    with host_for(serving, task, calibration) as host:
        make_results(host, job, args.out / EXTRACTED, judging)
    report_results(args.out / EXTRACTED, task)
    return 0


def report_results(results: Path, task: Task) -> None:
    """Write the page, and print the summary with the next step last."""
    summary = Summary(results)
    page = report_folder(results.parent, modes=summary.modes)
    tables = [results.with_suffix(".csv"), *item_tables(results, task)]
    say(summary.counts())
    say(f"Saved {results} and {', '.join(map(str, tables))}. To read: {page}")
    say(summary.next_step())
