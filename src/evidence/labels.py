"""Pairs labels with values. "Due date: 2 April" makes a claim: 2 April is the `due_date`."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .candidates import CandidateFinder, CandidateValue, Naming, namings_of
from .phrases import words
from .printed import Notation, Printed
from .profiles import KINDS, Profile, Profiles
from .tokens import DASHES, REACH, Cut, Tokens

_SHORT_LABEL = 5


class Tie:
    """How a value is tied to a field."""

    AGAINST = 0  # It follows one of the field's `against` phrases.
    LOOSE = 1  # The label says more than the field does: "Account total".
    NAMED = 2  # It has no label, but the task file knows the value's own words.
    CUED = 3  # It follows the label in a sentence: "the total is 5".
    LABELLED = 4  # It follows the label as on a form: "Total: 5".


class FieldClaim(NamedTuple):
    """A value that the text gives for a field, and how closely it is tied to the field."""

    value: CandidateValue
    tie: int
    label: range = range(0)
    open: bool = False  # One side of "431 or 470".


class Label(NamedTuple):
    """A place where a field's name, cue or `against` phrase stands."""

    tokens: range
    source: str  # "names", "cues" or "against"


class ClaimFinder:
    """Finds one field's claims."""

    def __init__(self, values: CandidateFinder, label_starts: frozenset[int]) -> None:
        self._doc, self._printed, self._profile = values.doc, values.printed, values.profile
        self._values, self._label_starts = values, label_starts

    def claims(
        self, hits: list[Label], containing: list[tuple[range, None]]
    ) -> dict[int, FieldClaim]:
        """By the value's first token."""
        found: dict[int, FieldClaim] = {}
        trailing, reached = [], 0
        for hit in hits:
            if hit.tokens.start < reached:
                continue  # It is in a column that has been read.
            column = self._column(hit) if self._doc.has_cells else []
            if column:
                reached = column[-1].value.tokens.stop
            claims = column or self._following(hit)
            if not claims or _has_longer_label(claims[0], hit):
                trailing.append(hit)  # Its value may stand before it.
            for claim in claims:
                _keep(found, claim)
        for claim in filter(None, map(self._preceding, trailing)):
            rival = found.get(claim.value.tokens.start)
            if rival is None or rival.tie < Tie.LABELLED:
                _keep(found, claim)
        for claim in (*self._named(), *self._containing(containing)):
            rival = found.get(claim.value.tokens.start)
            if rival is None or Tie.AGAINST < rival.tie < claim.tie:
                found[claim.value.tokens.start] = claim
        return found

    def _following(self, hit: Label) -> list[FieldClaim]:
        """Walks from a label to the first value of the field's kind.

        `parted`: a colon, a dash or a new cell has come between. `plain`: no unknown word has.
        """
        doc, parted, plain = self._doc, False, True
        for at in range(hit.tokens.stop, min(hit.tokens.stop + REACH, doc.size)):
            cut, colon = doc.cuts[at], doc.words[at - 1] == ":"
            if cut >= Cut.LINE:
                return self._below(hit, at, plain) if cut == Cut.LINE else []
            if cut in (Cut.COMMA, Cut.SENTENCE) or (cut and parted and not colon and not plain):
                break
            dash = doc.gaps[at] in DASHES
            parted = parted or colon or dash or cut == Cut.CELL
            if value := self._values.at(at, parted):
                return self._claims(hit, value, parted, plain)
            if doc.says_nothing(at):
                break
            if not self._values.is_known(at):
                if at in self._label_starts or self._names_another_kind(at):
                    break
                plain = False
        return []

    def _below(self, hit: Label, at: int, plain: bool) -> list[FieldClaim]:
        """A label may have its value alone on the next line."""
        doc = self._doc
        line, own_line = doc.around(at, Cut.LINE), doc.around(hit.tokens.start, Cut.LINE)
        first = next((i for i in line[:REACH] if i not in self._printed.currency_tokens), at)
        value = self._values.at(at, True) or self._values.at(first, True)
        if value is None or len(own_line) > REACH or ":" in doc.words[at : line.stop][:REACH]:
            return []
        if not all(map(self._values.is_known, self._lead(hit))) and doc.words[at - 1] != ":":
            return []
        marks = words("identifier") | {":"}
        if self._profile.kind == "identifier" and marks.isdisjoint(doc.words[own_line.start : at]):
            return []  # A title such as "INVOICE" does not label the code below it.
        fills = self._printed.currency_tokens.issuperset(range(value.tokens.stop, line.stop))
        return self._claims(hit, value, True, plain) if fills or doc.words[at - 1] == ":" else []

    def _column(self, hit: Label) -> list[FieldClaim]:
        """The cells under a table's heading."""
        doc, labels = self._doc, self._label_starts
        line = doc.around(hit.tokens.start, Cut.LINE)
        if len(line) > 5 * REACH:
            return []
        if any(doc.words[at].isdigit() or doc.words[at] == ":" for at in line):
            return []
        cells = doc.parts(Cut.CELL, line)
        # Two cells with one label between them are a label and its value.
        if len(cells) + sum(not labels.isdisjoint(cell) for cell in cells) < 4:
            return []
        column = next(n for n, cell in enumerate(cells) if hit.tokens.start in cell)
        tie = Tie.LABELLED if all(map(self._values.is_known, cells[column])) else Tie.LOOSE
        claims: list[FieldClaim] = []
        while doc.cuts[line.stop] == Cut.LINE or (not claims and line.stop < doc.size):
            line = doc.around(line.stop, Cut.LINE)
            row = doc.parts(Cut.CELL, line)
            if len(row) != len(cells) or doc.words[line.start] in words("totals"):
                break
            values = (self._values.at(at, True) for at in row[column][:2])
            value = next(filter(None, values), None)
            if value is None:
                break
            claims.append(
                FieldClaim(value, Tie.AGAINST if hit.source == "against" else tie, hit.tokens)
            )
        return claims

    def _preceding(self, hit: Label) -> FieldClaim | None:
        """A number may have its label after it: "6 guests", "45 € to pay"."""
        doc = self._doc
        has_colon = doc.words[hit.tokens.stop] == ":"
        if self._profile.kind != "number" or has_colon or self._is_common(hit):
            return None
        for at in doc.before(hit.tokens.start):
            if value := self._values.at(at, False):
                between = range(value.tokens.stop, hit.tokens.start)
                if not self._printed.currency_tokens.issuperset(between):
                    return None
                if hit.source == "against":
                    return FieldClaim(value, Tie.AGAINST, hit.tokens)
                plain = hit.source == "cues" or all(map(self._values.is_known, doc.before(at)))
                return FieldClaim(value, Tie.CUED if plain else Tie.LOOSE, hit.tokens)
        return None

    def _claims(
        self, hit: Label, value: CandidateValue, parted: bool, plain: bool
    ) -> list[FieldClaim]:
        doc = self._doc
        line = doc.around(value.tokens.start, Cut.LINE)
        stated = parted
        # "TOTAL 12.00" on a line of its own needs no colon.
        alone = line.stop - value.tokens.stop < 2 and not doc.gaps[line.stop].startswith(".")
        parted = parted or (alone and value.tokens.start - line.start <= _SHORT_LABEL)
        if self._is_passing_word(hit, value, parted=stated):
            return []
        if hit.source == "against":
            return [FieldClaim(value, Tie.AGAINST, hit.tokens)] if plain or parted else []
        lead = self._lead(hit) if parted or hit.source == "names" else []
        if parted and any(map(self._names_another_kind, lead)):
            return []
        # A task file's cue speaks for itself in a sentence. A bare name does not.
        plain = plain and all(map(self._values.is_known, lead))
        if not plain or self._starts_row(value):
            tie = Tie.LOOSE
        else:
            tie = Tie.LABELLED if parted else Tie.CUED
        if self._is_common(hit):
            tie = min(tie, Tie.NAMED)
        first = lead[-1] if parted and lead else hit.tokens.start
        label = range(first, value.tokens.start)
        if other := self._alternative(value):
            between = range(value.tokens.stop, other.tokens.start)
            return [FieldClaim(value, tie, label, True), FieldClaim(other, tie, between, True)]
        return [FieldClaim(value, tie, label)]

    def _is_common(self, hit: Label) -> bool:
        """A cue such as "for" is too common to overrule anything."""
        return words("links").issuperset(self._doc.words[hit.tokens.start : hit.tokens.stop])

    def _starts_row(self, value: CandidateValue) -> bool:
        """In "Total 60.00 3.60" the label does not say which of the figures is meant."""
        if self._profile.kind != "number" or self._doc.cuts[value.tokens.stop] >= Cut.SENTENCE:
            return False
        doc, currencies = self._doc, self._printed.currency_tokens
        rest = range(value.tokens.stop, doc.around(value.tokens.start, Cut.SENTENCE).stop)[:3]
        following = next((at for at in rest if at not in currencies), None)
        return following in self._printed.starting("number")

    def _is_passing_word(self, hit: Label, value: CandidateValue, parted: bool) -> bool:
        """Whether words follow a field's name by chance: "Company Secretary", "Dear Customer,"."""
        doc, kind = self._doc, self._profile.kind
        if kind == "text" and not parted:
            return hit.source == "names" and value.tokens.start == hit.tokens.stop
        if kind == "identifier" and not re.search(r"[\d@]", value.readings[0]):
            label = doc.words[hit.tokens.start : value.tokens.start]
            return words(kind).isdisjoint(label)  # "Employee: Ana" is no employee number.
        return False

    def _lead(self, hit: Label) -> list[int]:
        """The tokens of a label that come before its cue."""
        doc, lead = self._doc, []
        earlier = doc.before(hit.tokens.start)
        after_another = ":" in doc.words[earlier.stop + 1 : hit.tokens.start]
        for at in earlier:
            word = doc.words[at]
            if word == ":" or word in words("and") or (after_another and word.isdigit()):
                break
            lead.append(at)
        return lead

    def _alternative(self, value: CandidateValue) -> CandidateValue | None:
        doc, seen = self._doc, False
        if not doc.has_or:
            return None
        for at in range(value.tokens.stop, doc.around(value.tokens.start, Cut.CELL).stop)[:REACH]:
            other = self._values.at(at, False) if seen else None
            if other:
                return other
            if doc.words[at] in words("or"):
                seen = True
            elif not self._values.is_known(at):
                break
        return None

    def _names_another_kind(self, at: int) -> bool:
        """ "Customer number" is no label for a `customer`, nor "Invoice date" for its number."""
        word = self._doc.words[at]
        return word in words(*KINDS) and not self._values.is_known(at)

    def _containing(self, runs: list[tuple[range, None]]) -> Iterator[FieldClaim]:
        """A name with one of the task file's `contains` phrases counts if it fills its line."""
        for value in self._values.containing(runs):
            alone = min(self._doc.cuts[value.tokens.start], self._doc.cuts[value.tokens.stop])
            yield FieldClaim(value, Tie.NAMED if alone >= Cut.LINE else Tie.LOOSE)

    def _named(self) -> Iterator[FieldClaim]:
        """With no label, a value counts if the task file has a synonym for it, or two hints."""
        settings = self._profile.settings
        if not (settings.synonyms or settings.hints or settings.literal or settings.cues):
            return
        hinted: dict[int, set[str]] = {}
        for naming in self._values.namings.values():
            if naming.source == "hints":
                hinted.setdefault(naming.choice, set()).add(self._doc.words[naming.tokens[-1]])
        for naming in self._values.namings.values():
            if naming.source == "hints":
                tie = Tie.NAMED if len(hinted[naming.choice]) > 1 else Tie.LOOSE
                yield FieldClaim(self._values.chosen(naming), tie)
            elif naming.source == "synonyms" or (naming.source == "own" and not settings.needs_cue):
                yield FieldClaim(self._values.chosen(naming), Tie.NAMED)


