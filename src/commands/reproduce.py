"""`reproduce`: a run beside published figures, or the docs' tables against the recordings."""

import argparse
import difflib
from functools import partial
from pathlib import Path

from ..analysis.selection import ScoredRun
from ..extraction.report import CurrentVerdicts
from ..plumbing.console import note, say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.files import updating
from ..plumbing.paths import PROGRAM, RECORDED, ROOT
from ..report.doc_tables import refreshed
from ..report.table import paragraph
from ..runs.seal import bundled_recordings, check_seal
from ..studies.named_tables import named_table
from ..studies.published import protocol, recordings
from ..studies.tables import invoices_text, r4_text
from . import options
from .saved import (
    chosen_texts,
    open_run,
    refuse_changed,
    refuse_unfinished,
    runs_in,
    say_if_changed,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", nargs="?", choices=("r4", "invoices"), help="whose figures")
    parser.add_argument(
        "--out",
        type=options.saved_run,
        metavar="DIR",
        help="your run's folder (default: the recordings)",
    )
    options.add_texts(parser)
    parser.add_argument(
        "--check", action="store_true", help="recompute the tables in the docs; exit 1 on any drift"
    )
    parser.add_argument("--write", action="store_true", help="refresh those tables in place")


def main(args: argparse.Namespace) -> int:
    if args.data and not args.out:
        raise InputError("--data gives the texts of the rows in --out: give that too")
    if args.check or args.write:
        if args.study or args.out:
            raise InputError("--check and --write work on the docs: give no study and no --out")
        check_recordings()
        check_docs(ROOT, write=args.write)
    elif args.study:
        runs = _own_runs(args) if args.out else recordings(args.study)
        say(r4_text(runs) if args.study == "r4" else invoices_text(runs))
    else:
        raise InputError("say what to do: `reproduce r4`, `reproduce invoices` or --check")
    return 0


def _own_runs(args: argparse.Namespace) -> dict[str, ScoredRun]:
    runs = runs_in(args.out, None)
    return {name or str(args.out): _own_run(args, folder) for name, (folder, _) in runs.items()}


def _own_run(args: argparse.Namespace, folder: Path) -> ScoredRun:
    task = protocol(args.study)
    scored = open_run(folder, task, texts=chosen_texts(args, task, folder))
    say_if_changed(scored)
    refuse_changed(scored, folder)
    if scored.task.schema.get("properties", {}).keys() != task.schema["properties"].keys():
        raise InputError(f"{folder} holds a run of {scored.task.name!r}, not of {task.name!r}")
    if args.study == "invoices" and not scored.run.documents:
        raise InputError(f"{folder} has no texts, and the study's counts need them")
    refuse_unfinished(scored, folder)
    return scored


def check_recordings() -> None:
    """Every one, for the lesson and the lab draw on some that no table does."""
    folders = bundled_recordings().values()
    seals = [check_seal(folder) for folder in folders]
    alarms = [seal.alarm for seal in seals if seal.alarm]
    if alarms:
        say("\n".join(map(paragraph, alarms)))
        raise WorkError(
            f"no table was checked: restore {RECORDED}, or list a recording that was made anew "
            "with `python3 -m scripts.seal_recordings`"
        )


def check_docs(root: Path, *, write: bool) -> None:
    pages = [*root.glob("README.md"), *root.glob("docs/**/*.md"), *root.glob("lesson/**/*.md")]
    tables, stale = 0, {}
    for page in sorted(pages):
        name = page.relative_to(root).as_posix()
        try:
            old = page.read_text(encoding="utf-8-sig")
            new, found = refreshed(old, partial(named_table, judge=CurrentVerdicts))
        except (InputError, UnicodeDecodeError) as error:
            raise WorkError(f"{name}: {error}") from None
        tables += found
        changes = list(
            difflib.unified_diff(_content(old), _content(new), name, "recomputed", lineterm="", n=0)
        )
        if changes:
            stale[page] = new
            note(f"Refreshing {name}" if write else "\n".join(changes))
    if not tables:
        raise WorkError(f"found no marked table under {root}, so nothing was checked")
    if stale and not write:
        raise WorkError(f"tables have drifted: `{PROGRAM} reproduce --write` refreshes them")
    for page, new in stale.items():
        with updating(page) as file:
            file.write(new)
    say(f"{tables} tables agree with the recordings, which match the project's list.")


def _content(markdown: str) -> list[str]:
    """An editor's blank lines and trailing spaces are not drift."""
    return [line.rstrip() for line in markdown.split("\n") if line.strip()]
