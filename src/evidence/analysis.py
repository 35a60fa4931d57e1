"""One text, read for all of a task's fields."""

from functools import cached_property

from .candidates import Candidates, Naming, Value, namings_of
from .claims import Claim, Hit, Search, Tie
from .printed import Conventions, Printed
from .profiles import Profile, Profiles
from .sheet import Sheet


class Analysis:
    """All that is known of one text before any answer is looked at."""

    def __init__(self, text: str, profiles: Profiles, conventions: Conventions) -> None:
        self.sheet = Sheet(text)
        self.printed = Printed(self.sheet, conventions)
        self.profiles = profiles
        self._phrases = self.sheet.find(profiles.lexicon)
        self._namings: dict[str, dict[int, Naming]] = {}
        self._by_token: dict[Profile, dict[int, Claim]] = {}
        self.hits = self._hits()
        self.every_claim = self._every_claim()
        self._standing = {p: self._not_set_aside(p) for p in profiles}

    def namings(self, profile: Profile) -> dict[int, Naming]:
        """By first token. Fields with the same choices share them."""
        if (found := self._phrases.get(profile.wording)) is None:
            return {}
        if profile.wording not in self._namings:
            self._namings[profile.wording] = namings_of(self.sheet, profile, found)
        return self._namings[profile.wording]

    def claims(self, profile: Profile, least: int = Tie.LOOSE) -> list[Claim]:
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

    def _hits(self) -> dict[Profile, list[Hit]]:
        """A phrase within a longer one does not count: the "total" of "total tax"."""
        kept: dict[Profile, list[Hit]] = {}
        longest = range(0)
        for run, (profile, source) in self._phrases.get("labels", ()):
            if run.stop > longest.stop or run == longest:
                longest = run
                kept.setdefault(profile, []).append(Hit(run, profile, source))
        return kept

    def _every_claim(self) -> dict[Profile, dict[int, Claim]]:
        """Each field's claims, by the value's first token."""
        sheet, printed = self.sheet, self.printed
        values = {p: Candidates(sheet, printed, p, self.namings(p)) for p in self.profiles}
        labels = frozenset(hit.tokens.start for hits in self.hits.values() for hit in hits)
        found = {
            p: Search(sheet, printed, p, values[p], labels).claims(
                self.hits.get(p, []), self._phrases.get(p, [])
            )
            for p in self.profiles
        }
        if not (currencies := [each for each in self.profiles if each.kind == "currency"]):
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
                found[profile].setdefault(value.tokens.start, Claim(value, tie))
        return found

    def _not_set_aside(self, profile: Profile) -> list[Claim]:
        sheet = self.sheet
        return [
            claim
            for at, claim in sorted(self.every_claim[profile].items())
            if at not in sheet.asides and (profile.spellings or sheet.denial(at) is None)
        ]

    @cached_property
    def owners(self) -> dict[range, Profile]:
        """The values that stand under one field's own label, on a form."""
        claims = ((p, claim) for p in self.profiles for claim in self.claims(p, Tie.LABELLED))
        return {claim.value.tokens: profile for profile, claim in claims}
