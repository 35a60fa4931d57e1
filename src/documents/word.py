"""A Word file (.docx) as the text that its reader sees, with tracked changes accepted.

It is turned into HTML, so that tables and struck, raised or hidden text come out as in an e-mail.
"""

import html
import io
import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..plumbing.errors import InputError
from ..plumbing.parsing import check_original
from .html_text import html_text
from .office_zip import OfficeZip

_WHITE = "FFFFFF"
_OFF = ("0", "false", "off")
_DELETED = ("del", "moveFrom")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_NOT_READ = {
    "altChunk": "an embedded file",
    "object": "an embedded file",
    "chart": "a chart",
    "relIds": "a diagram",
    "oMath": "an equation",
    "sym": "a symbol",
    "commentReference": "a comment",
}
_LARGE_PICTURE = 12  # Square inches: more than a logo.
_UNITS_PER_INCH = 914_400
_BREAKS = re.compile(r"(?:(?:</?div>|<br>) *)+")
_BREAK_BETWEEN_DIGITS = re.compile(rf"(?<=\d) *{_BREAKS.pattern}(?=\d)")
_KEEPS_INDENT = "\uffff"  # Stands in an empty first cell. No XML can hold it.

Format = dict[str, str]  # A run's properties, such as {"strike": "1", "sz": "22"}.


class _Context(NamedTuple):
    """What a run takes from the paragraph, the cell and the table around it."""

    format: Format
    fill: str | None = _WHITE  # The colour behind it. None if that is not known.


def word_text(data: bytes) -> str:
    """Headers, the body, notes, and then footers. InputError says why there is no text."""
    file = OfficeZip("it", io.BytesIO(data), "a Word file", "Save it as .docx with no password")
    try:
        converter = _Converter(file)
        text = html_text(converter.whole()).replace(_KEEPS_INDENT, "")
    except (RecursionError, ValueError, KeyError) as error:
        raise file.damaged(error) from None
    if not text.strip():
        raise InputError("it has no text; for a scan, use an OCR tool such as Tesseract")
    return "\n\n".join([text, *map(check_original, sorted(converter.doubts))])


