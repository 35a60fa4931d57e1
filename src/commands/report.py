"""`report`: a run, or the verdicts of `extract` or `verify`, as one HTML page."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..analysis.selection import ScoredRun
from ..documents.sample import sample
from ..extraction.results import VERIFIED, read_results
from ..extraction.review.origin import read_origin
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..records import EXTRACTED, GENERATION, JOURNAL, MANIFEST, REPORT, Document
from ..report.page.assembly import Page
from ..report.page.pages import queue_page, run_page
from . import options
from .saved import chosen_run, keep_verdicts, open_run, say_which_rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    options.add(parser, "modes", "limit", *options.TASK)


def main(args: argparse.Namespace) -> int:
    if _only_verified(args.out):
        report_folder(args.out, modes=args.modes, limit=args.limit)
    else:
        scored = chosen_run(args, modes=args.modes, limit=args.limit)
        say_which_rule(scored, report_run(args.out, scored).listing.rule_versions)
    say(f"Saved {args.out / REPORT}. It opens in a browser, with no server or network.")
    return 0


def report_folder(
    folder: Path, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> Path:
    """Write the folder's report.html, and return its path."""
    if not _only_verified(folder):
        report_run(folder, open_run(folder, modes=modes, limit=limit))
    elif modes:
        raise InputError(f"{folder} holds verified values, which have no modes: leave out --modes")
    else:
        results = {row["id"]: row for row in read_results(folder / VERIFIED, with_text=True)}
        documents = sample([Document(id, row["text"]) for id, row in results.items()], limit)
        judged = ((document, results[document.id]) for document in documents)
        queue_page(read_origin(folder / VERIFIED).task, judged).save(folder / REPORT)
    return folder / REPORT


def report_run(folder: Path, scored: ScoredRun) -> Page:
    extracted = read_results(folder / EXTRACTED) if (folder / EXTRACTED).exists() else ()
    page = run_page(scored, extracted)
    # First, for the page that is about to be replaced may be the only place that has them.
    keep_verdicts(scored, folder)
    page.save(folder / REPORT)
    return page


def _only_verified(folder: Path) -> bool:
    has_run = any((folder / name).exists() for name in (MANIFEST, GENERATION, JOURNAL))
    return not has_run and (folder / VERIFIED).exists()
