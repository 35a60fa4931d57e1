"""Follows a table's cell onto the lines below it, where spaces lay the table out as in a PDF.

    Oak desk with two      1     480.00
    drawers

The text's own order gives "Oak desk with two 1 480.00 drawers", which hides the name.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..values.folded_text import FoldedText

_CELL = re.compile(r"\S+(?: \S+)*")
_MOST_LINES_DOWN = 2  # Cells that are centred in their row stand on a line between.


class _Cell(NamedTuple):
    start: int
    end: int
    line: int
    is_alone: bool  # On its line.


class WrappedCells:
    def __init__(self, source: FoldedText) -> None:
        self._source = source
        stacks = _stacks(source.folded)
        self._cells = [cell for stack in stacks for cell in stack]
        self._below = {upper.end: lower for stack in stacks for upper, lower in pairwise(stack)}
        # A line break ends each stack, so that no value runs on into the next one.
        squeezed = [
            source.folded[cell.start : cell.end].replace(" ", "") + "\n" * (cell is stack[-1])
            for stack in stacks
            for cell in stack
        ]
        self._squeezed = "".join(squeezed)
        self._offsets = [0, *accumulate(map(len, squeezed))]

    def holding(self, wanted: str) -> Iterator[list[tuple[int, int]]]:
        """The spans of each wrapped cell that spells `wanted`, which has no white space."""
        at = self._squeezed.find(wanted)
        while at >= 0:
            first = bisect_right(self._offsets, at) - 1
            last = bisect_right(self._offsets, at + len(wanted) - 1) - 1
            rest = self._squeezed[at + len(wanted) : self._offsets[last + 1]]
            cells = self._cells[first : last + 1]
            is_whole = self._offsets[first] == at and not rest.strip(".\n")
            # Two lines that both have other cells are likelier to be two rows.
            if is_whole and sum(not cell.is_alone for cell in cells) < 2:
                yield [cell[:2] for cell in cells]
            at = self._squeezed.find(wanted, at + 1)

    def continuation(self, spans: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
        """The next line of the cell that has these lines so far, if it plainly has one.

        A line that starts with a capital may be a remark on the item, and no part of its name.
        """
        lower, text = self._below.get(spans[-1][1]), self._source.text
        if not (lower and lower.is_alone and text[lower.start].islower()):
            return None
        # In running text nothing stands between a line's end and the next line.
        is_in_a_row = bool(text[spans[0][1] : lower.start].strip())
        return lower[:2] if is_in_a_row else None


def _stacks(text: str) -> list[list[_Cell]]:
    """The runs of cells that start in one column."""
    stacks: list[list[_Cell]] = []
    by_column: dict[int, list[_Cell]] = {}
    offset = 0
    for number, line in enumerate(text.split("\n")):
        found = list(_CELL.finditer(line))
        for each in found:
            stack = by_column.get(each.start())
            if not stack or number - stack[-1].line > _MOST_LINES_DOWN:
                stack = by_column[each.start()] = []
                stacks.append(stack)
            stack.append(_Cell(offset + each.start(), offset + each.end(), number, len(found) == 1))
        offset += len(line) + 1
    return [stack for stack in stacks if len(stack) > 1]
