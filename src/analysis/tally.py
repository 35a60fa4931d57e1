"""Running totals of one mode. Responses go by once, a batch at a time, and none is kept."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from .kinds import Kinds
from .metrics import Rate, metrics, rates
from .pairs import outcomes_of
from .scoring import Outcome, Scored
from .selection import ScoredRun
from .tokens import choices

_BATCH = 200


def batches(responses: Iterable[Scored]) -> Iterator[list[Scored]]:
    remaining = iter(responses)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


class Counts:
    """The rates and the outcomes of some responses, such as one family's."""

    def __init__(self) -> None:
        self.rates = rates([])
        self.outcomes: Counter[Outcome | None] = Counter()

    def add(self, batch: Sequence[Scored]) -> None:
        for name, (hits, of) in rates(batch).items():
            self.rates[name] = Rate(self.rates[name].hits + hits, self.rates[name].of + of)
        self.outcomes.update(response.outcome for response in batch)


class Headline(Counts):
    """Those, and what else r4's metrics, their intervals and the cost are made of."""

    def __init__(self) -> None:
        super().__init__()
        self.errors = self.truncated = 0
        self.field_scores: Counter[Rate] = Counter()
        self.times, self.read, self.written = array("d"), array("d"), array("d")

    def add(self, batch: Sequence[Scored]) -> None:
        super().add(batch)
        figures, rows = metrics(batch), [response.row for response in batch]
        self.errors += figures["errors"]
        self.truncated += figures["truncated"]
        self.field_scores.update(Rate(each.fields_correct, len(each.fields)) for each in batch)
        self.times.extend(row.latency_ms for row in rows if row.latency_ms is not None)
        self.read.extend(row.prompt_tokens for row in rows if row.prompt_tokens is not None)
        self.written.extend(r.completion_tokens for r in rows if r.completion_tokens is not None)


class Tally(Headline):
    """All that evaluation.json says of a mode. Without `verifying`, no verdict is asked for."""

    def __init__(self, scored: ScoredRun, mode: str, verifying: bool):
        super().__init__()
        self._task, self._kinds = scored.task, Kinds(scored.task)
        self.fenced = self.retried = 0
        self.loud: Counter[str | None] = Counter()
        self.fields: Counter[tuple[str, bool]] = Counter()
        self.families: defaultdict[str, Counts] = defaultdict(Counts)
        self.kinds: Counter[str] = Counter()
        self.chosen_by: Counter[str] = Counter()
        self.by_id: dict[str, Outcome] = {}
        self.accepted: Counter[tuple[Outcome | None, bool]] = Counter()
        self.rule_versions: Counter[int] = Counter()
        responses, verdicts = scored.modes[mode], scored.verdicts
        self.verifying = verifying and bool(scored.run.documents)
        # What a run of format 1 saved in place of each verdict.
        self.saved_acceptance = verdicts.totals(mode, responses) if self.verifying else None
        if self.saved_acceptance:
            self.rule_versions[self.saved_acceptance["rule_versions"][0]] = len(responses)
        self._verdicts = verdicts if self.verifying and not self.saved_acceptance else None
        for batch in batches(responses):
            self.add(batch)

    def add(self, batch: Sequence[Scored]) -> None:
        super().add(batch)
        self.fenced += sum(response.fenced for response in batch)
        self.retried += sum(bool(response.row.earlier) for response in batch)
        self.loud.update(response.loud for response in batch)
        self.fields.update((f.path, f.correct) for response in batch for f in response.fields)
        self.kinds.update(kind for each in batch for kind in self._kinds.of(each).values())
        self.chosen_by.update(c.by for each in batch for c in choices(self._task, each).values())
        self.by_id |= outcomes_of(batch)
        families = defaultdict(list)
        for response in batch:
            if not (document := response.document):
                continue
            if document.family is not None:
                families[document.family].append(response)
            if self._verdicts:
                result = self._verdicts.on(document.text, response.row)
                self.accepted[response.outcome, result["verdict"] == "accept"] += 1
                self.rule_versions[result["rule_version"]] += 1
        for family, members in families.items():
            self.families[family].add(members)
