"""The visible sheets of an .xlsx workbook, as rows of text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from ..plumbing.errors import InputError
from ..plumbing.parsing import with_line_feeds
from .cell_formats import BUILT_IN, StruckCell, UnusableCell, shown_number
from .delimited import Record
from .html_text import struck
from .office_zip import MAX_UNPACKED_BYTES, OfficeZip

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_COLUMNS = 16_384  # A worksheet's width.
MAX_CELLS = 20_000_000  # In a sheet, with the empty ones to the left of a filled one.

_REMEDY = 'Save it again as .xlsx with no password, or as "CSV UTF-8"'
_TRUE = ("1", "true")
_SHIFT_MARKS = {"superscript": "^", "subscript": "_"}  # As in a message's HTML.
_RANGE = re.compile("[A-Z]{1,3}([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})")
_COLUMN = re.compile("[A-Z]{1,3}(?=[0-9])")
_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")  # How a carriage return, for one, is stored.


class MergedCells(NamedTuple):
    """Cells that are merged down over several rows. Only the first holds the value."""

    name: str
    column: int  # From 0.
    top: int
    bottom: int


class _CellStyle(NamedTuple):
    number_format: str = ""
    is_struck: bool = False


# Pieces of a cell's text, each struck or not. With None, the cell's own font decides.
Runs = tuple[tuple[bool | None, str], ...]


class Workbook:
    def __init__(self, name: str, file: IO[bytes]):
        self.name = name
        self._zip = OfficeZip(name, file, "a workbook", _REMEDY)
        main = dict(self._zip.links("").values()).get("officeDocument", "xl/workbook.xml")
        links = self._zip.links(main)
        self.sheets: dict[str, str] = {}  # Each visible sheet's part, by its name.
        self._from_1904 = self._uncalculated = False
        for each in self._zip.elements(main, "sheet", "workbookPr", "calcPr"):
            self._from_1904 |= each.get("date1904") in _TRUE
            self._uncalculated |= each.get("fullCalcOnLoad") in _TRUE
            link = next((value for key, value in each.items() if key.endswith(":id")), "")
            kind, part = links.get(link, ("", ""))
            if kind == "worksheet" and each.get("state", "visible") == "visible":
                self.sheets[each.get("name", "")] = part
        parts = dict(links.values())
        self._styles = self._read_styles(parts["styles"]) if "styles" in parts else {}
        strings = (
            self._zip.elements(parts["sharedStrings"], "si") if "sharedStrings" in parts else ()
        )
        try:
            self._strings = [_runs(each) for each in strings]
        except ValueError as error:
            raise self._zip.damaged(error) from None

    def only(self, sheets: Sequence[str], having: str) -> str:
        """The one of `sheets`. To take the first of several would lose the others in silence."""
        if len(sheets) > 1:
            raise InputError(
                f"{self.name}: the sheets {sheets[0]!r} and {sheets[1]!r} both have {having}: "
                "put the rows on one sheet, or hide those that are not to be read"
            )
        return sheets[0]

    def rows(
        self, sheet: str, on_merge: Callable[[MergedCells], None] = lambda _: None
    ) -> Iterator[Record]:
        """Each row's number, and its cells up to the last filled one. Merges come after them."""
        number = count = characters = 0
        for row in self._zip.elements(self.sheets[sheet], "row", "mergeCell"):
            if row.tag == "mergeCell":
                span = _RANGE.fullmatch(row.get("ref", ""))
                if span and span[1] != span[2]:
                    on_merge(MergedCells(span[0], _column(span[0]) - 1, int(span[1]), int(span[2])))
                continue
            try:
                number, cells = int(row.get("r", number + 1)), self._cells(row)
            except (ValueError, LookupError, ArithmeticError):
                raise self._zip.damaged(f"sheet {sheet!r}, after row {number}") from None
            # A small file can name one long string, or one far column, a million times.
            count, characters = count + len(cells), characters + sum(map(len, cells))
            if count > MAX_CELLS or characters > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{self.name}: sheet {sheet!r} is over the limit of {MAX_CELLS:,} cells "
                    f"or {MAX_UNPACKED_BYTES >> 20} MiB of text: split it"
                )
            yield number, cells

    def _read_styles(self, part: str) -> dict[str, _CellStyle]:
        """By the number with which a cell names its style."""
        codes = dict(BUILT_IN)
        struck_fonts: set[str] = set()
        styles: list[Element] = []
        for table in self._zip.elements(part, "numFmts", "fonts", "cellXfs"):
            if table.tag == "numFmts":
                codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in table}
            elif table.tag == "fonts":
                struck_fonts = {str(number) for number, font in enumerate(table) if _strikes(font)}
            else:
                styles = list(table)
        return {
            str(number): _CellStyle(
                codes.get(style.get("numFmtId", ""), ""), style.get("fontId") in struck_fonts
            )
            for number, style in enumerate(styles)
        }

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        column = 0
        for cell in row.findall("c"):
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if column > MAX_COLUMNS:
                raise ValueError(column)
            if text := self._text(cell, self._styles.get(cell.get("s", "0"), _CellStyle())):
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        return cells

    def _text(self, cell: Element, style: _CellStyle) -> str:
        kind, number = cell.get("t"), cell.findtext("v")
        if kind == "inlineStr":
            string = cell.find("is")
            return "" if string is None else _joined(_runs(string), style.is_struck)
        if kind == "s" and number:
            return _joined(self._strings[int(number)], style.is_struck)
        value = self._value(cell, style.number_format)
        return (
            StruckCell(value) if style.is_struck and not isinstance(value, UnusableCell) else value
        )

    def _value(self, cell: Element, number_format: str) -> str:
        kind, value, formula = cell.get("t", "n"), cell.findtext("v", ""), cell.findtext("f")
        if formula is not None:
            # A library that writes a formula leaves its result out, or puts 0 for it.
            missing = not value and (kind != "str" or cell.find("v") is None)
            if missing or (value == "0" and self._uncalculated):
                fix = "has no saved result: open the workbook in a spreadsheet, and save it"
                return UnusableCell(f"={formula}", fix)
        if not value or kind == "str":
            return _unescaped(value)
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "e":
            return UnusableCell(value, "is a formula's error: correct it, or empty the cell")
        if kind == "d":
            return re.sub(r"T00:00:00[.0]*Z?$", "", value)
        return shown_number(value, number_format, self._from_1904)


