"""Everything that one document says about a task's fields."""

from itertools import takewhile

from .choices import choice_finding
from .claims import CUED, LIKELY, POSSIBLE, REMOTE, SUPPORTED, Claim, Finding
from .cues import Seeker
from .days import date_claims
from .denominations import currency_claims
from .entries import weigh_entries, with_whole_values
from .identifiers import identifier_claims
from .lexicon import roles_with, word_class
from .names import without_title
from .orders import orders_of
from .organisations import organisation_claims
from .passages import text_claims
from .phrases import Hit
from .qualifiers import doubt_qualified
from .quantities import number_claims
from .scan import Scan
from .sections import keep_to_section
from .sentences import BREAKS
from .sharing import share_out
from .silence import stated_absence

_FINDERS = {
    "number": number_claims,
    "date": date_claims,
    "identifier": identifier_claims,
    "organisation": organisation_claims,
    "text": text_claims,
    "time": text_claims,
}
_LIMITS = {
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "enum",
    "pattern",
    "format",
}


def findings_of(scan: Scan, seekers: list[Seeker]) -> dict[str, Finding]:
    found: dict[str, Finding] = {}
    amounts: list[Claim] = []
    # Currencies come last, since the one that matters is the one beside the amount.
    for seeker in sorted(seekers, key=lambda seeker: seeker.profile.kind == "currency"):
        profile = seeker.profile
        if profile.kind == "choice":
            finding = choice_finding(scan, seeker)
        elif profile.kind == "currency":
            finding = Finding(currency_claims(scan, seeker, amounts))
        else:
            finding = _quoted_finding(scan, seeker)
        if profile.role in roles_with("sum") and finding.score >= LIKELY:
            amounts += finding.ranked[:1]
        found[profile.field.path] = finding
    quoted = [seeker.profile for seeker in seekers if seeker.profile.kind in _FINDERS]
    return found | share_out(scan, quoted, found)


def _quoted_finding(scan: Scan, seeker: Seeker) -> Finding:
    profile = seeker.profile
    claims = _FINDERS[profile.kind](scan, seeker)
    if not profile.familiar:
        if profile.worded:
            claims = with_whole_values(scan, claims)
        weigh_entries(scan, seeker, claims)
    if profile.kind != "date" and not _LIMITS.isdisjoint(profile.field.schema):
        # A labelled value that the schema refuses still stands, so no other takes its place.
        for claim in claims:
            if (
                REMOTE <= claim.score < CUED
                and not claim.readings
                and not profile.fits(claim.value)
            ):
                claim.rule_out("wrong_role")
    doubt_qualified(scan, seeker, claims)
    if "untitled" in profile.remarks and profile.worded:
        claims = [without_title(scan, claim) for claim in claims]
    if seeker.section:
        keep_to_section(scan, seeker.section, claims)
    finding = Finding(claims)
    if finding.score <= SUPPORTED:
        _explain_silence(scan, seeker, finding)
    return finding


def _explain_silence(scan: Scan, seeker: Seeker, finding: Finding) -> None:
    """A label with no value that we can read: either it says "none", or we missed the value."""
    roles = (seeker.own, seeker.profile.role)
    cues = [
        hit
        for hit in scan.hits.get(seeker.profile.layer, ())
        if any(s.role in roles and s.weight >= SUPPORTED and s.place != "after" for s in hit.senses)
    ]
    finding.denial = stated_absence(scan, cues)
    if finding.denial or finding.score >= POSSIBLE:
        return
    if seeker.profile.role in roles_with("sum") and seeker.alone:
        # Cues may mislead, and a text with sums in it seldom lacks the one that matters.
        money = {mention.start for mention in scan.numbers if mention.money}
        for claim in finding.claims:
            if claim.objection == "wrong_role" and claim.start in money:
                finding.doubt = claim.start, claim.end
    for cue in cues:  # An "original total" may stand, if the text gives no other.
        former = scan.ending(seeker.profile.layer).get(cue.first - 1)
        if former and any(sense.role in roles_with("modifier") for sense in former.senses):
            finding.doubt = scan.span(former.first, cue.last)
    # The words of values in other roles; "Amount due: 950.00" holds no date.
    claims = (claim for claim in finding.claims if claim.objection or claim.score)
    read = {index for claim in claims for index in range(claim.first, claim.last + 1)}
    read |= orders_of(scan).planted | scan.marked("period") | scan.currency_words
    if cues and seeker.profile.kind == "date":
        read |= scan.covered([n for n in scan.numbers if n.money or n.decimals])
    elif cues:
        read |= scan.date_words | (set() if seeker.profile.kind == "number" else scan.sum_words)
    for cue in cues:
        if _leads_to_value(scan, cue, read, seeker.profile.kind == "date"):
            sentence = scan.sentence_range(scan.sentence(cue.first))
            finding.doubt = scan.span(cue.first, sentence.stop - 1)
            return


def _leads_to_value(scan: Scan, cue: Hit, read: set[int], dated: bool) -> bool:
    """Words after the cue's colon, or a piece of a date, as in "due on 15 March"."""
    value = range(cue.last + 1, cue.last + 4)
    words = list(takewhile(lambda word: word not in BREAKS, map(scan.word, value)))
    ends_label = scan.words[cue.first] in word_class("function")  # the "by" of "Sold by:"
    filled = words[:1] == [":"] and len(words) > 1 and not ends_label
    partial = dated and any(map(str.isdigit, words))
    return (filled or partial) and read.isdisjoint(range(value.start, value.stop + 1))
