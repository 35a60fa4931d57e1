"""Keeping rows: each is appended to a journal as it arrives, then folded into generation.json."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files import json_line, replacing
from ..records import GENERATION, JOURNAL, MODES, Document, Row, read_rows, stored_documents


@contextmanager
def journal(folder: Path) -> Iterator[Callable[[Row], None]]:
    """A function that saves one row. A row that it has returned from survives `kill -9`."""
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
        fold(folder)


def fold(folder: Path) -> None:
    """Rewrite generation.json with the journal's rows in it."""
    if (folder / JOURNAL).exists():
        write_rows(folder, read_rows(folder), stored_documents(folder))
        (folder / JOURNAL).unlink()


def write_rows(folder: Path, rows: Iterable[Row], documents: Iterable[Document]) -> None:
    """Write generation.json in document order. A later row takes an earlier one's place."""
    position = {document.id: index for index, document in enumerate(documents)}
    offsets = {}
    # Rows wait in a file and only their offsets are sorted, so memory stays small.
    with tempfile.TemporaryFile(dir=folder) as spool:
        size = 0
        for row in rows:
            offsets[position[row.id] * len(MODES) + MODES.index(row.mode)] = size
            size += spool.write(_line(row))
        with replacing(folder / GENERATION) as file:
            file.write("[")
            for count, place in enumerate(sorted(offsets)):
                spool.seek(offsets[place])
                file.write((",\n" if count else "\n") + spool.readline()[:-1].decode())
            file.write("\n]\n")


def _line(row: Row) -> bytes:
    return (json_line(row.to_json()) + "\n").encode(errors="backslashreplace")