def _column(reference: str) -> int:
    """1 for A7, and 28 for AB7."""
    found = _COLUMN.match(reference)
    if not found:
        raise ValueError(reference)
    column = 0
    for letter in found[0]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return column


def _strikes(font: Element) -> bool:
    strike = font.find("strike")
    return strike is not None and strike.get("val", "1") in _TRUE


def _runs(string: Element) -> Runs:
    """Its own text and that of its runs, without the phonetic guides that East Asian text has."""
    runs: list[tuple[bool | None, str]] = [(None, _unescaped(string.findtext("t", "")))]
    last_mark = ""
    for run in string.findall("r"):
        text, font, shift = run.findtext("t", ""), run.find("rPr"), run.find("rPr/vertAlign")
        mark = "" if shift is None else _SHIFT_MARKS.get(shift.get("val", ""), "")
        if mark != last_mark and runs[-1][1][-1:].isdigit() and text[:1].isdigit():
            text = (mark or last_mark) + text  # 19 with a raised 99 is not 1999.
        runs.append((None if font is None else _strikes(font), _unescaped(text)))
        last_mark = mark
    return tuple(run for run in runs if run[1])


def _joined(runs: Runs, cell_is_struck: bool) -> str:
    """((None, "500"), (False, "450")) in a struck cell gives "~~500~~ 450"."""
    text = ""
    for is_struck, alike in groupby(runs, lambda run: cell_is_struck if run[0] is None else run[0]):
        pieces = [piece for _, piece in alike]
        words = "".join(pieces)
        if is_struck and len(pieces) == len(runs):
            return StruckCell(words.strip())
        gap = " " if text[-1:].strip() and words[:1].strip() else ""
        text += gap + (struck(words) if is_struck else words)
    return text


def _unescaped(text: str) -> str:
    return with_line_feeds(_ESCAPES.sub(_characters, text))


def _characters(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be")
