"""Vetoes: reasons to doubt a value even when the model is sure, such as a rival total."""

import re
from collections.abc import Iterator

from .labels import Analysis, FieldClaim, Tie
from .numbers import is_amount, is_superseded_by, paid_instead, payment_of, size
from .phrases import words
from .places import Answer, LocatedValue, Place
from .profiles import Profile
from .results import Doubt

_UNSIGNED_AMOUNT = re.compile(r"[$€£]?[0-9][0-9,.]*[.,][0-9]{2}")


def of_place(answer: Answer, located: LocatedValue, place: Place) -> Iterator[Doubt]:
    """What speaks against taking a field's value from this place."""
    analysis, profile, span = answer.analysis, located.profile, (place.start, place.end)
    doc = analysis.doc
    tokens = doc.tokens(*span)
    if aside := doc.set_aside.get(tokens.start):
        yield Doubt(aside, span)
    if place.flaw:
        yield place.flaw
    if profile.kind == "choice" or not tokens:
        return
    if profile.kind == "text" and _is_unsigned_copy(analysis, located.value, tokens):
        yield Doubt("dropped_sign", span)
    if doc.denial(tokens.start) is not None and doc.words[tokens.start] not in words("nothing"):
        yield Doubt("withdrawn", span)
    own = analysis.every_claim.get(profile, {}).get(tokens.start)
    owner = None if own else analysis.owners.get(tokens)
    if (own and own.tie == Tie.AGAINST and not _is_paid(located)) or (
        owner and owner.kind == profile.kind and owner.repeats == profile.repeats
    ):
        yield Doubt("wrong_role", span)
    if doc.has_or and profile.kind in ("number", "date", "time") and not profile.repeats:
        yield from _alternatives(analysis, profile, tokens)


def _is_unsigned_copy(analysis: Analysis, value: object, tokens: range) -> bool:
    """An amount that is kept as a string loses its sign too: "48.15" for (48.15)."""
    if not (isinstance(value, str) and _UNSIGNED_AMOUNT.fullmatch(value)):
        return False
    start, end = analysis.doc.span(tokens)
    here = (each for each in analysis.printed.numbers if each.start < end and start < each.end)
    return any(-1 in each.signs for each in here)


def _is_paid(located: LocatedValue) -> bool:
    """Whether a total is shown to be the final one by cash less change."""
    if not located.profile.is_total:
        return False
    analysis = located.analysis
    payments = (payment_of(analysis.printed.numbers, number) for number in located.numbers())
    # "Total 700, paid 200" shows a balance of 500, and no total.
    own = {claim.value.mention for claim in analysis.claims(located.profile, Tie.CUED)}
    return any(each and size(each[1]) and each[0] not in own for each in payments)


def _alternatives(analysis: Analysis, profile: Profile, tokens: range) -> Iterator[Doubt]:
    """Either side of "431 or 470"."""
    doc, starting = analysis.doc, analysis.printed.starting(profile.kind)
    currencies = analysis.printed.currency_tokens
    after = [at for at in range(tokens.stop, doc.size)[:4] if at not in currencies]
    before = [at for at in doc.before(tokens.start) if at not in currencies]
    for side in (after, before):
        if len(side) < 2 or doc.words[side[0]] not in words("or"):
            continue
        other = side[1]
        if other in starting or (side is before and doc.words[other].isdigit()):
            yield Doubt("rival_values", (doc.starts[other], doc.ends[other]))


def of_value(answer: Answer, located: LocatedValue) -> Iterator[Doubt]:
    """What else the text gives for the same field."""
    analysis, printed, profile = answer.analysis, answer.analysis.printed, located.profile
    if profile.repeats or _is_paid(located):
        return
    others = [claim for claim in located.cued if not located.is_stated_by(claim)]
    if others:
        ours = list(filter(located.is_stated_by, located.cued))
        best = max((claim.tie for claim in ours), default=Tie.CUED)
        for other in others:
            if other.tie >= best and (not ours or is_rival(analysis, other, ours[-1])):
                yield Doubt("rival_values" if ours else "outranked", analysis.span(other.value))
                break
    numbers = located.numbers() if profile.kind == "number" else []
    for number in numbers:
        final = paid_instead(printed.numbers, number) if profile.is_total else None
        if final:
            yield Doubt("sum_mismatch", (final.start, final.end))
            break
    # A correction, or the true figure beside a planted one, seldom comes with a label.
    if profile.kind == "date" or any(number.money for number in numbers):
        firsts = (analysis.doc.tokens(*place.span).start for place in located.likeliest())
        if any(map(printed.follows_label, firsts)) and profile.kind in answer.in_prose:
            yield Doubt("rival_values", answer.in_prose[profile.kind])


def is_rival(analysis: Analysis, other: FieldClaim, own: FieldClaim) -> bool:
    """A count is no rival for an amount, and nor is a sum that the amount is worked out from."""
    theirs, ours = other.value.mention, own.value.mention
    if not (theirs and ours and theirs.bare and ours.bare):
        return True
    if is_amount(ours) and not is_amount(theirs) and other.tie < Tie.LABELLED:
        return False
    return not is_superseded_by(analysis.printed.numbers, theirs, ours)


def stated(analysis: Analysis, profile: Profile) -> list[FieldClaim]:
    """The values under the field's label, and the choices that the task file's own words name."""
    has_own_words = profile.kind == "choice" and profile.settings.has_cues
    claims = analysis.claims(profile, Tie.NAMED if has_own_words else Tie.CUED)
    return [claim for claim in claims if not claim.open]


def of_null(analysis: Analysis, profile: Profile) -> Iterator[Doubt]:
    """A null is doubted where the text states a value for the field."""
    claims = stated(analysis, profile)
    if claims:
        value = claims[0].value
        several = len({claim.value.readings for claim in claims}) > 1 and not profile.repeats
        unsettled = len(value.readings) > 1
        reason = "ambiguous" if unsettled else "rival_values" if several else "missed_value"
        yield Doubt(reason, analysis.span(value))
