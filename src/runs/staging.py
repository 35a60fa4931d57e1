"""Replacing several of a run's files at once: all of them or none, even across a crash."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..plumbing import system
from ..plumbing.inputs import refuse_input
from ..plumbing.ledger import Ledger
from ..records import STAGED


@contextmanager
def together(folder: Path) -> Iterator[Path]:
    """A place to write files that replace those of `folder`, all of them or none.

    Rows beside the wrong list of documents would pass for the answers to other texts, and beside
    the wrong seal for edited.
    """
    draft = folder / f"{STAGED}.tmp"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
        for path in draft.iterdir():
            refuse_input(folder / path.name)
        system.replace(draft, folder / STAGED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    finish(folder)


def finish(folder: Path) -> None:
    """Put in place what `together` wrote, also after a crash."""
    staged = folder / STAGED
    if staged.exists():
        with Ledger(folder) as ledger:
            for path in sorted(staged.glob("[!.]*")):
                ledger.put(path, folder / path.name)
        shutil.rmtree(staged)
