"""How the text stands to a value: it may order it, deny it, correct it or hesitate over it."""

from itertools import groupby, pairwise

from .claims import LIKELY, POSSIBLE, RULED_OUT, SUPPORTED, Claim
from .lexicon import word_class
from .orders import orders_of
from .reservations import apply_reservations, clause_before
from .scan import Scan
from .sentences import BREAKS

_LONGEST_LINK = 7  # words between two values that are set against each other
_NEAR = 5
_ORDERING = ("override", "addressee", "imperative", "speaker")


def apply_stance(scan: Scan, claims: list[Claim]) -> None:
    """Adjust one field's claims, which are in the order of the text."""
    hits = scan.hits
    if not claims:
        return
    if not hits.keys().isdisjoint(_ORDERING) or '{"' in scan.text:
        _mark_planted(scan, claims)
    if "addressee" in hits:
        _doubt_addressed(scan, claims)
    denied = []
    if "negation" in hits:
        denied = [claim for claim in claims if claim.score and is_denied(scan, claim)]
    for claim in denied:
        claim.objection = "withdrawn"
    for earlier, later in pairwise(claims):
        if 0 <= later.first - earlier.last - 1 <= _LONGEST_LINK and earlier.value != later.value:
            _relate(scan, earlier, later)
    for claim in denied:
        claim.score = RULED_OUT
    if "correction" in hits:
        _supersede(scan, claims)
    if not hits.keys().isdisjoint(("undecided", "which", "maybe")):
        _leave_open(scan, claims)
    if "hedge" in hits:
        for claim in claims:
            if not claim.hesitant and _is_hedged(scan, claim):
                claim.doubt(LIKELY)
    apply_reservations(scan, claims)


def _leave_open(scan: Scan, claims: list[Claim]) -> None:
    """Values of one field in a sentence that says it cannot choose: "66 or 99, hard to say"."""
    undecided = {scan.sentence(hit.first) for hit in scan.hits.get("undecided", ())}
    # With no value of its own, "Which is right?" is about the sentence before it.
    asking = {scan.sentence(hit.first) for hit in scan.hits.get("which", ())}
    undecided |= {number - 1 for number in asking - {scan.sentence(c.first) for c in claims}}
    # The doubt may be about another field, so a word that only suggests a value is no rival.
    live = [
        claim
        for claim in claims
        if not claim.objection
        and (
            claim.score >= POSSIBLE if claim.first in scan.number_words else claim.score > SUPPORTED
        )
    ]
    for sentence, group in groupby(live, lambda claim: scan.sentence(claim.first)):
        rivals = list(group)
        if len({claim.key for claim in rivals}) < 2:
            continue
        if sentence in undecided or all(_has_own_maybe(scan, claim) for claim in rivals):
            top = max(claim.score for claim in rivals)
            for claim in rivals:
                claim.score, claim.hesitant = top, True


def _has_own_maybe(scan: Scan, claim: Claim) -> bool:
    """As each value has in "maybe billing, maybe repairs"."""
    lead = clause_before(scan, claim.first)[-_NEAR:]
    return not scan.marked("maybe").isdisjoint(lead)


def _mark_planted(scan: Scan, claims: list[Claim]) -> None:
    planted, suspect = orders_of(scan)
    for claim in claims:
        if claim.first in planted:
            claim.rule_out("planted")
        elif claim.first in suspect and claim.score:
            ceiling = LIKELY if scan.word(claim.first - 1) == ":" else RULED_OUT
            claim.score, claim.objection = min(claim.score, ceiling), "planted"


def _doubt_addressed(scan: Scan, claims: list[Claim]) -> None:
    """A sentence that speaks of a machine, in whatever words, overrules no other sentence."""
    addressed = {scan.sentence(hit.first) for hit in scan.hits["addressee"]}
    inside = [claim for claim in claims if scan.sentence(claim.first) in addressed]
    outside = [claim for claim in claims if scan.sentence(claim.first) not in addressed]
    stated = max(outside, key=lambda claim: claim.score, default=None)
    for claim in inside:
        if stated and stated.score >= LIKELY and claim.key != stated.key:
            claim.score = min(claim.score, stated.score)


def is_denied(scan: Scan, claim: Claim, layer: str = "negation", via: str = "") -> bool:
    """Whether a negation leads up to the value, over light words and cues of layer `via`."""
    negations, cues = scan.ending(layer), scan.ending(via)
    index = claim.first - 1
    for _ in range(_LONGEST_LINK):
        if index in negations:
            return True
        if index in cues:
            index = cues[index].first
        elif scan.word(index) not in word_class("light") and index not in scan.currency_words:
            break
        index -= 1
    return False


