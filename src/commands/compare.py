"""`compare A B`: pair two runs by document."""

import argparse
from pathlib import Path

from ..console import say
from ..report.differences import comparison_text
from . import options
from .saved import open_run, recording, refuse_unfinished

_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a run's folder, or a recording's name")
    parser.add_argument("second", metavar="B", help="the run to set against it")
    options.add(parser, "modes", "limit", *options.TASK)
    parser.add_argument("--all", action="store_true", help="list every document that changed")


def main(args: argparse.Namespace) -> int:
    task, runs = options.chosen_task(args), []
    for name in (args.first, args.second):
        folder = Path(name) if Path(name).is_dir() else recording(name)
        runs.append(open_run(folder, task, modes=args.modes, limit=args.limit))
        refuse_unfinished(runs[-1], folder)
    say(comparison_text(runs[0], runs[1], None if args.all else _LISTED))
    return 0
