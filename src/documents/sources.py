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
_GAP = re.compile(r"[\s,\ufeff]*")  # Files joined end to end keep their byte-order marks.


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
    cursor = _JsonCursor(file)
    if in_array := cursor.peek() == "[":
        cursor.take(1)
    while first := cursor.peek():
        where = cursor.where
        if in_array and first == "]":
            cursor.take(1)
            if cursor.peek():
                raise InputError(f"{where}: there is more after the array's `]`")
            return
        yield where, cursor.take_value()
    if in_array:
        raise InputError(f"{cursor.where}: the file ends before the array's `]`")


class _JsonCursor:
    """A place in a JSON file, of which only the part around the next value is in memory."""

    def __init__(self, file: TextFile):
        self._name, self._pieces = file.name, file.pieces()
        self._text, self._at, self._line = "", 0, 1
        self._decoder = json.JSONDecoder()

    @property
    def where(self) -> str:
        return f"{self._name}, line {self._line}"

    def take(self, count: int) -> str:
        taken = self._text[self._at : self._at + count]
        self._at, self._line = self._at + count, self._line + taken.count("\n")
        return taken

    def peek(self) -> str:
        """Move past the gap between values, and give the next character if there is one."""
        while True:
            if gap := _GAP.match(self._text, self._at):
                self.take(len(gap[0]))
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take_value(self) -> str:
        while True:
            try:
                return self.take(self._decoder.raw_decode(self._text, self._at)[1] - self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._text) - _LONGEST_TOKEN
                if (near_end or error.msg.startswith("Unterminated")) and self._read_more():
                    continue
                before = self._text[self._at : error.pos]
                line = self._line + before.count("\n")
                cause = f"{error.msg.removesuffix(' at')} on line {line}, after {before[-30:]!r}"
            except RecursionError:
                cause = "nested too deeply"
            except ValueError as error:
                cause = str(error)
            raise InputError(f"{self.where}: not JSON: {cause}")

    def _read_more(self) -> bool:
        """Double what is at hand, so that a long value is tried only a few times."""
        rest, more, size = self._text[self._at :], [], 0
        while size <= len(rest) and (piece := next(self._pieces, None)) is not None:
            more.append(piece)
            size += len(piece)
        if size:
            self._text, self._at = "".join([rest, *more]), 0
        return size > 0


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
