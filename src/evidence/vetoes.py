"""Reasons to doubt a value, whoever chose it and however sure they were."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..tasks.validator import identity
from ..values.mentions import Mention
from .analysis import Analysis
from .claims import Claim, Tie
from .places import Place, places_of
from .printed import is_amount
from .profiles import Profile
from .results import Doubt
from .sums import is_superseded_by, paid_instead, payment_of, size
from .words import words

_MOST_TRIED = 50


class Answer:
    """The values that are being checked, laid over one text."""

    def __init__(self, analysis: Analysis, leaves: list[tuple[Profile, Any]]) -> None:
        self.analysis, self._leaves = analysis, leaves
        self._places: dict[Any, list[Place]] = {}
        self._tokens: dict[Any, frozenset[int]] = {}

    def places(self, profile: Profile, value: Any) -> list[Place]:
        key = profile, identity(value)
        if key not in self._places:
            self._places[key] = places_of(self.analysis, profile, value)
        return self._places[key]

    def tokens(self, profile: Profile, value: Any) -> frozenset[int]:
        key = profile, identity(value)
        if key not in self._tokens:
            runs = (self.analysis.sheet.tokens(*place[:2]) for place in self.places(profile, value))
            self._tokens[key] = frozenset(at for run in runs for at in run)
        return self._tokens[key]

    def states(self, claim: Claim, profile: Profile, value: Any) -> bool:
        return not self.tokens(profile, value).isdisjoint(claim.value.tokens)

    def claims_for(self, profile: Profile, value: Any) -> list[Claim]:
        """The field's claims that state this value, but for those that are only loosely tied."""
        standing = self.analysis.standing(profile)
        claims = {standing[at] for at in self.tokens(profile, value) if at in standing}
        return sorted(claims, key=lambda claim: claim.value.tokens.start)

    def likeliest(self, profile: Profile, value: Any) -> list[Place]:
        """The places under the field's own label, if there are any, and otherwise all."""
        places, sheet = self.places(profile, value), self.analysis.sheet
        if len(places) > 1 and not profile.repeats:
            own = {at for c in self.analysis.claims(profile, Tie.CUED) for at in c.value.tokens}
            places = [p for p in places if sheet.tokens(*p[:2]).start in own] or places
        return sorted(places, key=lambda place: place.flaw is not None)[:_MOST_TRIED]

    @cached_property
    def taken(self) -> frozenset[int]:
        """The tokens that some value of the answer accounts for."""
        distinct = {(profile, identity(value)): value for profile, value in self._leaves}
        return frozenset().union(*(self.tokens(key[0], value) for key, value in distinct.items()))

    def paid(self, profile: Profile, value: Any) -> bool:
        """Whether a total is shown to be the final one by cash less change."""
        numbers = self.numbers(profile, value) if profile.is_total else []
        payments = (payment_of(self.analysis.printed, number) for number in numbers)
        # "Total 700, paid 200" shows a balance of 500, and no total.
        own = {claim.value.mention for claim in self.analysis.claims(profile, Tie.CUED)}
        return any(each and size(each[1]) and each[0] not in own for each in payments)

    def numbers(self, profile: Profile, value: Any) -> list[Mention]:
        starting, places = self.analysis.printed.starting("number"), self.places(profile, value)
        firsts = (self.analysis.sheet.tokens(*place[:2]).start for place in places[-_MOST_TRIED:])
        return [starting[at] for at in firsts if at in starting]

    @cached_property
    def in_prose(self) -> dict[str, tuple[int, int]]:
        """The first sum of money and the first date in running text that nothing accounts for."""
        analysis, found = self.analysis, {}
        sheet, printed = analysis.sheet, analysis.printed
        claims = (each for claims in analysis.every_claim.values() for each in claims.items())
        claimed = {at for at, claim in claims if claim.tie != Tie.LOOSE}
        money = [number for number in printed.numbers if number.money]
        for kind, mentions in (("number", money), ("date", printed.dates)):
            for mention in reversed(mentions):
                at = sheet.tokens(mention.start, mention.end).start
                known = at in self.taken or at in claimed or at in sheet.asides
                if not known and not printed.follows_label(at) and sheet.is_prose(at):
                    found[kind] = mention.start, mention.end
        return found


