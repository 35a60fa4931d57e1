"""The one kind of table, and how figures are spelled in it. page/sections.py draws it as HTML."""

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from ..plumbing.console import printable

WIDTH = 100
UNKNOWN = "-"
_LEAST_TEXT_WIDTH = 24  # A column of words wraps down to this before its table is split.
_MARKUP = re.compile(r"[\\|<\[`]")

spelled = json.JSONEncoder(ensure_ascii=False).encode  # A value as JSON, with its letters kept.


class Cell(str):
    """A cell's text, with what only a page can show of it."""

    only: Sequence[str]  # The filters whose documents it leads to.
    bar: Sequence[tuple[str, float]]  # A colour's name and a share, for each part of its bar.
    interval: Sequence[float] | None

    def __new__(
        cls,
        text: str,
        only: Sequence[str] = (),
        bar: Sequence[tuple[str, float]] = (),
        interval: Sequence[float] | None = None,
    ) -> "Cell":
        cell = super().__new__(cls, text)
        cell.only, cell.bar, cell.interval = only, bar, interval
        return cell


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # These come first and align left; figures follow and align right.

    def terminal(self) -> str:
        """Never wider than the screen, and nothing is cut: words wrap, and figures go below."""
        lines = [[_one_line(cell) for cell in line] for line in (self.header, *self.rows)]
        columns, room = list(zip(*lines, strict=True)), screen_width()
        widths = [min(max(1, *map(len, column)), room) for column in columns]
        least = [self._least_width(at, column) for at, column in enumerate(columns)]
        gaps = len(columns) - 1
        if sum(least) + gaps > room and len(columns) - self.text_columns > 1:
            return "\n\n".join(half.terminal() for half in self._halves())
        gap = "  " if sum(least) + 2 * gaps <= room else " "
        while sum(widths) + len(gap) * gaps > room and max(widths) > 1:
            roomy = [at for at, width in enumerate(widths) if width > least[at]]
            widths[max(roomy or range(len(widths)), key=widths.__getitem__)] -= 1
        lines.insert(1, ["-" * width for width in widths])
        wrapped = (parts for line in lines for parts in self._wrapped(line, widths))
        return "\n".join(gap.join(parts).rstrip() for parts in wrapped)

    def _least_width(self, at: int, column: Sequence[str]) -> int:
        """A heading may wrap between its words, and a figure may not wrap at all."""
        heading, *cells = column
        width = max(map(len, [" ", *heading.split(), *cells]))
        return min(width, _LEAST_TEXT_WIDTH) if at < self.text_columns else width

    def _halves(self) -> Iterator["Table"]:
        """Each has the columns of words, and half of the figures."""
        words = self.text_columns
        middle = (words + len(self.header) + 1) // 2
        for figures in (slice(words, middle), slice(middle, None)):
            header, *rows = ([*line[:words], *line[figures]] for line in (self.header, *self.rows))
            yield Table(header, rows, words)

    def _wrapped(self, line: Sequence[str], widths: Sequence[int]) -> Iterator[list[str]]:
        cells = [textwrap.wrap(cell, width) for cell, width in zip(line, widths, strict=True)]
        for parts in zip_longest(*cells, fillvalue=""):
            yield [
                part.ljust(width) if column < self.text_columns else part.rjust(width)
                for column, (part, width) in enumerate(zip(parts, widths, strict=True))
            ]

    def markdown(self) -> str:
        rule = ["---" if n < self.text_columns else "---:" for n in range(len(self.header))]
        lines = [
            [_MARKUP.sub(r"\\\g<0>", _one_line(cell)) for cell in line]
            for line in (self.header, rule, *self.rows)
        ]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def screen_width() -> int:
    """WIDTH, or less in a narrow terminal."""
    if not (sys.stdout.isatty() or "COLUMNS" in os.environ):
        return WIDTH
    return max(40, min(WIDTH, shutil.get_terminal_size().columns))


def _one_line(cell: str) -> str:
    return printable(cell).replace("\n", "\\n")


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        _one_line(text),
        screen_width(),
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_on_hyphens=False,
    )


def percent(share: float | None) -> str:
    """Rounded, but never to 0% or 100% unless it is exactly that."""
    if share is None:
        return UNKNOWN
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def fraction(rate: Mapping[str, Any] | None) -> str:
    return f"{rate['hits']}/{rate['of']}" if rate and rate["of"] else UNKNOWN


def counted(rate: Mapping[str, Any] | None) -> str:
    """A rate beside what it was counted from: `85% (85/100)`."""
    if not rate or not rate["of"]:
        return UNKNOWN
    return f"{percent(rate['hits'] / rate['of'])} ({fraction(rate)})"


def between(interval: Sequence[float] | None) -> str:
    return f"{percent(interval[0]).rstrip('%')} to {percent(interval[1])}" if interval else UNKNOWN


def number(value: float | None, decimals: int = 0) -> str:
    return UNKNOWN if value is None else f"{value:.{decimals}f}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
