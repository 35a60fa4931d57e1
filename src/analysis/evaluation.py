"""Makes the content of evaluation.json from a scored run: one entry of figures for each mode."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from ..schema.fields import FieldIndex, fields_of
from ..tasks.task import Task
from .explanation import Explained, Explainer, Verdicts
from .intervals import bootstrap, percentile, rate_json, wilson
from .kinds import KINDS
from .metrics import Rate, Tally, mean
from .pairs import Pair, corrected_p_values, pair_up, statistics
from .scoring import LOUD, OUTCOMES, WRITTEN_BY_CODE, Outcome, Scored
from .selection import ScoredRun
from .tokens import CHOOSERS

EVALUATION_FORMAT = 3
CAUSES = ("kinds", "chosen_by", "only_form", "acceptance")  # These take more than a row's score.
# r4 named its two modes by whether the constraint was on.
_R4_KEYS = {"free": "false", "constrained": "true"}


def key_of(mode: str) -> str:
    """A mode's key in evaluation.json."""
    return _R4_KEYS.get(mode, mode)


def evaluate(
    scored: ScoredRun, verdicts: Verdicts | None = None, *, explain: bool = True
) -> dict[str, Any]:
    """`{"false": {"n": 100, "exact": 0.8, ...}, ...}`. Unless `explain`, CAUSES are null."""
    evaluation = Evaluation(scored, verdicts, explain=explain)
    for _, responses in scored.by_document():
        evaluation.add(responses)
    return evaluation.to_json()


class _Causes:
    """Running totals of one mode's explanations."""

    def __init__(self) -> None:
        self.kinds: Counter[str] = Counter()
        self.chosen_by: Counter[str] = Counter()
        self.only_form: set[str] = set()  # Ids.
        self.accepted: Counter[tuple[Outcome | None, bool]] = Counter()
        self.versions: set[int] = set()

    def add(self, answer: Explained) -> None:
        self.kinds.update(answer.kinds.values())
        self.chosen_by.update(choice.by for choice in answer.chosen.values())
        if answer.only_form:
            self.only_form.add(answer.response.row.id)
        if answer.result:
            self.accepted[answer.response.outcome, answer.result["verdict"] == "accept"] += 1
            self.versions.add(answer.result["rule_version"])


