"""CSV that a spreadsheet opens safely: text stays text."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from .files import json_line, replacing

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# A spreadsheet would drop the zeros of 007, round a long number, and read 12E3 as 12000.
_ALTERED = re.compile(r"0[0-9]+|[0-9]{16,}|[0-9]+[eE][+-]?[0-9]+")
# 007, -5 and +33 6 12 cannot call anything.
_HARMLESS = re.compile(r"[^=]?[0-9\s.,()/+-]*|[0-9].*", re.DOTALL)


class UsersCell(str):
    """A cell of the user's own sheet. It goes back as it came, unless it would run as a formula."""


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write `rows`, header first. The byte-order mark makes Excel read it as UTF-8."""
    with replacing(path, encoding="utf-8-sig") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerows([cell(value) for value in row] for row in rows)


def cell(value: object) -> str:
    """`value` as a cell. A leading apostrophe keeps text from being run or reformatted."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return json_line(value)
    if isinstance(value, UsersCell) and _HARMLESS.fullmatch(value):
        return value
    return f"'{value}" if _FORMULA.match(value) or _ALTERED.fullmatch(value) else value