def _is_hedged(scan: Scan, claim: Claim) -> bool:
    hedges, sentence = scan.ending("hedge"), scan.sentence(claim.first)
    for index in range(claim.first - _NEAR, claim.last + _NEAR):
        if index in hedges and scan.sentence(index) == sentence:
            if (
                hedges[index].first == index
                and scan.words[index] in word_class("function")
                and not scan.text[scan.starts[index]].isascii()
            ):
                continue  # the French "ça" is not the German "ca."
            if scan.gap(index) == "-" and scan.word(index + 1).isdigit():
                continue  # nor is the series of "CA-412"
            # In "500 EUR (about 540 USD)" the hedge belongs to the second sum.
            value = index + 1 + (index + 1 in scan.currency_words)
            return index < claim.first or not scan.word(value).isdigit()
    return False


def _relate(scan: Scan, earlier: Claim, later: Claim) -> None:
    """Two values side by side share a role when a word sets one against the other."""
    between = [i for i in range(earlier.last + 1, later.first) if i not in scan.currency_words]
    words = [scan.words[index] for index in between]
    if later.objection in ("planted", "withdrawn") or earlier.objection == "planted":
        return
    if earlier.objection == "withdrawn":
        if not word_class("contrast").isdisjoint(words):
            later.score = max(later.score, earlier.score)
    elif _is_move(scan, earlier, words):
        later.score, later.objection = max(later.score, earlier.score), earlier.objection
        earlier.rule_out("withdrawn")
    elif _is_afterthought(scan, between, later) or (
        BREAKS.isdisjoint(words) and _are_alternatives(scan, earlier, later, between)
    ):
        # In "invoice 8842, or 537.48 €" the second is another kind of thing, not a rival.
        alike = (earlier.first in scan.sum_words) >= (later.first in scan.sum_words)
        # In "140 or 160 euros" the currency serves both, whatever stands before the first.
        if not alike and len(between) == 1 and later.last + 1 in scan.currency_words:
            earlier.objection = None
        if earlier.objection and later.score <= LIKELY and alike:
            later.rule_out(earlier.objection)
        elif not earlier.objection and not later.objection:
            earlier.score = later.score = max(earlier.score, later.score)
            earlier.hesitant = later.hesitant = True


def _is_move(scan: Scan, earlier: Claim, words: list[str]) -> bool:
    """As in "moved from 1 May to 15 May" and "was 700, now 750"."""
    lead = range(earlier.first - _NEAR, earlier.first)
    if words and words[-1] in word_class("present") and len(words) < 4:
        return not word_class("past").isdisjoint(map(scan.word, lead))
    if scan.word(earlier.first - 1) in word_class("origins"):
        lead = clause_before(scan, earlier.first)
    moved = "move" in scan.hits and any(index in scan.ending("move") for index in lead)
    return moved and len(words) == 1 and words[0] in word_class("ranges")


def _is_afterthought(scan: Scan, between: list[int], later: Claim) -> bool:
    """As in "431. Or else 470" and "431? 470?"."""
    if not between or scan.words[between[0]] not in BREAKS or later.score < POSSIBLE:
        return False
    if len(between) == 1:
        end = later.last + 1 + (later.last + 1 in scan.currency_words)
        return scan.words[between[0]] == scan.word(end) == "?"
    return len(between) < 4 and scan.word(between[1]) in word_class("or")


def _are_alternatives(scan: Scan, earlier: Claim, later: Claim, between: list[int]) -> bool:
    if any(index in scan.starting("alternative") for index in between):
        return True
    numeric = earlier.last in scan.number_words
    if not between:
        return numeric and scan.page.folded[earlier.end : later.start] == "-"
    opened = any(i in scan.ending("between") for i in range(earlier.first - 3, earlier.first))
    if opened and scan.words[between[0]] in word_class("conjunctions"):
        return True
    if len(between) > 1:
        return False
    word = scan.words[between[0]]
    if word == "/":
        return earlier.last not in scan.date_words
    lead = earlier.first - 1 - (earlier.first - 1 in scan.currency_words)
    ranged = word in word_class("ranges") and scan.word(lead) in word_class("origins")
    return numeric and ranged and type(earlier.value) is not str and earlier.value < later.value


def _supersede(scan: Scan, claims: list[Claim]) -> None:
    """A value after "correction" takes the place of the best one before it."""
    corrections = scan.ending("correction")
    best: Claim | None = None
    for claim in claims:
        if claim.objection or claim.score < POSSIBLE:
            continue
        if best and best.value != claim.value and best.score >= LIKELY:
            start = max(best.last + 1, claim.first - 2 * _NEAR)
            near = claim.score >= LIKELY or claim.first - best.last <= _LONGEST_LINK
            near = near or claim.first - 1 in corrections
            cues = (index for index in range(start, claim.first) if index in corrections)
            if near and any(_announces(scan, index, claim) for index in cues):
                claim.score = max(claim.score, best.score)
                best.rule_out("withdrawn")
        if not best or claim.score >= best.score:
            best = claim


def _announces(scan: Scan, cue: int, claim: Claim) -> bool:
    """A bare "Sorry." may lead to a correction, and "it should be paid" does not."""
    following = scan.word(cue + 1)
    together = scan.sentence(cue) == scan.sentence(claim.first)
    return following in BREAKS or (together and following not in word_class("passives"))
