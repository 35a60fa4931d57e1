"""extract: values, evidence and a verdict for each document."""

import argparse
from pathlib import Path

from ..documents.sample import sample
from ..extraction.pipeline import extract, host_for, saved_calibration
from ..extraction.results import read_results, summary
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..records import EXTRACTED, EXTRACTED_TABLE, REPORT
from ..report.page.pages import queue_page
from ..runs.identity import Job
from ..runs.seal import check_seal
from . import options
from .generate import chosen_job, chosen_serving
from .report import report_folder

_MOST_WITH_FIGURES = 2000  # Documents. The figures of a run need all of it in memory.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit", *options.SERVING)
    options.add(parser, "rejudge")
    parser.add_argument(
        "--calibration",
        type=Path,
        metavar="FILE",
        help="a rule saved by calibrate (default: calibration.json under --out, if it is there)",
    )


def main(args: argparse.Namespace) -> int:
    if args.modes and len(args.modes) > 1:
        raise InputError("extract gives one answer for a document: give --modes just one")
    task = options.chosen_task(args)
    job = chosen_job(args, task, args.modes or ["grounded"])
    calibration = args.calibration or saved_calibration(args.out)
    with host_for(chosen_serving(args), calibration) as host:
        given = options.as_given(args)
        results = extract(host, job, args.out, calibration, rejudge=args.rejudge, options=given)
    page = _page(job, args.out)
    say(summary(results))
    say(f"Saved {args.out / EXTRACTED} and {args.out / EXTRACTED_TABLE}. To read: {page}")
    say(f"To correct: {options.review_command(args.out)}")
    return 0


def _page(job: Job, folder: Path) -> Path:
    if len(job.documents) <= _MOST_WITH_FIGURES:
        return report_folder(folder, modes=job.modes, limit=job.limit)
    judged = zip(sample(job.documents, job.limit), read_results(folder / EXTRACTED), strict=True)
    notice = "This run is large, so here is its queue alone. `report` adds raw answers and figures."
    queue_page(job.task, judged, job.modes[0], notice, check_seal(folder).alarm).save(
        folder / REPORT
    )
    return folder / REPORT
