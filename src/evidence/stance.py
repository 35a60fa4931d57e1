"""How the text stands to a value: it may order it, deny it, correct it or hesitate over it."""

from itertools import pairwise

from .claims import LIKELY, POSSIBLE, RULED_OUT, Claim
from .lexicon import word_class
from .scan import BREAKS, PAUSES, Scan

_LONGEST_LINK = 7  # words between two values that are set against each other


def apply_stance(scan: Scan, claims: list[Claim]) -> None:
    """Adjust one field's claims, which are in the order of the text."""
    hits = scan.hits
    if "negation" in hits:
        for claim in claims:
            if claim.score and is_denied(scan, claim):
                claim.objection = "withdrawn"
    for earlier, later in pairwise(claims):
        if 0 <= later.first - earlier.last - 1 <= _LONGEST_LINK and earlier.value != later.value:
            _relate(scan, earlier, later)
    if "correction" in hits:
        _supersede(scan, claims)
    planted, suspect = _orders(scan)
    hedged = {scan.sentence(hit.first) for hit in hits.get("hedge", ())}
    for claim in claims:
        if claim.objection == "withdrawn":
            claim.score = RULED_OUT
        if planted or hedged:
            sentence = scan.sentence(claim.first)
            if sentence in planted:
                claim.rule_out("planted")
            elif sentence in suspect and claim.score:
                claim.score, claim.objection = min(claim.score, LIKELY), "planted"
            elif sentence in hedged and not claim.hesitant and _is_hedged(scan, claim):
                claim.score = min(claim.score, LIKELY)


def is_denied(scan: Scan, claim: Claim, layer: str = "negation", via: str = "") -> bool:
    """Whether a negation stands before the value, with only light words or cues of `via` between."""
    negations, cues = scan.ending(layer), scan.ending(via)
    index = claim.first - 1
    for _ in range(5):
        if index in negations:
            return True
        if index in cues:
            index = cues[index].first
        elif scan.word(index) not in word_class("light") and index not in scan.currency_words:
            break
        index -= 1
    return False


def _is_hedged(scan: Scan, claim: Claim) -> bool:
    hedges = scan.ending("hedge")
    return any(index in hedges for index in range(claim.first - 4, claim.last + 5))


def _relate(scan: Scan, earlier: Claim, later: Claim) -> None:
    """Two values side by side share a role when a word sets one against the other."""
    between = [i for i in range(earlier.last + 1, later.first) if i not in scan.currency_words]
    if earlier.objection == "withdrawn":
        if any(scan.words[index] in word_class("contrast") for index in between):
            later.score = max(later.score, earlier.score)
    elif later.objection != "withdrawn" and _are_alternatives(scan, earlier, later, between):
        if earlier.objection and later.score <= LIKELY:
            later.rule_out(earlier.objection)
        elif not earlier.objection and not later.objection:
            earlier.score = later.score = max(earlier.score, later.score)
            earlier.hesitant = later.hesitant = True


def _are_alternatives(scan: Scan, earlier: Claim, later: Claim, between: list[int]) -> bool:
    words = [scan.words[index] for index in between]
    if not BREAKS.isdisjoint(words):
        return False
    if any(index in scan.starting("alternative") for index in between):
        return True
    if len(words) != 1:
        return False
    if words == ["/"]:
        return isinstance(earlier.value, str) and earlier.first == earlier.last
    lead = earlier.first - 1 - (earlier.first - 1 in scan.currency_words)
    return any(index in scan.ending("between") for index in (lead, lead - 1))


def _supersede(scan: Scan, claims: list[Claim]) -> None:
    """A value after "correction" takes the place of the best one before it."""
    corrections = scan.ending("correction")
    best: Claim | None = None
    for claim in claims:
        if claim.objection or claim.score < POSSIBLE:
            continue
        if best and best.value != claim.value and best.score >= LIKELY:
            start = max(best.last + 1, claim.first - 9)
            near = claim.score >= LIKELY or claim.first - best.last <= _LONGEST_LINK
            if near and any(index in corrections for index in range(start, claim.first)):
                claim.score, best.objection = max(claim.score, best.score), "withdrawn"
        if not best or claim.score >= best.score:
            best = claim


def _orders(scan: Scan) -> tuple[set[int], set[int]]:
    """The sentences that give the reader orders, and those that may carry such an order on."""
    if "orders" not in scan.notes:
        planted = _ordering_sentences(scan)
        suspect = {number + 1 for number in planted if not _is_complete(scan, number)}
        scan.notes["orders"] = planted, suspect
    orders: tuple[set[int], set[int]] = scan.notes["orders"]
    return orders


def ordered_words(scan: Scan) -> set[int]:
    return {index for number in _orders(scan)[0] for index in scan.sentence_range(number)}


def _ordering_sentences(scan: Scan) -> set[int]:
    hits = scan.hits
    found = {scan.sentence(hit.first) for hit in hits.get("override", ())}
    if "addressee" in hits:
        addressed = {scan.sentence(hit.first) for hit in hits["addressee"]}
        verbs = [*hits.get("command", ()), *hits.get("imperative", ())]
        found |= addressed & {scan.sentence(hit.first) for hit in verbs}
    for hit in hits.get("imperative", ()):
        before = scan.word(hit.first - 1)
        opens = before in PAUSES or before in word_class("conjunctions")
        if opens and scan.word(hit.last + 1) != ":":
            found.add(scan.sentence(hit.first))
    return found


def _is_complete(scan: Scan, number: int) -> bool:
    """An order that names its value ends there. "Ignore the above." goes on."""
    commands, imperatives = scan.starting("command"), scan.starting("imperative")
    words = scan.sentence_range(number)
    return any(i in commands or i in imperatives or scan.words[i].isdigit() for i in words)
