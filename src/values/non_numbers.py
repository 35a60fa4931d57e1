"""Tells which digits are no number: those of dates, times, phone numbers and identifiers."""

import re
from functools import cache

from .currency_edges import currency_edges
from .date_shapes import date_shapes
from .folded_text import FoldedText
from .languages import entries, is_in_its_language, languages_of, vocabulary, world
from .scales import scale_of

_CONTACT = re.compile(r"(?:[ .:#]|n[or°º]\b){0,8}+(\+?\(?[0-9](?:[0-9]|[ ./()-]{1,2}[0-9]){5,24}+)")
_DIALLED = re.compile(
    r"""(?: 0[0-9]([ .-])[0-9]{2}(?:\1[0-9]{2}){3}                      # 06 12 34 56 78
      | (?<=\+)[0-9]{1,3}(?:[ ]?\([0-9]{1,4}\))?(?:[ .-]?[0-9]){8,12}   # +48 601 234 567
      | 0[0-9]{1,4}\)?(?:[ /-][0-9]{3,8}){1,3}(?<=[0-9 /-]{9})          # 020 7946 0958
      | (?<=\()[0-9]{3}\)[ ]?[0-9]{3}[ -][0-9]{4}                       # (555) 010-4567
      | [0-9]{4}(?:[ ][0-9]{4}){3,6}                                    # a card or an account
      | [0-9]{1,2}[ ]?h[ ]?[0-5][0-9]                                   # 14 h 30
      | [0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]++)?)?             # 20:17
    )(?![0-9]|[.,][0-9])""",
    re.VERBOSE,
)
_IBAN = re.compile(r"(?<=\b[a-z]{2})[0-9]{2} [0-9a-z]{4}(?: [0-9]{4}){2,6}(?: [0-9]{1,3}\b)?")
_CODE = re.compile(r"[0-9a-z]++(?:[-/_][0-9a-z]++|[.,:][0-9]++)*+")
_CODE_GOES_ON = re.compile(r"(?:[-/_][a-z]{1,8}+){1,4}+[-/_]?[0-9]|_[0-9a-z]|@[a-z]|-[a-z]\b")
_SECOND = re.compile(r"([-/])([0-9]++(?:[.,][0-9]++)*+)")
_THIRD = re.compile(r"[-/_][0-9A-Z]")
DAY_AND_MONTH = re.compile(
    r"(?:0?[1-9]|[12][0-9]|3[01])(?:\.(?:0[1-9]|1[0-2])\.|/(?:0[1-9]|1[0-2]))(?![0-9/])"
)
_LETTERS = re.compile("[a-z]++")
_HOUR = re.compile(r"[0-9]{1,2}(?:\.[0-5][0-9])?")
_CLOCK_WORD = re.compile(r" ?([a-z][a-z.']{0,6}[a-z])")
_PRICE = re.compile(r"[.,][0-9]{2}\Z")
_TYPED_EUROS = re.compile(r"e(?: *+(?:[.,;!?)\n]|\Z)| ([a-z]++))")
_NAME_BEFORE = re.compile(r"[A-Z]\w++ \Z")  # "Paris 17e"
_CITED_YEAR = re.compile(r"(?:1[6-9]|20)[0-9]{2}[a-z](?![^\W_]|[-/_][^\W_])")  # "Lee 2011b"
_MOST_DIGITS = 18


def without_references(doc: FoldedText) -> str:
    """The folded text with its dates and its labelled phone numbers struck out."""
    spans = [(shape.start, shape.end) for shape in date_shapes(doc)]
    for start, label in doc.places(vocabulary("contacts")):
        found = _CONTACT.match(doc.folded, start + len(label))
        if found and _is_contact(doc, found):
            spans.append(found.span(1))
    pieces, reached = [], 0
    for start, end in sorted(spans):
        start = max(start, reached)
        pieces += [doc.folded[reached:start], "~" * (end - start)]
        reached = max(end, reached)
    return "".join(pieces) + doc.folded[reached:]


def _is_contact(doc: FoldedText, found: re.Match[str]) -> bool:
    """Not a price ("Mobile 1299.00"), nor a number whose own shape tells better where it ends."""
    if found.end() in currency_edges(doc).after or _DIALLED.match(doc.folded, found.start(1)):
        return False
    return sum(map(str.isdigit, found[1])) > (7 if "." in found[1] else 6)