def of_place(answer: Answer, profile: Profile, value: Any, place: Place) -> Iterator[Doubt]:
    """What speaks against taking a field's value from this place."""
    analysis, span = answer.analysis, (place.start, place.end)
    sheet = analysis.sheet
    tokens = sheet.tokens(*span)
    if aside := sheet.asides.get(tokens.start):
        yield Doubt(aside, span)
    # A name may be followed by another of the answer's values: "Springfield Illinois".
    if place.flaw and not (place.flaw.variety == "of a name" and tokens.stop in answer.taken):
        yield place.flaw
    if profile.kind == "choice" or not tokens:
        return
    if sheet.denial(tokens.start) is not None and sheet.words[tokens.start] not in words("nothing"):
        yield Doubt("withdrawn", span)
    own = analysis.every_claim.get(profile, {}).get(tokens.start)
    owner = analysis.owners.get(tokens)
    if own and own.tie == Tie.AGAINST and not answer.paid(profile, value):
        yield Doubt("wrong_role", span)
    elif owner and not own and owner.kind == profile.kind and owner.repeats == profile.repeats:
        yield Doubt("wrong_role", span, "another field's")
    if profile.kind in ("number", "date", "time") and not profile.repeats:
        yield from _alternatives(analysis, profile, tokens)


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
            yield Doubt("rival_values", (sheet.starts[other], sheet.ends[other]), "or")


def of_value(answer: Answer, profile: Profile, value: Any) -> Iterator[Doubt]:
    """What else the text gives for the same field."""
    if profile.repeats or answer.paid(profile, value):
        return
    analysis, printed = answer.analysis, answer.analysis.printed
    claims = analysis.claims(profile, Tie.CUED)
    ours = [claim for claim in claims if answer.states(claim, profile, value)]
    best = max((claim.tie for claim in ours), default=Tie.CUED)
    for claim in claims:
        if claim.tie >= best and not answer.states(claim, profile, value):
            if not ours or is_rival(analysis, claim, ours[-1]):
                yield Doubt("rival_values" if ours else "outranked", analysis.span(claim.value))
    numbers = answer.numbers(profile, value) if profile.kind == "number" else []
    finals = [paid_instead(printed, number) for number in numbers] if profile.is_total else []
    if final := next(filter(None, finals), None):
        yield Doubt("sum_mismatch", (final.start, final.end), "another is paid")
    # A correction, or the true figure beside a planted one, seldom comes with a label.
    if profile.kind == "date" or any(number.money for number in numbers):
        firsts = (
            analysis.sheet.tokens(*place[:2]).start for place in answer.likeliest(profile, value)
        )
        if any(map(printed.follows_label, firsts)) and profile.kind in answer.in_prose:
            yield Doubt("rival_values", answer.in_prose[profile.kind], "in a sentence")


def is_rival(analysis: Analysis, other: Claim, own: Claim) -> bool:
    """A count is no rival for an amount, and nor is a sum that the amount is worked out from."""
    theirs, ours = other.value.mention, own.value.mention
    if not (theirs and ours and theirs.bare and ours.bare):
        return True
    if is_amount(ours) and not is_amount(theirs) and other.tie < Tie.LABELLED:
        return False
    return not is_superseded_by(analysis.printed, theirs, ours)


def of_null(analysis: Analysis, profile: Profile) -> Iterator[Doubt]:
    """A null is doubted where the field's own label has a value."""
    claims = [claim for claim in analysis.claims(profile, Tie.CUED) if not claim.open]
    if claims:
        value = claims[0].value
        several = len({claim.value.readings for claim in claims}) > 1 and not profile.repeats
        unsettled = value.mention and value.mention.ambiguous
        reason = "ambiguous" if unsettled else "rival_values" if several else "missed_value"
        yield Doubt(reason, analysis.span(value), "null")
