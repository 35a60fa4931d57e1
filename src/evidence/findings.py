"""Everything that one document says about a task's fields."""

from .choices import choice_finding, currency_claims, stated_absence
from .claims import CUED, LIKELY, POSSIBLE, REMOTE, SUPPORTED, Claim, Finding
from .cues import Seeker
from .identifiers import identifier_claims
from .lexicon import roles_with
from .orders import orders_of
from .organisations import organisation_claims
from .passages import text_claims
from .quantities import date_claims, number_claims
from .scan import Scan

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
    return found


def _quoted_finding(scan: Scan, seeker: Seeker) -> Finding:
    profile = seeker.profile
    claims = _FINDERS[profile.kind](scan, seeker)
    if profile.kind != "date" and not _LIMITS.isdisjoint(profile.field.schema):
        # A labelled value that the schema refuses still stands, so no other takes its place.
        for claim in claims:
            if (
                REMOTE <= claim.score < CUED
                and not claim.readings
                and not profile.fits(claim.value)
            ):
                claim.rule_out("wrong_role")
    finding = Finding(claims)
    if finding.score < SUPPORTED:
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
    claimed = {claim.first for claim in finding.claims if claim.objection} | orders_of(scan).planted
    if cues and seeker.profile.kind == "date":  # "Amount due: 950.00" holds no date
        claimed |= scan.covered([n for n in scan.numbers if n.money or n.decimals])
    for cue in cues:
        value = range(cue.last + 2, cue.last + 4)
        filled = scan.word(cue.last + 1) == ":" and scan.word(value[0]).isalnum()
        if filled and claimed.isdisjoint(value) and scan.marked("period").isdisjoint(value):
            sentence = scan.sentence_range(scan.sentence(cue.first))
            finding.doubt = scan.span(cue.first, sentence.stop - 1)
            return
