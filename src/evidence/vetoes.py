"""Reasons to doubt a value, whoever chose it and however sure they were."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from ..schema.validator import identity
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


class Located(NamedTuple):
    """Every place of one value."""

    places: list[Place]  # Those with no flaw come first.
    starting: dict[int, Place]  # By first token.
    tokens: frozenset[int]


class Answer:
    """The values that are being checked, laid over one text."""

    def __init__(self, analysis: Analysis, leaves: list[tuple[Profile, Any]]) -> None:
        self.analysis, self._leaves = analysis, leaves
        self._located: dict[Any, Located] = {}

    def located(self, profile: Profile, value: Any) -> Located:
        # Only a choice's places depend on the field's own labels.
        key = profile if profile.kind == "choice" else profile.form, identity(value)
        if key not in self._located:
            found = places_of(self.analysis, profile, value)
            places = sorted(found, key=lambda place: place.flaw is not None)
            runs = [self.analysis.sheet.tokens(place.start, place.end) for place in places]
            starting = {
                run.start: place for run, place in zip(runs[::-1], places[::-1], strict=True)
            }
            self._located[key] = Located(places, starting, frozenset(chain.from_iterable(runs)))
        return self._located[key]

    def places(self, profile: Profile, value: Any) -> list[Place]:
        return self.located(profile, value).places

    def tokens(self, profile: Profile, value: Any) -> frozenset[int]:
        return self.located(profile, value).tokens

    def states(self, claim: Claim, profile: Profile, value: Any) -> bool:
        return not self.tokens(profile, value).isdisjoint(claim.value.tokens)

    def claims_for(self, profile: Profile, value: Any) -> list[Claim]:
        """The field's claims that state this value, but for those that are only loosely tied."""
        standing, tokens = self.analysis.standing(profile), self.tokens(profile, value)
        fewer = min(standing, tokens, key=len)
        return [standing[at] for at in sorted(fewer) if at in standing and at in tokens]

    def likeliest(self, profile: Profile, value: Any) -> list[Place]:
        """The places under the field's own label, if there are any, and otherwise all."""
        places, starting, _ = self.located(profile, value)
        claims = [] if profile.repeats else self.analysis.claims(profile, Tie.CUED)
        own = [starting[at] for claim in claims for at in claim.value.tokens if at in starting]
        return (own or places)[:_MOST_TRIED]

    def paid(self, profile: Profile, value: Any) -> bool:
        """Whether a total is shown to be the final one by cash less change."""
        numbers = self.numbers(profile, value) if profile.is_total else []
        payments = (payment_of(self.analysis.printed, number) for number in numbers)
        # "Total 700, paid 200" shows a balance of 500, and no total.
        own = {claim.value.mention for claim in self.analysis.claims(profile, Tie.CUED)}
        return any(each and size(each[1]) and each[0] not in own for each in payments)

    def numbers(self, profile: Profile, value: Any) -> list[Mention]:
        numbers = self.analysis.printed.starting("number")
        firsts = islice(self.located(profile, value).starting, _MOST_TRIED)
        return [numbers[at] for at in firsts if at in numbers]

    @cached_property
    def taken(self) -> frozenset[int]:
        """The tokens that some value of the answer accounts for."""
        return frozenset().union(*{self.tokens(*leaf) for leaf in self._leaves})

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
    others = (c for c in claims if c.tie >= best and not answer.states(c, profile, value))
    if rival := next((c for c in others if not ours or is_rival(analysis, c, ours[-1])), None):
        yield Doubt("rival_values" if ours else "outranked", analysis.span(rival.value))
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
