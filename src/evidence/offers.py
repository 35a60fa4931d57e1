"""From a finding to a choice: a short list for a model, or the single best value for `rules`."""

from typing import Any

from .claims import CUED, LIKELY, POSSIBLE, SUPPORTED, Claim, Finding
from .profiles import Profile
from .results import Candidate, NoCandidate, Offer
from .scan import Scan
from .settings import choices_of, spelled

_LONGEST_LIST = 300
_OPEN_LIST = 16
_SHORT = 4  # sentence breaks, with the two around the text


def offer_of(scan: Scan, profile: Profile, finding: Finding) -> Offer:
    """Weak models take any wrong option that they are given, so only live ones are listed."""
    field, choices = profile.field, choices_of(profile.field)
    if profile.settings.judgement and not choices:
        return Offer(field, (), field.dispensable, free=True)
    claims = _live(profile, finding)
    unsure = not claims or claims[0].score < LIKELY or profile.settings.judgement
    if _is_open(profile, finding):
        claims = _fitting(profile, finding.ranked)[:_OPEN_LIST]
        # Offered null beside a likely name, a small model takes it far more often than is right.
        # A longer text has names of every sort, so there the best may be none of the field's.
        named = profile.kind == "text" and (finding.score > LIKELY or len(scan.breaks) < _SHORT)
        unsure = finding.score < (LIKELY if named else SUPPORTED)
    listed = [_candidate(scan, profile, claim) for claim in claims]
    # A yes or no that the text touches on may be either, in words that no cue covers.
    touched = finding.touched or (field.types == {"boolean"} and finding.score > 0)
    either = touched and finding.score < SUPPORTED
    if choices and (profile.settings.judgement or either):
        listed += [Candidate(spelled(value), value, 0, 0) for value in choices]
    unique: dict[str, Candidate] = {}
    for candidate in listed:
        unique.setdefault(candidate.printed, candidate)
    null = field.dispensable and unsure
    problem = None if unique or null else _why_none(profile, finding)
    return Offer(field, tuple(unique.values())[:_LONGEST_LIST], null, free=False, problem=problem)


def best_value(profile: Profile, finding: Finding) -> Any:
    claims = _live(profile, finding)
    if profile.field.dispensable and (not claims or claims[0].score < LIKELY):
        return None
    if claims:
        return claims[0].value
    raise NoCandidate(_why_none(profile, finding))


def _why_none(profile: Profile, finding: Finding) -> str:
    why = "no value"
    if finding.ranked and finding.ranked[0].readings:
        why = f"only a value that reads as {' or '.join(map(str, finding.ranked[0].readings))}"
    message = f"{profile.field.path} cannot be null, and the text has {why} for it"
    if profile.kind == "choice" and not profile.settings.judgement:
        message += "; in the task file, give it synonyms or declare it a judgement"
    elif finding.ranked and finding.ranked[0].readings:
        message += "; --locale settles that"
    elif any(claim.objection == "wrong_role" for claim in finding.claims):
        message += " in that role; if it does, add its label to the field's cues in the task file"
    return message


def _live(profile: Profile, finding: Finding) -> list[Claim]:
    """The contenders that can be answers. None, if the right answer cannot be told or written."""
    contenders = finding.contenders
    if not contenders or (contenders[0].readings and finding.score >= POSSIBLE):
        return []
    if profile.field.dispensable:
        denied = finding.denial and finding.score < LIKELY
        if finding.left_open or denied or _is_tied(profile, contenders):
            return []
        contenders = [claim for claim in contenders if claim.score >= POSSIBLE]
    return _fitting(profile, contenders)


def _fitting(profile: Profile, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if not claim.readings and profile.fits(claim.value)]


def _is_open(profile: Profile, finding: Finding) -> bool:
    """Where the evidence knows little of a field and settles nothing, a model reads better."""
    if profile.familiar or profile.settings.judgement or not finding.ranked or finding.left_open:
        return False
    if finding.ranked[0].readings or finding.denial or not _fitting(profile, finding.contenders):
        return False
    if profile.field.dispensable and finding.score < POSSIBLE:
        return False
    return finding.score < SUPPORTED or len(finding.contenders) > 1


def _is_tied(profile: Profile, contenders: list[Claim]) -> bool:
    """Two values with the same label are rivals. Two names may yet be told apart by a model."""
    least = POSSIBLE + 0.1 if profile.kind == "number" else CUED
    return len(contenders) > 1 and contenders[1].score == contenders[0].score >= least


def _candidate(scan: Scan, profile: Profile, claim: Claim) -> Candidate:
    listed = profile.kind in ("choice", "currency")
    printed = spelled(claim.value) if listed else scan.printed(claim.start, claim.end)
    start, end, _ = scan.page.quote(claim.start, claim.end)
    return Candidate(printed, claim.value, start, end)
