"""Currencies as claims for a field."""

from .claims import CUED, LIKELY, POSSIBLE, STRONG, SUPPORTED, Claim
from .cues import Seeker
from .lexicon import word_class
from .reservations import clause_before
from .scan import Scan
from .stance import apply_stance


def currency_claims(scan: Scan, seeker: Seeker, amounts: list[Claim]) -> list[Claim]:
    """`amounts` are the sums that the task's other fields settled on: their currency leads."""
    claims = []
    for mention in scan.currencies:
        allowed = tuple(code for code in mention.readings if seeker.profile.fits(code))
        codes = allowed or mention.readings
        claim = scan.claim(codes[0], mention.start, mention.end, SUPPORTED)
        claim.readings = codes if len(codes) > 1 else ()
        if any(claim.start - 2 <= each.end and each.start <= claim.end + 2 for each in amounts):
            claim.score = STRONG
        elif scan.lead(claim.first) in scan.ending(f"cue {seeker.own}"):
            claim.score = CUED
        elif amounts and _is_in_passing(scan, claim):
            denied = not scan.marked("negation").isdisjoint(clause_before(scan, claim.first))
            claim.score = POSSIBLE if denied else LIKELY
        claims.append(claim)
    apply_stance(scan, claims)
    return claims


def _is_in_passing(scan: Scan, claim: Claim) -> bool:
    """Within a sentence but tied to no sum: "our EUR account", and not "prices are in EUR"."""
    if not scan.number_words.isdisjoint((claim.first - 1, claim.last + 1)):
        return False
    lead = [scan.words[index] for index in clause_before(scan, claim.first)]
    if not word_class("denominating").isdisjoint(lead[-2:]):
        return False
    return not word_class("function").isdisjoint(lead) and "(" not in scan.gap(claim.first - 1)
