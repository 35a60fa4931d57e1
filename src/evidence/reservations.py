"""Wording that keeps a labelled value from being accepted: bounds, conditions and the like."""

from .claims import LIKELY, POSSIBLE, Claim
from .lexicon import word_class
from .scan import Scan
from .sentences import PAUSES

_MARKERS = frozenset(("bound", "condition", "dictation", "elsewhere", "retraction", "settled"))
_REACH = 30  # words


def apply_reservations(scan: Scan, claims: list[Claim]) -> None:
    history = _history(scan) if ">" in scan.text else ()
    if not history and _MARKERS.isdisjoint(scan.hits):
        return
    several = len({claim.key for claim in claims if claim.score >= POSSIBLE}) > 1
    for claim in claims:
        if claim.score < POSSIBLE:
            continue
        if _is_bound(scan, claim) or _is_retracted(scan, claim) or _is_elsewhere(scan, claim):
            claim.doubt(POSSIBLE)
        elif claim.first in history or _is_conditional(scan, claim) or _is_dictated(scan, claim):
            claim.doubt(LIKELY)
        elif several and claim.last + 1 in scan.starting("settled"):
            claim.doubt(LIKELY)  # "Invoice 12 has been paid, and here is 13"


def clause_before(scan: Scan, index: int) -> range:
    """The words that lead up to `index`, from the last mark or conjunction."""
    first, joints = index, word_class("conjunctions")
    while index - first < _REACH:
        if (word := scan.word(first - 1)) in PAUSES or word in joints:
            break
        first -= 1
    return range(first, index)


def _history(scan: Scan) -> set[int]:
    """The words quoted with ">", in a reply that states a sum of its own."""
    spans = (scan.word_range(*line) for line in scan.lines if scan.text[line[0]] == ">")
    quoted = {index for first, last in spans for index in range(first, last + 1)}
    return quoted if quoted and scan.sum_words - quoted else set()


def _is_bound(scan: Scan, claim: Claim) -> bool:
    """As in "more than 200"."""
    if "bound" not in scan.hits or type(claim.value) not in (int, float):
        return False
    lead = claim.first - 1 - (claim.first - 1 in scan.currency_words)
    bound, cue = scan.ending("bound").get(lead), scan.ending("number").get(lead)
    return bound is not None and not (cue and cue.first < bound.first)  # "adds up to 200"


def _is_retracted(scan: Scan, claim: Claim) -> bool:
    """As in "invoice 12 has been cancelled"."""
    return claim.last + 1 in scan.starting("retraction")


def _is_elsewhere(scan: Scan, claim: Claim) -> bool:
    """As in "your next invoice is due on 1 July"."""
    others = scan.starting("elsewhere")
    return bool(others) and any(index in others for index in clause_before(scan, claim.first))


def _is_conditional(scan: Scan, claim: Claim) -> bool:
    """As in "if you pay today, the total is 882". A polite "if possible" sets no condition."""
    conditions, polite = scan.starting("condition"), scan.starting("courtesy")
    if not conditions:
        return False
    opening = scan.sentence_range(scan.sentence(claim.first)).start
    places = (opening, claim.first - 1, claim.last + 1)
    return any(index in conditions and index not in polite for index in places)


def _is_dictated(scan: Scan, claim: Claim) -> bool:
    """A sentence that opens with "say" or "use" may be meant for a person, or for a model."""
    verbs = scan.starting("dictation")
    if not verbs:
        return False
    index = scan.sentence_range(scan.sentence(claim.first)).start
    stop = min(claim.first, index + _REACH)
    while index < stop and (
        len(scan.words[index]) < 2 or scan.words[index] in word_class("urging")
    ):
        index += 1
    return index < claim.first and index in verbs and scan.word(verbs[index].last + 1) != ":"
