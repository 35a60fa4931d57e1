"""Gathers, for each value of an answer, its place in the text and the doubts about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ..schema.fields import ANY_ITEM, leaves
from . import lists, vetoes
from .conventions import LearnedConventions
from .labels import Analysis, Tie
from .places import Answer, LocatedValue
from .profiles import Profile
from .results import Doubt
from .unexplained import UnexplainedText


@dataclass
class FieldEvidence:
    """What the text says about one leaf or one list, before anything is decided."""

    reason: str  # The reason if it passes.
    at: tuple[int, int] | None = None
    doubts: list[Doubt] = field(default_factory=list)
    is_list: bool = False
    left_out: bool = False


class Inspection:
    """One answer against one text. `unexplained` is given when there is no model."""

    def __init__(
        self,
        analysis: Analysis,
        conventions: LearnedConventions,
        values: object,
        unexplained: UnexplainedText | None,
    ) -> None:
        self._analysis, self._profiles, self._conventions = analysis, analysis.profiles, conventions
        self._unexplained = unexplained
        self._leaves = leaves(values) or ({"": []} if values == [] else {})
        self._answer = Answer(analysis, self._leaves)

    def findings(self) -> dict[str, FieldEvidence]:
        found: dict[str, FieldEvidence] = {}
        judged: dict[LocatedValue, FieldEvidence] = {}  # A list may hold one value in every row.
        for path in self._leaves:
            located = self._answer.located.get(path)
            if located is None:
                found[path] = self._empty(path)
            elif located in judged:
                found[path] = replace(judged[located], doubts=list(judged[located].doubts))
            else:
                found[path] = judged[located] = self._judge(located)
        # No veto applies to a null in a row, so with a model its readings alone decide.
        for path in self._profiles.left_out(self._leaves, in_rows=bool(self._unexplained)):
            found[path] = self._empty(path)
            found[path].left_out = True
        if not self._profiles.has_lists:
            return found
        tables = self._tables()
        for path, columns in tables.items():
            found[path] = FieldEvidence("supported", is_list=True)
            for cell, doubt in lists.of_rows(self._analysis, columns):
                self._add(found[cell], [doubt])
            found[path].doubts += (*self._missed(columns), *self._unread())
        for path, doubt in lists.of_totals(self._answer, tables):
            self._add(found[path], [doubt])
        return found

    def _judge(self, located: LocatedValue) -> FieldEvidence:
        answer, profile = self._answer, located.profile
        if profile.settings.judgement:
            # Two readings can agree on a choice, but hardly on a summary.
            by_readings = self._unexplained is None and profile.kind in ("choice", "number")
            return FieldEvidence("implied" if by_readings else "unchecked")
        places = located.likeliest()
        has_fragments = any(place.flaw for place in places)
        if has_fragments and self._conventions.copies(profile) is False:
            places = [
                place for place in places if place.flaw is None or place.flaw.reason != "fragment"
            ]
        finding = FieldEvidence("supported" if places else "implied")
        for number, place in enumerate(places):
            doubts = list(vetoes.of_place(answer, located, place))
            if number == 0 or len(doubts) < len(finding.doubts):
                finding.at, finding.doubts = (place.start, place.end), doubts
            if not doubts:
                break
        if not places:
            self._add(finding, self._unprinted(profile, located.value))
        self._add(finding, vetoes.of_value(answer, located))
        usual_line = self._conventions.usual_line(located)
        if usual_line:
            finding.doubts.append(Doubt("unusual_place", usual_line.span))
        if self._unexplained and not finding.doubts:
            finding.doubts += islice(self._unexplained.of_value(located), 1)  # One is enough.
        return finding

    def _unprinted(self, profile: Profile, value: Any) -> Iterator[Doubt]:
        """A choice may be implied, and so may a value of a field whose examples mostly are."""
        if profile.kind == "choice" or isinstance(value, bool):
            possible = self._conventions.named(self._analysis, profile).possible
            implied = not profile.is_literal and (possible is None or value in possible)
        else:
            implied = self._conventions.copies(profile) is False
        if implied and not self._unexplained:
            return
        claims = [] if profile.repeats else self._analysis.claims(profile, Tie.NAMED)
        instead = self._analysis.span(claims[0].value) if claims else None
        if not profile.choices and self._conventions.is_in_an_example(profile, value):
            yield Doubt("from_example", instead)
        yield Doubt("not_in_text", instead)

    def _empty(self, path: str) -> FieldEvidence:
        """A null, or an empty list or object, which says that all it could hold is absent."""
        inner = self._profiles.within(path)
        finding = FieldEvidence("absent")
        in_row = any(step.isdecimal() for step in path.split("."))
        for profile in inner:
            if profile.settings.judgement:
                if self._unexplained and len(inner) == 1:
                    finding.reason = "unchecked"
                continue
            hesitant = [claim for claim in self._analysis.claims(profile, Tie.CUED) if claim.open]
            if hesitant and not profile.repeats:
                spans = [self._analysis.span(claim.value) for claim in hesitant]
                finding.reason, finding.at = "left_open", (spans[0][0], spans[-1][1])
            if not (in_row and profile.repeats):  # Other rows may well have a value.
                self._add(finding, vetoes.of_null(self._analysis, profile))
                self._add(finding, self._missed_choice(profile, ()))
            if self._unexplained and not finding.doubts:
                finding.doubts += islice(self._unexplained.of_null(profile), 1)
                finding.at = finding.at or self._unexplained.blank_of(profile)
        if finding.reason != "unchecked":
            finding.doubts += self._unread()
        return finding

    def _unread(self) -> list[Doubt]:
        unread = self._analysis.doc.unread
        return [Doubt("unread_attachment", unread)] if unread else []

    def _tables(self) -> dict[str, lists.Columns]:
        """Every list that is not empty, by its path, with the values that it holds directly."""
        tables: dict[str, lists.Columns] = {}
        for path in self._leaves:
            steps = path.split(".")
            outline = self._profiles.within(path)[0].path.split(".")[: len(steps)]
            depths = [depth for depth, step in enumerate(outline) if path and step == ANY_ITEM]
            for depth in depths:
                columns = tables.setdefault(".".join(steps[:depth]), {})
                located = self._answer.located.get(path)
                if located and depth == depths[-1]:
                    cell = lists.RowValue(path, ".".join(steps[: depth + 1]), located)
                    columns.setdefault(located.profile, []).append(cell)
        return tables

    def _missed(self, columns: lists.Columns) -> Iterator[Doubt]:
        for profile, cells in columns.items():
            yield from self._missed_choice(profile, [cell.located.value for cell in cells])
            # With no model, nothing else vouches for a list's length.
            if self._unexplained and not profile.settings.judgement:
                if profile.field.keys.count(ANY_ITEM) > 1:
                    yield Doubt("unconfirmed")  # No rule says which outer row holds an inner one.
                else:
                    yield from self._unexplained.of_list(profile, [cell.located for cell in cells])

    def _missed_choice(self, profile: Profile, taken: Sequence[Any]) -> Iterator[Doubt]:
        named = self._conventions.named(self._analysis, profile, taken)
        if named.missed:
            yield Doubt("missed_value", named.missed_at)

    def _add(self, finding: FieldEvidence, doubts: Iterable[Doubt]) -> None:
        if finding.reason != "unchecked":
            finding.doubts += doubts
