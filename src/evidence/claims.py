"""Which values stand under which field's label: "Due date: 2 April" is a claim for `due_date`."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from ..values.mentions import Mention
from .choices import Naming, namings_of
from .printed import Conventions, Printed
from .profiles import KINDS, Profile
from .sheet import REACH, Cut, Sheet
from .words import words, words_of

_SHORT_LABEL = 5
_LONGEST_VALUE = 200


class Tie(IntEnum):
    """How a value is tied to a field."""

    AGAINST = 0  # It follows one of the field's `against` phrases.
    LOOSE = 1  # The label says more than the field does: "Account total".
    NAMED = 2  # It has no label, but the task file knows the value's own words.
    CUED = 3  # It follows the label in a sentence: "the total is 5".
    LABELLED = 4  # It follows the label as on a form: "Total: 5".


class Value(NamedTuple):
    tokens: range
    readings: tuple[Any, ...]  # As JSON. Several if it is ambiguous, none if it does not fit.
    mention: Mention | None = None


class Claim(NamedTuple):
    value: Value
    tie: Tie
    label: range = range(0)
    open: bool = False  # One side of "431 or 470".


class Hit(NamedTuple):
    """A place where a field's name, cue or `against` phrase stands."""

    tokens: range
    profile: Profile
    source: str  # "names", "cues" or "against"


class Analysis:
    """All that is known of one text before any answer is looked at."""

    def __init__(self, text: str, profiles: Iterable[Profile], conventions: Conventions) -> None:
        self.sheet = Sheet(text)
        self.printed = Printed(self.sheet, conventions)
        self.profiles = list(profiles)
        self._namings: dict[Any, dict[int, Naming]] = {}
        self._by_token: dict[Profile, dict[int, Claim]] = {}

    def namings(self, profile: Profile) -> dict[int, Naming]:
        """By first token. Fields with the same choices share them."""
        key = profile.spellings, tuple(profile.settings.opposites.items())
        if key not in self._namings:
            self._namings[key] = {n.tokens.start: n for n in namings_of(self.sheet, profile)}
        return self._namings[key]

    def claims(self, profile: Profile, least: Tie = Tie.LOOSE) -> list[Claim]:
        """In the text's order, without those that are quoted, planted or denied."""
        return [claim for claim in self._standing.get(profile, ()) if claim.tie >= least]

    def standing(self, profile: Profile) -> dict[int, Claim]:
        """The claims that are more than loosely tied, by each of their values' tokens."""
        if profile not in self._by_token:
            claims = self.claims(profile, Tie.NAMED)
            self._by_token[profile] = {at: claim for claim in claims for at in claim.value.tokens}
        return self._by_token[profile]

    def span(self, value: Value) -> tuple[int, int]:
        mention = value.mention
        return (mention.start, mention.end) if mention else self.sheet.span(value.tokens)

    @cached_property
    def hits(self) -> dict[Profile, list[Hit]]:
        """A phrase within a longer one does not count: the "total" of "total tax"."""
        found = [
            Hit(run, profile, source)
            for profile in self.profiles
            for source, listed in (
                ("names", profile.names),
                ("cues", map(words_of, profile.settings.cues)),
                ("against", map(words_of, profile.settings.against)),
            )
            for phrase in listed
            for run in self.sheet.find(phrase)
        ]
        found.sort(key=lambda hit: (hit.tokens.start, -hit.tokens.stop))
        kept: dict[Profile, list[Hit]] = {}
        longest = range(0)
        for hit in found:
            if hit.tokens.stop > longest.stop or hit.tokens == longest:
                longest = hit.tokens
                kept.setdefault(hit.profile, []).append(hit)
        return kept

    @cached_property
    def label_starts(self) -> frozenset[int]:
        return frozenset(hit.tokens.start for hits in self.hits.values() for hit in hits)

    @cached_property
    def every_claim(self) -> dict[Profile, dict[int, Claim]]:
        """Each field's claims, by the value's first token."""
        found = {profile: _Search(self, profile).claims() for profile in self.profiles}
        amounts = {
            at
            for profile, claims in found.items()
            for claim in claims.values()
            if profile.kind == "number" and claim.tie >= Tie.NAMED
            for at in range(claim.value.tokens.start - 1, claim.value.tokens.stop + 1)
        }
        for profile in self.profiles:
            # A currency needs no label if it stands beside a labelled amount.
            for at, mention in self.printed.starting(profile.kind).items():
                if profile.kind != "currency":
                    break
                value = _Search(self, profile).mentioned(mention)
                tie = Tie.LOOSE if amounts.isdisjoint(value.tokens) else Tie.NAMED
                found[profile].setdefault(at, Claim(value, tie))
        return found

    @cached_property
    def _standing(self) -> dict[Profile, list[Claim]]:
        sheet = self.sheet
        return {
            profile: [
                claim
                for at, claim in sorted(claims.items())
                if at not in sheet.asides and (profile.spellings or sheet.denial(at) is None)
            ]
            for profile, claims in self.every_claim.items()
        }

    @cached_property
    def owners(self) -> dict[range, Profile]:
        """The values that stand under one field's own label, on a form."""
        claims = ((p, claim) for p in self.profiles for claim in self.claims(p, Tie.LABELLED))
        return {claim.value.tokens: profile for profile, claim in claims}


