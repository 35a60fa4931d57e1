"""Enums and booleans as claims for a field."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from ..values.languages import languages_of
from .claims import CUED, LIKELY, POSSIBLE, REMOTE, STRONG, SUPPORTED, Claim, Finding
from .cues import NAMED, Seeker
from .flags import flag_claims, is_negated
from .forms import without_options
from .lexicon import word_class
from .names import is_capital
from .orders import orders_of
from .phrases import Hit, words_of
from .reservations import clause_before
from .scan import Scan
from .sentences import BREAKS, PAUSES
from .settings import spelled
from .silence import note_doubt, stated_absence
from .stance import apply_stance

_CUE_REACH = 6


def choice_finding(scan: Scan, seeker: Seeker) -> Finding:
    cues = f"cue {seeker.own}"
    claims = [_claim(scan, seeker, hit) for hit in scan.hits.get(f"value {seeker.own}", ())]
    claims = [claim for claim in without_options(scan, claims) if not _is_blank(scan, claim)]
    if seeker.profile.field.types == {"boolean"}:
        labelled = [claim for claim in claims if claim.score > REMOTE]
        claims = labelled or flag_claims(scan, seeker, cues)
    _share_cues(scan, claims)
    apply_stance(scan, claims)
    for claim in claims:
        if (
            claim.objection != "planted"
            and claim.value is not False
            and is_negated(scan, claim, cues)
        ):
            claim.rule_out("withdrawn")
        elif _is_own_label(scan, claim, cues) or _is_open_question(scan, seeker, claim):
            claim.doubt(POSSIBLE)
        elif claim.score < CUED and _is_about_something_else(scan, seeker, claim):
            claim.doubt(POSSIBLE if scan.word(claim.last + 1) == ":" else LIKELY)
        elif seeker.profile.settings.needs_cue and _follows_negation(scan, seeker, claim):
            claim.doubt(LIKELY)
    claims += _opposites(scan, seeker, claims)
    _add_up(claims)
    if seeker.profile.settings.opposites:
        _doubt_contradicted(scan, claims)
    if _has_unknown_answer(scan, cues, claims):
        for claim in claims:
            if claim.score < CUED:
                claim.doubt(LIKELY)
    # "Sans urgence" denies a value, and does not say that the field is unknown.
    values = scan.marked(f"value {seeker.own}")
    labels = [cue for cue in scan.hits.get(cues, ()) if not _is_denied_value(scan, cue, values)]
    finding = Finding(claims, denial=stated_absence(scan, labels))
    if finding.denial and finding.score < CUED:
        # "Category unknown" outweighs a word that merely suggests one.
        for claim in claims:
            claim.score = min(claim.score, POSSIBLE)
        return Finding(claims, denial=finding.denial)
    if topic := scan.marked(f"topic {seeker.own}"):
        finding.touched = not topic <= orders_of(scan).planted
    if finding.score < LIKELY:
        note_doubt(scan, seeker, finding)
    return finding


def _is_denied_value(scan: Scan, cue: Hit, values: set[int]) -> bool:
    lacks = scan.ending("lack")
    return cue.first in values and (cue.first - 1 in lacks or cue.first - 2 in lacks)


def _claim(scan: Scan, seeker: Seeker, hit: Hit) -> Claim:
    sense = max(hit.senses, key=lambda sense: sense.weight)
    claim = Claim(sense.role, *scan.span(hit.first, hit.last), hit.first, hit.last, sense.weight)
    cue = _cue_beside(scan, f"cue {seeker.own}", hit)
    if cue and any(each.role == f"not {seeker.own}" for each in cue.senses):
        claim.rule_out("wrong_role")
    elif sense.place == "hint":
        claim.doubt(POSSIBLE)  # "Delivery failed" is not `delivered`, whatever its label.
    elif hit.last - 1 in scan.ending(f"cue {seeker.own}") and _is_name(scan, hit, sense.role):
        claim.score = STRONG  # A synonym may hold the label and the value: "en priorité basse".
    elif cue:
        claim.score = STRONG if sense.weight in (NAMED, REMOTE) else sense.weight + 1.5
    elif sense.weight == NAMED and seeker.profile.settings.needs_cue:
        claim.score = _uncued(scan, f"cue {seeker.own}", hit)
    elif sense.weight == NAMED and len(scan.words[hit.first]) < 3 and hit.first == hit.last:
        # A value such as "A" or "in" is also an everyday word.
        as_given = scan.text[claim.start : claim.end] == sense.role
        claim.score = LIKELY if as_given else REMOTE
    return claim


def _is_name(scan: Scan, hit: Hit, value: object) -> bool:
    return hit.first < hit.last and (scan.words[hit.last],) == words_of(spelled(value))


def _share_cues(scan: Scan, claims: list[Claim]) -> None:
    """In "Paul files it under billing, Sam under repairs", one cue serves both values."""
    for earlier, later in pairwise(claims):
        lead = scan.word(later.first - 1)
        parallel = lead == scan.word(earlier.first - 1) and lead in word_class("function")
        near = later.first - earlier.last <= _CUE_REACH
        together = scan.sentence(earlier.first) == scan.sentence(later.first)
        if parallel and near and together and earlier.score == STRONG and later.score == NAMED:
            later.score = STRONG


def _uncued(scan: Scan, cues: str, hit: Hit) -> float:
    """An everyday adjective counts where it describes no other word, as in "low tide" it does."""
    sentence = scan.sentence_range(scan.sentence(hit.first))
    lead = range(max(sentence.start, hit.first - 2 * _CUE_REACH), hit.first)
    if any(index in scan.ending(cues) for index in lead) and scan.word(hit.last + 1) in PAUSES:
        return NAMED
    read = scan.read_words
    for index, gap in ((hit.first - 1, hit.first - 1), (hit.last + 1, hit.last)):
        word = scan.word(index)
        plain = word in word_class("function") or index in read or not word.isalpha()
        if not plain and scan.gap(gap) in (" ", "-"):
            return REMOTE
    return NAMED


def _cue_beside(scan: Scan, layer: str, hit: Hit) -> Hit | None:
    ending = scan.ending(layer)
    if not ending:
        return None
    strangers = 0
    for index in range(hit.first - 1, max(-1, hit.first - _CUE_REACH), -1):
        word = scan.words[index]
        if index in ending:
            return ending[index]
        strangers += word.isalpha() and word not in word_class("function")
        if strangers > 1 or word == "," or (word in BREAKS and scan.word(index - 1) != ":"):
            break
    following = scan.starting(layer).get(hit.last + 1)
    return following if following and scan.word(following.last + 1) != ":" else None


def _is_blank(scan: Scan, claim: Claim) -> bool:
    """The "N" of "N/A" is no "no"."""
    absence = scan.starting("absence").get(claim.first)
    return absence is not None and absence.last > claim.last


def _is_about_something_else(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """A value's bare word as a label ("Contract: permanent") or in a compound ("fire brigade")."""
    if seeker.profile.settings.synonyms or seeker.profile.settings.cues:
        return False  # The task file has said which words count.
    after, following = claim.last + 1, scan.word(claim.last + 1)
    if following == ":":
        return scan.word(after + 1) not in word_class("true", "false") | BREAKS
    if "literal" in seeker.profile.remarks or "en" not in languages_of(scan.page):
        return False
    known = word_class("function", "everyday") | seeker.profile.vocabulary
    unknown = following.isalpha() and following not in known and after not in scan.read_words
    return unknown and scan.gap(claim.last) == " " and not is_capital(scan, after)


