"""Keeping rows: each is appended to a journal as it arrives, then folded into generation.json."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing
from ..records import (
    GENERATION,
    JOURNAL,
    MODES,
    Document,
    Row,
    read_rows,
    stored_documents,
    whole_lines,
)
from ..stored.seal import array_text, check_seal, linker, sealed_digests, unlinked, write_seal
from .carry import together

Keyed = tuple[str, str, bytes]  # A row's id, its mode, and its JSON.


@contextmanager
def journal(folder: Path) -> Iterator[Callable[[Row], None]]:
    """A function that saves one row. A row that it has returned from survives `kill -9`."""
    synced, linked = time.monotonic(), linker(sealed_digests(folder))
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
            # A journal that is proven to be as we spelled it need only be copied.
            proven = bool(found.digests and not found.changed)
            parsed = map(_keyed, read_rows(folder, with_journal=not proven))
            copied = _journal_rows(folder / JOURNAL) if proven else ()
            _write_lines(staged, chain(parsed, copied), stored_documents(folder))
            if found.digests:
                write_seal(staged, found)
    (folder / JOURNAL).unlink()


def write_rows(folder: Path, rows: Iterable[Row], documents: Iterable[Document]) -> None:
    """Write generation.json in document order. A later row takes an earlier one's place."""
    _write_lines(folder, map(_keyed, rows), documents)


def _write_lines(folder: Path, lines: Iterable[Keyed], documents: Iterable[Document]) -> None:
    position = {document.id: index for index, document in enumerate(documents)}
    offsets = {}
    # Rows wait in a file and only their offsets are sorted, so memory stays small.
    with tempfile.TemporaryFile(dir=folder) as spool:
        size = 0
        for id, mode, line in lines:
            if id not in position or mode not in MODES:
                raise InputError(f"the row {id!r} in {mode} is no part of this run")
            offsets[position[id] * len(MODES) + MODES.index(mode)] = size
            size += spool.write(line + b"\n")

        def at(place: int) -> str:
            spool.seek(offsets[place])
            return spool.readline()[:-1].decode()

        with replacing(folder / GENERATION) as file:
            file.writelines(array_text(map(at, sorted(offsets))))


def _journal_rows(path: Path) -> Iterator[Keyed]:
    for line in whole_lines(path):
        row = json.loads(spelled := unlinked(line))
        yield row["id"], row["mode"], spelled


def _keyed(row: Row) -> Keyed:
    return row.id, row.mode, _spelled(row)


def _spelled(row: Row) -> bytes:
    return json_line(row.to_json()).encode(errors="backslashreplace")
