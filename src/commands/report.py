"""`report`: a run, or the verdicts of `extract` or `verify`, as one HTML page."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis.selection import ScoredRun
from ..console import say
from ..documents.sample import sample
from ..errors import InputError
from ..extraction import EXTRACTED
from ..records import GENERATION, JOURNAL, MANIFEST, Document
from ..report.page.pages import write_report, write_review
from ..report.page.results import read_results
from ..tasks.task import Task
from . import options
from .saved import chosen_run, open_run

REPORT, VERIFIED = "report.html", "verified.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out", "modes", "limit", *options.TASK)


def main(args: argparse.Namespace) -> int:
    if _only_verified(args.out):
        page = report_folder(args.out, modes=args.modes, limit=args.limit)
    else:
        page = _report_run(args.out, chosen_run(args, modes=args.modes, limit=args.limit))
    say(f"Saved {page}. It opens in a browser, with no server or network.")
    return 0


def report_folder(
    folder: Path, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> Path:
    """Write the folder's report.html, and return its path."""
    if not _only_verified(folder):
        return _report_run(folder, open_run(folder, modes=modes, limit=limit))
    if modes:
        raise InputError(f"{folder} holds verified values, which have no modes: leave out --modes")
    results = {row["id"]: row for row in read_results(folder / VERIFIED, with_text=True)}
    documents = sample([Document(id, row["text"]) for id, row in results.items()], limit)
    write_review(folder / REPORT, None, documents, [results[doc.id] for doc in documents])
    return folder / REPORT


def review_page(
    path: Path, task: Task, documents: Sequence[Document], results: Sequence[dict[str, Any]]
) -> None:
    """Write the review queue of `results`, which are rows of verified.jsonl or extracted.jsonl."""
    write_review(path, task.name, documents, results)


def _only_verified(folder: Path) -> bool:
    has_run = any((folder / name).exists() for name in (MANIFEST, GENERATION, JOURNAL))
    return not has_run and (folder / VERIFIED).exists()


def _report_run(folder: Path, scored: ScoredRun) -> Path:
    extracted = read_results(folder / EXTRACTED) if (folder / EXTRACTED).exists() else []
    write_report(folder / REPORT, scored, extracted)
    return folder / REPORT
