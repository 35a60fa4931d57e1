"""`compare A B`: pair two runs by document."""

import argparse

from ..plumbing.console import say
from ..report.differences import comparison_text
from ..runs.seal import recording
from . import options
from .saved import chosen_texts, open_run, refuse_unfinished, say_if_changed

_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first",
        metavar="A",
        type=options.saved_run,
        help="a run's folder, a generation.json, or a recording's name",
    )
    parser.add_argument(
        "second", metavar="B", type=options.saved_run, help="the run to set against it"
    )
    options.add(parser, "modes", "limit", *options.TASK)
    options.add_texts(parser)
    parser.add_argument("--all", action="store_true", help="list every document that changed")


def main(args: argparse.Namespace) -> int:
    task = options.chosen_task(args)
    folders = [
        path if path.is_dir() else recording(str(path)) for path in (args.first, args.second)
    ]
    texts, runs = chosen_texts(args, task, *folders), []
    for name, folder in zip(("A: ", "B: "), folders, strict=True):
        runs.append(open_run(folder, task, modes=args.modes, limit=args.limit, texts=texts))
        say_if_changed(runs[-1], name)
        refuse_unfinished(runs[-1], folder)
    say(comparison_text(runs[0], runs[1], None if args.all else _LISTED))
    return 0
