"""Dates as claims for a field."""

import re
from datetime import date
from itertools import pairwise

from ..values.mentions import Mention
from .claims import LIKELY, POSSIBLE, REMOTE, STRONG, SUPPORTED, Claim, favour_the_only
from .cues import Seeker
from .labels import Label, label_of
from .lexicon import roles_with, word_class
from .reservations import clause_before
from .scan import Scan
from .stance import apply_stance

_TERM_REACH = 4  # words
_TOPIC_REACH = 30
_FIRST_FIGURE = re.compile(r"\d+")


def date_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    profile = seeker.profile
    deadline = profile.role in roles_with("payment")
    once_ours = {profile.role, *roles_with("modifier")}
    claims, former, floor = [], [], 0
    for mention in scan.dates:
        values = tuple(day.isoformat() for day in _date_readings(mention, profile.remarks))
        claim = scan.claim(values[0], mention.start, mention.end)
        claim.readings = values if len(values) > 1 else ()
        label = label_of(scan, "date", claim, floor)
        seeker.weigh(claim, label)
        if profile.role not in roles_with("general"):
            _weigh_term_start(scan, claim)
        if deadline and label.touching and claim.score:
            claim.score = min(claim.score, _deadline_ceiling(scan, claim, label))
        if deadline and not label.senses and _is_past(scan, claim):
            claim.score = REMOTE
        if deadline and claim.objection:
            _weigh_arrival(scan, claim)
        if "as_printed" in profile.remarks and profile.fits(mention.text):
            claim.value, claim.readings = scan.printed(claim.start, claim.end), ()
        if not label.touching:
            floor = label.last + 1
        if {sense.role for sense in label.senses} == once_ours:
            former.append(claim)
        claims.append(claim)
    if len(former) == 1 and all(claim.score < POSSIBLE for claim in claims):
        # An "original due date" stands until the text gives another.
        former[0].score, former[0].objection, former[0].hedged = LIKELY, None, True
    apply_stance(scan, claims)
    if profile.role:
        _drop_period_ends(scan, claims)
    if profile.role in roles_with("general") and not seeker.shares_role:
        _favour_the_stamped(scan, claims)
        favour_the_only(claims, SUPPORTED)
    elif seeker.alone and profile.role is None:
        favour_the_only(claims, LIKELY)
    return claims


def _date_readings(mention: Mention, remarks: frozenset[str]) -> list[date]:
    """A description that says "day first" settles what the locale did not."""
    readings: list[date] = list(mention.readings)
    lead = _FIRST_FIGURE.match(mention.text)
    if len(readings) > 1 and lead:
        for remark, part in (("day_first", "day"), ("month_first", "month")):
            if remark in remarks:
                return [day for day in readings if getattr(day, part) == int(lead[0])] or readings
    return readings


def _weigh_term_start(scan: Scan, claim: Claim) -> None:
    """The date in "due 30 days from 3 April" is where the count begins."""
    anchors = scan.ending("anchor")
    lead = clause_before(scan, claim.first)[-_TERM_REACH:] if anchors else ()
    plain = True
    for index in reversed(lead):
        if index in anchors and plain:
            claim.rule_out("wrong_role")
        elif index in anchors:
            claim.score = min(claim.score, POSSIBLE)
        if (
            index in anchors
            or index in scan.date_words
            or (
                plain
                and index in scan.ending("date")
                and scan.words[index] not in word_class("binders")
            )
        ):
            return
        plain = plain and scan.words[index] in word_class("links", "binders")


def _deadline_ceiling(scan: Scan, claim: Claim, label: Label) -> float:
    """Where a text asks for money, a bare "by 2 May" may be the deadline of something else."""
    if any(sense.place == "after" for sense in label.senses):
        return STRONG
    sentence = scan.sentence_range(scan.sentence(claim.first))
    words = range(
        max(sentence.start, claim.first - _TOPIC_REACH),
        min(sentence.stop, claim.last + _TOPIC_REACH),
    )
    if not scan.marked("errand").isdisjoint(clause_before(scan, claim.first)):
        return POSSIBLE
    after_sum = not scan.sum_words.isdisjoint(range(words.start, claim.first))
    about_money = after_sum or not scan.marked("payment").isdisjoint(words)
    return STRONG if about_money or not scan.sum_words else LIKELY


def _weigh_arrival(scan: Scan, claim: Claim) -> None:
    """What is to "arrive by" a day may be the payment."""
    lead = clause_before(scan, claim.first)
    if len(lead) > 1 and scan.words[lead[-2]] in word_class("arriving"):
        goods = scan.sum_words.isdisjoint(lead) and scan.marked("payment").isdisjoint(lead)
        if not goods or scan.words[lead[-1]] not in word_class("on_day"):
            claim.score, claim.objection = POSSIBLE if goods else LIKELY, None


def _is_past(scan: Scan, claim: Claim) -> bool:
    """What befell an invoice "on" a day, with no word of paying, is no deadline."""
    sentence = scan.sentence_range(scan.sentence(claim.first))
    if scan.word(claim.first - 1) not in word_class("on_day") or len(sentence) > 2 * _TOPIC_REACH:
        return False
    words = scan.words[sentence.start : sentence.stop]
    told = not word_class("documents").isdisjoint(words) and word_class("future").isdisjoint(words)
    return told and scan.marked("payment").isdisjoint(sentence)


def _drop_period_ends(scan: Scan, claims: list[Claim]) -> None:
    """The second date of "from 1 May until 15 May" is no deadline."""
    for earlier, later in pairwise(claims):
        joined = later.first - earlier.last == 2 and scan.word(later.first - 1) in word_class(
            "ranges"
        )
        if joined and earlier.objection != "withdrawn" and earlier.score < SUPPORTED:
            later.rule_out("wrong_role")


def _favour_the_stamped(scan: Scan, claims: list[Claim]) -> None:
    """A date with a time of day beside it is when the document was made."""
    for claim in claims:
        stamped = scan.word(claim.last + 1).isdigit() and scan.word(claim.last + 2) == ":"
        if stamped and claim.score >= POSSIBLE and not claim.objection:
            claim.score = claim.score + 1 if claim.score >= SUPPORTED else SUPPORTED
