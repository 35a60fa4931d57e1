"""Reasons to doubt a value, whoever chose it and however sure they were."""

from collections.abc import Iterator

from .claims import Analysis, Claim, Tie
from .numbers import is_amount, is_superseded_by, paid_instead, payment_of, size
from .places import Answer, Given, Place
from .profiles import Profile
from .results import Doubt
from .sheet import words


def of_place(answer: Answer, given: Given, place: Place) -> Iterator[Doubt]:
    """What speaks against taking a field's value from this place."""
    analysis, profile, span = answer.analysis, given.profile, (place.start, place.end)
    sheet = analysis.sheet
    tokens = sheet.tokens(*span)
    if aside := sheet.asides.get(tokens.start):
        yield Doubt(aside, span)
    if place.flaw:
        yield place.flaw
    if profile.kind == "choice" or not tokens:
        return
    if sheet.denial(tokens.start) is not None and sheet.words[tokens.start] not in words("nothing"):
        yield Doubt("withdrawn", span)
    own = analysis.every_claim.get(profile, {}).get(tokens.start)
    owner = None if own else analysis.owners.get(tokens)
    if (own and own.tie == Tie.AGAINST and not _is_paid(given)) or (
        owner and owner.kind == profile.kind and owner.repeats == profile.repeats
    ):
        yield Doubt("wrong_role", span)
    if sheet.has_or and profile.kind in ("number", "date", "time") and not profile.repeats:
        yield from _alternatives(analysis, profile, tokens)


def _is_paid(given: Given) -> bool:
    """Whether a total is shown to be the final one by cash less change."""
    if not given.profile.is_total:
        return False
    analysis = given.analysis
    payments = (payment_of(analysis.printed.numbers, number) for number in given.numbers())
    # "Total 700, paid 200" shows a balance of 500, and no total.
    own = {claim.value.mention for claim in analysis.claims(given.profile, Tie.CUED)}
    return any(each and size(each[1]) and each[0] not in own for each in payments)


def _alternatives(analysis: Analysis, profile: Profile, tokens: range) -> Iterator[Doubt]:
    """Either side of "431 or 470"."""
    sheet, starting = analysis.sheet, analysis.printed.starting(profile.kind)
    after = [
        at
        for at in range(tokens.stop, sheet.size)[:4]
        if at not in analysis.printed.currency_tokens
    ]
    before = [at for at in sheet.before(tokens.start) if at not in analysis.printed.currency_tokens]
    for link, other in (pair[:2] for pair in (after, before) if len(pair) > 1):
        is_value = other in starting or (other < link and sheet.words[other].isdigit())
        if sheet.words[link] in words("or") and is_value:
            yield Doubt("rival_values", (sheet.starts[other], sheet.ends[other]))


def of_value(answer: Answer, given: Given) -> Iterator[Doubt]:
    """What else the text gives for the same field."""
    analysis, printed, profile = answer.analysis, answer.analysis.printed, given.profile
    if profile.repeats or _is_paid(given):
        return
    if others := [claim for claim in given.cued if not given.is_stated_by(claim)]:
        ours = list(filter(given.is_stated_by, given.cued))
        best = max((claim.tie for claim in ours), default=Tie.CUED)
        for other in others:
            if other.tie >= best and (not ours or is_rival(analysis, other, ours[-1])):
                yield Doubt("rival_values" if ours else "outranked", analysis.span(other.value))
                break
    numbers = given.numbers() if profile.kind == "number" else []
    for number in numbers if profile.is_total else ():
        if final := paid_instead(printed.numbers, number):
            yield Doubt("sum_mismatch", (final.start, final.end))
            break
    # A correction, or the true figure beside a planted one, seldom comes with a label.
    if profile.kind == "date" or any(number.money for number in numbers):
        firsts = (analysis.sheet.tokens(*place.span).start for place in given.likeliest())
        if any(map(printed.follows_label, firsts)) and profile.kind in answer.in_prose:
            yield Doubt("rival_values", answer.in_prose[profile.kind])


def is_rival(analysis: Analysis, other: Claim, own: Claim) -> bool:
    """A count is no rival for an amount, and nor is a sum that the amount is worked out from."""
    theirs, ours = other.value.mention, own.value.mention
    if not (theirs and ours and theirs.bare and ours.bare):
        return True
    if is_amount(ours) and not is_amount(theirs) and other.tie < Tie.LABELLED:
        return False
    return not is_superseded_by(analysis.printed.numbers, theirs, ours)


def of_null(analysis: Analysis, profile: Profile) -> Iterator[Doubt]:
    """A null is doubted where the field's own label has a value."""
    claims = [claim for claim in analysis.claims(profile, Tie.CUED) if not claim.open]
    if claims:
        value = claims[0].value
        several = len({claim.value.readings for claim in claims}) > 1 and not profile.repeats
        unsettled = len(value.readings) > 1
        reason = "ambiguous" if unsettled else "rival_values" if several else "missed_value"
        yield Doubt(reason, analysis.span(value))