class Evaluation:
    """Is given a run's documents one at a time, and then has its figures."""

    def __init__(
        self, scored: ScoredRun, verdicts: Verdicts | None = None, *, explain: bool = True
    ):
        self._scored, self._verdicts = scored, verdicts
        self._explainer = Explainer(scored, verdicts) if explain else None
        self._tallies = {mode: Tally() for mode in scored.modes}
        self._causes = {mode: _Causes() for mode in scored.modes}

    def add(self, responses: Mapping[str, Scored]) -> dict[str, Explained]:
        """Count one document's responses, and hand back their explanations, by mode."""
        for mode, response in responses.items():
            self._tallies[mode].add(response)
        answers = self._explainer.explain(responses) if self._explainer else {}
        for mode, answer in answers.items():
            self._causes[mode].add(answer)
        return answers

    def to_json(self) -> dict[str, Any]:
        against = self._against()
        return {
            key_of(mode): self._entry(mode) | self._explained(mode) | {"against": against[mode]}
            for mode in self._scored.modes
        }

    def _entry(self, mode: str) -> dict[str, Any]:
        scored, tally = self._scored, self._tallies[mode]
        manifest, loud = scored.run.manifest, tally.count("loud")
        answers_of = scored.answers_of(mode)
        calls = Counter[Any]() if answers_of else tally.count("calls")
        return {
            "seal": scored.seal.to_json(),
            **_rates_and_cost(tally),
            "calls": None if None in calls else sum(calls.elements()),
            "answers_of": answers_of,
            "format": EVALUATION_FORMAT,
            "mode": mode,
            "baseline": scored.baseline,
            "complete": not scored.missing[mode],
            "missing": scored.missing[mode],
            "recording": manifest.recording if manifest else None,
            "valid_by_construction": mode in WRITTEN_BY_CODE,
            "labelled": len(tally.outcomes),
            "fenced": tally.count("fenced")[True],
            "retried": tally.count("sent_again")[True],
            "by_cues": tally.count("by_cues")[True],
            "outcomes": _outcomes(tally),
            "first": {name: tally.first[name] for name in OUTCOMES if name in tally.first},
            "loud_reasons": {reason: loud[reason] for reason in LOUD},
            "by_field": _by_field(scored.task, tally.fields),
            "by_family": _by_family(tally),
        }

    def _explained(self, mode: str) -> dict[str, Any]:
        causes = self._causes[mode]
        figures: dict[str, Any] = dict.fromkeys(CAUSES)
        if self._explainer and self._tallies[mode].outcomes:
            figures["chosen_by"] = {by: causes.chosen_by[by] for by in CHOOSERS}
            figures["only_form"] = len(causes.only_form)
            if self._scored.run.documents:
                figures["kinds"] = {kind: causes.kinds[kind] for kind in KINDS}
        if self._verdicts and causes.accepted:
            figures["acceptance"] = self._verdicts.figures(causes.accepted, causes.versions)
        return figures

    def _against(self) -> dict[str, dict[str, Any]]:
        """Each pair is tested once, and told from both sides. An unfinished mode is not tested.

        The pairs with the baseline are the run's question, so they are corrected among themselves.
        """
        scored = self._scored
        outcomes = {m: t.outcomes for m, t in self._tallies.items() if not scored.missing[m]}
        pairs = [pair_up(a, outcomes[a], b, outcomes[b]) for a, b in combinations(outcomes, 2)]
        groups: defaultdict[bool, list[Pair]] = defaultdict(list)
        for pair in pairs:
            if pair.size:
                groups[scored.baseline in (pair.first, pair.second)].append(pair)
        against: dict[str, dict[str, Any]] = {mode: {} for mode in scored.modes}
        for group in groups.values():
            for pair, p_holm in zip(group, corrected_p_values(group), strict=True):
                for side in (pair, pair.reversed()):
                    by_form = {"gained_by_form": self._gained_by_form(side)}
                    against[side.second][side.first] = statistics(side, p_holm) | by_form
        return against

    def _gained_by_form(self, pair: Pair) -> int | None:
        """How many of the second mode's gains already had the right values in the first."""
        if not self._explainer:
            return None
        now = self._tallies[pair.second].outcomes
        return sum(now.get(id) == "correct" for id in self._causes[pair.first].only_form)


def _rates_and_cost(tally: Tally) -> dict[str, Any]:
    """r4's metrics, with the counts behind them, their intervals, and the cost."""
    counts, times = tally.rates(), sorted(tally.times)
    intervals = {name: wilson(*rate) for name, rate in counts.items()}
    intervals["field_accuracy"] = bootstrap(
        Rate(grade.fields_correct, grade.fields) for grade in tally.grades.elements()
    )
    return tally.metrics() | {
        "median_latency_ms": percentile(times, 0.5) if times else None,
        "p95_latency_ms": percentile(times, 0.95) if times else None,
        "mean_prompt_tokens": mean(tally.tokens_read),
        "mean_completion_tokens": mean(tally.tokens_written),
        "counts": {name: rate._asdict() for name, rate in counts.items()},
        "intervals": {name: interval and list(interval) for name, interval in intervals.items()},
    }


def _outcomes(tally: Tally) -> dict[str, int | None]:
    seen, labelled = tally.count("outcome"), tally.rates()["exact"].of
    return {name: seen[name] if labelled or name == "loud" else None for name in OUTCOMES}


def _by_field(task: Task, seen: Counter[tuple[str, bool]]) -> dict[str, Any]:
    """In schema order. The items of an array are pooled, as `items.*.price`."""
    fields = fields_of(task.schema)
    index = FieldIndex(fields)
    pooled: dict[str, Counter[bool]] = {field.path: Counter() for field in fields}
    for (path, correct), count in seen.items():
        field = index.at(path)
        pooled.setdefault(field.path if field else path, Counter())[correct] += count
    return {path: rate_json(Rate(n[True], n.total())) for path, n in pooled.items() if n}


def _by_family(tally: Tally) -> dict[str, Any]:
    families: defaultdict[str, Tally] = defaultdict(Tally)
    for grade, count in tally.grades.items():
        if grade.family is not None:
            families[grade.family].grades[grade] = count
    return {family: _family(members) for family, members in families.items()}


def _family(tally: Tally) -> dict[str, Any]:
    rates = tally.rates()
    return {
        "n": tally.grades.total(),
        **{name: rate_json(rates[name]) for name in ("parseable", "valid", "exact")},
        "outcomes": _outcomes(tally),
    }
