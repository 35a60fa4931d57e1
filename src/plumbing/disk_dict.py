"""A mapping whose values wait in a temporary file, so that memory holds only its keys."""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

Value = TypeVar("Value")


class DiskDict(Mapping[str, Value]):
    """Each value is put in as a line, which `unpack` reads anew whenever it is asked for."""

    def __init__(self, unpack: Callable[[bytes], Value]):
        self._unpack = unpack
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets: dict[str, int] = {}
        self._size, self._at_end = 0, True

    def put(self, key: str, line: bytes) -> None:
        if not self._at_end:  # A seek empties the file's buffer, so none is made in vain.
            self._file.seek(self._size)
        self._offsets[key], self._at_end = self._size, True
        self._size += self._file.write(line + b"\n")

    def line(self, key: str) -> bytes:
        self._file.seek(self._offsets[key])
        self._at_end = False
        return self._file.readline()[:-1]

    def __getitem__(self, key: str) -> Value:
        return self._unpack(self.line(key))

    def __contains__(self, key: object) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[str]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)
