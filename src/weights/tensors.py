"""Reading a safetensors file, and the three rearrangements that GGUF wants of its tensors."""

import json
from array import array
from dataclasses import replace
from functools import partial
from pathlib import Path

from .gguf import ITEM_BYTES, Tensor


def read_tensors(path: Path) -> list[Tensor]:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        base = file.tell()

    def load(start: int, end: int) -> bytes:
        with path.open("rb") as file:
            file.seek(base + start)
            return file.read(end - start)

    return [
        Tensor(name, tuple(entry["shape"]), entry["dtype"], partial(load, *entry["data_offsets"]))
        for name, entry in header.items()
        if name != "__metadata__"
    ]


def widened(tensor: Tensor) -> Tensor:
    """BF16 as F32, of which it is the upper half."""

    def load() -> bytes:
        narrow = tensor.load()
        wide = bytearray(2 * len(narrow))
        wide[2::4], wide[3::4] = narrow[0::2], narrow[1::2]
        return bytes(wide)

    return replace(tensor, dtype="F32", load=load)


def transposed(tensor: Tensor) -> Tensor:
    """An F32 matrix with rows and columns swapped."""
    rows, columns = tensor.shape

    def load() -> bytes:
        items = array("I", tensor.load())
        return b"".join(items[column::columns] for column in range(columns))

    return replace(tensor, shape=(columns, rows), load=load)


def interleaved(tensor: Tensor, heads: int) -> Tensor:
    """The rows of each head's two halves taken in turn: llama.cpp rotates neighbouring pairs."""
    rows, columns = tensor.shape
    half, width = rows // heads // 2, columns * ITEM_BYTES[tensor.dtype]
    order = [
        (2 * head + side) * half + row
        for head in range(heads)
        for row in range(half)
        for side in (0, 1)
    ]

    def load() -> bytes:
        data = tensor.load()
        return b"".join(data[row * width : (row + 1) * width] for row in order)

    return replace(tensor, load=load)
