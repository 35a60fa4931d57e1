"""Fields that the lexicon knows little of get the values that the other fields leave."""

from .claims import LIKELY, POSSIBLE, REMOTE, SUPPORTED, Finding
from .lexicon import word_class
from .profiles import Profile
from .scan import Scan


def share_out(scan: Scan, profiles: list[Profile], found: dict[str, Finding]) -> dict[str, Finding]:
    """The findings of the unfamiliar fields, once every field has had its turn."""
    unfamiliar = [profile for profile in profiles if not profile.familiar]
    if not unfamiliar:
        return {}
    leaders = (found[profile.field.path].contenders for profile in profiles if not profile.repeats)
    settled = [each[0] for each in leaders if len(each) == 1 and each[0].score >= SUPPORTED]
    taken = {index for claim in settled for index in range(claim.first, claim.last + 1)}
    return {p.field.path: _rest(scan, p, found[p.field.path], taken) for p in unfamiliar}


def _rest(scan: Scan, profile: Profile, finding: Finding, taken: set[int]) -> Finding:
    doubt = finding.doubt
    for claim in finding.claims:
        if taken.issuperset((claim.first, claim.last)):
            if 0 < claim.score <= LIKELY + 0.1:
                claim.rule_out("wrong_role")
        elif claim.objection == "wrong_role":
            # The role is one that no field has, and the lexicon may be wrong about it.
            if profile.role and profile.loosely_named and claim.first in scan.sum_words:
                claim.score = max(claim.score, POSSIBLE)
            elif profile.role is None or profile.worded:
                claim.score = max(claim.score, REMOTE / 2)
                if profile.kind == "date" and scan.word(claim.first - 1) in word_class("on_day"):
                    doubt = doubt or (claim.start, claim.end)  # A verb is a loose label.
    return Finding(finding.claims, doubt, finding.denial)
