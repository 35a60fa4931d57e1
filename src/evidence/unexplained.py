"""The doubts that stand in for a model's readings when there is no model.

A value must stand under its field's own label, nothing else in the text may be a rival for it, and
the whole text must be understood. A null needs a text in which nothing could be the value.
"""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from .claims import Analysis, Claim, Tie
from .numbers import is_amount, payment_of, size
from .places import Given, bare
from .profiles import Profile
from .results import Doubt
from .sheet import DASHES, PROSE, REACH, Cut, words
from .understanding import Pieces
from .vetoes import is_rival

_CODE = re.compile(r"(?<!\S)[^\s\d@]*+[\d@]\S*")  # Up to a space, with a digit or an @.


class Leftovers:
    """What remains of a text once every field's label and value are taken out."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._sheet = sheet = analysis.sheet
        self._strays: dict[Any, list[range]] = {}
        quoted = {at for at, reason in sheet.asides.items() if reason == "quoted"}
        self._explained = analysis.claimed | quoted
        if sheet.unread:
            self._explained.update(sheet.tokens(*sheet.unread))
        self._blanks: dict[Profile, range] = {}
        for profile, hits in analysis.hits.items():
            for hit in hits:
                if hit.source == "against":
                    self._explained.update(hit.tokens)
                elif profile not in self._blanks and (blank := self._blank(hit.tokens)):
                    self._blanks[profile] = blank
                    self._explained.update(blank)
        pieces = Pieces(analysis, self._explained)
        self._unknown, self._not_understood = pieces.unknown, pieces.first_not_understood()

    def of_value(self, given: Given) -> Iterator[Doubt]:
        claim = self._claim_for(given)
        if claim is None:
            places = given.likeliest()
            yield Doubt("unconfirmed", places[0].span) if places else Doubt("not_in_text")
            return
        yield from self._beside(given, claim)
        if not given.profile.repeats:
            yield from self._unread_labels(given.profile, claim)
            yield from self._rivals(given, claim)
        if given.profile.kind == "text":
            yield from self._rest_of_name(claim)
        if self._not_understood:
            yield Doubt("unconfirmed", self._sheet.span(self._not_understood))

    def _rivals(self, given: Given, claim: Claim) -> Iterator[Doubt]:
        profile = given.profile
        for other in self._analysis.claims(profile):
            if not given.is_stated_by(other) and self._contends(profile, other, claim):
                yield Doubt("rival_values", self._analysis.span(other.value))
        for run in self._strays_of(profile):
            if profile.kind == "choice":
                differs = not self._names(profile, run, given.value)
            else:
                differs = run.start not in given.tokens
            if differs and self._may_rival(profile, run, claim):
                yield Doubt("rival_values", self._sheet.span(run))

    def _claim_for(self, given: Given) -> Claim | None:
        """The first of the most closely tied claims that state this value."""
        standing = self._analysis.standing(given.profile)
        ours = [standing[at] for at in sorted(standing.keys() & given.tokens)]
        return max(ours, key=attrgetter("tie"), default=None)

    def of_list(self, profile: Profile, values: list[Given]) -> Iterator[Doubt]:
        """Whether the text may hold more for one field of a list than these values."""
        used = frozenset().union(*{given.tokens for given in values})
        claims = self._analysis.claims(profile, Tie.NAMED)
        for number, claim in enumerate(claims):
            if used.isdisjoint(claim.value.tokens) or (claim.label and number >= len(values)):
                yield Doubt("missed_value", self._analysis.span(claim.value))
        for claim in self._analysis.claims(profile):
            if claim.tie == Tie.LOOSE and used.isdisjoint(claim.value.tokens):
                yield Doubt("possible_value", self._analysis.span(claim.value))
        for run in self._strays_of(profile):
            if run.start not in used and not self._has_label(run):
                yield Doubt("possible_value", self._sheet.span(run))

    def of_null(self, profile: Profile) -> Iterator[Doubt]:
        analysis, sheet = self._analysis, self._sheet
        for claim in analysis.claims(profile):
            if not claim.open or claim.tie == Tie.LOOSE:
                reason = "possible_value" if claim.tie == Tie.LOOSE else "missed_value"
                yield Doubt(reason, analysis.span(claim.value))
        for run in self._strays_of(profile):
            yield Doubt("possible_value", sheet.span(run))
        if profile not in self._blanks and not analysis.claims(profile):
            claims = analysis.every_claim.get(profile, {}).values()
            claimed = (claim.value.tokens for claim in claims if claim.tie != Tie.AGAINST)
            for run in (*claimed, *self._of_kind(profile)) if sheet.asides else ():
                if run.start in sheet.asides:
                    yield Doubt(sheet.asides[run.start], sheet.span(run))
            for hit in analysis.hits.get(profile, ()):
                if hit.tokens.start not in self._explained:
                    yield Doubt("unfamiliar_wording", sheet.span(hit.tokens))
            # Any words at all may state a name or imply a choice.
            if profile.kind in ("text", "choice") and not profile.is_literal and self._unknown:
                sentence = sheet.around(min(self._unknown), Cut.SENTENCE)
                yield Doubt("unfamiliar_wording", sheet.span(sentence))
        if self._not_understood:
            yield Doubt("unfamiliar_wording", sheet.span(self._not_understood))

    def _unread_labels(self, profile: Profile, own: Claim) -> Iterator[Doubt]:
        """The field's label where no value was read: "Status: lost", "the total was waived"."""
        sheet, claims = self._sheet, self._analysis.every_claim[profile].values()
        read = {at for claim in claims for at in claim.label}
        for tokens, source in self._analysis.hits.get(profile, ()):
            first, stop = tokens.start, tokens.stop
            if source == "against" or first in read or first in sheet.asides:
                continue
            is_label = sheet.cuts[first] and ":" in sheet.words[stop - 1 : stop + 1]
            # "Order" and "customer" also name what a document is about, and not just its field.
            is_name = source == "names" and profile.kind not in ("identifier", "text")
            in_later_prose = first >= own.value.tokens.stop and sheet.is_small(stop)
            if is_label or (is_name and in_later_prose and first not in self._explained):
                yield Doubt("unconfirmed", sheet.span(sheet.around(first, Cut.SENTENCE)))

    def _beside(self, given: Given, claim: Claim) -> Iterator[Doubt]:
        sheet, tokens, profile = self._sheet, claim.value.tokens, given.profile
        span, mention = self._analysis.span(claim.value), claim.value.mention
        printed = self._analysis.printed
        whole = given.tokens.issuperset(tokens)
        if whole and profile.kind in ("text", "identifier"):  # Its marks are no tokens.
            whole = bare(claim.value.readings[0]) in bare(str(given.value))
        if not whole:
            yield Doubt("fragment", span)
        if len(claim.value.readings) > 1 or claim.open:
            yield Doubt("rival_values" if claim.open else "ambiguous", span)
        if mention and mention.percent and not profile.vocabulary & words("rates"):
            yield Doubt("unconfirmed", span)
        if not claim.label:
            return
        # As in "50 for delivery", or the "A" of "6620 A": a linking word that leads nowhere.
        for at in range(tokens.stop, sheet.around(tokens[-1], Cut.CELL).stop)[:REACH]:
            if at in self._analysis.claimed:
                break
            word = sheet.words[at]
            if word in words("links", "and"):
                is_explained = sheet.cuts[at + 1] < Cut.SENTENCE
            else:
                is_explained = word in profile.label_words or at in printed.currency_tokens
            if not is_explained:
                yield Doubt("unconfirmed", span)

    def _rest_of_name(self, claim: Claim) -> Iterator[Doubt]:
        """A name may be wrapped: onto the line below, or from the one above if it has no label."""
        sheet, name = self._sheet, claim.value.tokens
        above = name.start - 1
        if not claim.label and sheet.cuts[name.start] == Cut.LINE and above in self._unknown:
            yield Doubt("unconfirmed", sheet.span(sheet.around(above, Cut.LINE)))
        if sheet.cuts[name.stop] != Cut.LINE or name.stop in self._explained:
            return
        cell = sheet.around(name.stop, Cut.CELL)
        has_label = any(sheet.words[at] == ":" or sheet.gaps[at] in DASHES for at in cell[1:REACH])
        # A cell is the next one's label, unless that has a label of its own.
        beside = [sheet.words[at] for at in sheet.around(cell.stop, Cut.CELL)[:REACH]]
        is_label = sheet.cuts[cell.stop] == Cut.CELL and ":" not in beside
        if not (has_label or is_label):
            yield Doubt("unconfirmed", sheet.span(sheet.around(name.stop, Cut.LINE)))

    def _contends(self, profile: Profile, other: Claim, claim: Claim) -> bool:
        if profile.kind == "identifier" and other.tie == Tie.LOOSE:
            return self._shape(other.value.tokens) == self._shape(claim.value.tokens)
        if profile.kind == "choice" and other.tie == Tie.LOOSE and not other.label:
            return False  # A single hint.
        return is_rival(self._analysis, other, claim)

    def _may_rival(self, profile: Profile, run: range, claim: Claim) -> bool:
        """Whether an unexplained value of the field's kind could be the field's.

        One under another label is not, unless it comes later and so may replace the first.
        """
        printed, own = self._analysis.printed, claim.value
        if profile.kind == "identifier":
            return self._shape(run) == self._shape(own.tokens) and not self._has_label(run)
        is_later = run.start > own.tokens.start
        if profile.kind != "number" or own.mention is None:
            return is_later or not self._has_label(run)
        number = printed.starting("number")[run.start]
        if not self._has_label(run):
            # The 12 of "12 High Street" is no rival for a price.
            is_count = not is_amount(number) and self._sheet.cuts[run.stop] <= Cut.COMMA
            return not (is_count and is_amount(own.mention))
        payment = payment_of(printed.numbers, own.mention)
        pays_it = number in payment and size(payment[1]) > 0
        return is_later and not pays_it and (is_amount(number) or not is_amount(own.mention))

    def _has_label(self, run: range) -> bool:
        """Whether a value stands under some label, as in "Issued: 3 May" or "Room 12"."""
        sheet, printed = self._sheet, self._analysis.printed
        if printed.follows_label(run.start):
            return True
        lead = [at for at in sheet.before(run.start) if at not in printed.currency_tokens]
        return bool(lead) and words("links").isdisjoint(sheet.words[at] for at in lead)

    def _shape(self, run: range) -> str:
        printed = self._sheet.text[slice(*self._sheet.span(run))]
        return re.sub(r"\d", "9", re.sub(r"[^\W\d]", "a", printed))

    def _names(self, profile: Profile, run: range, value: Any) -> bool:
        naming = self._analysis.namings(profile)[run.start]
        return bool(profile.choices[naming.choice] == value) != (naming.source == "denied")

    def _strays_of(self, profile: Profile) -> list[range]:
        """The unexplained things in the text that are of the field's kind."""
        key = profile.wording
        if key not in self._strays:
            runs = self._of_kind(profile)
            self._strays[key] = [run for run in runs if run.start not in self._explained]
        return self._strays[key]

    def _of_kind(self, profile: Profile) -> Iterator[range]:
        sheet, printed, kind = self._sheet, self._analysis.printed, profile.kind
        yield from (sheet.tokens(each.start, each.end) for each in printed.starting(kind).values())
        if kind == "date":
            days = sheet.find_listed("days")
            yield from (run for run in days if run.stop not in printed.starting("date"))
        elif kind == "choice":
            ignored = ("answer", "hints", *(["own"] if profile.settings.needs_cue else []))
            namings = self._analysis.namings(profile).values()
            yield from (naming.tokens for naming in namings if naming.source not in ignored)
        elif kind == "identifier":
            values = (*printed.dates, *filter(is_amount, printed.numbers))
            taken = {at for each in values for at in sheet.tokens(each.start, each.end)}
            for chunk in _CODE.finditer(sheet.text):
                run = sheet.tokens(*chunk.span())
                if any(
                    (sheet.words[at].isdigit() or sheet.words[at] == "@") and at not in taken
                    for at in run
                ):
                    yield run

    def _blank(self, label: range) -> range | None:
        """A label with "not given" or the like after it."""
        sheet = self._sheet
        if sheet.blanks:
            for at in range(label.stop, sheet.around(label.start, Cut.COMMA).stop)[:PROSE]:
                if sheet.says_nothing(at):
                    return range(label.start, sheet.blanks[at].stop)
        return None

    def blank_of(self, profile: Profile) -> tuple[int, int] | None:
        return self._sheet.span(self._blanks[profile]) if profile in self._blanks else None
