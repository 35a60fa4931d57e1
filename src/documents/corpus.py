"""Checked documents kept on disk, so that a run's memory does not grow with their texts."""

import copy
import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from ..plumbing.disk_dict import Spool
from ..records import Document


class Corpus(Sequence[Document]):
    """Read-only. It can be gone through many times, and by several threads at once."""

    def __init__(self, documents: Iterable[Document]):
        self._spool = Spool()
        lines = (json.dumps(each.to_json()).encode() for each in documents)
        self._offsets = array("q", map(self._spool.append, lines))

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[Document]:
        return map(self._read, self._offsets)

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Document | Corpus":
        if isinstance(index, slice):
            return self.select(range(len(self))[index])
        return self._read(self._offsets[index])

    def select(self, positions: Iterable[int]) -> "Corpus":
        """The documents at `positions`, which stay in the same file."""
        part = copy.copy(self)
        part._offsets = array("q", (self._offsets[at] for at in positions))
        return part

    def _read(self, offset: int) -> Document:
        return Document(**json.loads(self._spool.read(offset).decode()))
