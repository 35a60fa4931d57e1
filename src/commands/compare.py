"""`compare A B ...`: pair each later run with the first, document by document."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase

from ..analysis.comparison import ModeComparison, compare
from ..analysis.selection import ScoredRun
from ..plumbing.console import say
from ..plumbing.errors import InputError, WorkError
from ..report.differences import comparison_text
from ..runs.seal import recording
from . import options
from .saved import chosen_texts, open_run, refuse_changed, refuse_unfinished, say_if_changed

_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first",
        metavar="A",
        type=options.saved_run,
        help="a run's folder, a generation.json, or a recording's name",
    )
    parser.add_argument(
        "others", metavar="B", nargs="+", type=options.saved_run, help="the runs to set against it"
    )
    options.add(parser, "modes", "limit", *options.TASK)
    options.add_texts(parser)
    parser.add_argument("--all", action="store_true", help="list every document that changed")
    parser.add_argument(
        "--fail-if-worse",
        action="store_true",
        help="exit 1 if a later run is exact less often than A, beyond chance",
    )


def main(args: argparse.Namespace) -> int:
    paths = [args.first, *args.others]
    if len(paths) > len(ascii_uppercase):
        raise InputError(f"compare takes at most {len(ascii_uppercase)} runs")
    folders = {
        letter: path if path.is_dir() else recording(str(path))
        for letter, path in zip(ascii_uppercase, paths, strict=False)
    }
    task = options.chosen_task(args)
    texts, runs = chosen_texts(args, task, *folders.values()), {}
    for letter, folder in folders.items():
        runs[letter] = open_run(folder, task, modes=args.modes, limit=args.limit, texts=texts)
        say_if_changed(runs[letter], f"{letter}: ")
        refuse_unfinished(runs[letter], folder)
    modes = compare(runs["A"], {letter: run for letter, run in runs.items() if letter != "A"})
    say(comparison_text(runs, modes, None if args.all else _LISTED))
    if args.fail_if_worse:
        _fail_if_worse(runs, folders, modes)
    return 0


def _fail_if_worse(
    runs: Mapping[str, ScoredRun], folders: Mapping[str, Path], modes: Sequence[ModeComparison]
) -> None:
    """A build passes only on a test that was made."""
    for letter, run in runs.items():
        refuse_changed(run, folders[letter])
    faults = []
    for mode in modes:
        test = mode.statistics
        if test is None:
            faults.append(f"{mode.run} shares no labelled document with A in {mode.name}")
        elif test["significant"] and test["difference"] < 0:
            faults.append(f"{mode.run} is worse than A in {mode.name}, beyond chance")
    if faults:
        raise WorkError("; ".join(faults))
    say("\nNo run is worse than A beyond chance, in the modes and documents that they share.")
