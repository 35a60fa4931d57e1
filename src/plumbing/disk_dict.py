"""Lines kept in a temporary file, so that memory does not grow with them, and a mapping on top."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

Value = TypeVar("Value")


class Spool:
    """A file of lines that the system removes however the process ends. Threads may share it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._turn = threading.Lock()
        self._size, self._at_end = 0, True

    def append(self, line: bytes) -> int:
        """Keep `line`, which has no line break, and return the offset at which to read it."""
        with self._turn:
            offset = self._size
            if not self._at_end:  # A seek empties the file's buffer, so none is made in vain.
                self._file.seek(offset)
                self._at_end = True
            self._size += self._file.write(line + b"\n")
        return offset

    def read(self, offset: int) -> bytes:
        with self._turn:
            self._file.seek(offset)
            self._at_end = False
            return self._file.readline()[:-1]


class DiskDict(Mapping[str, Value]):
    """Each value is put in as a line, which `unpack` reads anew whenever it is asked for."""

    def __init__(self, unpack: Callable[[bytes], Value]):
        self._unpack = unpack
        self._spool = Spool()
        self._offsets: dict[str, int] = {}

    def put(self, key: str, line: bytes) -> None:
        self._offsets[key] = self._spool.append(line)

    def line(self, key: str) -> bytes:
        return self._spool.read(self._offsets[key])

    def __getitem__(self, key: str) -> Value:
        return self._unpack(self.line(key))

    def __contains__(self, key: object) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[str]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)
