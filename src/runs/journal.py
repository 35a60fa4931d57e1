"""Keeping rows: each is appended to a journal as it arrives, then folded into generation.json."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..plumbing.errors import InputError
from ..plumbing.files import replacing
from ..records import (
    GENERATION,
    JOURNAL,
    Document,
    Row,
    SavedRows,
    read_rows,
    rows_on_disk,
    stored_documents,
)
from ..row_files import array_text, with_seal
from ..tasks.modes import in_table_order
from .seal import check_seal, journal_digest, sealed_digests, write_seal
from .staging import together


@contextmanager
def journal(folder: Path) -> Iterator[Callable[[Row], None]]:
    """A function that saves one row. A row that it has returned from survives `kill -9`."""
    synced, so_far = time.monotonic(), journal_digest(sealed_digests(folder))
    try:
        with (folder / JOURNAL).open("ab") as file:

            def save(row: Row) -> None:
                nonlocal synced
                line = row.to_line()
                so_far.update(line)
                file.write(with_seal(line, so_far.hexdigest()))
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
            if found.digests and not found.changed:
                # Rows that are proven to be as we wrote them need only be copied.
                write_saved_rows(staged, rows_on_disk(folder), stored_documents(folder))
            else:
                write_rows(staged, read_rows(folder), stored_documents(folder))
            if found.digests:
                write_seal(staged, found)
    (folder / JOURNAL).unlink()


def write_rows(folder: Path, rows: Iterable[Row], documents: Iterable[Document]) -> None:
    """Write generation.json in document order. A later row takes an earlier one's place."""
    saved: defaultdict[str, SavedRows] = defaultdict(SavedRows)
    for row in rows:
        saved[row.mode].add(row)
    write_saved_rows(folder, saved, documents)


def write_saved_rows(
    folder: Path, saved: Mapping[str, SavedRows], documents: Iterable[Document]
) -> None:
    ids = dict.fromkeys(document.id for document in documents)
    for mode, rows in saved.items():
        strays = [id for id in rows if id not in ids]
        if strays:
            raise InputError(f"the row {strays[0]!r} in {mode} is no part of this run")
    in_order = [saved[mode] for mode in in_table_order(saved)]
    lines = (rows.line(id).decode() for id in ids for rows in in_order if id in rows)
    with replacing(folder / GENERATION) as file:
        file.writelines(array_text(lines))
