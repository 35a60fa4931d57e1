"""Keeping rows: each is appended to a journal as it arrives, then folded into generation.json."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..files import json_line, replacing
from ..records import GENERATION, JOURNAL, MODES, Document, Row, read_rows


@contextmanager
def journal(folder: Path, documents: Sequence[Document]) -> Iterator[Callable[[Row], None]]:
    """A function that saves one row. A row that it has returned from survives `kill -9`."""
    fold(folder, documents)
    synced = time.monotonic()
    try:
        with (folder / JOURNAL).open("ab") as file:

            def save(row: Row) -> None:
                nonlocal synced
                file.write(_line(row))
                file.flush()
                # Only a power cut needs this, and it is dear beside a fast server.
                if time.monotonic() - synced > 0.25:
                    os.fsync(file.fileno())
                    synced = time.monotonic()

            yield save
    finally:
        fold(folder, documents)


def fold(folder: Path, documents: Sequence[Document]) -> None:
    """Rewrite generation.json with the journal's rows in it, in document order."""
    if not (folder / JOURNAL).exists():
        return
    position = {document.id: index for index, document in enumerate(documents)}
    offsets = {}
    # Rows wait in a file and only their offsets are sorted, so memory stays small.
    with tempfile.TemporaryFile(dir=folder) as spool:
        size = 0
        for row in read_rows(folder):
            offsets[position[row.id] * len(MODES) + MODES.index(row.mode)] = size
            size += spool.write(_line(row))
        with replacing(folder / GENERATION) as file:
            file.write("[")
            for count, place in enumerate(sorted(offsets)):
                spool.seek(offsets[place])
                file.write((",\n" if count else "\n") + spool.readline()[:-1].decode())
            file.write("\n]\n")
    (folder / JOURNAL).unlink()


def _line(row: Row) -> bytes:
    return (json_line(row.to_json()) + "\n").encode(errors="backslashreplace")
