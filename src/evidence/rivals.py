"""A sum that the text leaves unexplained is a reason to doubt the one that it labels."""

from decimal import Decimal

from .arithmetic import MARKED
from .claims import CUED, LIKELY, MARGIN, POSSIBLE, STRONG, SUPPORTED, Claim
from .lexicon import word_class
from .scan import Scan

_FEW = 8  # sums or words that are looked at, which keeps the work linear


def doubt_unexplained(scan: Scan, figures: list[tuple[Claim, Decimal]]) -> None:
    """As in "the amount is 431 € by my count, 470 € by yours". Lists of items are left alone."""
    live = [each for each in figures if each[0].score >= POSSIBLE and not each[0].objection]
    if len(live) < 2:
        return
    best, total = max(live, key=lambda each: each[0].score)
    if best.score < SUPPORTED or best.hesitant:
        return
    others = [(claim, amount) for claim, amount in live if amount != total and not claim.hedged]
    rivals = [amount for claim, amount in others if _competes(scan, best, claim)]
    unexplained = rivals and not _make_up(scan, rivals[:_FEW], total)
    if unexplained or _is_added_to(best, total, others, figures):
        for claim, amount in live:
            if claim.score >= SUPPORTED:
                claim.score = LIKELY + 0.25 * (amount == total)


def _competes(scan: Scan, best: Claim, other: Claim) -> bool:
    if other.score >= CUED - 0.25:
        settled = best.score - other.score >= MARGIN
        return settled and (_in_prose(scan, best) or _in_prose(scan, other))
    if other.start < best.start or best.score >= STRONG:
        return False
    if other.score >= MARKED:
        return scan.line_of(other.start) == scan.line_of(best.start)
    if scan.sentence(other.first) != scan.sentence(best.first) or best.first in scan.sum_words:
        return False
    return abs(len(str(best.value)) - len(str(other.value))) < 2 and len(str(other.value)) > 1


def _in_prose(scan: Scan, claim: Claim) -> bool:
    start = max(scan.sentence_range(scan.sentence(claim.first)).start, claim.first - _FEW)
    return len(word_class("function").intersection(scan.words[start : claim.first])) > 2


def _make_up(scan: Scan, parts: list[Decimal], total: Decimal) -> bool:
    """Whether the other sums are the total's items, or a price that a stated count multiplies."""
    counts = {number.readings[0] for number in scan.numbers if not number.money}
    return sum(parts) == total or any(part * count == total for part in parts for count in counts)


def _is_added_to(
    best: Claim,
    total: Decimal,
    others: list[tuple[Claim, Decimal]],
    figures: list[tuple[Claim, Decimal]],
) -> bool:
    """A "total" is only an item if the sum after it, and then their own sum, follow."""
    addend, amount = next((each for each in others if each[0].start > best.start), (None, total))
    if addend is None or not amount or best.score >= STRONG:
        return False
    return total + amount in [end for claim, end in figures if claim.start > addend.start][:2]