class _Converter:
    def __init__(self, file: OfficeZip):
        self._file = file
        self._main = dict(file.links("").values()).get("officeDocument", "word/document.xml")
        self._links = file.links(self._main)
        self._styles: dict[str, Element] = {}
        self._usual_style, self._defaults = "", Format()
        for each in self._elements("styles", "style", "rPrDefault"):
            if each.tag == "rPrDefault":
                self._defaults = _own_format(each)
                continue
            self._styles[_get(each, "styleId")] = each
            if _get(each, "type") == "paragraph" and _get(each, "default", "0") not in _OFF:
                self._usual_style = _get(each, "styleId")
        self._notes = {
            (f"{kind}Reference", _get(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in self._elements(f"{kind}s", kind)
        }
        self._cited: dict[Element, int] = {}  # Each note with its number.
        self.doubts: set[str] = set()

    def whole(self) -> str:
        body = next(self._file.elements(self._main, "body"), None)
        if body is None:
            raise ValueError("it has no body")
        top = _Context(self._defaults)
        middle = self._inside(body, top)
        for note, number in list(self._cited.items()):
            middle += f"<div>^{number}{self._inside(note, top)}</div>"
        parts = [
            *self._margins(body, "header", "hdr"),
            middle,
            *self._margins(body, "footer", "ftr"),
        ]
        return "<pre>" + "<div><br></div>".join(parts) + "</pre>"

    def _elements(self, kind: str, *tags: str) -> Iterable[Element]:
        part = dict(self._links.values()).get(kind)
        return self._file.elements(part, *tags) if part else ()

    def _margins(self, body: Element, kind: str, tag: str) -> list[str]:
        """Each header, or each footer, once. A file also keeps those that are switched off."""
        even = next(iter(self._elements("settings", "evenAndOddHeaders")), None)
        parts = []
        for section in body.iter("sectPr"):
            used = {"first": _is_on(section.find("titlePg")), "even": _is_on(even)}
            for reference in section.findall(f"{kind}Reference"):
                if used.get(_get(reference, "type"), True):
                    parts.append(self._links[_get(reference, "id")][1])
        margins = (each for part in dict.fromkeys(parts) for each in self._file.elements(part, tag))
        return list(dict.fromkeys(self._inside(each, _Context(self._defaults)) for each in margins))

    def _inside(self, parent: Element, context: _Context) -> str:
        return "".join(self._html(each, context) for each in parent)

    def _html(self, element: Element, context: _Context) -> str:
        tag = element.tag
        if tag in _DELETED or tag.endswith("Pr") or element.find("trPr/del") is not None:
            return ""
        fill = _fill(element.find(f"{tag}Pr/shd"))
        if fill or tag == "txbxContent":
            context = context._replace(fill=fill)
        if tag in _NOT_READ:
            self.doubts.add(f"{_NOT_READ[tag]} in it was not read")
            return " "
        if tag in _SIGNS:
            return _SIGNS[tag]
        match tag:
            case "t":
                return html.escape((element.text or "").replace("\n", " "))
            case "r":
                return self._run(element, context)
            case "p":
                style = _get(element.find("pPr/pStyle"), "val", self._usual_style)
                inner = self._inside(element, self._styled(context, style))
                return f"<div>{inner or '<br>'}</div>"
            case "tbl":
                # Its style may colour a row that has no fill of its own.
                context = self._styled(context, _get(element.find("tblPr/tblStyle"), "val"))
                return f"<table>{self._inside(element, context)}</table>"
            case "tr":
                return f"<tr>{_on_one_line(self._inside(element, context))}</tr>"
            case "tc":
                span = min(int(_get(element.find("tcPr/gridSpan"), "val", "1")), 63)
                return f"<td>{self._inside(element, context)}</td>" + "<td></td>" * (span - 1)
            case "AlternateContent":  # The same text box, in a new and in an old notation.
                return self._inside(element[0], context) if len(element) else ""
            case "footnoteReference" | "endnoteReference":
                note = self._notes[tag, _get(element, "id")]
                return f"^{self._cited.setdefault(note, len(self._cited) + 1)}"
            case "checkBox":
                return "☒" if _is_on(_state(element, "checked")) else "☐"
            case "ddList":
                entries = dict(enumerate(_get(each, "val") for each in element.iter("listEntry")))
                return html.escape(
                    entries.get(int(_get(_state(element, "result"), "val", "0")), "")
                )
            case "inline" | "anchor" | "shape" if _is_large_picture(element):
                self.doubts.add("a picture in it was not read")
        return self._inside(element, context)

    def _run(self, run: Element, context: _Context) -> str:
        context = self._styled(context, _get(run.find("rPr/rStyle"), "val"))
        format = context.format | _own_format(run)
        if format.get("vanish", "0") not in _OFF:
            return ""
        inner = self._inside(run, context)
        is_highlighted = format.get("highlight", "none") != "none"
        blends_in = format.get("color", "").upper() == context.fill and not is_highlighted
        is_tiny = format.get("sz") in ("0", "1", "2", "3", "4")  # In half points.
        if inner.strip() and (is_tiny or blends_in):
            self.doubts.add("some of its text is tiny, or of its background's colour")
        if format.get("strike", "0") not in _OFF or format.get("dstrike", "0") not in _OFF:
            inner = f"<del>{inner}</del>"
        if format.get("position", "0") != "0":
            inner = f"<span style='vertical-align: top'>{inner}</span>"
        shift = {"superscript": "sup", "subscript": "sub"}.get(format.get("vertAlign", ""))
        return f"<{shift}>{inner}</{shift}>" if shift else inner

    def _styled(self, context: _Context, name: str) -> _Context:
        """`context` under the style `name` and those that it is based on."""
        chain: list[Element] = []
        while name in self._styles and self._styles[name] not in chain:
            chain.append(self._styles[name])
            name = _get(chain[-1].find("basedOn"), "val")
        for style in reversed(chain):
            fill = None if any(map(_fill, style.iter("shd"))) else context.fill
            context = _Context(context.format | _own_format(style), fill)
        return context


def _on_one_line(row: str) -> str:
    """A row of values, with each cell on one line. Blocks of text side by side stay as they are."""
    cells = re.findall("<td>(.*?)</td>", row, re.DOTALL)
    heights = [
        sum(bool(re.sub("<[^>]*>", "", line).strip()) for line in _BREAKS.split(cell))
        for cell in cells
    ]
    if "<table>" in row or not any(heights) or (max(heights) > 1 and heights.count(1) < 2):
        return row
    # A space alone would make one number of 12 and 300.
    cells = [_BREAKS.sub(" ", _BREAK_BETWEEN_DIGITS.sub("; ", cell)) for cell in cells]
    cells[0] = cells[0] if heights[0] else _KEEPS_INDENT
    return "".join(f"<td>{cell}</td>" for cell in cells)


def _get(element: Element | None, name: str, default: str = "") -> str:
    """An attribute, whatever prefix its name has."""
    pairs = element.items() if element is not None else ()
    return next((value for key, value in pairs if key.rpartition(":")[2] == name), default)


def _own_format(owner: Element) -> Format:
    return {each.tag: _get(each, "val", "1") for each in owner.findall("rPr/*")}


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _get(switch, "val", "1") not in _OFF


def _fill(shading: Element | None) -> str | None:
    colour = _get(shading, "fill", "auto").upper()
    return None if colour in ("AUTO", _WHITE) else colour


def _state(form_field: Element, tag: str) -> Element | None:
    chosen = form_field.find(tag)
    return form_field.find("default") if chosen is None else chosen


def _is_large_picture(drawing: Element) -> bool:
    if drawing.find("imagedata") is not None:  # The old notation: width:300pt;height:4in.
        sides = re.findall(r"(?:width|height):([0-9.]+)(pt|in)", _get(drawing, "style"))
        inches = [float(size) / (72 if unit == "pt" else 1) for size, unit in sides]
        return len(inches) != 2 or inches[0] * inches[1] > _LARGE_PICTURE
    extent = drawing.find("extent")
    area = int(_get(extent, "cx", "0")) * int(_get(extent, "cy", "0")) / _UNITS_PER_INCH**2
    is_background = _get(drawing, "behindDoc", "0") not in _OFF
    return area > _LARGE_PICTURE and not is_background and drawing.find(".//blip") is not None
