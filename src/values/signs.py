"""Negative amounts as accountants print them: -5, -$5, 5.00- and (5.00)."""

import re

from .currency_edges import currency_edges
from .page import Page

_CENTS = re.compile(r"[.,][0-9]{2}\Z")
_NO_CENTS = re.compile(r"[.,] ?[-—]{1,2}(?![0-9a-z-])")
_TRAILING_MINUS = re.compile(r"-(?![0-9a-z$€£-])")
_OPENS = ("", " ", "\t", "\n", "(", "[", ":", "=", ";", "|", '"')


def signed(page: Page, start: int, end: int) -> tuple[int, int, tuple[int, ...]]:
    """The span of a figure with its sign, and the signs that it may have."""
    text, edges = page.folded, currency_edges(page)
    outer = edges.before.get(start, start)
    if text[outer - 1 : outer] not in ("-", "(") and "-" not in text[max(0, start - 1) : end + 1]:
        return start, end, (1,)
    cents = _CENTS.search(text, start, end)
    if text[start - 1 : start] == "-" and _is_minus(page, start - 1):
        return start - 1, end, (-1,)
    if outer < start and text[outer - 1 : outer] == "-" and _is_minus(page, outer - 1):
        return outer - 1, end, (-1,)
    if cents and _TRAILING_MINUS.match(text, end):
        return start, end + 1, (-1,)
    if text[outer - 1 : outer] + text[end : end + 1] != "()" or not (cents or outer < start):
        return start, end, (1,)
    if page.ends_line(end + 1) or page.before(outer - 1).rstrip().endswith(":"):
        return outer - 1, end + 1, (-1,)
    # In a sentence, brackets may as well hold an aside: "the fee ($50.00) is due".
    repeats_words = outer - 1 in edges.before
    return start, end, (1,) if repeats_words else (1, -1)


def no_cents_end(page: Page, end: int) -> int:
    """The end of the dash in "85,-", which stands for the cents and is no minus; or `end`."""
    found = _NO_CENTS.match(page.folded, end)
    return found.end() if found else end


def _is_minus(page: Page, dash: int) -> bool:
    """A dash that joins two things is no minus: ref-12, 3-5, 10 €-12 €."""
    currency = currency_edges(page).before.get(dash)
    if currency is not None and page.folded[dash - 1] != " ":
        return not page.before(currency).rstrip()[-1:].isdigit()
    return page.folded[dash - 1 : dash] in _OPENS
