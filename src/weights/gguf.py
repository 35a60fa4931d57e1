"""GGUF, llama.cpp's file format: a header of typed keys, tensor records, then aligned data."""

import math
import mmap
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..plumbing.console import Progress
from ..plumbing.errors import InputError
from .disk import MEGABYTE

Value = bool | int | float | str | list[str] | list[int]

_MAGIC = b"GGUF"
_ALIGNMENT = 32
_UINT32, _INT32, _FLOAT32, _BOOL, _STRING, _ARRAY = 4, 5, 6, 7, 8, 9
_NUMBER_FORMATS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_TENSOR_TYPES = {"F32": 0, "BF16": 30}
ITEM_BYTES = {"F32": 4, "BF16": 2}
# `general.file_type`, as llama.h numbers it.
FILE_TYPES = {
    "F32": 0, "F16": 1, "Q4_0": 2, "Q4_1": 3, "Q8_0": 7, "Q5_0": 8, "Q5_1": 9, "Q2_K": 10,
    "Q3_K_S": 11, "Q3_K_M": 12, "Q3_K_L": 13, "Q4_K_S": 14, "Q4_K_M": 15, "Q5_K_S": 16,
    "Q5_K_M": 17, "Q6_K": 18, "IQ4_NL": 25, "IQ4_XS": 30, "BF16": 32,
}  # fmt: skip


@dataclass(frozen=True)
class Tensor:
    """`load` is called when the data is needed, so that only one tensor is in memory at a time."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    load: Callable[[], bytes]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * ITEM_BYTES[self.dtype]


def write_gguf(path: Path, keys: Mapping[str, Value], tensors: Sequence[Tensor]) -> None:
    header = bytearray(_MAGIC + struct.pack("<IQQ", 3, len(tensors), len(keys)))
    for key, value in keys.items():
        header += _string(key) + _typed(value)
    offset = 0
    for tensor in tensors:
        rank, dtype = len(tensor.shape), _TENSOR_TYPES[tensor.dtype]
        header += _string(tensor.name)
        header += struct.pack(f"<I{rank}QIQ", rank, *reversed(tensor.shape), dtype, offset)
        offset += tensor.size + len(_padding(tensor.size))
    total = sum(tensor.size for tensor in tensors)
    with path.open("wb") as file, Progress("Converting", total, 0, "MB", MEGABYTE) as progress:
        file.write(header + _padding(len(header)))
        for tensor in tensors:
            file.write(tensor.load())
            file.write(_padding(tensor.size))
            progress.advance(tensor.size)


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)


def _string(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack("<Q", len(encoded)) + encoded


def _typed(value: Value) -> bytes:
    if isinstance(value, str):
        return struct.pack("<I", _STRING) + _string(value)
    if isinstance(value, list):
        kind = _STRING if isinstance(value[0], str) else _INT32
        items = (_string(v) if isinstance(v, str) else struct.pack("<i", v) for v in value)
        return struct.pack("<IIQ", _ARRAY, kind, len(value)) + b"".join(items)
    kind = {bool: _BOOL, int: _UINT32, float: _FLOAT32}[type(value)]
    return struct.pack(f"<I{_NUMBER_FORMATS[kind]}", kind, value)


def read_keys(path: Path) -> dict[str, object]:
    """The header's keys. An array is passed over, and stands as its length."""
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise InputError(f"{path} is not a GGUF model file: it does not start with 'GGUF'")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            data.seek(len(_MAGIC))
            try:
                version, _, count = struct.unpack("<IQQ", data.read(20))
                if version not in (2, 3):
                    raise InputError(f"{path} is GGUF version {version}; 2 and 3 can be served")
                return {_text(data): _value(data, _number(data, "I")) for _ in range(count)}
            except (struct.error, ValueError, KeyError, OverflowError):
                raise InputError(f"{path} has a damaged or cut-short GGUF header") from None


def _number(data: mmap.mmap, code: str) -> int:
    number: int = struct.unpack(f"<{code}", data.read(struct.calcsize(code)))[0]
    return number


def _text(data: mmap.mmap) -> str:
    size = _number(data, "Q")
    data.seek(size, 1)  # Raises past the end, before a damaged length is used to read.
    return data[data.tell() - size : data.tell()].decode(errors="replace")


def _value(data: mmap.mmap, kind: int) -> object:
    if kind == _STRING:
        return _text(data)
    if kind != _ARRAY:
        return _number(data, _NUMBER_FORMATS[kind])
    item, count = _number(data, "I"), _number(data, "Q")
    if item == _STRING:
        for _ in range(count):
            data.seek(_number(data, "Q"), 1)
    else:
        data.seek(count * struct.calcsize(_NUMBER_FORMATS[item]), 1)
    return count
