"""Numbers and dates as claims for a field."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from .arithmetic import MARKED, corroborate
from .claims import LIKELY, POSSIBLE, REMOTE, SUPPORTED, Claim
from .cues import Seeker
from .labels import Label, label_of
from .lexicon import roles_with, word_class
from .mentions import Mention
from .scan import Scan
from .stance import apply_stance

_FIRST_FIGURE = re.compile(r"\d+")


@dataclass(slots=True)
class _Figure:
    mention: Mention
    place: Claim
    label: Label
    shaped: bool  # like a sum of money


def number_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    profile = seeker.profile
    percent = "percent" in profile.remarks
    money = profile.role in roles_with("money") and not percent
    figures = _figures(scan)
    has_cents = money and any(figure.mention.decimals == 2 for figure in figures)
    claims = []
    for figure in figures:
        mention, place = figure.mention, figure.place
        values = tuple(map(_json_number, _readings(scan, figure)))
        claim = Claim(values[0], place.start, place.end, place.first, place.last)
        claim.readings = values if len(values) > 1 else ()
        claim.score = _unlabelled(figure, seeker, has_cents)
        if not (money and any(sense.place == "joining" for sense in figure.label.senses)):
            seeker.weigh(claim, figure.label)
        if mention.percent != percent and (money or (percent and figure.shaped)):
            claim.rule_out("wrong_role")
        elif _is_incidental(scan, figure, money) or (
            has_cents and mention.text.isdigit() and mention.text.startswith("0")
        ):
            claim.score = min(claim.score, REMOTE)
        elif has_cents and not figure.shaped and not _is_final(scan, claim):
            claim.score = min(claim.score, POSSIBLE)
        if "string" in profile.field.types and not profile.field.types & {"integer", "number"}:
            claim.value, claim.readings = mention.text, ()
        claims.append(claim)
    apply_stance(scan, claims)
    if profile.role in roles_with("sum") and not seeker.shares_role:
        pairs = zip(claims, figures, strict=True)
        sums = [
            (c, f) for c, f in pairs if f.shaped or (f.mention.decimals and not f.mention.percent)
        ]
        corroborate(scan, [(claim, f.mention.readings[0], f.label) for claim, f in sums])
    elif not money and seeker.profile.role is None and seeker.alone:
        _favour_the_only(claims, LIKELY)
    return claims


def _figures(scan: Scan) -> list[_Figure]:
    if "figures" not in scan.notes:
        scan.notes["figures"], floor = [], 0
        for mention in scan.numbers:
            place = scan.claim(None, mention.start, mention.end)

            shaped = (mention.money or mention.decimals == 2) and not mention.percent
            label = label_of(scan, "number", place, floor, shaped=shaped)
            figure = _Figure(mention, place, label, shaped)
            scan.notes["figures"].append(figure)
            aside = label.touching or mention.percent or _is_incidental(scan, figure, False)
            if shaped or not aside:
                floor = (label.last if shaped else place.last) + 1
    figures: list[_Figure] = scan.notes["figures"]
    return figures


def _readings(scan: Scan, figure: _Figure) -> tuple[Decimal, ...]:
    """Brackets mean a debit in a column of accounts, but only an aside in a sentence."""
    readings, after = figure.mention.readings, scan.word(figure.place.last + 1)
    signed = len(readings) == 2 and readings[0] == -readings[1]
    return (
        (abs(readings[0]),) if signed and after in word_class("function") | {",", "."} else readings
    )


def _json_number(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


def _unlabelled(figure: _Figure, seeker: Seeker, has_cents: bool) -> float:
    role = seeker.profile.role
    if role in roles_with("money") and not figure.shaped and has_cents:
        return REMOTE
    if role in roles_with("sum") and figure.mention.money:
        return MARKED
    return REMOTE if role in roles_with("never_money") and figure.shaped else POSSIBLE


def _is_incidental(scan: Scan, figure: _Figure, money: bool) -> bool:
    """A word such as "un" or "one" is a number only where a cue right beside it says so."""
    if not figure.mention.weak:
        return False
    if money:
        return scan.word(figure.place.first - 1) != ":"
    return not any(sense.place != "before" for sense in figure.label.senses)


def _is_final(scan: Scan, claim: Claim) -> bool:
    """Whether no other figure follows at once, as the amount does in "Total: 3 items 9.50"."""
    return not scan.word(claim.last + 1).isdigit()


def _favour_the_only(claims: list[Claim], score: float) -> None:
    standing = [claim for claim in claims if claim.score >= POSSIBLE and not claim.objection]
    if len({claim.readings or claim.value for claim in standing}) == 1:
        standing[0].score = max(standing[0].score, score)


def date_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    profile = seeker.profile
    claims, floor = [], 0
    for mention in scan.dates:
        values = tuple(day.isoformat() for day in _date_readings(mention, profile.remarks))
        claim = scan.claim(values[0], mention.start, mention.end)
        claim.readings = values if len(values) > 1 else ()
        label = label_of(scan, "date", claim, floor)
        seeker.weigh(claim, label)
        if "as_printed" in profile.remarks and profile.fits(mention.text):
            claim.value, claim.readings = scan.printed(claim.start, claim.end), ()
        if not label.touching:
            floor = label.last + 1
        claims.append(claim)
    apply_stance(scan, claims)
    if profile.role in roles_with("general") and not seeker.shares_role:
        _favour_the_stamped(scan, claims)
        _favour_the_only(claims, SUPPORTED)
    elif seeker.alone and profile.role is None:
        _favour_the_only(claims, LIKELY)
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


def _favour_the_stamped(scan: Scan, claims: list[Claim]) -> None:
    """A date with a time of day beside it is when the document was made."""
    for claim in claims:
        stamped = scan.word(claim.last + 1).isdigit() and scan.word(claim.last + 2) == ":"
        if stamped and claim.score >= POSSIBLE and not claim.objection:
            claim.score = claim.score + 1 if claim.score >= SUPPORTED else SUPPORTED
