"""Which figure a currency belongs to."""

import re
from functools import lru_cache
from typing import NamedTuple

from .currencies import sightings
from .languages import world
from .page import Page

_PRICE_NEXT = re.compile(r"[0-9][0-9,.' ]{0,20}?[.,][0-9]{2}(?![0-9]|[./-][0-9])")
_PRICE_LAST = re.compile(r"[.,][0-9]{2} \Z")


class Edges(NamedTuple):
    """The currencies that a number would touch, across one space or none."""

    before: dict[int, int]  # from where a number starts, to where the currency starts
    after: dict[int, int]  # from where a number ends, to where the currency ends
    ends: set[int]  # where each currency ends


@lru_cache(maxsize=1)
def currency_edges(page: Page) -> Edges:
    edges, text = Edges({}, {}, set()), page.folded
    for start, end, _ in sightings(page):
        left, right = start - (text[start - 1 : start] == " "), end
        if (
            text[end : end + 1] == "."
            and page.text[start:end] in world("currencies")["abbreviations"]
        ):
            right += 1
        right += text[right : right + 1] == " "
        edges.ends.add(end)
        lean = _lean(text, left, start, end, right)
        if lean >= 0:
            edges.before[end] = edges.before[right] = start
        if lean <= 0:
            edges.after[start] = edges.after[left] = end
    return edges


def _lean(text: str, left: int, start: int, end: int, right: int) -> int:
    """Between two figures: 1 for the next ("2 $15"), -1 for the last ("15€ 2"), 0 for either."""
    if not (text[left - 1 : left].isdigit() and text[right : right + 1].isdigit()):
        return 0
    if left == start or right == end:
        return (right == end) - (left == start)
    price_last = _PRICE_LAST.search(text, max(0, start - 4), start)
    return bool(_PRICE_NEXT.match(text, right)) - bool(price_last)
