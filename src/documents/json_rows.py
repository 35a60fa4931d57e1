"""Rows out of a JSON array or a JSONL file, read a piece at a time."""

import json
import re
from collections.abc import Iterator

from ..plumbing.errors import InputError
from ..plumbing.parsing import parse_json
from ..plumbing.textfile import TextFile
from .rows import SourceRow, check_count

_LONGEST_TOKEN = 16  # A word or an escape that is cut in two fails within this much of the cut.
_DECODER = json.JSONDecoder()
_NO_GAP = re.compile(r"[^\s,\ufeff]")  # Files joined end to end keep their byte-order marks.


def json_rows(file: TextFile) -> Iterator[SourceRow]:
    """The items of one JSON array, or else the values that follow one another, as in JSONL."""
    check_count(file.name, _json_values(file))
    return (SourceRow(where, parse_json(text, where)) for where, text in _json_values(file))


def _json_values(file: TextFile) -> Iterator[tuple[str, str]]:
    """The place and the text of each value. Only the part around the next one is in memory."""
    pieces, text, at, line = file.pieces(), "", 0, 1
    bracket: str | None = "["  # The one that may come next. None once the array has ended.
    while True:
        found = _NO_GAP.search(text, at)
        start = found.start() if found else len(text)
        line += text.count("\n", at, start)
        where = f"{file.name}, line {line}"
        if found and bracket is None:
            raise InputError(f"{where}: there is more after the array's `]`")
        if found and found[0] == bracket:
            bracket = "]" if bracket == "[" else None
            at = start + 1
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
        line += text.count("\n", start, at)
        if bracket == "[":
            bracket = ""  # The file began without one, so it is no array.
    if bracket == "]":
        raise InputError(f"{where}: the file ends before the array's `]`")


def _more_than(size: int, pieces: Iterator[str]) -> str:
    taken = []
    for piece in pieces:
        taken.append(piece)
        size -= len(piece)
        if size < 0:
            break
    return "".join(taken)
