"""Running totals of one mode. Each response goes by once, and memory does not hold it."""

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import zip_longest

from .kinds import Kinds
from .scoring import Outcome, Scored
from .selection import ScoredRun
from .tokens import choices


class Tally:
    """What follows from the rows' scores alone."""

    def __init__(self, responses: Iterable[Scored] = ()):
        # The first response with a given score stands in for all that have the same.
        self._first: dict[tuple[object, ...], Scored] = {}
        self.scores: list[Scored] = []
        self.families: defaultdict[str, list[Scored]] = defaultdict(list)
        self.outcomes: dict[str, Outcome] = {}  # By id, where there is a label.
        self.fields: Counter[tuple[str, bool]] = Counter()
        self.times, self.read, self.written = array("d"), array("d"), array("d")
        for response in responses:
            self.add(response)

    def add(self, response: Scored) -> None:
        row, document = response.row, response.document
        score = (
            (response.parseable, response.valid, response.loud, response.exact),
            (response.fields_correct, len(response.fields)),
            (response.fenced, bool(row.earlier), row.finish_reason),
        )
        self.scores.append(alike := self._first.setdefault(score, response))
        if document and document.family is not None:
            self.families[document.family].append(alike)
        if response.exact is not None and (outcome := response.outcome):
            self.outcomes[sys.intern(row.id)] = outcome  # One copy of an id for all the modes.
        for field in response.fields:
            self.fields[field.path, field.correct] += 1
        if row.latency_ms is not None:
            self.times.append(row.latency_ms)
        if row.prompt_tokens is not None:
            self.read.append(row.prompt_tokens)
        if row.completion_tokens is not None:
            self.written.append(row.completion_tokens)


class Causes:
    """What takes a study of each answer's text and tokens, which costs far more than its score."""

    def __init__(self, scored: ScoredRun, mode: str):
        self._task, self._kinds = scored.task, Kinds(scored.task)
        self.kinds: Counter[str] = Counter()
        self.chosen_by: Counter[str] = Counter()
        self.accepted: Counter[tuple[Outcome | None, bool]] = Counter()
        self.rule_versions: Counter[int] = Counter()
        self._verdicts, responses = scored.verdicts, scored.modes[mode]
        # What a run of format 1 saved in place of each verdict.
        self.saved_acceptance = scored.verdicts.totals(mode, responses)
        if self.saved_acceptance:
            self.rule_versions[self.saved_acceptance["rule_versions"][0]] = len(responses)

    def add(self, response: Scored) -> None:
        for kind in self._kinds.of(response).values():
            self.kinds[kind] += 1
        for choice in choices(self._task, response).values():
            self.chosen_by[choice.by] += 1
        if response.document and not self.saved_acceptance:
            result = self._verdicts.on(response.document.text, response.row)
            self.accepted[response.outcome, result["verdict"] == "accept"] += 1
            self.rule_versions[result["rule_version"]] += 1


def tally_up(scored: ScoredRun, causes: dict[str, Causes]) -> dict[str, Tally]:
    """The modes go side by side, so that a text's evidence is worked out once for them all."""
    tallies = {mode: Tally() for mode in scored.modes}
    for responses in zip_longest(*scored.modes.values()):
        for response in filter(None, responses):
            tallies[response.row.mode].add(response)
            if causes:
                causes[response.row.mode].add(response)
    return tallies
