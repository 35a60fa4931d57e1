"""The one place that decides. Every other module only finds places and raises doubts.

With a model, a field passes when its value is located, no veto applies, the two readings agree and
their probability reaches the threshold. With no model, the text must be wholly understood in the
readings' stead, and an `Inspection` then adds the doubts of `unexplained`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ..schema.fields import ANY_ITEM, leaves
from . import lists, vetoes
from .claims import Analysis, Tie
from .conventions import LearnedConventions
from .places import Answer, Given
from .profiles import Profile, outer_paths
from .results import Check, Doubt, Support, Verification
from .sheet import Sheet
from .unexplained import Leftovers

# Raise this when a change in evidence, values or reading gives other verdicts or values.
RULE_VERSION = 3


@dataclass
class Finding:
    """What the text says about one leaf or one list, before anything is decided."""

    owner: str  # The field's path.
    reason: str  # The reason if it passes.
    at: tuple[int, int] | None = None
    doubts: list[Doubt] = field(default_factory=list)
    is_list: bool = False
    left_out: bool = False


def verdict(
    sheet: Sheet,
    findings: Mapping[str, Finding],
    breaches: Mapping[str, Check],
    support: Mapping[str, Support] | None,
    threshold: float | None,
) -> Verification:
    """`failed` if the values break the schema, `accept` if every field passes, else `review`."""
    checks = {}
    for path, finding in findings.items():
        readings = None if support is None else _readings(support, path, finding)
        if finding.is_list and readings is None and not finding.doubts:
            continue  # Nothing is known of its length, and its items have their own checks.
        if sheet.uncertain:
            finding.doubts.append(Doubt("check_original", sheet.uncertain))
        reason, confidence = _decide(finding, readings, threshold)
        at = finding.doubts[0].at if finding.doubts else finding.at
        checks[path] = Check(reason, sheet.quote(*at) if at else None, confidence)
    if support:
        checks |= dict(_unseen(findings, checks, support, threshold))
    if breaches:
        return Verification("failed", {**checks, **breaches})
    passed = all(check.passed for check in checks.values())
    return Verification("accept" if passed else "review", checks)


def _unseen(
    findings: Mapping[str, Finding],
    checks: Mapping[str, Check],
    support: Mapping[str, Support],
    threshold: float | None,
) -> Iterator[tuple[str, Check]]:
    """The readings' doubts where there is no value: a key left out of a row, a tuple's length."""
    seen = {_answered_at(support, path, finding) for path, finding in findings.items()}
    doubted = {path for path, check in checks.items() if not check.passed}
    for path, readings in support.items():
        if path not in seen and doubted.isdisjoint(outer_paths(path)):
            reason, confidence = _decide(Finding(path, "absent"), readings, threshold)
            if reason != "absent":
                yield path, Check(reason, None, confidence)


def _decide(
    finding: Finding, readings: Support | None, threshold: float | None
) -> tuple[str, float | None]:
    """A field's reason and confidence."""
    if finding.doubts:
        return finding.doubts[0].reason, None if readings is None else 0.0
    if readings is None or finding.reason == "unchecked":
        return finding.reason, None
    if not readings.agreed:
        return "readings_differ", 0.0
    if readings.probability is None or threshold is None or readings.probability >= threshold:
        return finding.reason, readings.probability
    return "improbable", readings.probability


def _readings(support: Mapping[str, Support], path: str, finding: Finding) -> Support | None:
    """A value that the readings say nothing about was not agreed."""
    if finding.is_list:
        return support.get(path)
    return support.get(_answered_at(support, path, finding), Support(agreed=False))


def _answered_at(support: Mapping[str, Support], path: str, finding: Finding) -> str:
    while finding.left_out and path not in support and "." in path:
        path = path.rpartition(".")[0]  # The object around it was left out too.
    return path


