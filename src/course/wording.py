"""Laying the course's text out for a terminal or a plain file."""

import textwrap
from functools import lru_cache

from ..report.table import WIDTH

_WRAPPER = textwrap.TextWrapper(WIDTH - 2, break_on_hyphens=False)  # Room for a worksheet's "# ".
_filled = lru_cache(maxsize=256)(_WRAPPER.fill)  # A class's feedback repeats the same sentences.


def folded(text: str) -> str:
    """Sentences wrapped to the page. An indented line is data, and stays as it is."""
    return "\n".join(
        line if line.startswith(" ") or len(line) <= _WRAPPER.width else _filled(line)
        for line in text.split("\n")
    )
