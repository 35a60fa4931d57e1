"""How rows lie in generation.json and in the journal. Each reader yields a row's JSON at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

_SEAL_KEY = b',"seal":"'
_SEAL_LENGTH = len(_SEAL_KEY) + 64 + len(b'"}')
_CHUNK = 1 << 20


def array_text(rows: Iterable[str]) -> Iterator[str]:
    """The layout of generation.json: a JSON array with a row on each line."""
    yield "["
    for count, row in enumerate(rows):
        yield (",\n" if count else "\n") + row
    yield "\n]\n"


def array_lines(path: Path) -> Iterator[bytes]:
    """The items of a JSON array. As far as it has our own layout, they need not be parsed."""
    count = 0
    with path.open("rb") as lines:
        if lines.readline(3).rstrip() == b"[":
            for line in lines:
                row = line.rstrip(b",\r\n")
                if row == b"]":
                    return
                is_one_row = row.startswith(b'{"id":"') and row.endswith(b"}")
                if not is_one_row or b'},{"id":' in row or b',"mode":' not in row:
                    break
                yield row
                count += 1
    for item in islice(_array_items(path), count, None):
        yield json.dumps(item, separators=(",", ":")).encode()


def _array_items(path: Path) -> Iterator[Any]:
    """The items of a JSON array in any layout, without holding the whole file."""
    decoder = json.JSONDecoder()
    with path.open(encoding="utf-8-sig") as file:
        text, at = file.read(_CHUNK).lstrip(), 1
        if not text.startswith("["):
            raise ValueError("the file is not a JSON array")
        while True:
            while text.startswith((",", " ", "\n", "\t"), at):
                at += 1
            if text.startswith("]", at):
                return
            try:
                item, at = decoder.raw_decode(text, at)
            except json.JSONDecodeError as error:
                more = file.read(max(_CHUNK, len(text) - at))
                if not more:
                    raise ValueError(error.msg) from None
                text, at = text[at:] + more, 0
            else:
                yield item


def with_seal(row: bytes, digest: str) -> bytes:
    """A row's line in the journal. `digest` is that of all the rows so far."""
    return row[:-1] + _SEAL_KEY + digest.encode() + b'"}\n'


def journal_lines(path: Path) -> Iterator[bytes]:
    return (row for row, _digest in sealed_lines(path))


def sealed_lines(path: Path) -> Iterator[tuple[bytes, str | None]]:
    """Each row of a journal, and the digest that ends its line. Format 1 had none."""
    with path.open("rb") as lines:
        for line in lines:
            if not line.endswith(b"\n"):
                return  # A crash cut the last line, so that call is made again.
            row = line.rstrip()
            seal = row[-_SEAL_LENGTH:]
            if seal.startswith(_SEAL_KEY):
                digest = seal[len(_SEAL_KEY) : -2].decode(errors="replace")
                yield row[:-_SEAL_LENGTH] + b"}", digest
            else:
                yield row, None
