"""An enum's values as a form prints them: in a menu, beside a box, or with a yes or no."""

import re
from itertools import pairwise

from .claims import Claim
from .lexicon import word_class
from .scan import Scan
from .sentences import PAUSES

_MENU = re.compile(r"\([^()\n/|,]{1,40}(?:[/|,][^()\n/|,]{1,40}){1,20}\) ?:")
_OPTIONS = re.compile(r"(?:(?: ?[/,] ?| or )[^\s/,:.]++(?: (?!or )[^\s/,:.]++)?){1,8}+:")
_EMPTY_BOX = re.compile(r"(?:☐|□|\[ ?\]|\( \)) *\Z")


def without_options(scan: Scan, claims: list[Claim]) -> list[Claim]:
    """Neither "Priority (low/high):", "Low or high:" nor "[ ] high" states a value."""
    menus = {at for menu in _MENU.finditer(scan.text) for at in range(*menu.span())}
    for earlier, later in pairwise(claims):
        if earlier.value != later.value and (label := _OPTIONS.match(scan.text, earlier.end)):
            menus.update(range(earlier.start, label.end()) if later.end < label.end() else ())
    return [
        claim
        for claim in claims
        if claim.start not in menus
        and not _EMPTY_BOX.search(scan.text, max(0, claim.start - 6), claim.start)
    ]


def is_answered_no(scan: Scan, claim: Claim) -> bool:
    """As in "Urgent: no" and "Urgent? Not really"."""
    mark, answer, end = (scan.word(claim.last + step) for step in (1, 2, 3))
    if mark == "?" and claim.last + 2 in scan.starting("negation") and end in word_class("light"):
        return scan.word(claim.last + 4) in PAUSES
    return mark in (":", "?") and answer in word_class("false") and end in PAUSES
