"""The lines where a document names its author: the letterhead, or the signature of a letter."""

import re
from collections.abc import Iterator

from .claims import LIKELY, POSSIBLE, SUPPORTED, Claim
from .lexicon import word_class
from .names import is_capital, is_person
from .scan import Scan
from .sentences import PAUSES

LONGEST_NAME = 90  # characters
_HEAD_LINES = 8
_SIGNATURE_LINES = 5
_MOST_WRAPS = 3
_HEADED = 1.2
SIGNED = 1.25
# What may follow a name on its line: a registration number, an address, a motto.
_TRAILER = re.compile(r"[(<\[]? ?[A-Za-z]{0,3}\d{5}|<|\s[-–—|·•]\s|, \d")
_BRANCH = re.compile(r" ?\([^\d()\n]{2,40}\)")
_PRICE = re.compile(r"\d[.,]\d")
_BRACKETED = re.compile(r"\([^()]*\)")


def placed_lines(scan: Scan) -> dict[int, float]:
    """Each such line, with what standing there is worth."""
    closings = [hit for hit in scan.hits.get("closing", ()) if scan.word(hit.first - 1) in PAUSES]
    openings = (scan.word(index + 1) for index in scan.breaks[:12])
    greeted = not word_class("greetings").isdisjoint(openings)
    if scan.text.isupper() or not (closings or greeted):
        return _head(scan)
    lines = {} if greeted else {line: worth / 2 for line, worth in _head(scan).items()}
    start = scan.line_of(scan.starts[closings[-1].first]) if closings else len(scan.lines) - 2
    signature = range(max(start, 0), min(start + _SIGNATURE_LINES + 1, len(scan.lines)))
    return lines | dict.fromkeys(signature, SIGNED)


def _head(scan: Scan) -> dict[int, float]:
    lines = enumerate(scan.lines[:_HEAD_LINES])
    return {i: _HEADED - 0.02 * i for i, (start, end) in lines if end - start <= LONGEST_NAME}


def line_claims(scan: Scan, placed: dict[int, float], taken: set[int]) -> Iterator[Claim]:
    """Placed lines that may be a name with no legal form. `taken` holds words of other names."""
    leading = True
    for line in placed:
        span = _name_on(scan, line)
        if not span and not leading and line < _HEAD_LINES and _is_address(scan, line):
            return
        if not span:
            continue
        claim = scan.quoted(*span, LIKELY if leading else POSSIBLE + 0.25)
        words = scan.words[claim.first : claim.last + 1]
        if _is_position(words) or (
            placed[line] == SIGNED and is_person(words) and not is_trade(words)
        ):
            continue
        if is_trade(words):
            claim.score = SUPPORTED + 0.5
        elif placed[line] == SIGNED:
            # Of two lines under a farewell, the first is a person's.
            followed = any(
                at in placed and _may_be_company(scan, at) for at in (line + 1, line + 2)
            )
            claim.score = POSSIBLE if followed else SUPPORTED if len(words) > 1 else LIKELY
        elif _is_address(scan, line + 1):
            claim.score = SUPPORTED if leading else LIKELY + 0.25
        leading = False
        if claim.first not in taken:
            yield unwrapped(scan, claim)


def _is_position(words: list[str]) -> bool:
    """As "Credit Control" is, and "Acme Pest Control" is not."""
    own = [word for word in words if word not in word_class("function")]
    return 2 * sum(word in word_class("positions") for word in own) >= len(own) > 0 or (
        words[-1] in word_class("departments")
    )


def _may_be_company(scan: Scan, line: int) -> bool:
    span = _name_on(scan, line)
    if not span:
        return False
    first, last = scan.word_range(*span)
    return not _is_position(scan.words[first : last + 1]) and not _is_address(scan, line)


def is_trade(words: list[str]) -> bool:
    return any(word in word_class("trades") or word in word_class("endings") for word in words)


def unwrapped(scan: Scan, claim: Claim) -> Claim:
    """A name with the lines above it, for as long as it is plainly the end of a longer one."""
    for _ in range(_MOST_WRAPS):
        above = _name_above(scan, claim)
        if not above or not _is_tail(scan, claim, above):
            break
        claim = scan.quoted(above[0], claim.end, claim.score)
    return claim


def _is_tail(scan: Scan, claim: Claim, above: tuple[int, int]) -> bool:
    name: str = claim.value
    if name[0] in "&(" or name.count(")") > name.count("("):
        return True
    before = scan.words[slice(scan.word_range(*above)[0], claim.first - 1)]
    if not before or before[-1] == "&" or before[-1] in word_class("particles"):
        return bool(before)
    first = scan.words[claim.first]
    if first in word_class("endings") or claim.first in scan.starting("legal_form"):
        return True
    if all(is_trade([word]) for word in _own_words(scan, claim)):
        return True
    # A logo is read one word to a line.
    stacked = len(before) == 1 and claim.value.count(" ") <= scan.text.count(
        "\n", claim.start, claim.end
    )
    return stacked and before[0] != first and scan.text[above[0] : claim.end].isupper()


