"""Numbers as claims for a field."""

from dataclasses import dataclass
from decimal import Decimal

from ..values.languages import languages_of
from ..values.mentions import Mention
from .arithmetic import MARKED, corroborate
from .claims import CUED, LIKELY, POSSIBLE, REMOTE, STRONG, SUPPORTED, Claim, favour_the_only
from .cues import Seeker
from .labels import Label, label_of
from .lexicon import roles_with, word_class
from .ranges import take_own_end
from .rivals import doubt_unexplained
from .scan import Scan
from .stance import apply_stance


@dataclass(slots=True)
class _Figure:
    mention: Mention
    place: Claim
    label: Label
    shaped: bool  # like a sum of money


def number_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    profile = seeker.profile
    money = profile.priced
    figures = _figures(scan)
    has_cents = money and any(figure.mention.decimals == 2 for figure in figures)
    claims = [_number_claim(scan, seeker, figure, money, has_cents) for figure in figures]
    apply_stance(scan, claims)
    if profile.end:
        take_own_end(scan, profile, claims)
    elif profile.role in roles_with("sum") and not seeker.shares_role:
        sums = [
            (claim, figure.mention.readings[0], figure.label)
            for claim, figure in zip(claims, figures, strict=True)
            if figure.shaped or (figure.mention.decimals and not figure.mention.percent)
        ]
        corroborate(scan, sums, required=not profile.field.dispensable)
        amounts = (figure.mention.readings[0] for figure in figures)
        doubt_unexplained(scan, list(zip(claims, amounts, strict=True)))
    elif profile.role is None and seeker.alone:
        favour_the_only(claims, LIKELY)
    return claims


def _number_claim(
    scan: Scan, seeker: Seeker, figure: _Figure, money: bool, has_cents: bool
) -> Claim:
    """`money`: the field is a sum. `has_cents`: this document prints its sums with cents."""
    mention, place, profile = figure.mention, figure.place, seeker.profile
    values = tuple(map(_json_number, _readings(scan, figure)))
    whole = "number" not in profile.field.types and "," in mention.text
    if len(values) > 1 and whole and type(values[1]) is float and languages_of(scan.page) == {"en"}:
        values = values[:1]  # An English "29,315" that has to be an integer is one.
    claim = Claim(values[0], place.start, place.end, place.first, place.last)
    claim.readings = values if len(values) > 1 else ()
    if profile.field.types.isdisjoint(("integer", "number")):
        claim.value, claim.readings = mention.text, ()
    claim.score = _unlabelled(figure, seeker, has_cents)
    if not (money and any(sense.place == "joining" for sense in figure.label.senses)):
        seeker.weigh(claim, figure.label)
    if money and not has_cents and _is_between_cues(scan, seeker, figure):
        claim.score, claim.objection = POSSIBLE, None
    percent = "percent" in profile.remarks
    if mention.percent != percent and (money or (percent and figure.shaped)):
        claim.rule_out("wrong_role")
    elif _is_incidental(scan, figure, money):
        claim.score = min(claim.score, REMOTE)
    elif mention.money and not (money or profile.role or _is_stated(scan, claim)):
        claim.score = min(claim.score, LIKELY)  # "24 vacation days, plus $750"
    elif money and _is_multiplied(scan, claim):
        claim.doubt(LIKELY)
    elif money and not figure.shaped:
        claim.score = min(claim.score, _bare_ceiling(scan, claim, has_cents))
    return claim


def _is_between_cues(scan: Scan, seeker: Seeker, figure: _Figure) -> bool:
    """In "amount 250 customer Dupont", the figure may be a sum or a count."""
    counted = any(sense.role in roles_with("units") for sense in figure.label.senses)
    cue = scan.ending("number").get(figure.place.first - 1) if counted else None
    ours = (seeker.own, seeker.profile.role)
    return bool(cue and any(s.role in ours and s.weight >= CUED for s in cue.senses))


def _is_stated(scan: Scan, claim: Claim) -> bool:
    lead = scan.word(claim.first - 1 - (claim.first - 1 in scan.currency_words))
    return lead == ":" or lead in word_class("copulas", "binders")


def _is_multiplied(scan: Scan, claim: Claim) -> bool:
    """The 35 of "2 x 35 €" is the price of one."""
    counted = scan.word(claim.first - 1) == "x" and claim.first - 2 in scan.number_words
    return counted and claim.first in scan.sum_words and claim.score >= MARKED


def _bare_ceiling(scan: Scan, claim: Claim, has_cents: bool) -> float:
    """The most that a figure with no currency and no cents can score as a sum."""
    following = scan.word(claim.last + 1)
    if claim.score < SUPPORTED:
        known = following in word_class("function") or claim.last + 1 in scan.read_words
        counts = following.isalpha() and scan.gap(claim.last) == " " and not known  # "3 servers"
        return REMOTE if counts else POSSIBLE
    if _is_named_thing(scan, claim):
        return POSSIBLE
    # In "Total: 3 9.50" the first figure counts the items.
    return POSSIBLE if has_cents and following.isdigit() else STRONG + 1


def _is_named_thing(scan: Scan, claim: Claim) -> bool:
    """After an article, a bare figure is a day or a name: "on the 12", "at the desk 14"."""
    before, articles = claim.first - 1, word_class("articles") - word_class("ranges")
    if scan.word(before) in articles:
        return True
    noun = scan.word(before).isalpha() and before not in scan.read_words
    return noun and scan.word(before - 1) in articles and scan.gap(before) == " "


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
    if role is None and not seeker.profile.priced:  # a count or a measure, most likely
        coded = len(figure.mention.text) > 7 and figure.mention.text.isdigit()
        whole = "number" not in seeker.profile.field.types
        return REMOTE if coded or (whole and figure.shaped) else POSSIBLE
    if seeker.profile.priced and not (figure.shaped or seeker.profile.familiar):
        return REMOTE
    if role in roles_with("sum") and figure.mention.money:
        return MARKED
    return REMOTE if role in roles_with("never_money") and figure.shaped else POSSIBLE


def _is_incidental(scan: Scan, figure: _Figure, money: bool) -> bool:
    """A padded figure is no sum, and "un" or "one" is a number only beside its cue."""
    text = figure.mention.text
    if money and text.isdigit() and len(text) > 1 and text.startswith("0"):
        return True
    if not figure.mention.weak:
        return False
    if money:
        return scan.word(figure.place.first - 1) != ":"
    return not any(sense.place != "before" for sense in figure.label.senses)
