"""A mapping whose values wait in a temporary file, so that memory holds only its keys."""

import marshal
import tempfile
import weakref
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, TypeVar

Value = TypeVar("Value")


class Shelf(MutableMapping[str, Value]):
    """`pack` gives a value as plain tuples, lists and dicts, and `unpack` takes that back."""

    def __init__(self, pack: Callable[[Value], Any], unpack: Callable[[Any], Value]):
        self._pack, self._unpack = pack, unpack
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets: dict[str, int] = {}

    def __setitem__(self, key: str, value: Value) -> None:
        packed = marshal.dumps(self._pack(value))
        self._offsets[key] = self._file.seek(0, 2)
        self._file.write(len(packed).to_bytes(8) + packed)

    def __getitem__(self, key: str) -> Value:
        self._file.seek(self._offsets[key])
        return self._unpack(marshal.loads(self._file.read(int.from_bytes(self._file.read(8)))))

    def __delitem__(self, key: str) -> None:
        del self._offsets[key]

    def __contains__(self, key: object) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[str]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)
