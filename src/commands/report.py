"""`report`: a run, or the verdicts of `extract` or `verify`, as one HTML page."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis.judging import answers_of
from ..analysis.selection import ScoredRun
from ..documents.sample import sample
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..records import EXTRACTED, GENERATION, JOURNAL, MANIFEST, REPORT, Document
from ..report.page.pages import write_report, write_review
from ..stored.results import VERIFIED, read_results
from ..tasks.task import Task
from . import options
from .saved import chosen_run, keep_verdicts, open_run, say_whose_verdicts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    options.add(parser, "modes", "limit", *options.TASK)


def main(args: argparse.Namespace) -> int:
    if _only_verified(args.out):
        page = report_folder(args.out, modes=args.modes, limit=args.limit)
    else:
        scored = chosen_run(args, modes=args.modes, limit=args.limit)
        say_whose_verdicts(scored, scored.modes)
        page = report_run(args.out, scored)
    say(f"Saved {page}. It opens in a browser, with no server or network.")
    return 0


def report_folder(
    folder: Path, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> Path:
    """Write the folder's report.html, and return its path."""
    if not _only_verified(folder):
        return report_run(folder, open_run(folder, modes=modes, limit=limit))
    if modes:
        raise InputError(f"{folder} holds verified values, which have no modes: leave out --modes")
    results = {row["id"]: row for row in read_results(folder / VERIFIED, with_text=True)}
    documents = sample([Document(id, row["text"]) for id, row in results.items()], limit)
    write_review(folder / REPORT, None, ((each, results[each.id]) for each in documents))
    return folder / REPORT


def review_page(
    path: Path, task: Task, documents: Sequence[Document], results: Sequence[dict[str, Any]]
) -> None:
    """Write the review queue of `results`, which are rows of verified.jsonl or extracted.jsonl."""
    by_id = {document.id: document for document in documents}
    write_review(path, task, ((by_id[result["id"]], result) for result in results))


def _only_verified(folder: Path) -> bool:
    has_run = any((folder / name).exists() for name in (MANIFEST, GENERATION, JOURNAL))
    return not has_run and (folder / VERIFIED).exists()


def report_run(folder: Path, scored: ScoredRun) -> Path:
    extracted = read_results(folder / EXTRACTED) if (folder / EXTRACTED).exists() else ()
    # First, for the page that is about to be replaced may be the only place that has them.
    for responses in scored.modes.values():
        for text, row in answers_of(responses):
            scored.verdicts.on(text, row)
    keep_verdicts(scored, folder)
    write_report(folder / REPORT, scored, extracted)
    return folder / REPORT
