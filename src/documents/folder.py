"""Files that are one document each, alone or in a folder. A bad one becomes a row that says why."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ..plumbing.console import note
from ..plumbing.errors import InputError
from ..plumbing.inputs import protect
from ..plumbing.ledger import ARCHIVE, LEDGER, Ledger
from ..plumbing.parsing import parse_json, read_text
from ..plumbing.system import usable_cores
from ..plumbing.textfile import TextFile
from .rows import MAX_DOCUMENTS, SourceRow, check_count, check_text

MAX_SINGLE_BYTES = 64 << 20
PLAIN_SUFFIXES = (".txt", ".md")
DOCUMENT_SUFFIXES = (*PLAIN_SUFFIXES, ".eml", ".pdf", ".docx")

_ADVICE = {
    ".xls .xlsb .ods .numbers": 'save it as .xlsx or "CSV UTF-8"',
    ".doc .odt .rtf .pages": "save it as .docx or PDF",
    ".msg .mbox .pst": "export each message as an .eml file",
    ".zip .gz": "unpack it",
    ".png .jpg .jpeg .tif .tiff .heic .webp": "get its text with an OCR tool such as Tesseract",
}
UNREAD_KINDS = {suffix: advice for kinds, advice in _ADVICE.items() for suffix in kinds.split()}

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".jsonl", ".ndjson")
_SETTINGS_SUFFIXES = (".json", ".toml")  # Labels, schemas and task files.
_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")
_BATCH = 64  # How many texts are in memory at once.


def folder_rows(folder: Path, label_key: str, encoding: str) -> Iterator[SourceRow]:
    found = list(islice(_files(folder), MAX_DOCUMENTS + 1))
    check_count(str(folder), found)
    found.sort(key=_natural_order)
    files = [file for file in found if file.suffix.lower() not in _SETTINGS_SUFFIXES]
    labels = {file.with_suffix(".json") for file in files}
    others = [file for file in found if file.suffix.lower() == ".json" and file not in labels]
    if others:
        note(f"Passed over {len(others)} .json that label no document, such as {others[0]}.")
    return file_rows(files, folder, label_key, encoding)


def file_rows(
    files: Sequence[Path], folder: Path, label_key: str, encoding: str
) -> Iterator[SourceRow]:
    """A row for each file. Its label, if it has one, is the .json file of the same name."""
    ids = _ids(files, folder)
    for file, (text, error) in zip(files, _texts(files, encoding), strict=True):
        protect(file)
        where, row = str(file), {"id": ids[file], "text": text}
        label = file.with_suffix(".json")
        if label.is_file():
            where += f" with {label.name}"
            row[label_key] = parse_json(read_text(label, MAX_SINGLE_BYTES), str(label))
        yield SourceRow(where, row, error)


def _texts(files: Sequence[Path], encoding: str) -> Iterator[tuple[str, str | None]]:
    """Each file's text, or why it has none. PDFs are converted on all cores at once."""
    from concurrent.futures import ThreadPoolExecutor

    def attempt(file: Path) -> tuple[str, str | None]:
        try:
            return _text(file, encoding), None
        except InputError as error:
            return "", f"{_printable(file.name)}: {error}"
        except OSError as error:
            return "", f"{_printable(file.name)}: {error.strerror}"

    with ThreadPoolExecutor(usable_cores()) as pool:
        for start in range(0, len(files), _BATCH):
            batch = files[start : start + _BATCH]
            is_plain = all(file.suffix.lower() in PLAIN_SUFFIXES for file in batch)
            yield from map(attempt, batch) if is_plain else pool.map(attempt, batch)


def _text(file: Path, encoding: str) -> str:
    suffix = file.suffix.lower()
    if file.is_dir():
        raise InputError("this folder is a link, or may not be opened")
    if suffix in _TABLE_SUFFIXES:
        raise InputError("a table is not read as part of a folder; give it as --data by itself")
    if suffix not in DOCUMENT_SUFFIXES:
        advice = UNREAD_KINDS.get(suffix, "save it as PDF, .docx or .txt")
        raise InputError(f"this kind of file is not read; {advice}")
    if file.stat().st_size > MAX_SINGLE_BYTES:
        raise InputError(f"it is over the limit of {MAX_SINGLE_BYTES >> 20} MiB")
    if not file.is_file():
        raise InputError("it is no plain file")
    text = _converted(file.read_bytes(), suffix, encoding)
    if not text:
        raise InputError("it has no text")
    return check_text(text)


def _converted(data: bytes, suffix: str, encoding: str) -> str:
    if suffix in PLAIN_SUFFIXES:
        return TextFile("its text", io.BytesIO(data), encoding).text().strip()
    from . import mail, pdf, word  # Slow to load, and most runs need none of them.

    if suffix == ".eml":
        return mail.mail_text(data, encoding).strip()
    return pdf.pdf_text(data) if suffix == ".pdf" else word.word_text(data)


def _ids(files: Sequence[Path], folder: Path) -> dict[Path, str]:
    """2024/a.pdf is 2024/a. Beside an a.txt, which comes first in DOCUMENT_SUFFIXES, 2024/a.pdf."""
    ranks = {suffix: rank for rank, suffix in enumerate(DOCUMENT_SUFFIXES)}
    ids: dict[Path, str] = {}
    taken: set[str] = set()
    for file in sorted(files, key=lambda file: ranks.get(file.suffix.lower(), len(ranks))):
        name = _printable(file.relative_to(folder).as_posix())
        stem = name.removesuffix(file.suffix).strip()
        ids[file] = name if stem in taken else stem
        while ids[file] in taken:
            ids[file] += "_"
        taken.add(ids[file])
    return ids


def _printable(name: str) -> str:
    """A file's name, which need not be valid UTF-8, as text."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _files(folder: Path) -> Iterator[Path]:
    """All below `folder`, but for hidden files and what an earlier command wrote there."""
    written = Ledger(folder) if (folder / LEDGER).exists() else None
    for entry in folder.iterdir():
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _SYSTEM_FILES:
            continue
        if written and (entry in written or entry.name == ARCHIVE or entry.suffix == ".jsonl"):
            continue
        if entry.is_dir() and not entry.is_symlink() and os.access(entry, os.R_OK | os.X_OK):
            yield from _files(entry)
        else:
            yield entry


def _natural_order(file: Path) -> tuple[list[Any], str]:
    """mail2 comes before mail10, on every system."""
    parts = re.split("([0-9]+)", file.as_posix().casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], file.as_posix()