class Inspection:
    """Gathers the place of each value and the doubts about it. `leftovers` means no model."""

    def __init__(
        self,
        analysis: Analysis,
        habits: LearnedConventions,
        values: object,
        leftovers: Leftovers | None,
    ) -> None:
        self._analysis, self._profiles, self._habits = analysis, analysis.profiles, habits
        self._leftovers = leftovers
        self._leaves = leaves(values) or ({"": []} if values == [] else {})
        self._answer = Answer(analysis, self._leaves)

    def findings(self) -> dict[str, Finding]:
        found: dict[str, Finding] = {}
        judged: dict[Given, Finding] = {}  # A long list may hold one value in every row.
        for path in self._leaves:
            if (given := self._answer.given.get(path)) is None:
                found[path] = self._empty(path)
            elif given in judged:
                found[path] = replace(judged[given], doubts=list(judged[given].doubts))
            else:
                found[path] = judged[given] = self._judge(given)
        # No veto applies to a null in a row, so with a model its readings alone decide.
        for path in self._profiles.left_out(self._leaves, in_rows=bool(self._leftovers)):
            found[path] = self._empty(path)
            found[path].left_out = True
        if not self._profiles.has_lists:
            return found
        tables = self._tables()
        for path, columns in tables.items():
            found[path] = Finding(path, "supported", is_list=True)
            for cell, doubt in lists.of_rows(self._analysis, columns):
                self._add(found[cell], [doubt])
            found[path].doubts += (*self._missed(columns), *self._unread())
        for path, doubt in lists.of_totals(self._answer, tables):
            self._add(found[path], [doubt])
        return found

    def _judge(self, given: Given) -> Finding:
        answer, profile, path = self._answer, given.profile, given.profile.path
        if profile.settings.judgement:
            # Two readings can agree on a choice, but hardly on a summary.
            by_readings = self._leftovers is None and profile.kind in ("choice", "number")
            return Finding(path, "implied" if by_readings else "unchecked")
        places = given.likeliest()
        has_fragments = any(place.flaw for place in places)
        if has_fragments and self._habits.copies(profile) is False:
            places = [
                place for place in places if place.flaw is None or place.flaw.reason != "fragment"
            ]
        finding = Finding(path, "supported" if places else "implied")
        for number, place in enumerate(places):
            doubts = list(vetoes.of_place(answer, given, place))
            if number == 0 or len(doubts) < len(finding.doubts):
                finding.at, finding.doubts = (place.start, place.end), doubts
            if not doubts:
                break
        if not places:
            self._add(finding, self._unprinted(profile, given.value))
        self._add(finding, vetoes.of_value(answer, given))
        if self._leftovers and not finding.doubts:
            finding.doubts += islice(self._leftovers.of_value(given), 1)  # One is enough.
        return finding

    def _unprinted(self, profile: Profile, value: Any) -> Iterator[Doubt]:
        """A choice may be implied, and so may a value of a field whose examples mostly are."""
        is_choice = profile.kind == "choice" or isinstance(value, bool)
        implied = not profile.is_literal if is_choice else self._habits.copies(profile) is False
        if implied and not self._leftovers:
            return
        claims = [] if profile.repeats else self._analysis.claims(profile, Tie.NAMED)
        instead = self._analysis.span(claims[0].value) if claims else None
        if not profile.choices and self._habits.is_in_an_example(profile, value):
            yield Doubt("from_example", instead)
        yield Doubt("not_in_text", instead)

    def _empty(self, path: str) -> Finding:
        """A null, or an empty list or object, which says that all it could hold is absent."""
        inner = self._profiles.within(path)
        finding = Finding(inner[0].path, "absent")
        in_row = any(step.isdecimal() for step in path.split("."))
        for profile in inner:
            if profile.settings.judgement:
                if self._leftovers and len(inner) == 1:
                    finding.reason = "unchecked"
                continue
            hesitant = [claim for claim in self._analysis.claims(profile, Tie.CUED) if claim.open]
            if hesitant and not profile.repeats:
                spans = [self._analysis.span(claim.value) for claim in hesitant]
                finding.reason, finding.at = "left_open", (spans[0][0], spans[-1][1])
            if not (in_row and profile.repeats):  # Other rows may well have a value.
                self._add(finding, vetoes.of_null(self._analysis, profile))
            if self._leftovers and not finding.doubts:
                finding.doubts += islice(self._leftovers.of_null(profile), 1)
                finding.at = finding.at or self._leftovers.blank_of(profile)
        if finding.reason != "unchecked":
            finding.doubts += self._unread()
        return finding

    def _unread(self) -> list[Doubt]:
        """No example can show what another document's attachment holds, so none waives this."""
        unread = self._analysis.sheet.unread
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
                if depth == depths[-1] and (given := self._answer.given.get(path)):
                    cell = lists.Cell(path, ".".join(steps[: depth + 1]), given)
                    columns.setdefault(given.profile, []).append(cell)
        return tables

    def _missed(self, columns: lists.Columns) -> Iterator[Doubt]:
        """With no model, nothing else vouches for a list's length."""
        for profile, cells in columns.items():
            if self._leftovers and not profile.settings.judgement:
                if profile.field.keys.count(ANY_ITEM) > 1:
                    yield Doubt("unconfirmed")  # No rule says which outer row holds an inner one.
                else:
                    yield from self._leftovers.of_list(profile, [cell.given for cell in cells])

    def _add(self, finding: Finding, doubts: Iterable[Doubt]) -> None:
        if finding.reason != "unchecked":
            finding.doubts += doubts
