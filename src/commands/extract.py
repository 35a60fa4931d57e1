"""extract: values, evidence and a verdict for each document."""

import argparse
from pathlib import Path

from ..extraction.pipeline import extract, host_for, saved_calibration
from ..extraction.results import summary
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..records import EXTRACTED, EXTRACTED_TABLE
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
    page = report_folder(args.out, modes=args.modes or ["grounded"], limit=job.limit)
    say(summary(results))
    say(f"Saved {args.out / EXTRACTED} and {args.out / EXTRACTED_TABLE}. To read: {page}")
    say(f"To correct: {options.review_command(args.out)}")
    return 0
