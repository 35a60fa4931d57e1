"""The visible sheets of an .xlsx workbook, as rows of text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from ..plumbing.errors import InputError
from ..plumbing.parsing import with_line_feeds
from .cell_formats import BUILT_IN, Fault, shown_number
from .delimited import Record
from .markup import struck
from .package import MAX_UNPACKED_BYTES, Package

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_COLUMNS = 16_384  # A worksheet's width.
MAX_CELLS = 20_000_000  # In a sheet, with the empty ones to the left of a filled one.

_TRUE = ("1", "true")
_SHIFT_MARKS = {"superscript": "^", "subscript": "_"}  # As in a message's HTML.
_RANGE = re.compile("[A-Z]{1,3}([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})")
_COLUMN = re.compile("[A-Z]{1,3}(?=[0-9])")
_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")  # How a carriage return, for one, is stored.


class Merge(NamedTuple):
    """Cells that are merged down over several rows. Only the first holds the value."""

    name: str
    column: int  # From 0.
    top: int
    bottom: int


class Workbook:
    def __init__(self, name: str, file: IO[bytes]):
        self.name = name
        self._package = package = Package(name, file)
        main = dict(package.links("").values()).get("officeDocument", "xl/workbook.xml")
        links = package.links(main)
        self.sheets: dict[str, str] = {}  # Each visible sheet's part, by its name.
        self._from_1904 = self._uncalculated = False
        for each in package.elements(main, "sheet", "workbookPr", "calcPr"):
            self._from_1904 |= each.get("date1904") in _TRUE
            self._uncalculated |= each.get("fullCalcOnLoad") in _TRUE
            link = next((value for key, value in each.items() if key.endswith(":id")), "")
            kind, part = links.get(link, ("", ""))
            if kind == "worksheet" and each.get("state", "visible") == "visible":
                self.sheets[each.get("name", "")] = part
        parts = dict(links.values())
        self._formats = self._read_formats(parts["styles"]) if "styles" in parts else {}
        strings = package.elements(parts["sharedStrings"], "si") if "sharedStrings" in parts else ()
        try:
            self._strings = [_rich_text(each) for each in strings]
        except ValueError as error:
            raise package.damaged(error) from None

    def only(self, sheets: Sequence[str], having: str) -> str:
        """The one of `sheets`. To take the first of several would lose the others in silence."""
        if len(sheets) > 1:
            raise InputError(
                f"{self.name}: the sheets {sheets[0]!r} and {sheets[1]!r} both have {having}: "
                "put the rows on one sheet, or hide those that are not to be read"
            )
        return sheets[0]

    def rows(
        self, sheet: str, on_merge: Callable[[Merge], None] = lambda _: None
    ) -> Iterator[Record]:
        """Each row's number, and its cells up to the last filled one. Merges come after them."""
        number = count = characters = 0
        for row in self._package.elements(self.sheets[sheet], "row", "mergeCell"):
            if row.tag == "mergeCell":
                if (span := _RANGE.fullmatch(row.get("ref", ""))) and span[1] != span[2]:
                    on_merge(Merge(span[0], _column(span[0]) - 1, int(span[1]), int(span[2])))
                continue
            try:
                number, cells = int(row.get("r", number + 1)), self._cells(row)
            except (ValueError, LookupError, ArithmeticError):
                raise self._package.damaged(f"sheet {sheet!r}, after row {number}") from None
            # A small file can name one long string, or one far column, a million times.
            count, characters = count + len(cells), characters + sum(map(len, cells))
            if count > MAX_CELLS or characters > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{self.name}: sheet {sheet!r} is over the limit of {MAX_CELLS:,} cells "
                    f"or {MAX_UNPACKED_BYTES >> 20} MiB of text: split it"
                )
            yield number, cells

    def _read_formats(self, part: str) -> dict[str, str]:
        """The number format of each cell style, by the style's number."""
        codes, styles = dict(BUILT_IN), []
        for table in self._package.elements(part, "numFmts", "cellXfs"):
            if table.tag == "numFmts":
                codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in table}
            else:
                styles = [each.get("numFmtId", "") for each in table]
        return {str(number): codes.get(style, "") for number, style in enumerate(styles)}

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        column = 0
        for cell in row.findall("c"):
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if column > MAX_COLUMNS:
                raise ValueError(column)
            if text := self._text(cell):
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        return cells

    def _text(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v", "")
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell.findall("is")))
        if (formula := cell.findtext("f")) is not None:
            # A library that writes a formula leaves its result out, or puts 0 for it.
            missing = not value and (kind != "str" or cell.find("v") is None)
            if missing or (value == "0" and self._uncalculated):
                fix = "has no saved result: open the workbook in a spreadsheet, and save it"
                return Fault(f"={formula}", fix)
        if not value or kind == "str":
            return _unescaped(value)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "e":
            return Fault(value, "is a formula's error: correct it, or empty the cell")
        if kind == "d":
            return re.sub(r"T00:00:00[.0]*Z?$", "", value)
        return shown_number(value, self._formats.get(cell.get("s", "0"), ""), self._from_1904)


def _column(reference: str) -> int:
    """1 for A7, and 28 for AB7."""
    if not (found := _COLUMN.match(reference)):
        raise ValueError(reference)
    column = 0
    for letter in found[0]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return column


def _rich_text(string: Element) -> str:
    """Its own text and that of its runs, without the phonetic guides that East Asian text has."""
    runs, last_mark = [(False, _unescaped(string.findtext("t", "")))], ""
    for run in string.findall("r"):
        text, strike = run.findtext("t", ""), run.find("rPr/strike")
        is_struck = strike is not None and strike.get("val", "1") in _TRUE
        shift = run.find("rPr/vertAlign")
        mark = "" if shift is None else _SHIFT_MARKS.get(shift.get("val", ""), "")
        if mark != last_mark and runs[-1][1][-1:].isdigit() and text[:1].isdigit():
            text = (mark or last_mark) + text  # 19 with a raised 99 is not 1999.
        runs.append((is_struck, _unescaped(text)))
        last_mark = mark
    text = ""
    for is_struck, alike in groupby(runs, key=itemgetter(0)):
        words = "".join(piece for _, piece in alike)
        gap = " " if text[-1:].strip() and words[:1].strip() else ""
        text += gap + (struck(words) if is_struck else words)
    return text


def _unescaped(text: str) -> str:
    return with_line_feeds(_ESCAPES.sub(_characters, text))


def _characters(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be")
