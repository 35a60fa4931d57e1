"""Rows out of a JSON file or a folder, each with its place for a message."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..plumbing.console import note
from ..plumbing.errors import InputError
from ..plumbing.parsing import parse_json, read_bytes, read_text
from ..plumbing.textfile import TextFile
from .mail import mail_text

MAX_DOCUMENTS = 1_000_000
MAX_CHARACTERS = 1_000_000  # In one document.
MAX_FILE_BYTES = 1 << 30
MAX_SINGLE_BYTES = 64 << 20  # A file that is one document. An e-mail may carry attachments.
SINGLE_SUFFIXES = (".txt", ".eml", ".md")

_LONGEST_TOKEN = 16  # A word or an escape that is cut in two fails within this much of the cut.
_DECODER = json.JSONDecoder()
_NO_GAP = re.compile(r"[^\s,\ufeff]")  # Files joined end to end keep their byte-order marks.


class Source(NamedTuple):
    where: str
    row: Any


def check_count(name: str, documents: Iterable[object]) -> None:
    """Count them before the slower work of checking them begins."""
    for _ in islice(documents, MAX_DOCUMENTS, None):
        raise too_many(name)


def too_many(name: str) -> InputError:
    return InputError(f"{name} has over {MAX_DOCUMENTS:,} documents: split it")


def json_rows(file: TextFile) -> Iterator[Source]:
    """The items of one JSON array, or else the values that follow one another, as in JSONL."""
    check_count(file.name, _json_values(file))
    return (Source(where, parse_json(text, where)) for where, text in _json_values(file))


def _json_values(file: TextFile) -> Iterator[tuple[str, str]]:
    """The place and the text of each value. Only the part around the next one is in memory."""
    pieces, text, at, line = file.pieces(), "", 0, 1
    bracket: str | None = "["  # The one that may come next. None once the array has ended.
    while True:
        start = found.start() if (found := _NO_GAP.search(text, at)) else len(text)
        line += text.count("\n", at, start)
        where = f"{file.name}, line {line}"
        if found and bracket is None:
            raise InputError(f"{where}: there is more after the array's `]`")
        if found and found[0] == bracket:
            bracket, at = "]" if bracket == "[" else None, start + 1
            continue
        try:
            at = _DECODER.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(text) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
            # Doubling what is at hand means that a long value is tried only a few times.
            if is_cut and (more := _more_than(len(text) - start, pieces)):
                text, at = text[start:] + more, 0
                continue
            if not found:
                break
            before = text[start : error.pos]
            place = f"line {line + before.count(chr(10))}, after {before[-30:]!r}"
            cause = f"{error.msg.removesuffix(' at')} on {place}"
            raise InputError(f"{where}: not JSON: {cause}") from None
        except (RecursionError, ValueError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
            raise InputError(f"{where}: not JSON: {cause}") from None
        yield where, text[start:at]
        bracket, line = "]" if bracket == "]" else "", line + text.count("\n", start, at)
    if bracket == "]":
        raise InputError(f"{where}: the file ends before the array's `]`")


def _more_than(size: int, pieces: Iterator[str]) -> str:
    taken = []
    while size >= 0 and (piece := next(pieces, None)) is not None:
        taken.append(piece)
        size -= len(piece)
    return "".join(taken)


def folder_rows(folder: Path, label_key: str, encoding: str) -> Iterator[Source]:
    files = list(islice(_files(folder), MAX_DOCUMENTS + 1))
    check_count(str(folder), files)
    files.sort(key=_natural_order)
    singles = [file for file in files if file.suffix.lower() in SINGLE_SUFFIXES]
    labels = {file.with_suffix(".json") for file in singles}
    if singles and (others := sorted({*files} - {*singles} - labels)):
        kinds = ", ".join(SINGLE_SUFFIXES)
        note(
            f"Passed over {len(others)} in {folder} that are not {kinds}, such as {others[0].name}."
        )
    return (single_row(file, folder, label_key, encoding) for file in singles)


def single_row(file: Path, folder: Path, label_key: str, encoding: str) -> Source:
    """A file that is one document. Its label, if it has one, is the .json file of the same name."""
    if file.suffix.lower() == ".eml":
        text = mail_text(read_bytes(file, MAX_SINGLE_BYTES), str(file), encoding)
    else:
        text = read_text(file, MAX_SINGLE_BYTES, encoding)
    name = os.fsencode(file.relative_to(folder).with_suffix("")).decode(errors="backslashreplace")
    row = {"id": name, "text": text.strip()}
    if not (label := file.with_suffix(".json")).is_file():
        return Source(str(file), row)
    value = parse_json(read_text(label, MAX_SINGLE_BYTES), str(label))
    return Source(f"{file} with {label.name}", row | {label_key: value})


def _files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith((".", "~$")) or entry.name == "__MACOSX":
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files(entry)


def _natural_order(file: Path) -> tuple[list[Any], Path]:
    """mail2 comes before mail10, on every file system."""
    parts = re.split("([0-9]+)", str(file).casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], file
