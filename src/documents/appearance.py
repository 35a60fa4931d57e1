"""How an HTML element looks, as far as that changes what its text says."""

import re
from typing import NamedTuple

from .html_tags import BLOCKS, Start

_DISPLAY = (
    dict.fromkeys((*BLOCKS, "body", "tbody", "thead", "tfoot", "option"), "block")
    | dict.fromkeys(("script", "style", "title", "template", "iframe", "desc"), "none")
    | dict.fromkeys(("img", "input", "button"), "inline-block")
    | {"tr": "table-row", "td": "table-cell", "th": "table-cell"}
)
# What a browser's own style sheet says.
_DEFAULTS = {name: {"text-decoration": "line-through"} for name in ("del", "s", "strike")} | {
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
    "small": {"font-size": "smaller"},
    "big": {"font-size": "larger"},
    "pre": {"white-space": "pre"},
    "a": {"color": "#0000ee"},
}
_LENGTH = re.compile(r"(?<![\w.#-])(-?(?:[0-9]*+\.)?[0-9]++)(px|pt|rem|em|%|in|cm|mm)?(?!\w)")
_RGB = re.compile(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(,0(?:\.0+)?)?\)")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "rem": 16, "in": 96, "cm": 37.8, "mm": 3.78}
_FONT_SIZES = dict(zip("1234567", ("10", "13", "16", "18", "24", "32", "48"), strict=True))
_SIDES = ("margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right")
_READ_FOR_SIGHT = ("display", "visibility", "opacity", "font-size", "color", "text-decoration")
_CAN_HIDE = ("clip", "clip-path", "transform", "scale", "filter", "mask", "content-visibility")
_SMALLEST_LEGIBLE = 2  # Pixels.
_OFF_SCREEN = -999


class Appearance(NamedTuple):
    display: str = "block"
    apart: bool = False  # It stays in the line, but there is room on either side of it.
    removed: bool = False  # Nothing inside it can be seen, whatever that asks for.
    visible: bool = True
    size: float = 16
    colour: str = "#000000"
    background: str | None = "#ffffff"  # None if it is a picture.
    struck: bool = False
    shift: str = "baseline"
    keeps_lines: bool = False
    quotes: int = 0
    in_doubt: bool = False  # A property that is not understood may hide it or add to it.

    @property
    def is_seen(self) -> bool:
        blends_in = self.colour in (self.background, "transparent")
        return self.visible and self.size >= _SMALLEST_LEGIBLE and not (self.removed or blends_in)


def appearance_of(tag: Start, declared: dict[str, str], parent: Appearance) -> Appearance:
    style = _DEFAULTS.get(tag.name, {}) | _from_attributes(tag) | declared
    style = {name: value for name, value in style.items() if value != "inherit"}
    display = style.get("display", _DISPLAY.get(tag.name, "inline"))
    in_a_row = parent.display.endswith(("flex", "grid")) or style.get("float", "none") != "none"
    shift = style.get("vertical-align", "baseline") if display == "inline" else "baseline"
    if style.get("position") == "relative" and display == "inline" and _pixels(style.get("top")):
        shift = "top"
    return Appearance(
        display=display,
        apart=in_a_row or display != "inline" or any(_pixels(style.get(s)) for s in _SIDES),
        removed=parent.removed or display == "none" or _is_out_of_sight(style, display),
        visible=style["visibility"] == "visible" if "visibility" in style else parent.visible,
        size=_size(style, parent.size),
        colour=_colour(style.get("color", parent.colour)),
        background=_background(style, parent.background),
        struck=parent.struck or "line-through" in style.get("text-decoration", ""),
        shift=parent.shift if shift == "baseline" and display == "inline" else shift,
        keeps_lines=style.get("white-space", "pre" if parent.keeps_lines else "").startswith("pre"),
        quotes=parent.quotes + (tag.name == "blockquote"),
        in_doubt=parent.in_doubt or any(map(_may_hide, style, style.values())),
    )


def _may_hide(name: str, value: str) -> bool:
    if name == "content":
        return bool(re.search(r"[\w(−-]", re.sub(r"none|normal|\\0*(?:a0|20)\b", "", value)))
    if name in _READ_FOR_SIGHT:
        return bool(re.search(r"(?:var|calc|min|max|clamp)\(", value))
    return name.removeprefix("-webkit-") in _CAN_HIDE and value not in ("none", "auto", "1")


def _from_attributes(tag: Start) -> dict[str, str]:
    given = {name: value.strip().lower() for name, value in tag.attributes().items()}
    style = {
        "display": "none" if "hidden" in given else None,
        "background": given.get("bgcolor"),
        "background-image": given.get("background"),
        "color": given.get({"font": "color", "body": "text"}.get(tag.name, "")),
        "font-size": _FONT_SIZES.get(given.get("size", "")) if tag.name == "font" else None,
    }
    return {name: value for name, value in style.items() if value}


def _is_out_of_sight(style: dict[str, str], display: str) -> bool:
    if _pixels(style.get("opacity")) == 0:
        return True
    moves = ["left", "top"] if style.get("position", "static") != "static" else []
    if any((_pixels(style.get(name)) or 0) <= _OFF_SCREEN for name in [*moves, "text-indent"]):
        return True
    # A line of text and a table's cell grow to fit, whatever size they are given.
    clips = any(style.get(name) == "hidden" for name in ("overflow", "overflow-x", "overflow-y"))
    if not clips or display == "inline" or display.startswith("table"):
        return False
    sizes = (_pixels(style.get(name)) for name in ("height", "max-height", "width", "max-width"))
    return any(size is not None and 0 <= size < _SMALLEST_LEGIBLE for size in sizes)


def _pixels(value: str | None, em: float = 16) -> float | None:
    """The largest of the lengths in `value`."""
    if not value:
        return None
    units = _PIXELS | {"em": em, "%": em / 100}
    lengths = (float(number) * units[unit] for number, unit in _LENGTH.findall(value))
    return max(lengths, key=abs, default=None)


def _size(style: dict[str, str], inherited: float) -> float:
    # In `font: 700 12px/0 Arial`, the size is the last length before the stroke.
    lengths = [each[0] for each in _LENGTH.finditer(style.get("font", "").partition("/")[0])]
    value = style.get("font-size") or "".join(lengths[-1:]) or style.get("font", "1em")
    size = _pixels({"smaller": "83%", "larger": "120%"}.get(value, value), inherited)
    return 16 if size is None else size


def _background(style: dict[str, str], behind: str | None) -> str | None:
    if style.get("background-image", "none") != "none" or style.get("position") == "absolute":
        return None
    colour = _colour(style.get("background", "none"))
    return behind if colour in ("none", "transparent") else colour


def _colour(value: str) -> str:
    """One spelling for each colour. What is not understood stays as it is."""
    if re.fullmatch("#[0-9a-f]{3}", value):
        return "#" + "".join(digit * 2 for digit in value[1:])
    found = _RGB.fullmatch(value.replace(" ", ""))
    if found:
        channels = "".join(f"{int(each):02x}" for each in found.group(1, 2, 3))
        return "transparent" if found[4] else f"#{channels}"
    return {"white": "#ffffff", "black": "#000000"}.get(value, value)
