"""Keeping rows: each is appended to a journal as it arrives, then folded into generation.json."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..files import json_line, replacing
from ..records import GENERATION, JOURNAL, MODES, Document, Row, read_rows, stored_documents
from ..seal import array_text, chain, check_seal, sealed_digests, write_seal
from .carry import together


@contextmanager
def journal(folder: Path) -> Iterator[Callable[[Row], None]]:
    """A function that saves one row. A row that it has returned from survives `kill -9`."""
    synced, linked = time.monotonic(), chain(sealed_digests(folder))
    try:
        with (folder / JOURNAL).open("ab") as file:

            def save(row: Row) -> None:
                nonlocal synced
                file.write(linked(_spelled(row)))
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
    if not (folder / JOURNAL).exists():
        return
    if (folder / JOURNAL).stat().st_size or not (folder / GENERATION).exists():
        found = check_seal(folder, own_first=True)
        with together(folder) as staged:
            write_rows(staged, read_rows(folder), stored_documents(folder))
            if found.digests:
                write_seal(staged, found)
    (folder / JOURNAL).unlink()


def write_rows(folder: Path, rows: Iterable[Row], documents: Iterable[Document]) -> None:
    """Write generation.json in document order. A later row takes an earlier one's place."""
    position = {document.id: index for index, document in enumerate(documents)}
    offsets = {}
    # Rows wait in a file and only their offsets are sorted, so memory stays small.
    with tempfile.TemporaryFile(dir=folder) as spool:
        size = 0
        for row in rows:
            if row.id not in position or row.mode not in MODES:
                raise InputError(f"the row {row.id!r} in {row.mode} is no part of this run")
            offsets[position[row.id] * len(MODES) + MODES.index(row.mode)] = size
            size += spool.write(_spelled(row) + b"\n")

        def at(place: int) -> str:
            spool.seek(offsets[place])
            return spool.readline()[:-1].decode()

        with replacing(folder / GENERATION) as file:
            file.writelines(array_text(map(at, sorted(offsets))))


def _spelled(row: Row) -> bytes:
    return json_line(row.to_json()).encode(errors="backslashreplace")
