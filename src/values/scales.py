"""Reads the scale that multiplies a figure, as in 45k, 1,5 Mio., 3.5 lakh and 480 TEUR."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .currencies import currency_spans
from .currency_edges import currency_edges
from .folded_text import FoldedText
from .languages import either, languages, sizes
from .number_word_tables import word_tables

_NEXT_WORD = re.compile(r"( ?|-(?=[a-z]{4}))([^\W\d_]++)(?![0-9'])")
_MIXED_WORD = re.compile(r"( ?)([a-z]++)(?![0-9'])")  # "45k円"
# Between a scale and its currency: "1,5 Mio. €", "2 millions d'euros".
_LINK_TO_CURRENCY = re.compile(r"\.| [a-z]'| [a-z]{2} ")
_RUPEES = re.compile(r"(?:₹|₨|rs\.?|inr) ?\Z")
_THREE_ZEROS = re.compile(r"(?:[$€£]'?|[ (]')000s?(?![0-9.,])")
_HEADING = re.compile(r"(?:\b(?:in|en|w) |\()(?=([a-z]{3,}+))")
_CLOSING = re.compile(r"\.? ?(?:of |de |d')?")
_HEADING_END = re.compile(r"\.?[ \t\r]*+(?:[):|\n]|, except)")
_FIGURE_NEXT = re.compile(r" ?[-(]?[0-9]")
_FIGURE_LAST = re.compile(r"[0-9]\)? ?[a-z]{0,3}\Z")
_CRORE = 10_000_000


class Scaled(NamedTuple):
    """`factors` holds 1 too where the letters may be no scale."""

    factors: tuple[int, ...]
    end: int


def scale_of(doc: FoldedText, start: int, end: int) -> Scaled:
    """The scale of the figure from `start` to `end`, and where the two end."""
    found = _prefix_after().match(doc.folded, end)
    if found and found.end() in currency_edges(doc).after:
        return Scaled(_prefix_factors(doc, found[1], found.end()), found.end())
    if prefix := prefix_before(doc, start):
        return Scaled(_prefix_factors(doc, prefix, currency_edges(doc).before[start]), end)
    word = _MIXED_WORD.match(doc.folded, end) or _NEXT_WORD.match(doc.folded, end)
    if word and word[2] == "cr" and _RUPEES.search(doc.before(start)):
        return Scaled((_CRORE, 1), end)  # or a credit
    if not word or word[2] not in _scales():
        return Scaled((1,), end)
    factors, needs_money = _scales()[word[2]]
    if word.end() in currency_edges(doc).after:  # The T of "480 T EUR" is a German thousand.
        factors = tuple(dict.fromkeys((*sizes("currency_prefixes").get(word[2], ()), *factors)))
    printed = doc.text[word.start(2) : word.end()]
    sure = not needs_money and (len(printed) > 1 or word[0] == printed)
    if sure or is_money(doc, start, word.end()):
        return Scaled(factors, word.end())
    # "5 m", "40mm" and "2 T" are measures; "4K" may be a screen, and "5m" either.
    if needs_money and (printed.lower() == "t" or (printed.islower() and word[0] != "m")):
        return Scaled((1,), end)
    return Scaled((*factors, 1), word.end())


def _prefix_factors(doc: FoldedText, prefix: str, currency: int) -> tuple[int, ...]:
    """T$ and B$ are also the dollars of Tonga and the Bahamas."""
    factors = sizes("currency_prefixes")[prefix]
    return (*factors, 1) if prefix + doc.folded[currency] in ("t$", "b$") else factors


def declared_scales(doc: FoldedText) -> list[Scaled]:
    """The scales that have no figure of their own, and so may head the figures that follow."""
    zeros = _THREE_ZEROS.finditer(doc.folded) if "000" in doc.folded else ()
    found = [Scaled((1000,), each.end()) for each in zeros]
    return sorted([*found, *_in_words(doc), *_in_currencies(doc)], key=lambda each: each.end)


def _in_words(doc: FoldedText) -> Iterator[Scaled]:
    """As in "(in thousands)" and "in Mio. €"."""
    if _scales().keys().isdisjoint(doc.words):
        return
    for heading in _HEADING.finditer(doc.folded):
        word, end = heading[1], heading.end(1)
        closing = _CLOSING.match(doc.folded, end)
        priced = closing is not None and closing.end() in currency_edges(doc).after
        if word in _scales() and (priced or _HEADING_END.match(doc.folded, end)):
            yield Scaled(_scales()[word][0], end)


def _in_currencies(doc: FoldedText) -> Iterator[Scaled]:
    """As in "TEUR", "£m" and "(USD million)"."""
    for start, end, _ in currency_spans(doc):
        if _FIGURE_LAST.search(doc.before(start)) or _FIGURE_NEXT.match(doc.folded, end):
            continue
        word = _MIXED_WORD.match(doc.folded, end)
        if prefix := prefix_before(doc, end):
            yield Scaled(sizes("currency_prefixes")[prefix], end)
        elif word and word[2] in _scales():
            glued = not word[1]
            if glued or _HEADING_END.match(doc.folded, word.end()):
                yield Scaled(_scales()[word[2]][0], word.end())


def prefix_before(doc: FoldedText, start: int) -> str:
    """The "t" of "TEUR 480", given where the figure starts."""
    currency = currency_edges(doc).before.get(start)
    if currency is None or not doc.folded[currency - 1 : currency].isalpha():
        return ""
    letters = doc.word_before(currency)
    glued = doc.folded.endswith(letters, 0, currency)
    # In "5k€ 20" the letter belongs to the other figure.
    taken = doc.before(currency - len(letters))[-1:].isdigit()
    return letters if glued and not taken and letters in sizes("currency_prefixes") else ""


def is_money(doc: FoldedText, start: int, end: int) -> bool:
    """Whether a currency stands beside the number from `start` to `end`."""
    edges = currency_edges(doc)
    if start in edges.before or end in edges.after:
        return True
    if doc.folded[start] in "-(" and (start + 1 in edges.after or _ends_in_currency(doc, end)):
        return True
    link = _LINK_TO_CURRENCY.match(doc.folded, end)
    if not link or link.end() not in edges.after:
        return False
    last_word = re.split(r"[\W\d]", doc.before(end))[-1]
    return last_word in _scales() or ("'" in link[0] and doc.folded[end - 1] == "0")


def _ends_in_currency(doc: FoldedText, end: int) -> bool:
    """As in "(88,15 €)"."""
    return doc.folded[end - 1] == ")" and end - 1 in currency_edges(doc).ends


@cache
def _prefix_after() -> re.Pattern[str]:
    return re.compile(rf" ?({either(sizes('currency_prefixes'))})(?=[^\s.,])")


@cache
def _scales() -> dict[str, tuple[tuple[int, ...], bool]]:
    """Each word's factors, and whether it is surely a scale only in an amount of money."""
    scales = {word: (factors, False) for word, factors in sizes("scales").items()}
    for table in word_tables():
        scales |= {word: ((size,), False) for word, size in table.large.items() if size >= 1000}
    for file in languages().values():
        for key, needs_money in (("abbreviations", False), ("money_abbreviations", True)):
            scales |= {word: ((size,), needs_money) for word, size in file["numbers"][key].items()}
    return scales
