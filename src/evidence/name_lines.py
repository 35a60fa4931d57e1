"""Which lines may be a company's name, and when two lines are one name."""

import re
from itertools import pairwise

from .claims import Claim
from .lexicon import word_class
from .names import is_capital
from .scan import Scan
from .sentences import PAUSES

LONGEST_NAME = 90  # characters
_MOST_WRAPS = 3
# What may follow a name on its line: a registration number, an address, a motto.
_TRAILER = re.compile(r"[(<\[]? ?(?:[A-Za-z]{0,3}|\b[A-Z]{1,4}-)\d{5}|<|\s[-–—|·•]\s|, \d")
_PRICE = re.compile(r"\d[.,]\d")
_BRACKETED = re.compile(r"\([^()]*\)")


def is_trade(words: list[str]) -> bool:
    return any(word in word_class("trades", "endings") for word in words)


def is_heading(words: list[str]) -> bool:
    return word_class("headings", "notices").issuperset(words)


def has_legal_form(scan: Scan, claim: Claim) -> bool:
    return claim.last in scan.marked("legal_form")


def is_position(words: list[str]) -> bool:
    """As "Credit Control" is, and "Acme Pest Control" is not."""
    own = [word for word in words if word not in word_class("function")]
    mostly = 2 * sum(word in word_class("positions") for word in own) >= len(own) > 0
    return mostly or words[-1] in word_class("departments")


def name_on(scan: Scan, line: int, skip: int = 0) -> tuple[int, int] | None:
    """The span of the part of a line that may be a name, after `skip` characters."""
    start, end = scan.lines[line] if line < len(scan.lines) else (0, 0)
    start += skip
    if not 0 < end - start <= LONGEST_NAME:
        return None
    if skip and scan.text[start - 1] == "(":
        end -= scan.text[end - 1] == ")"
    if trailer := _TRAILER.search(scan.text, start, end):
        end = trailer.start()
    end = start + len(scan.text[start:end].rstrip(" \t,;:*=-"))
    first, last = scan.word_range(start, end)
    ending = "" if scan.lowercase else scan.text[start:end].rpartition(" ")[2]
    if trailer and ending.islower():
        return None  # "Invoice value - 90.00" is a label
    if trailer and first == last and first in scan.ending("identifier"):
        return None  # "Account 00518823"
    if ending in word_class("documents"):
        return None  # "Acme Domains renewal invoice"
    outside = _BRACKETED.sub("", scan.page.folded[start:end])
    if _is_data(scan.words[first : last + 1], outside) or _is_formula(scan, first, last):
        return None
    if _is_prose(scan, first, last) or (scan.text[end - 1] == "." and last - first > 4):
        return None
    return (start if scan.text[start] == "(" else scan.starts[first]), end


def _is_data(words: list[str], outside_brackets: str) -> bool:
    """A heading, a labelled value, a price or an address."""
    letters = [word for word in words if word.isalpha()]
    figures = sum(len(word) for word in words if word.isdigit())
    if is_heading(letters) or ":" in words or figures > 3:
        return True
    for word, following in pairwise(outside_brackets.split()):
        if word in word_class("documents") and any(map(str.isdigit, following)):
            return True  # "Kayak hire, invoice JK-65"
    if _PRICE.search(outside_brackets) or not word_class("numbering").isdisjoint(letters):
        return True
    shop = is_trade(words) and len(letters) == len(words)
    return not shop and any(w in word_class("address") and w in outside_brackets for w in letters)


def _is_formula(scan: Scan, first: int, last: int) -> bool:
    """A greeting, a farewell, or a label for the line below."""
    cue = scan.ending("organisation").get(last)
    if cue and (cue.first == first or scan.words[last] in word_class("function")):
        return True
    if scan.words[first] in word_class("addressing") and scan.word(last + 1) in (",", ":"):
        return True
    farewell = scan.starting("closing").get(first)
    parting = farewell is not None and (
        farewell.last > first or farewell.last >= last - 1 or scan.word(farewell.last + 1) == "!"
    )
    greeting = scan.words[first] in word_class("greetings", "footers")
    return (parting or greeting) and not is_trade(scan.words[first : last + 1])


def _is_prose(scan: Scan, first: int, last: int) -> bool:
    """As "Tom at Redwood" is: a name has few small words, and only particles."""
    letters = [index for index in range(first, last + 1) if scan.words[index].isalpha()]
    small = [index for index in letters if not is_capital(scan, index)]
    spaced = {scan.words[index] for index in small if scan.gap(index - 1) == " "}
    if (spaced & word_class("function")) - word_class("particles"):
        return True
    return 2 * len(small) > len(letters) and not scan.lowercase


def name_above(scan: Scan, claim: Claim) -> tuple[int, int] | None:
    """The line above a name that starts its own line, if all of it may be a name too."""
    line = scan.line_of(claim.start)
    closed = scan.word(claim.first - 2) in PAUSES - {"."}
    if line < 1 or scan.lines[line][0] != claim.start or closed:
        return None
    span = name_on(scan, line - 1)
    return span if span and span[1] == scan.lines[line - 1][1] else None


def unwrapped(scan: Scan, claim: Claim) -> Claim:
    """A name with the lines above it, for as long as it is plainly the end of a longer one."""
    for _ in range(_MOST_WRAPS):
        above = name_above(scan, claim)
        if not above or not _is_tail(scan, claim, above[0]):
            break
        claim = scan.quoted(above[0], claim.end, claim.score)
    return claim


def _is_tail(scan: Scan, claim: Claim, above: int) -> bool:
    name, first = claim.value, scan.words[claim.first]
    if name[0] in "&(" or name.count(")") > name.count("("):
        return True
    before = scan.words[scan.word_range(above, claim.start)[0] : claim.first - 1]
    if not before or before[-1] == "&" or before[-1] in word_class("particles"):
        return bool(before)
    form = claim.first in scan.starting("legal_form") and not scan.words[claim.last].isdigit()
    if first in word_class("endings") or form:
        return True
    if all(is_trade([word]) for word in own_words(scan, claim)):
        return True
    # A logo is read one word to a line.
    text = scan.text[above : claim.end]
    lines = [line.split() for line in text.splitlines()]
    return text.isupper() and before[0] != first and all(len(line) < 2 for line in lines)


def own_words(scan: Scan, claim: Claim) -> list[str]:
    """A name's words, less its legal form and anything in brackets."""
    forms = scan.marked("legal_form")
    bare = _BRACKETED.sub("", scan.page.folded[claim.start : claim.end])
    words = (scan.words[i] for i in range(claim.first, claim.last + 1) if i not in forms)
    return [word for word in words if word.isalpha() and word in bare]
