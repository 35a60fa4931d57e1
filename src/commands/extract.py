"""extract: values, evidence and a verdict for each document."""

import argparse
from pathlib import Path

from ..console import say
from ..errors import InputError
from ..extraction import EXTRACTED, EXTRACTED_TABLE, extract, host_for, saved_calibration
from ..verdicts import summary
from . import options
from .generate import chosen_job, chosen_serving
from .report import report_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit", *options.SERVING)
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
        results = extract(host, job, args.out, calibration)
    page = report_folder(args.out, modes=job.modes, limit=args.limit)
    say(summary(results))
    say(f"Saved {args.out / EXTRACTED} and {args.out / EXTRACTED_TABLE}. To review: {page}")
    return 0
