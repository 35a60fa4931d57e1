"""Decides which figure a currency belongs to: the $ of "2 $15" goes with the 15."""

import re
from functools import lru_cache
from typing import NamedTuple

from .currencies import currency_spans
from .folded_text import FoldedText
from .languages import world

_PRICE_NEXT = re.compile(r"[0-9][0-9,.' ]{0,20}?[.,][0-9]{2}(?![0-9]|[./-][0-9])")
_PRICE_LAST = re.compile(r"[.,][0-9]{2} \Z")


class Edges(NamedTuple):
    """The currencies that a number would touch, across one space or none."""

    before: dict[int, int]  # from where a number starts, to where the currency starts
    after: dict[int, int]  # from where a number ends, to where the currency ends
    ends: set[int]  # where each currency ends


@lru_cache(maxsize=1)
def currency_edges(doc: FoldedText) -> Edges:
    edges, text = Edges({}, {}, set()), doc.folded
    for start, end, _ in currency_spans(doc):
        left = start - 1 if text[start - 1 : start] == " " else start
        right = end
        is_abbreviation = doc.text[start:end] in world("currencies")["abbreviations"]
        if is_abbreviation and text.startswith(".", right):
            right += 1
        if text.startswith(" ", right):
            right += 1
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
    # It goes with the figure that it touches, or else with the one that has cents.
    to_last, to_next = left == start, right == end
    if not (to_last or to_next):
        to_last = bool(_PRICE_LAST.search(text, max(0, start - 4), start))
        to_next = bool(_PRICE_NEXT.match(text, right))
    return int(to_next) - int(to_last)
