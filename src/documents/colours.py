"""CSS colours as numbers, to tell whether text stands out from what is behind it."""

import re
import tomllib
from functools import cache
from typing import NamedTuple

from ..plumbing.paths import CONFIGS

_HEX = re.compile("#([0-9a-f]{6}|[0-9a-f]{8})")
_RGB = re.compile(r"rgba?\( *(\d{1,3})[ ,]+(\d{1,3})[ ,]+(\d{1,3})(?:[ ,/]+(\d?\.?\d+))? *\)")


class Colour(NamedTuple):
    red: int
    green: int
    blue: int
    opacity: float = 1

    def contrast(self, behind: "Colour") -> float:
        """From 0, where it cannot be told from `behind`, to 255."""
        return self.opacity * max(abs(a - b) for a, b in zip(self[:3], behind[:3], strict=True))


BLACK, WHITE = Colour(0, 0, 0), Colour(255, 255, 255)


def read_colour(value: str) -> Colour | None:
    """`red`, `#f00` and `rgb(255 0 0)` are one. None for what is not understood."""
    value = _named().get(value, value)
    if re.fullmatch("#[0-9a-f]{3,4}", value):
        value = "#" + "".join(digit * 2 for digit in value[1:])
    if found := _HEX.fullmatch(value):
        red, green, blue, opacity = bytes.fromhex(found[1].ljust(8, "f"))
        return Colour(red, green, blue, opacity / 255)
    if found := _RGB.fullmatch(value):
        return Colour(int(found[1]), int(found[2]), int(found[3]), float(found[4] or 1))
    return None


@cache
def _named() -> dict[str, str]:
    return tomllib.loads((CONFIGS / "colours.toml").read_text("utf-8"))
