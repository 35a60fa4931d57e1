"""Fields that are the ends of a range, such as `salary_min` and `salary_max`."""

from itertools import pairwise

from .claims import CUED, LIKELY, Claim
from .lexicon import word_class
from .profiles import Profile
from .scan import Scan


def take_own_end(scan: Scan, profile: Profile, claims: list[Claim]) -> None:
    """In "Salary: 35,000 - 42,000" the text does not hesitate: each field has its figure."""
    opposite = word_class("upper" if profile.end == "lower" else "lower")
    for claim in claims:
        lead = scan.words[max(0, claim.first - 4) : claim.first]
        if claim.score < CUED and not opposite.isdisjoint(lead):
            claim.rule_out("wrong_role")
    for low, high in pairwise(claims):
        if low.score < LIKELY or low.readings or high.readings or not _is_range(scan, low, high):
            continue
        ours, other = (low, high) if profile.end == "lower" else (high, low)
        ours.score, ours.objection, ours.hesitant = CUED, None, False
        other.rule_out("wrong_role")


def _is_range(scan: Scan, low: Claim, high: Claim) -> bool:
    if isinstance(low.value, str) or low.hedged or low.value >= high.value:
        return False
    between = [i for i in range(low.last + 1, high.first)[:4] if i not in scan.currency_words]
    if not between:
        return "-" in scan.page.folded[low.end : high.start]
    joint = scan.words[between[0]]
    opened = any(index in scan.ending("between") for index in (low.first - 1, low.first - 2))
    return len(between) == 1 and joint in word_class("conjunctions" if opened else "ranges")
