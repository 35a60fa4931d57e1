"""How an HTML element looks, as far as that changes what its text says."""

import re
from typing import NamedTuple

from .colours import BLACK, WHITE, Colour, read_colour
from .html_tags import BLOCKS, StartTag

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
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "rem": 16, "in": 96, "cm": 37.8, "mm": 3.78}
_FONT_SIZES = dict(zip("1234567", ("10", "13", "16", "18", "24", "32", "48"), strict=True))
_SIDES = ("margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right")
_OFFSETS = ("left", "top", "right", "bottom")
_SIZES = ("height", "max-height", "width", "max-width")
_READ_FOR_SIGHT = ("display", "visibility", "opacity", "font-size", "text-decoration")
# Properties and tags whose effect is not worked out, and which can hide text.
_CAN_HIDE = ("clip", "clip-path", "filter", "mask", "content-visibility")
_CAN_MOVE = ("transform", "translate", "rotate", "scale", "zoom")
_SHOWN_IN_PART = ("details", "dialog", "select", "datalist", "video", "audio", "canvas", "defs")
_SMALLEST_LEGIBLE = 2  # Pixels.
_FAINTEST_LEGIBLE = 20  # Of a colour's 255 steps.
_OFF_SCREEN = -999
_FAR = 200  # Pixels. Text that is moved this far may have left the page.


class Appearance(NamedTuple):
    display: str = "block"
    apart: bool = False  # It stays in the line, but there is room on either side of it.
    removed: bool = False  # Nothing inside it can be seen, whatever that asks for.
    visible: bool = True
    size: float = 16
    colour: Colour | None = BLACK  # None if it is not understood.
    background: Colour | None = WHITE  # None for a picture, too.
    struck: bool = False
    shift: str = "baseline"
    keeps_lines: bool = False
    quotes: int = 0
    in_doubt: bool = False  # A property that is not understood may hide it or add to it.

    @property
    def contrast(self) -> float | None:
        """None if the text's colour is not known. Over a picture, any colour may show."""
        if self.colour and self.background:
            return self.colour.contrast(self.background)
        return 255 * self.colour.opacity if self.colour else None

    @property
    def is_seen(self) -> bool:
        is_legible = self.size >= _SMALLEST_LEGIBLE and self.contrast != 0
        return self.visible and is_legible and not self.removed

    @property
    def may_be_hidden(self) -> bool:
        return self.in_doubt or self.contrast is None or 0 < self.contrast < _FAINTEST_LEGIBLE


def appearance_of(tag: StartTag, declared: dict[str, str], parent: Appearance) -> Appearance:
    style = _DEFAULTS.get(tag.name, {}) | _from_attributes(tag) | declared
    style = {name: value for name, value in style.items() if value not in ("inherit", "unset")}
    display = style.get("display", _DISPLAY.get(tag.name, "inline"))
    in_a_row = parent.display.endswith(("flex", "grid")) or style.get("float", "none") != "none"
    shift = style.get("vertical-align", "baseline") if display == "inline" else "baseline"
    if style.get("position") == "relative" and display == "inline" and _pixels(style.get("top")):
        shift = "top"
    colour = _text_colour(style.get("color", "currentcolor"), parent.colour)
    is_doubtful = tag.name in _SHOWN_IN_PART or any(map(_may_hide, style, style.values()))
    return Appearance(
        display=display,
        apart=in_a_row or display != "inline" or any(_pixels(style.get(s)) for s in _SIDES),
        removed=parent.removed or display == "none" or _is_out_of_sight(style, display),
        visible=style["visibility"] == "visible" if "visibility" in style else parent.visible,
        size=_size(style, parent.size),
        colour=colour,
        background=_background(style, colour, parent.background),
        struck=parent.struck or "line-through" in style.get("text-decoration", ""),
        shift=parent.shift if shift == "baseline" and display == "inline" else shift,
        keeps_lines=style.get("white-space", "pre" if parent.keeps_lines else "").startswith("pre"),
        quotes=parent.quotes + (tag.name == "blockquote"),
        in_doubt=parent.in_doubt or is_doubtful or _may_be_out_of_sight(style, display),
    )


def _may_hide(name: str, value: str) -> bool:
    if name == "content":
        return bool(re.search(r"[\w(−-]", re.sub(r"none|normal|\\0*(?:a0|20)\b", "", value)))
    if name in _READ_FOR_SIGHT:
        return bool(re.search(r"(?:var|calc|min|max|clamp)\(", value))
    has_effect = value not in ("none", "auto", "normal", "initial", "1", "100%")
    return has_effect and name.removeprefix("-webkit-") in (*_CAN_HIDE, *_CAN_MOVE)


def _from_attributes(tag: StartTag) -> dict[str, str]:
    given = {name: value.strip().lower() for name, value in tag.attributes().items()}
    style = {
        "display": "none" if "hidden" in given else None,
        "background": given.get("bgcolor"),
        "background-image": given.get("background"),
        "color": given.get({"font": "color", "body": "text"}.get(tag.name, "")),
        "font-size": _FONT_SIZES.get(given.get("size", "")) if tag.name == "font" else None,
    }
    # In an attribute, a colour needs no #.
    return {name: re.sub("^(?=[0-9a-f]{6}$)", "#", value) for name, value in style.items() if value}


def _is_out_of_sight(style: dict[str, str], display: str) -> bool:
    if _pixels(style.get("opacity")) == 0:
        return True
    moves = ["left", "top"] if style.get("position", "static") != "static" else []
    if any((_pixels(style.get(name)) or 0) <= _OFF_SCREEN for name in [*moves, "text-indent"]):
        return True
    sizes = (_pixels(style.get(name)) for name in _SIZES)
    is_flat = any(size is not None and 0 <= size < _SMALLEST_LEGIBLE for size in sizes)
    return is_flat and _is_cropped(style, display)


def _may_be_out_of_sight(style: dict[str, str], display: str) -> bool:
    """Whether it is faint, or moved by an amount that only laying out the page could judge."""
    lengths = {name: _pixels(value) or 0 for name, value in style.items()}
    if 0 < lengths.get("opacity", 1) * 255 < _FAINTEST_LEGIBLE:
        return True
    is_placed = style.get("position", "static") != "static"
    if is_placed and any(abs(lengths.get(name, 0)) >= _FAR for name in _OFFSETS):
        return True
    if any(lengths[name] <= -_FAR for name in style if name.startswith(("margin", "text-indent"))):
        return True
    has_no_room = lengths.get("text-indent", 0) != 0 or _pixels(style.get("line-height")) == 0
    return display == "table-column" or (has_no_room and _is_cropped(style, display))


def _is_cropped(style: dict[str, str], display: str) -> bool:
    """A line of text and a table's cell grow to fit, whatever size they are given."""
    overflows = (style.get(name, "visible") for name in ("overflow", "overflow-x", "overflow-y"))
    grows = display == "inline" or display.startswith("table")
    return not grows and any(each not in ("visible", "initial") for each in overflows)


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


def _text_colour(value: str, inherited: Colour | None) -> Colour | None:
    return {"currentcolor": inherited, "initial": BLACK}.get(value, read_colour(value))


def _background(style: dict[str, str], text: Colour | None, behind: Colour | None) -> Colour | None:
    if style.get("background-image", "none") not in ("none", "initial"):
        return None
    if style.get("position") == "absolute":
        return None
    value = style.get("background", "none")
    colour = text if value == "currentcolor" else read_colour(value)
    if value in ("none", "initial") or (colour and colour.opacity == 0):
        return behind
    return colour if colour and colour.opacity == 1 else None