def _has_longer_label(claim: FieldClaim, hit: Label) -> bool:
    return claim.tie == Tie.LOOSE and claim.label.stop > hit.tokens.stop


def _keep(found: dict[int, FieldClaim], claim: FieldClaim) -> None:
    """Of two claims on one value, `against` wins, and then the closer tie."""
    rival = found.setdefault(claim.value.tokens.start, claim)
    if rival.tie != Tie.AGAINST and (claim.tie == Tie.AGAINST or claim.tie > rival.tie):
        found[claim.value.tokens.start] = claim


class Analysis:
    """All that is known of one text before any answer is looked at."""

    def __init__(self, text: str, profiles: Profiles, notation: Notation) -> None:
        self.doc = Tokens(text)
        self.printed = Printed(self.doc, notation)
        self.profiles = profiles
        self._phrases = self.doc.find(profiles.lexicon)
        self._namings: dict[str, dict[int, Naming]] = {}
        self._by_token: dict[Profile, dict[int, FieldClaim]] = {}
        self.hits = self._hits()
        self.every_claim = self._every_claim()
        # The tokens of every label and value that are tied to some field, or against it.
        self.claimed: set[int] = set()
        for claims in self.every_claim.values():
            for claim in claims.values():
                if claim.tie != Tie.LOOSE:
                    self.claimed.update(claim.label, claim.value.tokens)
        self._standing = {p: self._not_set_aside(p) for p in profiles}

    def namings(self, profile: Profile) -> dict[int, Naming]:
        """By first token. Fields with the same choices share them."""
        found = self._phrases.get(profile.wording)
        if found is None:
            return {}
        if profile.wording not in self._namings:
            self._namings[profile.wording] = namings_of(self.doc, profile, found)
        return self._namings[profile.wording]

    def claims(self, profile: Profile, least: int = Tie.LOOSE) -> list[FieldClaim]:
        """In the text's order, without those that are quoted, planted or denied."""
        return [claim for claim in self._standing.get(profile, ()) if claim.tie >= least]

    def standing(self, profile: Profile) -> dict[int, FieldClaim]:
        """The claims that are more than loosely tied, by each of their values' tokens."""
        if profile not in self._by_token:
            claims = self.claims(profile, Tie.NAMED)
            self._by_token[profile] = {at: claim for claim in claims for at in claim.value.tokens}
        return self._by_token[profile]

    def span(self, value: CandidateValue) -> tuple[int, int]:
        mention = value.mention
        return (mention.start, mention.end) if mention else self.doc.span(value.tokens)

    def _hits(self) -> dict[Profile, list[Label]]:
        """A phrase within a longer one does not count: the "total" of "total tax"."""
        kept: dict[Profile, list[Label]] = {}
        longest = range(0)
        for run, (profile, source) in self._phrases.get("labels", ()):
            if run.stop > longest.stop or run == longest:
                longest = run
                kept.setdefault(profile, []).append(Label(run, source))
        return kept

    def _every_claim(self) -> dict[Profile, dict[int, FieldClaim]]:
        """Each field's claims, by the value's first token."""
        doc, printed = self.doc, self.printed
        values = {p: CandidateFinder(doc, printed, p, self.namings(p)) for p in self.profiles}
        labels = frozenset(hit.tokens.start for hits in self.hits.values() for hit in hits)
        found = {
            p: ClaimFinder(values[p], labels).claims(self.hits.get(p, []), self._phrases.get(p, []))
            for p in self.profiles
        }
        currencies = [each for each in self.profiles if each.kind == "currency"]
        if not currencies:
            return found
        # A currency needs no label if it stands beside an amount that has one.
        amounts = {
            at
            for profile, claims in found.items()
            for claim in claims.values()
            if profile.kind == "number" and claim.tie >= Tie.NAMED
            for at in range(claim.value.tokens.start - 1, claim.value.tokens.stop + 1)
        }
        for profile in currencies:
            for value in map(values[profile].mentioned, printed.currencies):
                tie = Tie.LOOSE if amounts.isdisjoint(value.tokens) else Tie.NAMED
                found[profile].setdefault(value.tokens.start, FieldClaim(value, tie))
        return found

    def _not_set_aside(self, profile: Profile) -> list[FieldClaim]:
        doc = self.doc
        return [
            claim
            for at, claim in sorted(self.every_claim[profile].items())
            if at not in doc.set_aside and (profile.spellings or doc.denial(at) is None)
        ]

    @cached_property
    def owners(self) -> dict[range, Profile]:
        """The values that stand under one field's own label, on a form."""
        claims = ((p, claim) for p in self.profiles for claim in self.claims(p, Tie.LABELLED))
        return {claim.value.tokens: profile for profile, claim in claims}
