"""With no model, only what is wholly understood passes. These are the doubts that say what is not.

A value must stand under its field's own label, with nothing unexplained beside it, and nothing
unexplained elsewhere may be a rival, introduce it or take it back. A null needs a text in which
nothing could be the value.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

from ..values.languages import vocabulary
from ..values.mentions import Mention
from .claims import Analysis, Claim, Tie
from .numbers import is_amount, payment_of, size
from .places import Given, bare
from .profiles import Profile
from .results import Doubt
from .sheet import DASHES, PROSE, REACH, Cut, singular, words
from .vetoes import is_rival

_CODE = re.compile(r"(?<!\S)[^\s\d@]*+[\d@]\S*")  # Up to a space, with a digit or an @.
_SHORT_LABEL = 3
_ONE_IN = 12  # At least one word in so many is among a language's commonest.
_GRAMMAR = ("links", "and", "or", "hedges", "negations", "commands")


class Leftovers:
    """What remains of a text once every field's claims are taken out."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._sheet = analysis, (sheet := analysis.sheet)
        self._strays: dict[Any, list[range]] = {}
        self._claimed = analysis.claimed
        self._explained = self._claimed | sheet.asides.keys()
        if unread := sheet.unread:
            self._explained.update(sheet.tokens(*unread))
        self._blanks: dict[Profile, range] = {}
        for profile, hits in analysis.hits.items():
            for hit in hits:
                if hit.source == "against":
                    self._explained.update(hit.tokens)
                elif profile not in self._blanks and (blank := self._blank(hit.tokens)):
                    self._blanks[profile] = blank
                    self._explained.update(blank)
        # The "if", "about" and "write" that are no part of a label or a value.
        hedges = (*sheet.find_listed("hedges"), *sheet.find_listed("commands"))
        self._hedges = {run.start for run in hedges} - self._claimed
        denials = [*filter(self._denies_something_unknown, sheet.find_listed("negations"))]
        self._last_denial = sheet.around(denials[-1].start, Cut.SENTENCE) if denials else range(0)
        self._lead_ins = {
            sheet.around(run.stop, Cut.PARAGRAPH): run
            for run in reversed(sheet.sentences)
            if sheet.words[run[-1]] == ":" and self._is_lead_in(run)
        }

    def of_value(self, given: Given) -> Iterator[Doubt]:
        analysis, profile = self._analysis, given.profile
        if (claim := self._claim_for(given)) is None:
            places = given.likeliest()
            yield Doubt("unconfirmed", places[0][:2]) if places else Doubt("not_in_text")
            return
        yield from self._beside(given, claim)
        if not profile.repeats:
            yield from self._unread_labels(profile, claim)
            for other in analysis.claims(profile):
                if not given.is_stated_by(other) and self._contends(profile, other, claim):
                    yield Doubt("rival_values", analysis.span(other.value))
            for run in self._strays_of(profile):
                if profile.kind == "choice":
                    rivals = not self._names(profile, run, given.value)
                else:
                    rivals = run.start not in given.tokens
                if rivals and self._may_rival(profile, run, claim):
                    yield Doubt("rival_values", self._sheet.span(run))
        yield from self._whole_text
        yield from self._context(claim)
        if profile.kind == "text" and claim.label and self._may_run_on(claim.value.tokens.stop):
            below = self._sheet.around(claim.value.tokens.stop, Cut.LINE)
            yield Doubt("unconfirmed", self._sheet.span(below))

    def _context(self, claim: Claim) -> Iterator[Doubt]:
        """What may govern a value from outside its clause: a later denial, or a lead-in."""
        sheet, first = self._sheet, (claim.label or claim.value.tokens).start
        if self._last_denial.stop > first:
            yield Doubt("unconfirmed", sheet.span(self._last_denial))
        lead_in = self._lead_ins.get(sheet.around(first, Cut.PARAGRAPH))
        if lead_in and lead_in.stop <= first:
            yield Doubt("unconfirmed", sheet.span(lead_in))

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
        for run in self._strays_of(profile) if profile.kind != "text" else ():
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
                if self._is_unknown(hit.tokens.start):
                    yield Doubt("unfamiliar_wording", sheet.span(hit.tokens))
            # Any words at all may state a name or imply a choice.
            if profile.kind in ("text", "choice") and not profile.is_literal and self._unknown:
                yield Doubt("unfamiliar_wording", sheet.span(self._unknown[0]))
            if self._unknown and not self._claimed and not self._shows_language(range(sheet.size)):
                yield Doubt("unfamiliar_wording", sheet.span(self._unknown[0]))
        yield from self._whole_text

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
        whole = given.tokens.issuperset(tokens)
        if whole and profile.kind in ("text", "identifier"):  # Its marks are no tokens.
            whole = bare(claim.value.readings[0]) in bare(str(given.value))
        if not whole:
            yield Doubt("fragment", span)
        if len(claim.value.readings) > 1 or claim.open:
            yield Doubt("rival_values" if claim.open else "ambiguous", span)
        if mention and mention.percent and not profile.vocabulary & words("rates"):
            yield Doubt("unconfirmed", span)
        sentence = sheet.around(tokens.start, Cut.SENTENCE)
        near = range(
            max(sentence.start, tokens.start - REACH), min(sentence.stop, tokens.stop + REACH)
        )
        if self._hedges and any(at in self._hedges for at in near):
            yield Doubt("unconfirmed", span)
        if not claim.label:
            return
        # The next cell of a row is another value, unless it is a remark on this one.
        for at in range(tokens.stop, sheet.around(tokens[-1], Cut.SENTENCE).stop)[:REACH]:
            if at in self._claimed or (sheet.cuts[at] and self._starts_value_or_label(at)):
                break
            # A linking word that leads nowhere is something else: the "A" of "6620 A".
            dangles = sheet.words[at] in words("links") and sheet.cuts[at + 1] >= Cut.SENTENCE
            if dangles or (self._is_unknown(at) and sheet.words[at] not in profile.vocabulary):
                yield Doubt("unconfirmed", span)

    def _may_run_on(self, at: int) -> bool:
        """Whether a line starts here that has no label, and so may be the rest of the one above."""
        sheet = self._sheet
        if sheet.cuts[at] != Cut.LINE or at in self._explained:
            return False
        cell = sheet.around(at, Cut.CELL)
        if any(sheet.words[i] == ":" or sheet.gaps[i] in DASHES for i in cell[1:REACH]):
            return False
        # The cell is the next one's label, unless that has a label of its own.
        beside = sheet.around(cell.stop, Cut.CELL)[:REACH]
        return sheet.cuts[cell.stop] != Cut.CELL or any(sheet.words[i] == ":" for i in beside)

    def _denies_something_unknown(self, negation: range) -> bool:
        """As in "it will not take place", and unlike "No. 12" or a notice in capitals."""
        sheet, start, stop = self._sheet, negation.start, negation.stop
        if start in self._explained or start in sheet.blanks or sheet.cuts[stop] >= Cut.CELL:
            return False
        return sheet.is_small(stop)

    def _is_lead_in(self, sentence: range) -> bool:
        """Whether it says more than a heading does: "If you pay late:", "Enter this for us:"."""
        left = [at for at in sentence[:-1] if at not in self._explained]
        return len(left) > _SHORT_LABEL or not self._hedges.isdisjoint(left)

    def _starts_value_or_label(self, at: int) -> bool:
        sheet = self._sheet
        cell = sheet.around(at, Cut.COMMA)[:REACH]
        if sheet.cuts[at] == Cut.CELL and all(not sheet.words[i].isalpha() for i in cell):
            return True
        return sheet.cuts[at] == Cut.CELL and any(sheet.words[i] == ":" for i in cell)

    def _contends(self, profile: Profile, other: Claim, claim: Claim) -> bool:
        if profile.kind == "identifier" and other.tie == Tie.LOOSE:
            return self._shape(other.value.tokens) == self._shape(claim.value.tokens)
        if profile.kind == "choice" and other.tie == Tie.LOOSE and not other.label:
            return False  # A single hint.
        return is_rival(self._analysis, other, claim)

    def _may_rival(self, profile: Profile, run: range, claim: Claim) -> bool:
        """Whether an unexplained value of the field's kind could be the field's."""
        sheet, printed, own = self._sheet, self._analysis.printed, claim.value
        if profile.kind == "identifier":
            return self._shape(run) == self._shape(own.tokens) and not self._has_label(run)
        if profile.kind != "number":
            apart = sheet.around(run.start, Cut.PARAGRAPH).start > own.tokens.start
            return apart or not self._has_label(run)
        number, amount = printed.starting("number")[run.start], own.mention
        assert amount is not None
        if is_amount(amount) and not is_amount(number):
            return not (self._has_label(run) or self._is_counting(run, number))
        if not self._has_label(run):
            return True
        # On a form, a later amount may be what is really meant, unless it pays this one.
        later = number.start > amount.start and is_amount(number)
        payment = payment_of(printed.numbers, amount)
        return later and not (number in payment and size(payment[1]))

    def _is_counting(self, run: range, number: Mention) -> bool:
        """As in "two lamps", "table 4" and "20%"."""
        sheet = self._sheet
        beside = [*sheet.before(run.start)[:1], *([] if sheet.cuts[run.stop] else [run.stop])]
        named = (
            sheet.words[at] not in words("links") and sheet.words[at].isalpha() for at in beside
        )
        return number.percent or any(named)

    def _has_label(self, run: range) -> bool:
        """Whether a value stands under some label, as in "Issued: 3 May" or "Room 12"."""
        sheet, currencies = self._sheet, self._analysis.printed.currency_tokens
        first = run.start - (run.start - 1 in currencies and not sheet.cuts[run.start])
        if self._analysis.printed.follows_label(run.start):
            return True
        lead = [sheet.words[at] for at in sheet.before(first, Cut.SENTENCE)]
        ends = sheet.cuts[run.stop + (run.stop in currencies)] >= Cut.SENTENCE
        grammar = not words(*_GRAMMAR).isdisjoint(lead)
        return ends and 0 < len(lead) <= _SHORT_LABEL and not grammar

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
        elif kind == "text":
            known = {sheet.words[at] for at in self._claimed}
            for sentence in filter(self._shows_language, self._unknown):
                names = (run for run in map(sheet.capitalised, sentence) if len(run) > 1)
                yield from (run for run in names if any(sheet.words[at] not in known for at in run))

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

    def _is_unknown(self, at: int) -> bool:
        if at in self._explained or at in self._analysis.printed.currency_tokens:
            return False
        word = self._sheet.words[at]
        return word not in words("links", "and") and word not in (":", "%")

    @cached_property
    def _unknown(self) -> list[range]:
        """The sentences that hold a word which nothing explains."""
        return [run for run in self._sheet.sentences if any(map(self._is_unknown, run))]

    @cached_property
    def _whole_text(self) -> list[Doubt]:
        """A correction, or a sentence in an unknown language, may overturn any field."""
        sheet = self._sheet
        corrections = [
            run for run in sheet.find_listed("corrections") if self._is_unknown(run.start)
        ]
        foreign = [
            run
            for run in sheet.sentences
            if self._is_prose(run)
            and any(map(self._is_unknown, run))
            and not self._shows_language(run)
        ]
        return [Doubt("unconfirmed", sheet.span(run)) for run in (*corrections, *foreign)[:1]]

    def _is_prose(self, sentence: range) -> bool:
        sheet = self._sheet
        left = [at for at in sentence if at not in self._explained]
        small = (sheet.words[at].isalpha() and not sheet.is_capital(at) for at in left)
        return len(left) >= PROSE and sum(small) >= PROSE

    def _shows_language(self, run: range) -> bool:
        """Whether enough of the words are the commonest of the task's own language."""
        found = [word for word in self._sheet.words[run.start : run.stop] if word.isalpha()]
        for tag in self._analysis.profiles.languages:
            if _ONE_IN * sum(map(_common(tag).__contains__, found)) >= len(found):
                return True
        return False


@cache
def _common(language: str) -> frozenset[str]:
    return frozenset(map(singular, vocabulary("common", language)))