def reference_end(doc: FoldedText, text: str, start: int, end: int) -> int:
    """Where the reference that holds the figure at `start` ends; 0 if it is a number."""
    if found := _DIALLED.match(text, start) or _IBAN.match(text, start):
        return found.end()
    found = DAY_AND_MONTH.match(text, start)
    if found and is_day_and_month(doc, found):
        return found.end()
    figure = text[start:end]
    if len(figure) > 2 * _MOST_DIGITS:
        return end
    padded = figure[0] == "0" and figure.isdigit() and len(figure) > 6
    if (
        padded
        or (len(figure) > _MOST_DIGITS and figure.isdigit())
        or _follows_code(doc, text, start, figure)
        or _starts_code(doc, text, end, figure)
        or (_HOUR.fullmatch(figure) and is_hour(doc, end, int(figure.partition(".")[0])))
    ):
        code = _CODE.match(text, start)
        return code.end() if code else end
    return 0


def is_day_and_month(doc: FoldedText, found: re.Match[str]) -> bool:
    """As in "le 15/10" and "bis 15.07."; with no such word, "15.07." is a price and a full stop."""
    key = "dates.cues_without_year" if "." in found[0] else "dates.cues"
    return found[0].startswith("0") or doc.word_before(found.start()) in vocabulary(key)


def is_hour(doc: FoldedText, end: int, hour: int) -> bool:
    """As in "8 pm" or "acht Uhr". In German, "am" is no clock word."""
    word = _CLOCK_WORD.match(doc.folded, end)
    return word is not None and hour <= 24 and is_in_its_language(doc, word[1], "clock")


def _follows_code(doc: FoldedText, text: str, start: int, figure: str) -> bool:
    last, second_last = text[start - 1 : start], text[start - 2 : start - 1]
    if "a" <= last <= "z":
        if start in currency_edges(doc).before:
            return False
        word = doc.word_before(start)
        return word != "x" and not (len(word) > 2 and _PRICE.search(figure))
    if last in ("-", "/", "_") and "a" <= second_last <= "z":
        priced = start - 1 in currency_edges(doc).before or _PRICE.search(figure)
        return not priced and doc.text[start - 1] == last
    # The zone of a time: +0100.
    return last in ("+", "-", "/") and figure[0] == "0" and figure.isdigit() and figure != "0"


def _starts_code(doc: FoldedText, text: str, end: int, figure: str) -> bool:
    if letters := _LETTERS.match(text, end):
        if scale_of(doc, end - len(figure), end).end > end:
            return False
        if end in currency_edges(doc).after or letters[0] == "x" or _PRICE.search(figure):
            return False
        if _CITED_YEAR.match(doc.text, end - len(figure)):
            return False
        if len(figure) > 1 and _has_typed_euros(doc, end - len(figure), end):
            return False
        return letters[0] not in _suffixes() or text[letters.end() : letters.end() + 1].isdigit()
    if second := _SECOND.match(text, end):
        goes_on = _THIRD.match(doc.text, second.end())
        return bool(goes_on) or not _is_pair(figure, second[1], second[2])
    return bool(_CODE_GOES_ON.match(text, end)) and not _PRICE.search(figure)


def _has_typed_euros(doc: FoldedText, start: int, end: int) -> bool:
    """As in "310e pour rien". A French ordinal has an article before it, or a noun after it."""
    found = _TYPED_EUROS.match(doc.folded, end)
    if not found or "fr" not in languages_of(doc):
        return False
    noun = found[1] and found[1] not in vocabulary("common", "fr")
    district = found[1] and _NAME_BEFORE.search(doc.text, max(0, start - 30), start)
    ordinal = doc.word_before(start) in vocabulary("numbers.ordinal_leads")
    return not (noun or district or ordinal)


def _is_pair(first: str, mark: str, second: str) -> bool:
    """A score, a range or two rival amounts (3/5, 10-20), and no reference (17/2022, 01-143)."""
    if not (first.isdigit() and second.isdigit()):
        return True
    if any(len(part) > 1 and part[0] == "0" for part in (first, second)):
        return False
    if max(len(first), len(second)) <= 3:
        return True
    if any(1990 <= int(part[:5]) < 2100 and part[-2:] != "00" for part in (first, second)):
        return False
    return (
        len(second) <= 6
        and abs(len(first) - len(second)) <= 1
        and (mark == "/" or first.zfill(6) < second.zfill(6))
    )


@cache
def _suffixes() -> frozenset[str]:
    """The letters that may be glued to a number, besides a scale: 40ml, 80p."""
    keys = ("units", "money.cents", "money.cent_signs")
    return frozenset(entries(world("amounts")["ledger_marks"])).union(*map(vocabulary, keys))
