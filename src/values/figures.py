"""Numbers written in digits: where each starts and ends, and what its marks may mean."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from .currency_edges import currency_edges
from .folded_text import FoldedText
from .languages import vocabulary
from .non_numbers import reference_end, without_references

_PLAIN = r"[0-9]*+(?:[.,'][0-9]++)*+"
_SPACED = r"[0-9]{0,2}(?:[ ][0-9]{3}){1,5}(?:[.,][0-9]{1,6}+)?(?![0-9]|[.,:'][0-9])"
_FIGURE = re.compile(rf"[0-9](?:(?<!0){_SPACED}|{_PLAIN})")
_NEXT_COLUMN = re.compile(rf"[ \t]{{1,40}}([0-9](?:{_SPACED}|{_PLAIN}))")
_CENTS_ONLY = re.compile(r"[0-9]++[.,][0-9]{2}")
_STRAY_SPACE = re.compile(r"[.,] [0-9]{2}(?![0-9])")
_CONVENTIONS = {
    mark: re.compile(
        rf"([0-9]*+|[1-9][0-9]{{0,2}}([{other}' ])[0-9]{{3}}(?:\2[0-9]{{3}})*"
        rf"|[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}})(?:[{mark}]([0-9]++))?"
    )
    for mark, other in ((".", ","), (",", "."))
}
_PRICES = re.compile(r"(?<![0-9.,])(?<![0-9] (?=[0-9]{3}\.))[0-9]{3}\.[0-9]{2}(?![0-9])")
# A quantity beside a price that no grouping explains, or thousands written without a space.
_SPACE_IS_A_GAP = re.compile(
    r"(?<![0-9.,])(?:[0-9]{1,3} [0-9]{1,2}|[0-9]{4,9}|[0-9]{1,3},[0-9]{3})\.[0-9]{2}(?![0-9.])"
)
_SPACE_GROUPS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2} 0[0-9]{2}\.[0-9]{2}(?![0-9])")

# Start, end, and the value under each decimal mark that fits.
Figure = tuple[int, int, dict[str, Decimal]]


def figures(doc: FoldedText) -> Iterator[Figure]:
    text, position = without_references(doc), 0
    while found := _FIGURE.search(text, position):
        start, end = found.span()
        if " " in found[0] and _is_two_columns(doc, start, end):
            end = text.index(" ", start)
        position = reference_end(doc, text, start, end)
        if position:
            continue
        if stray := _STRAY_SPACE.match(text, end):
            end = stray.end() if _is_lone_price(doc, start, stray.end()) else end
        position = end
        if text[start - 1 : start] in (".", ",") and _starts_with_mark(doc, start - 1, end):
            start -= 1
        elif text[start - 2 : start] == " ," and end - start == 2 and text[start:end].isdigit():
            # In "Total ,65" the comma is a decimal mark, or has strayed from its word.
            yield start, end, figure_values(text[start:end]) | figure_values(text[start - 1 : end])
            continue
        if values := figure_values(text[start:end].replace(". ", ".").replace(", ", ",")):
            yield start, end, values


def figure_values(figure: str) -> dict[str, Decimal]:
    """The value of digits and their marks under each decimal mark that fits."""
    if figure.isdigit():
        return dict.fromkeys(_CONVENTIONS, Decimal(figure))
    if _CENTS_ONLY.fullmatch(figure):
        return {figure[-3]: Decimal(figure.replace(",", "."))}
    values = {}
    for mark, convention in _CONVENTIONS.items():
        if parts := convention.fullmatch(figure):
            whole = "".join(filter(str.isdigit, parts[1]))
            values[mark] = Decimal(f"{whole}.{parts[3] or ''}")
    return values


def _starts_with_mark(doc: FoldedText, mark: int, end: int) -> bool:
    """As in ".75" and ",65 €", but not in "No.75" or at the end of a row of dots."""
    previous = doc.folded[mark - 1 : mark]
    if previous not in " \t\n-(:" and unicodedata.category(previous) != "Sc":  # a currency's sign
        return False
    if doc.folded[mark] == ".":
        return True
    # A comma may also have strayed from the word or figure before it.
    edges = currency_edges(doc)
    priced = mark in edges.before or end in edges.after
    opens = doc.before(mark).rstrip()[-1:] in ("", ":", "-")
    return doc.text[mark] == "," and doc.folded[mark + 1 : end].isdigit() and (priced or opens)


def _is_lone_price(doc: FoldedText, start: int, end: int) -> bool:
    """Web shops set the cents apart, so "$119. 95" is one price where it is all there is."""
    edges = currency_edges(doc)
    first, last = edges.before.get(start, start), edges.after.get(end, end)
    alone = doc.before(first).rstrip()[-1:] in ("", ":") and doc.ends_line(last)
    return alone and (first, last) != (start, end)


def _is_two_columns(doc: FoldedText, start: int, end: int) -> bool:
    """Whether the first space in "1 160.00" is a gap after a quantity."""
    space = doc.folded.index(" ", start)
    quantity, price = doc.folded[start:space], doc.folded[space + 1 : end]
    edges = currency_edges(doc)
    if end in edges.after and doc.word_before(start) in vocabulary("numbering"):
        return True  # "n° 12 350 euros"
    if doc.text[space] != " " or price[0] == "0" or start in edges.before or price[-3].isdigit():
        return False
    if following := _NEXT_COLUMN.match(doc.folded, end):
        totals = figure_values(following[1][:24]).values()
        if any(int(quantity) * each in totals for each in figure_values(price).values()):
            return True
    # Those who write a decimal comma group with spaces; those who write a point seldom do.
    if price[-3] != "." or end in edges.after:
        return False
    prices = _prices_in_columns(doc)
    in_row = following or doc.before(start).rstrip()[-1:].isdigit()
    return prices is not None and bool(in_row or price in prices)


@lru_cache(maxsize=1)
def _prices_in_columns(doc: FoldedText) -> frozenset[str] | None:
    """The three-digit prices that stand alone, or None if spaces may group digits here."""
    if _SPACE_GROUPS.search(doc.folded) or not _SPACE_IS_A_GAP.search(doc.folded):
        return None
    return frozenset(_PRICES.findall(doc.folded))
