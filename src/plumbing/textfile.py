"""A file or standard input as text, a piece at a time. The encoding is given, never guessed."""

import codecs
import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .errors import InputError
from .inputs import protect

STDIN = Path("-")
UTF8 = "utf-8"

_PIECE_BYTES = 1 << 16


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"no text encoding is named {name!r}; common ones are utf-8, cp1252 and utf-16"
        ) from None
    return name


@contextmanager
def opened(path: Path, max_bytes: int) -> Iterator[IO[bytes]]:
    """The bytes at `path`. A pipe is copied to a temporary file, so that it can be read again."""
    protect(Path("/dev/stdin") if path == STDIN else path)  # It may be redirected from a file.
    with ExitStack() as stack:
        try:
            file: IO[bytes]
            file = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            if path == STDIN or not path.is_file():
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                while file.tell() <= max_bytes and (piece := pipe.read(_PIECE_BYTES)):
                    file.write(piece)
        except OSError as error:
            raise InputError(f"{name_of(path)}: {error.strerror}") from None
        if file.seek(0, io.SEEK_END) > max_bytes:
            raise InputError(f"{name_of(path)} is over the limit of {max_bytes >> 20:,} MiB")
        file.seek(0)
        yield file


@dataclass(frozen=True)
class TextFile:
    """Each reading starts from the top. Every line ends in a line feed alone."""

    name: str
    file: IO[bytes]
    encoding: str | None  # None for a format that is always UTF-8, whatever --encoding says.

    def pieces(self) -> Iterator[str]:
        codec = codecs.lookup(check_encoding(self.encoding or UTF8))
        self.file.seek(0)
        if self.file.read(3) == codecs.BOM_UTF8 and not codec.name.startswith(UTF8):
            # Most encodings would take it without an error, and garble the first column's name.
            raise InputError(f"{self.name} is marked as UTF-8: leave out --encoding")
        decoder = codec.incrementaldecoder()
        line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        self.file.seek(0)
        line, at_top, ended = 1, True, False
        while not ended:
            data = self.file.read(_PIECE_BYTES)
            ended = not data
            try:
                text = line_ends.decode(decoder.decode(data, ended), ended)
            except UnicodeError as error:
                read = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
                raise self._refusal(line + max(read.count(b"\n"), read.count(b"\r"))) from None
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise self._refusal(line, "Remove its NUL characters, or save")
            if text:
                yield text.removeprefix("\ufeff") if at_top else text
                line, at_top = line + text.count("\n"), False

    def lines(self) -> Iterator[str]:
        begun: list[str] = []
        for piece in self.pieces():
            *whole, rest = piece.split("\n")
            for line in whole:
                yield "".join([*begun, line, "\n"])
                begun = []
            begun.append(rest)
        if last := "".join(begun):
            yield last

    def text(self) -> str:
        return "".join(self.pieces())

    def _refusal(self, line: int, first_step: str = "Save") -> InputError:
        fix = f'{first_step} the file again as UTF-8 (in Excel, "CSV UTF-8")'
        if self.encoding:
            fix += (
                ", or name its encoding: --encoding cp1252 for a CSV from Excel in the West, "
                '--encoding utf-16 for its "Unicode Text"'
            )
        expected = (self.encoding or UTF8).upper()
        return InputError(f"{self.name}, line {line}: this is not {expected} text. {fix}")