def _is_own_label(scan: Scan, claim: Claim, cues: str) -> bool:
    """A word that is a value alone and a label with its colon: "Urgency: slight"."""
    label = scan.starting(cues).get(claim.first)
    labels = scan.word(claim.last + 1) == ":" and label is not None and label.last > claim.last
    return labels and scan.word(claim.last + 2) not in word_class("true")


def _is_open_question(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """As in "Is it urgent or not?", of a field whose other value is the "not"."""
    two_sided = seeker.profile.settings.opposites or isinstance(claim.value, bool)
    return bool(two_sided) and claim.last + 1 in scan.starting("or_not")


def _doubt_contradicted(scan: Scan, claims: list[Claim]) -> None:
    """Unlike a form's entry, "you filed it as low priority" does not overrule "it is urgent"."""
    labelled = {claim.value for claim in claims if claim.score == STRONG}
    if len(labelled) == 1 and any(c.score >= SUPPORTED and c.value not in labelled for c in claims):
        for claim in claims:
            if claim.score == STRONG and scan.word(claim.first - 1) != ":":
                claim.score = NAMED + 0.25


def _follows_negation(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """As in "I would not go so far as to call it urgent"."""
    negations, own = scan.marked("negation"), scan.marked(f"value {seeker.own}")
    return any(i in negations and i not in own for i in clause_before(scan, claim.first))


def _has_unknown_answer(scan: Scan, cues: str, claims: list[Claim]) -> bool:
    """Whether the field's label is followed by none of its values: "Category: sales"."""
    answered = {scan.sentence(claim.first) for claim in claims}
    return any(
        ":" in (scan.word(cue.last), scan.word(cue.last + 1))
        and scan.word(cue.last + 2) not in BREAKS
        and scan.sentence(cue.first) not in answered
        for cue in scan.hits.get(cues, ())
    )


def _opposites(scan: Scan, seeker: Seeker, claims: list[Claim]) -> list[Claim]:
    """What a denied value implies: "not urgent" is low, "not paid" is false."""
    implied = []
    for claim in claims:
        if claim.objection != "withdrawn" or spelled(claim.value) not in seeker.profile.opposites:
            continue
        value = seeker.profile.opposites[spelled(claim.value)]
        opposite = scan.claim(value, claim.start, claim.end, SUPPORTED)
        # "Not paid until May" and "not paid by card" deny only the when or the how.
        partial = scan.word(claim.last + 1) in word_class("circumstances")
        if partial or not scan.marked("condition").isdisjoint(clause_before(scan, claim.first)):
            opposite.doubt(POSSIBLE)
        implied.append(opposite)
    return implied


def _add_up(claims: list[Claim]) -> None:
    """Several words for one value are better evidence than one, short of a label."""
    by_value: dict[Any, list[Claim]] = defaultdict(list)
    for claim in claims:
        if LIKELY <= claim.score < CUED and not (claim.hesitant or claim.hedged or claim.objection):
            by_value[claim.value].append(claim)
    for same in by_value.values():
        best = max(same, key=lambda claim: claim.score)
        best.score = min(best.score + 0.5 * (len(same) - 1), CUED)
