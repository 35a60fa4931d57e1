"""Rows out of a JSON file or a folder, each with its place for a message."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..console import note
from ..errors import InputError
from .mail import mail_text
from .reading import parse_json, read_bytes, read_text

MAX_DOCUMENTS = 1_000_000
MAX_CHARACTERS = 1_000_000  # In one document.
MAX_FILE_BYTES = 1 << 30
MAX_SINGLE_BYTES = 64 << 20  # A file that is one document. An e-mail may carry attachments.
SINGLE_SUFFIXES = (".txt", ".eml", ".md")

_Item = TypeVar("_Item")
_GAP = re.compile(r"[\s,\ufeff]*")  # Files joined end to end keep their byte-order marks.


class Source(NamedTuple):
    where: str
    row: Any


def at_most(path: Path, items: Iterator[_Item], extra: int = 0) -> list[_Item]:
    """All of `items`, counted before the slower work of checking them begins."""
    taken = list(islice(items, MAX_DOCUMENTS + extra + 1))
    if len(taken) > MAX_DOCUMENTS + extra:
        raise InputError(f"{path} has over {MAX_DOCUMENTS:,} documents: split it")
    return taken


def json_rows(path: Path, text: str) -> Iterator[Source]:
    """The items of one JSON array, or else the values that follow one another, as in JSONL."""
    for line, start, end in at_most(path, _json_spans(path, text)):
        where = f"{path}, line {line}"
        yield Source(where, parse_json(text[start:end], where))


def _json_spans(path: Path, text: str) -> Iterator[tuple[int, int, int]]:
    def past_gap(at: int) -> int:
        return gap.end() if (gap := _GAP.match(text, at)) else at

    in_array = text.startswith("[", at := past_gap(0))
    at, line, counted, decoder = past_gap(at + in_array), 1, 0, json.JSONDecoder()
    while at < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if in_array and text[at] == "]":
            if past_gap(at + 1) < len(text):
                raise InputError(f"{path}, line {line}: there is more after the array's `]`")
            return
        try:
            end = decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else error
            raise InputError(f"{path}, line {line}: not JSON: {cause}") from None
        yield line, at, end
        at = past_gap(end)
    if in_array:
        raise InputError(f"{path}, line {line}: the file ends before the array's `]`")


def folder_rows(folder: Path, label_key: str) -> Iterator[Source]:
    files = sorted(at_most(folder, _files(folder)), key=_natural_order)
    singles = [file for file in files if file.suffix.lower() in SINGLE_SUFFIXES]
    labels = {file.with_suffix(".json") for file in singles}
    if singles and (others := sorted({*files} - {*singles} - labels)):
        kinds = ", ".join(SINGLE_SUFFIXES)
        note(
            f"Passed over {len(others)} in {folder} that are not {kinds}, such as {others[0].name}."
        )
    return (single_row(file, folder, label_key) for file in singles)


def single_row(file: Path, folder: Path, label_key: str) -> Source:
    """A file that is one document. Its label, if it has one, is the .json file of the same name."""
    if file.suffix.lower() == ".eml":
        text = mail_text(read_bytes(file, MAX_SINGLE_BYTES), str(file))
    else:
        text = read_text(file, MAX_SINGLE_BYTES)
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