def wrapped_variants(scan: Scan, claim: Claim) -> Iterator[Claim]:
    """Where nothing shows whether a letterhead's two lines are one name, both readings stand."""
    line = scan.line_of(claim.end - 1)
    if line >= _HEAD_LINES or not claim.value.isupper():
        return
    words = scan.words[claim.first : claim.last + 1]
    registered = claim.last in scan.marked("legal_form")
    above = _name_above(scan, claim)
    if above and scan.words[scan.word_range(*above)[0]] not in words:
        short = len(_own_words(scan, claim)) <= (1 if registered or is_trade(words) else 2)
        yield scan.quoted(above[0], claim.end, claim.score - 0.9 if short else POSSIBLE)
    if branch := _BRANCH.match(scan.text, claim.end):
        yield scan.quoted(claim.start, branch.end(), claim.score - 0.5)
    if not registered and claim.end == scan.lines[line][1] and _may_be_company(scan, line + 1):
        below = _name_on(scan, line + 1)
        if below:
            yield scan.quoted(claim.start, below[1], claim.score - 0.5)


def _own_words(scan: Scan, claim: Claim) -> list[str]:
    """A name's words, less its legal form and anything in brackets."""
    forms = scan.marked("legal_form")
    bare = _BRACKETED.sub("", scan.page.folded[claim.start : claim.end])
    words = (scan.words[i] for i in range(claim.first, claim.last + 1) if i not in forms)
    return [word for word in words if word.isalpha() and word in bare]


def _name_above(scan: Scan, claim: Claim) -> tuple[int, int] | None:
    line = scan.line_of(claim.start)
    if (
        line < 1
        or scan.lines[line][0] != claim.start
        or scan.word(claim.first - 2) in PAUSES - {"."}
    ):
        return None
    span = _name_on(scan, line - 1)
    return span if span and span[1] == scan.lines[line - 1][1] else None


def _name_on(scan: Scan, line: int) -> tuple[int, int] | None:
    """The part of a line that may be a name: no address, heading, label or registration number."""
    start, end = scan.lines[line] if line < len(scan.lines) else (0, 0)
    if not 0 < end - start <= LONGEST_NAME:
        return None
    if trailer := _TRAILER.search(scan.text, start, end):
        end = trailer.start()
    end = start + len(scan.text[start:end].rstrip(" \t,;:*=-"))
    first, last = scan.word_range(start, end)
    words = scan.words[first : last + 1]
    letters = [word for word in words if word.isalpha()]
    if not letters or ":" in words or (words[0] in word_class("greetings") and not is_trade(words)):
        return None
    outside = _BRACKETED.sub("", scan.page.folded[start:end])
    shop = is_trade(words) and len(letters) == len(words)
    if not shop and any(w in word_class("address") and w in outside for w in letters):
        return None
    if _PRICE.search(outside) or _is_phrase(scan, first, last):
        return None
    if word_class("headings").issuperset(letters) or not word_class("numbering").isdisjoint(
        letters
    ):
        return None
    figures = sum(len(word) for word in words if word.isdigit())
    capitals = sum(is_capital(scan, index) for index in range(first, last + 1))
    if figures > 3 or (2 * capitals < len(letters) and not scan.lowercase):
        return None
    cue = scan.ending("organisation").get(last)
    farewell = scan.starting("closing").get(first)
    if (
        farewell and (farewell.last >= last - 1 or farewell.last > first) and not is_trade(words)
    ) or (
        cue
        and any(s.place in ("touching", "hint") for s in cue.senses)
        and (cue.first == first or words[-1] in word_class("function"))
    ):
        return None
    if scan.text[end - 1] == "." and last - first > 4:
        return None
    return (start if scan.text[start] == "(" else scan.starts[first]), end


def _is_phrase(scan: Scan, first: int, last: int) -> bool:
    """As "Tom at Redwood" is: a name has no small words but its particles."""
    small = word_class("function") - word_class("particles")
    return any(
        scan.words[index] in small and scan.gap(index - 1) == " " and not is_capital(scan, index)
        for index in range(first + 1, last + 1)
    )


def _is_address(scan: Scan, line: int) -> bool:
    if line >= len(scan.lines):
        return False
    first, last = scan.word_range(*scan.lines[line])
    words = scan.words[first : min(last + 1, first + LONGEST_NAME)]
    long_figure = any(word.isdigit() and len(word) > 4 for word in words)
    return (long_figure and any(map(str.isalpha, words))) or not word_class("address").isdisjoint(
        words
    )