class _Search:
    """Finds one field's claims."""

    def __init__(self, analysis: Analysis, profile: Profile) -> None:
        self._analysis, self._profile = analysis, profile
        self._sheet, self._printed = analysis.sheet, analysis.printed
        self._namings = analysis.namings(profile)

    def claims(self) -> dict[int, Claim]:
        hits = self._analysis.hits.get(self._profile, [])
        found: dict[int, Claim] = {}
        trailing = []
        for hit in hits:
            claims = self._column(hit) or self._following(hit)
            if not claims or (
                claims[0].tie == Tie.LOOSE and claims[0].label.stop > hit.tokens.stop
            ):
                trailing.append(hit)
            for claim in claims:
                _keep(found, claim)
        for claim in filter(None, map(self._preceding, trailing)):
            rival = found.get(claim.value.tokens.start)
            if rival is None or rival.tie < Tie.LABELLED:
                _keep(found, claim)
        for claim in (*self._named(), *self._containing()):
            rival = found.get(claim.value.tokens.start)
            if rival is None or Tie.AGAINST < rival.tie < claim.tie:
                found[claim.value.tokens.start] = claim
        return found

    def _following(self, hit: Hit) -> list[Claim]:
        """Walks from a label to the first value of the field's kind."""
        sheet, parted, plain = self._sheet, False, True
        for at in range(hit.tokens.stop, min(hit.tokens.stop + REACH, sheet.size)):
            cut, colon = sheet.cuts[at], sheet.words[at - 1] == ":"
            if cut >= Cut.LINE:
                return self._below(hit, at, plain) if cut == Cut.LINE else []
            if cut in (Cut.COMMA, Cut.SENTENCE) or (cut and parted and not colon and not plain):
                break
            dash = sheet.page.folded[sheet.ends[at - 1] : sheet.starts[at]] in (" - ", " — ")
            parted = parted or colon or dash or cut == Cut.CELL
            if value := self._value_at(at, parted):
                return self._claims(hit, value, parted, plain)
            if not self._is_known(at):
                if at in self._analysis.label_starts or self._names_another_kind(at):
                    break
                plain = False
        return []

    def _below(self, hit: Hit, at: int, plain: bool) -> list[Claim]:
        """A label may have its value alone on the next line."""
        sheet = self._sheet
        line, own_line = sheet.around(at, Cut.LINE), sheet.around(hit.tokens.start, Cut.LINE)
        first = next((i for i in line[:REACH] if i not in self._printed.currency_tokens), at)
        value = self._value_at(at, True) or self._value_at(first, True)
        if value is None or len(own_line) > REACH or ":" in sheet.words[at : line.stop][:REACH]:
            return []
        if not all(map(self._is_known, self._lead(hit))) and sheet.words[at - 1] != ":":
            return []
        fills = self._printed.currency_tokens.issuperset(range(value.tokens.stop, line.stop))
        return self._claims(hit, value, True, plain) if fills or sheet.words[at - 1] == ":" else []

    def _column(self, hit: Hit) -> list[Claim]:
        """The cells under a table's heading."""
        sheet, labels = self._sheet, self._analysis.label_starts
        line = sheet.around(hit.tokens.start, Cut.LINE)
        if len(line) > 5 * REACH or any(
            sheet.words[i].isdigit() or sheet.words[i] == ":" for i in line
        ):
            return []
        cells = sheet.parts(Cut.CELL, line)
        # Two cells with one label between them are a label and its value.
        if len(cells) + sum(not labels.isdisjoint(cell) for cell in cells) < 4:
            return []
        column = next(n for n, cell in enumerate(cells) if hit.tokens.start in cell)
        tie = Tie.LABELLED if all(map(self._is_known, cells[column])) else Tie.LOOSE
        claims = []
        while sheet.cuts[line.stop] == Cut.LINE or (not claims and line.stop < sheet.size):
            line = sheet.around(line.stop, Cut.LINE)
            row = sheet.parts(Cut.CELL, line)
            if len(row) != len(cells) or sheet.words[line.start] in words("totals"):
                break
            values = (self._value_at(at, True) for at in row[column][:2])
            if (value := next(filter(None, values), None)) is None:
                break
            claims.append(Claim(value, Tie.AGAINST if hit.source == "against" else tie, hit.tokens))
        return claims

    def _preceding(self, hit: Hit) -> Claim | None:
        """A number may have its label after it: "6 guests", "45 € to pay"."""
        sheet = self._sheet
        if (
            self._profile.kind != "number"
            or sheet.words[hit.tokens.stop] == ":"
            or self._is_common(hit)
        ):
            return None
        for at in sheet.before(hit.tokens.start):
            if value := self._value_at(at, False):
                between = range(value.tokens.stop, hit.tokens.start)
                if not self._printed.currency_tokens.issuperset(between):
                    return None
                plain = hit.source != "names" or all(map(self._is_known, sheet.before(at)))
                tie = Tie.AGAINST if hit.source == "against" else Tie.CUED if plain else Tie.LOOSE
                return Claim(value, tie, hit.tokens)
        return None

    def _claims(self, hit: Hit, value: Value, parted: bool, plain: bool) -> list[Claim]:
        sheet, lead = self._sheet, self._lead(hit)
        line = sheet.around(value.tokens.start, Cut.LINE)
        stated = parted
        # "TOTAL 12.00" on a line of its own needs no colon.
        alone = line.stop - value.tokens.stop < 2 and not sheet.page.folded.startswith(
            ".", sheet.ends[line.stop - 1]
        )
        parted = parted or (alone and value.tokens.start - line.start <= _SHORT_LABEL)
        if self._is_passing_word(hit, value, parted=stated):
            return []
        if hit.source == "against":
            return [Claim(value, Tie.AGAINST, hit.tokens)] if plain or parted else []
        if parted and any(map(self._names_another_kind, lead)):
            return []
        # A task file's cue speaks for itself in a sentence. A bare name does not.
        if parted or hit.source == "names":
            plain = plain and all(map(self._is_known, lead))
        tie = (
            Tie.LOOSE
            if not plain or self._starts_row(value)
            else Tie.LABELLED
            if parted
            else Tie.CUED
        )
        if self._is_common(hit):
            tie = min(tie, Tie.NAMED)
        first = min(lead, default=hit.tokens.start) if parted else hit.tokens.start
        label = range(first, value.tokens.start)
        if other := self._alternative(value):
            between = range(value.tokens.stop, other.tokens.start)
            return [Claim(value, tie, label, True), Claim(other, tie, between, True)]
        return [Claim(value, tie, label)]

    def _is_common(self, hit: Hit) -> bool:
        """A cue such as "for" is too common to overrule anything."""
        return all(self._sheet.words[at] in words("links") for at in hit.tokens)

    def _starts_row(self, value: Value) -> bool:
        """In "Total 60.00 3.60" the label does not say which of the figures is meant."""
        sheet, currencies = self._sheet, self._printed.currency_tokens
        rest = range(value.tokens.stop, sheet.around(value.tokens.start, Cut.SENTENCE).stop)[:3]
        following = next((at for at in rest if at not in currencies), None)
        return self._profile.kind == "number" and following in self._printed.starting("number")

    def _is_passing_word(self, hit: Hit, value: Value, parted: bool) -> bool:
        """Whether words follow a field's name by chance: "Company Secretary", "Dear Customer,"."""
        sheet, kind = self._sheet, self._profile.kind
        label = sheet.words[hit.tokens.start : value.tokens.start]
        if kind == "text" and not parted:
            return hit.source == "names" and value.tokens.start == hit.tokens.stop
        if kind == "identifier" and not re.search(r"[\d@]", value.readings[0]):
            return words(kind).isdisjoint(label)  # "Employee: Ana" is no employee number.
        return False

    def _lead(self, hit: Hit) -> list[int]:
        """The tokens of a label that come before its cue."""
        sheet, lead = self._sheet, []
        earlier = sheet.before(hit.tokens.start)
        after_another = any(sheet.words[at] == ":" for at in earlier)
        for at in earlier:
            word = sheet.words[at]
            if word == ":" or word in words("and") or (after_another and word.isdigit()):
                break
            lead.append(at)
        return lead

    def _alternative(self, value: Value) -> Value | None:
        sheet, seen = self._sheet, False
        for at in range(value.tokens.stop, sheet.around(value.tokens.start, Cut.CELL).stop)[:REACH]:
            if seen and (other := self._value_at(at, False)):
                return other
            if sheet.words[at] in words("or"):
                seen = True
            elif not self._is_known(at):
                break
        return None

    def _is_known(self, at: int) -> bool:
        word = self._sheet.words[at]
        if word in self._profile.vocabulary or word in words("links") or word in (":", "%"):
            return True
        if at in self._printed.currency_tokens or self._sheet.words[at + 1] == "%":
            return True
        return any(word.startswith(stem[:-1]) for stem in self._stems)

    @cached_property
    def _stems(self) -> list[str]:
        return [word for word in self._profile.vocabulary if len(word) > 1 and word[-1] == "*"]

    def _names_another_kind(self, at: int) -> bool:
        """ "Customer number" is no label for a `customer`, nor "Invoice date" for its number."""
        word = self._sheet.words[at]
        return not self._is_known(at) and any(word in words(kind) for kind in KINDS)

    def _value_at(self, at: int, parted: bool) -> Value | None:
        """The value of the field's kind that starts at a token."""
        sheet, kind = self._sheet, self._profile.kind
        if kind == "choice":
            naming = self._namings.get(at)
            return self._chosen(naming) if naming and naming.source != "denied" else None
        if kind in ("identifier", "text"):
            if sheet.words[at] in (":", "#", "№") or sheet.says_nothing(at):
                return None
            tokens = self._code(at, parted) if kind == "identifier" else self._words(at, parted)
            return self._quoted(tokens) if tokens else None
        if (mention := self._printed.starting(kind).get(at)) is None:
            return None
        value = self.mentioned(mention)
        rest = range(value.tokens.stop, sheet.around(at, Cut.SENTENCE).stop)[:4]
        if mention.percent and any(sheet.words[i].isdigit() for i in rest):
            return None  # The rate in "VAT 20%: 128.00" is a part of the label.
        return value

    def mentioned(self, mention: Mention) -> Value:
        readings = self._printed.written(self._profile, mention)
        return Value(self._sheet.tokens(mention.start, mention.end), tuple(readings), mention)

    def _chosen(self, naming: Naming) -> Value:
        return Value(naming.tokens, (self._profile.choices[naming.choice],))

    def _code(self, at: int, parted: bool) -> range:
        """Characters up to a space, with a digit among them. On a form, such groups join."""
        sheet, stop = self._sheet, at
        taken = self._printed.starting("number").get(at)
        if at in self._printed.currency_tokens or (taken and (taken.money or taken.decimals == 2)):
            return range(0)
        while stop == at or (parted and not sheet.cuts[stop]):
            chunk = sheet.chunk(stop)
            if not re.search(r"[\d@]", chunk) or chunk.endswith(":"):
                break
            stop = sheet.tokens(sheet.starts[stop], sheet.starts[stop] + len(chunk)).stop
        return range(at, stop) or (self._words(at, parted) if parted else range(0))

    def _words(self, at: int, parted: bool) -> range:
        """On a form, the rest of the cell. In a sentence, a run of capitalised words."""
        sheet = self._sheet
        if not parted:
            run = sheet.capitalised(at)
            return range(0) if self._is_known(at) or sheet.words[run.stop] == ":" else run
        line = range(at, sheet.around(at, Cut.LINE).stop)[:_LONGEST_VALUE]
        colons = (i for i in line if sheet.words[i] == ":" and sheet.chunk(i).strip("*") == ":")
        colon = next(colons, None)
        # With no further label on the line, the stop in "SDN. BHD." ends nothing.
        ends = (Cut.CELL,) if colon is None else (Cut.CELL, Cut.SENTENCE)
        stop = next((i for i in line[1:] if sheet.cuts[i] in ends), line.stop)
        return range(at, stop if colon is None else min(stop, colon - 1))

    def _quoted(self, tokens: range) -> Value:
        sheet = self._sheet
        start, end = sheet.span(tokens)
        text = sheet.text[start:end]
        if text.count("(") > text.count(")") and sheet.text.startswith(")", end):
            text += ")"
        last = sheet.words[tokens[-1]]
        shortened = last.isalpha() and (len(last) == 1 or (len(last) < 5 and "." in text))
        if sheet.text.startswith(".", end) and (shortened or f"{last}." in self._dotted):
            text += "."
        return Value(tokens, (text,))

    @cached_property
    def _dotted(self) -> set[str]:
        return {each.lower() for each in self._profile.settings.contains if each.endswith(".")}

    def _named(self) -> Iterator[Claim]:
        """With no label, a value counts if the task file has a synonym for it, or two hints."""
        settings = self._profile.settings
        if not (settings.synonyms or settings.hints or settings.literal or settings.cues):
            return
        hinted: dict[int, set[str]] = {}
        for naming in self._namings.values():
            if naming.source == "hints":
                hinted.setdefault(naming.choice, set()).add(self._sheet.words[naming.tokens[-1]])
        for naming in self._namings.values():
            if naming.source == "hints":
                tie = Tie.NAMED if len(hinted[naming.choice]) > 1 else Tie.LOOSE
                yield Claim(self._chosen(naming), tie)
            elif naming.source == "synonyms" or (naming.source == "own" and not settings.needs_cue):
                yield Claim(self._chosen(naming), Tie.NAMED)

    def _containing(self) -> Iterator[Claim]:
        """The names that hold one of the task file's `contains` phrases, such as "Ltd"."""
        sheet = self._sheet
        runs = (
            run for each in self._profile.settings.contains for run in sheet.find(words_of(each))
        )
        ends: dict[int, int] = {}
        for run in runs:
            first = run.start
            for at in sheet.before(run.start, Cut.LINE):
                if not sheet.is_capital(at) or sheet.cuts[at + 1] in (Cut.COMMA, Cut.CELL):
                    break
                first = at
            if first < run.start:
                ends[first] = max(ends.get(first, 0), run.stop, sheet.capitalised(run[-1]).stop)
        for first, stop in ends.items():
            alone = sheet.cuts[first] >= Cut.LINE and sheet.cuts[stop] >= Cut.LINE
            yield Claim(self._quoted(range(first, stop)), Tie.NAMED if alone else Tie.LOOSE)


def _keep(found: dict[int, Claim], claim: Claim) -> None:
    """Of two claims on one value, `against` wins, and then the closer tie."""
    rival = found.setdefault(claim.value.tokens.start, claim)
    if rival.tie != Tie.AGAINST and (claim.tie == Tie.AGAINST or claim.tie > rival.tie):
        found[claim.value.tokens.start] = claim
