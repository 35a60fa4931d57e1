"""A scored run to the content of evaluation.json: an entry for each mode, and nothing else."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from ..extraction.acceptance import acceptance
from ..records import DERIVED_MODES
from ..schema.fields import FieldIndex, fields_of
from ..tasks.task import Task
from .intervals import bootstrap, percentile, rate_json, wilson
from .kinds import KINDS
from .metrics import Rate, metrics, rates
from .pairs import corrected_p_values, pair_up, statistics
from .scoring import LOUD, OUTCOMES, Scored
from .selection import ScoredRun
from .tally import Causes, Tally, tally_up
from .tokens import CHOOSERS

EVALUATION_FORMAT = 2
CAUSES = ("kinds", "chosen_by", "acceptance")  # The keys that take more than a row's score.
# r4 named its two modes by whether the constraint was on.
_R4_KEYS = {"free": "false", "constrained": "true"}


def key_of(mode: str) -> str:
    """A mode's key in evaluation.json."""
    return _R4_KEYS.get(mode, mode)


def evaluate(scored: ScoredRun) -> dict[str, Any]:
    return evaluation_of(scored, {mode: Causes(scored, mode) for mode in scored.modes})


def evaluation_of(scored: ScoredRun, causes: dict[str, Causes]) -> dict[str, Any]:
    """`causes` are added up on the way. If there are none, their keys are null."""
    tallies = tally_up(scored, causes)
    against = _against(scored, tallies)
    return {
        key_of(mode): _entry(scored, mode, tally)
        | (_causes(scored, tally, causes[mode]) if causes else dict.fromkeys(CAUSES))
        | {"against": against[mode]}
        for mode, tally in tallies.items()
    }


def headline(responses: Iterable[Scored]) -> dict[str, Any]:
    """r4's metrics, with the counts behind them, their intervals, and the cost."""
    return _headline(Tally(responses))


def _headline(tally: Tally) -> dict[str, Any]:
    counts, times = rates(tally.scores), sorted(tally.times)
    intervals = {name: wilson(*rate) for name, rate in counts.items()}
    intervals["field_accuracy"] = bootstrap(
        Rate(score.fields_correct, len(score.fields)) for score in tally.scores
    )
    return metrics(tally.scores) | {
        "mean_latency_ms": fmean(times) if times else None,
        "median_latency_ms": percentile(times, 0.5) if times else None,
        "p95_latency_ms": percentile(times, 0.95) if times else None,
        "mean_prompt_tokens": fmean(tally.read) if tally.read else None,
        "mean_completion_tokens": fmean(tally.written) if tally.written else None,
        "counts": {name: rate._asdict() for name, rate in counts.items()},
        "intervals": {name: interval and list(interval) for name, interval in intervals.items()},
    }


def _entry(scored: ScoredRun, mode: str, tally: Tally) -> dict[str, Any]:
    manifest, loud = scored.run.manifest, Counter(score.loud for score in tally.scores)
    return {
        "seal": scored.seal.to_json(),
        **_headline(tally),
        "format": EVALUATION_FORMAT,
        "mode": mode,
        "complete": not scored.missing[mode],
        "missing": scored.missing[mode],
        "recording": manifest.recording if manifest else None,
        "valid_by_construction": mode in DERIVED_MODES,
        "labelled": len(tally.outcomes),
        "fenced": sum(score.fenced for score in tally.scores),
        "retried": sum(bool(score.row.earlier) for score in tally.scores),
        "outcomes": _outcomes(tally.scores),
        "loud_reasons": {reason: loud[reason] for reason in LOUD},
        "by_field": _by_field(scored.task, tally.fields),
        "by_family": {family: _family(scores) for family, scores in tally.families.items()},
    }


def _causes(scored: ScoredRun, tally: Tally, causes: Causes) -> dict[str, Any]:
    kinds = {kind: causes.kinds[kind] for kind in KINDS}
    verdicts = acceptance(causes.accepted) | {"rule_versions": sorted(causes.rule_versions)}
    return {
        "kinds": kinds if scored.run.documents and tally.outcomes else None,
        "chosen_by": {by: causes.chosen_by[by] for by in CHOOSERS} if tally.outcomes else None,
        "acceptance": (causes.saved_acceptance or verdicts) if scored.run.documents else None,
    }


def _outcomes(scores: Sequence[Scored]) -> dict[str, int | None]:
    seen = Counter(score.outcome for score in scores)
    labelled = any(score.exact is not None for score in scores)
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


def _family(scores: Sequence[Scored]) -> dict[str, Any]:
    counts = rates(scores)
    return {
        "n": len(scores),
        **{name: rate_json(counts[name]) for name in ("parseable", "valid", "exact")},
        "outcomes": _outcomes(scores),
    }


def _against(scored: ScoredRun, tallies: Mapping[str, Tally]) -> dict[str, dict[str, Any]]:
    """Each pair is tested once, and told from both sides. An unfinished mode is not tested."""
    whole = [(mode, tally.outcomes) for mode, tally in tallies.items() if not scored.missing[mode]]
    pairs = [pair for a, b in combinations(whole, 2) if (pair := pair_up(*a, *b)).size]
    against: dict[str, dict[str, Any]] = {mode: {} for mode in scored.modes}
    for pair, p_holm in zip(pairs, corrected_p_values(pairs), strict=True):
        for side in (pair, pair.reversed()):
            against[side.second][side.first] = statistics(side, p_holm)
    return against
