"""A scored run to the content of evaluation.json: an entry for each mode, and nothing else."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from ..records import DERIVED_MODES
from ..schema.fields import FieldIndex, fields_of
from ..tasks.task import Task
from .acceptance import acceptance
from .intervals import bootstrap, percentile, rate_json, wilson
from .kinds import KINDS
from .metrics import Rate
from .pairs import corrected_p_values, pair_up, statistics
from .scoring import LOUD, OUTCOMES, Scored
from .selection import ScoredRun
from .tally import Counts, Headline, Tally
from .tokens import CHOOSERS

EVALUATION_FORMAT = 2
# r4 named its two modes by whether the constraint was on.
_R4_KEYS = {"free": "false", "constrained": "true"}


def key_of(mode: str) -> str:
    """A mode's key in evaluation.json."""
    return _R4_KEYS.get(mode, mode)


def evaluate(scored: ScoredRun, *, verifying: bool = True) -> dict[str, Any]:
    """Without `verifying`, the costliest part is left out: `acceptance` is null."""
    return evaluation_of(scored, {mode: Tally(scored, mode, verifying) for mode in scored.modes})


def evaluation_of(scored: ScoredRun, tallies: Mapping[str, Tally]) -> dict[str, Any]:
    against = _against(scored, tallies)
    return {
        key_of(mode): _entry(scored, mode, tally) | {"against": against[mode]}
        for mode, tally in tallies.items()
    }


def headline(responses: Sequence[Scored]) -> dict[str, Any]:
    """r4's metrics, with the counts behind them, their intervals, and the cost."""
    totals = Headline()
    totals.add(responses)
    return _headline(totals)


def _headline(totals: Headline) -> dict[str, Any]:
    intervals = {name: wilson(*rate) for name, rate in totals.rates.items()}
    intervals["field_accuracy"] = bootstrap(totals.field_scores.elements())
    times = sorted(totals.times)
    return {
        "n": totals.outcomes.total(),
        **{name: rate.share for name, rate in totals.rates.items()},
        "errors": totals.errors,
        "truncated": totals.truncated,
        "mean_latency_ms": fmean(times) if times else None,
        "median_latency_ms": percentile(times, 0.5) if times else None,
        "p95_latency_ms": percentile(times, 0.95) if times else None,
        "mean_prompt_tokens": fmean(totals.read) if totals.read else None,
        "mean_completion_tokens": fmean(totals.written) if totals.written else None,
        "counts": {name: rate._asdict() for name, rate in totals.rates.items()},
        "intervals": {name: interval and list(interval) for name, interval in intervals.items()},
    }


def _entry(scored: ScoredRun, mode: str, tally: Tally) -> dict[str, Any]:
    manifest, labelled = scored.run.manifest, tally.rates["exact"].of
    kinds = {kind: tally.kinds[kind] for kind in KINDS}
    return {
        "seal": scored.seal.to_json(),
        **_headline(tally),
        "format": EVALUATION_FORMAT,
        "mode": mode,
        "complete": not scored.missing[mode],
        "missing": scored.missing[mode],
        "recording": manifest.recording if manifest else None,
        "valid_by_construction": mode in DERIVED_MODES,
        "labelled": labelled,
        "fenced": tally.fenced,
        "retried": tally.retried,
        "outcomes": _outcomes(tally),
        "loud_reasons": {reason: tally.loud[reason] for reason in LOUD},
        "by_field": _by_field(scored.task, tally.fields),
        "by_family": {family: _family(counts) for family, counts in tally.families.items()},
        "kinds": kinds if scored.run.documents and labelled else None,
        "chosen_by": {by: tally.chosen_by[by] for by in CHOOSERS} if labelled else None,
        "acceptance": _acceptance(tally) if tally.verifying else None,
    }


def _acceptance(tally: Tally) -> dict[str, Any]:
    versions = {"rule_versions": sorted(tally.rule_versions)}
    return tally.saved_acceptance or acceptance(tally.accepted) | versions


def _outcomes(counts: Counts) -> dict[str, int | None]:
    labelled = counts.rates["exact"].of
    return {
        name: counts.outcomes[name] if labelled or name == "loud" else None for name in OUTCOMES
    }


def _by_field(task: Task, seen: Counter[tuple[str, bool]]) -> dict[str, Any]:
    """In schema order. The items of an array are pooled, as `items.*.price`."""
    fields = fields_of(task.schema)
    index = FieldIndex(fields)
    pooled: dict[str, Counter[bool]] = {field.path: Counter() for field in fields}
    for (path, correct), count in seen.items():
        field = index.at(path)
        pooled.setdefault(field.path if field else path, Counter())[correct] += count
    return {path: rate_json(Rate(n[True], n.total())) for path, n in pooled.items() if n}


def _family(counts: Counts) -> dict[str, Any]:
    return {
        "n": counts.outcomes.total(),
        **{name: rate_json(counts.rates[name]) for name in ("parseable", "valid", "exact")},
        "outcomes": _outcomes(counts),
    }


def _against(scored: ScoredRun, tallies: Mapping[str, Tally]) -> dict[str, dict[str, Any]]:
    """Each pair is tested once, and told from both sides. An unfinished mode is not tested."""
    whole = [(mode, tally.by_id) for mode, tally in tallies.items() if not scored.missing[mode]]
    pairs = [pair for a, b in combinations(whole, 2) if (pair := pair_up(*a, *b)).size]
    against: dict[str, dict[str, Any]] = {mode: {} for mode in scored.modes}
    for pair, p_holm in zip(pairs, corrected_p_values(pairs), strict=True):
        for side in (pair, pair.reversed()):
            against[side.second][side.first] = statistics(side, p_holm)
    return against
