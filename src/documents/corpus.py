"""Checked documents kept on disk, so that a run's memory does not grow with their texts."""

import copy
import json
import os
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from ..records import Document


class Corpus(Sequence[Document]):
    """Read-only. It can be gone through many times, and by several threads at once."""

    def __init__(self, documents: Iterable[Document]):
        self._spool = _Spool(documents)
        self._numbers: Sequence[int] = range(len(self._spool.offsets) - 1)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Document]:
        return map(self._spool.read, self._numbers)

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Document | Corpus":
        if isinstance(index, slice):
            return self.select(range(len(self))[index])
        return self._spool.read(self._numbers[index])

    def select(self, positions: Iterable[int]) -> "Corpus":
        """The documents at `positions`, which stay in the same file."""
        part = copy.copy(self)
        part._numbers = array("q", (self._numbers[at] for at in positions))
        return part


class _Spool:
    """A temporary file with no name, which the system removes however the process ends."""

    def __init__(self, documents: Iterable[Document]):
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.offsets = array("q", [0])
        for each in documents:
            parts = (each.id, each.text, each.expected, each.family, each.negative)
            self.offsets.append(self.offsets[-1] + self._file.write(json.dumps(parts).encode()))
        self._file.flush()

    def read(self, number: int) -> Document:
        start, end = self.offsets[number], self.offsets[number + 1]
        # pread has no position of its own for threads to disturb.
        return Document(*json.loads(os.pread(self._file.fileno(), end - start, start).decode()))
