"""The doubts that stand in for a model's readings when there is no model.

A value must stand under its field's own label, nothing else in the text may be a rival for it, and
the whole text must be understood. A null needs a text in which nothing could be the value.
"""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from .labels import Analysis, FieldClaim, Tie
from .numbers import is_amount, payment_of, size
from .phrases import words
from .places import LocatedValue, bare
from .profiles import Profile
from .results import Doubt
from .tokens import DASHES, PROSE, REACH, Cut
from .understanding import Understanding
from .vetoes import is_rival

_CODE = re.compile(r"(?<!\S)[^\s\d@]*+[\d@]\S*")  # Up to a space, with a digit or an @.
_LAST_MINUS = re.compile(r" - *$", re.MULTILINE)
_LETTERS_IN_A_PARTICLE = 3  # As in "van" or "INV", which may be part of a name or a code.


class UnexplainedText:
    """What remains of a text once every field's label and value are taken out."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._doc = doc = analysis.doc
        self._strays: dict[Any, list[range]] = {}
        quoted = {at for at, reason in doc.set_aside.items() if reason == "quoted"}
        self._explained = analysis.claimed | quoted
        if doc.unread:
            self._explained.update(doc.tokens(*doc.unread))
        self._blanks: dict[Profile, range] = {}
        for profile, hits in analysis.hits.items():
            for hit in hits:
                if hit.source == "against":
                    self._explained.update(hit.tokens)
                elif profile not in self._blanks and (blank := self._blank(hit.tokens)):
                    self._blanks[profile] = blank
                    self._explained.update(blank)
        self._understanding = Understanding(analysis, self._explained)

    def of_value(self, located: LocatedValue) -> Iterator[Doubt]:
        claim = self._claim_for(located)
        if claim is None:
            places = located.likeliest()
            yield Doubt("unconfirmed", places[0].span) if places else Doubt("not_in_text")
            return
        yield from self._beside(located, claim)
        if not located.profile.repeats:
            yield from self._rivals(located, claim)
        if located.profile.kind == "text":
            yield from self._rest_of_name(claim)
        yield from self._not_understood("unconfirmed")

    def _not_understood(self, reason: str) -> Iterator[Doubt]:
        if sentence := self._understanding.first_not_understood:
            yield Doubt(reason, self._doc.span(sentence))

    def _rivals(self, located: LocatedValue, claim: FieldClaim) -> Iterator[Doubt]:
        profile = located.profile
        if profile in self._blanks:
            yield Doubt("rival_values", self.blank_of(profile))
        for other in self._analysis.claims(profile):
            if not located.is_stated_by(other) and self._contends(profile, other, claim):
                yield Doubt("rival_values", self._analysis.span(other.value))
        for run in self._strays_of(profile):
            if profile.kind == "choice":
                differs = not self._names(profile, run, located.value)
            else:
                # Even the same amount may undo it, as "Payment: 50.00" does an amount due.
                may_undo = profile.kind == "number" and run.start > claim.value.tokens.start
                differs = may_undo or run.start not in located.tokens
            if differs and self._may_rival(profile, run, claim):
                yield Doubt("rival_values", self._doc.span(run))

    def _claim_for(self, located: LocatedValue) -> FieldClaim | None:
        """The first of the most closely tied claims that state this value."""
        standing = self._analysis.standing(located.profile)
        ours = [standing[at] for at in sorted(standing.keys() & located.tokens)]
        return max(ours, key=attrgetter("tie"), default=None)

    def of_list(self, profile: Profile, values: list[LocatedValue]) -> Iterator[Doubt]:
        """Whether the text may hold more for one field of a list than these values."""
        used = frozenset().union(*{located.tokens for located in values})
        claims = self._analysis.claims(profile, Tie.NAMED)
        for number, claim in enumerate(claims):
            if used.isdisjoint(claim.value.tokens) or (claim.label and number >= len(values)):
                yield Doubt("missed_value", self._analysis.span(claim.value))
        for claim in self._analysis.claims(profile):
            if claim.tie == Tie.LOOSE and used.isdisjoint(claim.value.tokens):
                yield Doubt("possible_value", self._analysis.span(claim.value))
        for run in self._strays_of(profile):
            if run.start not in used and not self._has_label(run):
                yield Doubt("possible_value", self._doc.span(run))

    def of_null(self, profile: Profile) -> Iterator[Doubt]:
        analysis, doc = self._analysis, self._doc
        for claim in analysis.claims(profile):
            if not claim.open or claim.tie == Tie.LOOSE:
                reason = "possible_value" if claim.tie == Tie.LOOSE else "missed_value"
                yield Doubt(reason, analysis.span(claim.value))
        for run in self._strays_of(profile):
            yield Doubt("possible_value", doc.span(run))
        if profile not in self._blanks and not analysis.claims(profile):
            claims = analysis.every_claim.get(profile, {}).values()
            claimed = (claim.value.tokens for claim in claims if claim.tie != Tie.AGAINST)
            for run in (*claimed, *self._of_kind(profile)):
                if run.start in doc.set_aside:
                    yield Doubt(doc.set_aside[run.start], doc.span(run))
            for hit in analysis.hits.get(profile, ()):
                if hit.tokens.start not in self._explained:
                    yield Doubt("unfamiliar_wording", doc.span(hit.tokens))
            # Any words at all may state a name or imply a choice.
            if profile.kind in ("text", "choice") and not profile.is_literal:
                for at in filter(self._understanding.is_unknown, range(doc.size)):
                    yield Doubt("unfamiliar_wording", doc.span(doc.around(at, Cut.SENTENCE)))
        yield from self._not_understood("unfamiliar_wording")

    def _beside(self, located: LocatedValue, claim: FieldClaim) -> Iterator[Doubt]:
        doc, tokens, profile = self._doc, claim.value.tokens, located.profile
        span, mention = self._analysis.span(claim.value), claim.value.mention
        printed = self._analysis.printed
        whole = located.tokens.issuperset(tokens)
        if whole and profile.kind in ("text", "identifier"):  # Its marks are no tokens.
            whole = bare(claim.value.readings[0]) in bare(str(located.value))
        if profile.kind == "choice" and _LAST_MINUS.match(doc.text, span[1]):
            whole = False  # A PDF may give "A-" as "A -".
        if not whole:
            yield Doubt("fragment", span)
        if len(claim.value.readings) > 1 or claim.open:
            yield Doubt("rival_values" if claim.open else "ambiguous", span)
        holds_its_label = bool(claim.label) and located.tokens.issuperset(claim.label)
        if holds_its_label or self._is_no_value(profile, tokens):
            yield Doubt("unconfirmed", span)
        if mention and mention.percent and not profile.vocabulary & words("rates"):
            yield Doubt("unconfirmed", span)
        if not claim.label:
            return
        # As in "50 for delivery", or the "A" of "6620 A": a linking word that leads nowhere.
        for at in range(tokens.stop, doc.around(tokens[-1], Cut.CELL).stop)[:REACH]:
            if at in self._analysis.claimed:
                break
            word = doc.words[at]
            if word in words("links", "and"):
                is_explained = doc.cuts[at + 1] < Cut.SENTENCE
            else:
                is_explained = word in profile.label_words or at in printed.currency_tokens
            if not is_explained:
                yield Doubt("unconfirmed", span)

    def _is_no_value(self, profile: Profile, tokens: range) -> bool:
        """A string takes whatever follows its label, which may be a remark or the next row.

        "Invoice number: pending" has no code, and "Customer: Ann has called it off" is no name.
        """
        doc, printed = self._doc, self._analysis.printed
        is_code = profile.kind == "identifier" and not profile.has_form
        is_name = profile.kind == "text" and profile.is_party
        if not (is_code or is_name):
            return False
        if printed.date_tokens.issuperset(tokens[-3:]):
            return True
        plain = [at for at in tokens if doc.words[at].isalpha() and not doc.is_in_code(at)]
        longer = [at for at in plain if len(doc.words[at]) > _LETTERS_IN_A_PARTICLE]
        if is_code:
            return bool(longer) or len(plain) == len(tokens)
        is_remark = doc.is_capital(tokens.start) and any(map(doc.is_small, longer))
        is_heading = self._analysis.profiles.vocabulary.issuperset(doc.words[at] for at in tokens)
        is_heading |= any(run.start == tokens.start for run in doc.find_listed("courtesies"))
        is_below = doc.cuts[tokens.start] >= Cut.LINE
        return is_remark or printed.has_amount_in(tokens) or (is_below and is_heading)

    def _rest_of_name(self, claim: FieldClaim) -> Iterator[Doubt]:
        """A name may be wrapped: onto the line below, or from the one above if it has no label."""
        doc, name = self._doc, claim.value.tokens
        above = name.start - 1
        may_have_begun = not claim.label and doc.cuts[name.start] == Cut.LINE
        if may_have_begun and self._understanding.is_unknown(above):
            yield Doubt("unconfirmed", doc.span(doc.around(above, Cut.LINE)))
        if doc.cuts[name.stop] != Cut.LINE or name.stop in self._explained:
            return
        cell = doc.around(name.stop, Cut.CELL)
        has_label = any(doc.words[at] == ":" or doc.gaps[at] in DASHES for at in cell[1:REACH])
        # A cell is the next one's label, unless that has a label of its own.
        beside = [doc.words[at] for at in doc.around(cell.stop, Cut.CELL)[:REACH]]
        is_label = doc.cuts[cell.stop] == Cut.CELL and ":" not in beside
        if not (has_label or is_label):
            yield Doubt("unconfirmed", doc.span(doc.around(name.stop, Cut.LINE)))

    def _contends(self, profile: Profile, other: FieldClaim, claim: FieldClaim) -> bool:
        if profile.kind == "identifier" and other.tie == Tie.LOOSE:
            return self._shape(other.value.tokens) == self._shape(claim.value.tokens)
        if profile.kind == "choice" and other.tie == Tie.LOOSE and not other.label:
            return False  # A single hint.
        return is_rival(self._analysis, other, claim)

    def _may_rival(self, profile: Profile, run: range, claim: FieldClaim) -> bool:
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
            is_count = not is_amount(number) and self._doc.cuts[run.stop] <= Cut.COMMA
            return not (is_count and is_amount(own.mention))
        payment = payment_of(printed.numbers, own.mention)
        pays_it = number in payment and size(payment[1]) > 0
        may_change_it = is_amount(number) or number.percent or not is_amount(own.mention)
        return is_later and may_change_it and not pays_it

    def _has_label(self, run: range) -> bool:
        """Whether a value stands under some label, as in "Issued: 3 May" or "Room 12"."""
        doc, printed = self._doc, self._analysis.printed
        if printed.follows_label(run.start):
            return True
        lead = [at for at in doc.before(run.start) if at not in printed.currency_tokens]
        return bool(lead) and words("links").isdisjoint(doc.words[at] for at in lead)

    def _shape(self, run: range) -> str:
        printed = self._doc.text[slice(*self._doc.span(run))]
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
        doc, printed, kind = self._doc, self._analysis.printed, profile.kind
        yield from (doc.tokens(each.start, each.end) for each in printed.starting(kind).values())
        if kind == "date":
            days = doc.find_listed("days")
            yield from (run for run in days if run.stop not in printed.starting("date"))
        elif kind == "choice":
            ignored = ("answer", "hints", *(["own"] if profile.settings.needs_cue else []))
            namings = self._analysis.namings(profile).values()
            yield from (naming.tokens for naming in namings if naming.source not in ignored)
        elif kind == "identifier":
            values = (*printed.dates, *filter(is_amount, printed.numbers))
            taken = {at for each in values for at in doc.tokens(each.start, each.end)}
            for chunk in _CODE.finditer(doc.text):
                run = doc.tokens(*chunk.span())
                if any(
                    (doc.words[at].isdigit() or doc.words[at] == "@") and at not in taken
                    for at in run
                ):
                    yield run

    def _blank(self, label: range) -> range | None:
        """A label with "not given" or the like after it."""
        doc = self._doc
        if doc.blanks:
            for at in range(label.stop, doc.around(label.start, Cut.COMMA).stop)[:PROSE]:
                if doc.says_nothing(at):
                    return range(label.start, doc.blanks[at].stop)
        return None

    def blank_of(self, profile: Profile) -> tuple[int, int] | None:
        return self._doc.span(self._blanks[profile]) if profile in self._blanks else None
