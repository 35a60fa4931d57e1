"""A scored run to the content of evaluation.json: an entry for each mode, and nothing else."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from ..records import DERIVED_MODES
from ..tasks.fields import FieldIndex, fields_of
from ..tasks.task import Task
from .intervals import bootstrap, percentile, rate_json, wilson
from .kinds import KINDS, Kinds
from .metrics import Rate, metrics, rates
from .pairs import corrected_p_values, pair_up, statistics
from .scoring import LOUD, OUTCOMES, Scored
from .selection import ScoredRun
from .tokens import CHOOSERS, choices

EVALUATION_FORMAT = 2
# r4 named its two modes by whether the constraint was on.
_R4_KEYS = {"free": "false", "constrained": "true"}


def key_of(mode: str) -> str:
    """A mode's key in evaluation.json."""
    return _R4_KEYS.get(mode, mode)


def evaluate(scored: ScoredRun, *, verifying: bool = True) -> dict[str, Any]:
    """Without `verifying`, the costliest part is left out: `acceptance` is null."""
    against = _against(scored)
    verifying = verifying and bool(scored.run.documents)
    return {
        key_of(mode): _entry(scored, mode, verifying) | {"against": against[mode]}
        for mode in scored.modes
    }


def headline(responses: Sequence[Scored]) -> dict[str, Any]:
    """r4's metrics, with the counts behind them, their intervals, and the cost."""
    counts = rates(responses)
    intervals = {name: wilson(*rate) for name, rate in counts.items()}
    intervals["field_accuracy"] = bootstrap(
        Rate(response.fields_correct, len(response.fields)) for response in responses
    )
    return metrics(responses) | {
        **_cost(responses),
        "counts": {name: rate._asdict() for name, rate in counts.items()},
        "intervals": {name: interval and list(interval) for name, interval in intervals.items()},
    }


def _entry(scored: ScoredRun, mode: str, verifying: bool) -> dict[str, Any]:
    responses, manifest = scored.modes[mode], scored.run.manifest
    labelled = sum(response.exact is not None for response in responses)
    reasons = Counter(response.loud for response in responses)
    return {
        "seal": scored.seal.to_json(),
        **headline(responses),
        "format": EVALUATION_FORMAT,
        "mode": mode,
        "complete": not scored.missing[mode],
        "missing": scored.missing[mode],
        "recording": manifest.recording if manifest else None,
        "valid_by_construction": mode in DERIVED_MODES,
        "labelled": labelled,
        "fenced": sum(response.fenced for response in responses),
        "retried": sum(bool(response.row.earlier) for response in responses),
        "outcomes": _outcomes(responses),
        "loud_reasons": {reason: reasons[reason] for reason in LOUD},
        "by_field": _by_field(scored.task, responses),
        "by_family": _by_family(responses),
        "kinds": _kinds(scored.task, responses) if scored.run.documents and labelled else None,
        "chosen_by": _chosen_by(scored.task, responses) if labelled else None,
        "acceptance": scored.verdicts.acceptance(mode, responses) if verifying else None,
    }


def _kinds(task: Task, responses: Sequence[Scored]) -> dict[str, int]:
    kinds = Kinds(task)
    seen = Counter(kind for response in responses for kind in kinds.of(response).values())
    return {kind: seen[kind] for kind in KINDS}


def _chosen_by(task: Task, responses: Sequence[Scored]) -> dict[str, int]:
    seen = Counter(choice.by for r in responses for choice in choices(task, r).values())
    return {chooser: seen[chooser] for chooser in CHOOSERS}


def _outcomes(responses: Sequence[Scored]) -> dict[str, int | None]:
    seen = Counter(response.outcome for response in responses)
    labelled = any(response.exact is not None for response in responses)
    return {name: seen[name] if labelled or name == "loud" else None for name in OUTCOMES}


def _cost(responses: Sequence[Scored]) -> dict[str, float | None]:
    rows = [response.row for response in responses]
    times = sorted(row.latency_ms for row in rows if row.latency_ms is not None)
    read = [row.prompt_tokens for row in rows if row.prompt_tokens is not None]
    written = [row.completion_tokens for row in rows if row.completion_tokens is not None]
    return {
        "median_latency_ms": percentile(times, 0.5) if times else None,
        "p95_latency_ms": percentile(times, 0.95) if times else None,
        "mean_prompt_tokens": fmean(read) if read else None,
        "mean_completion_tokens": fmean(written) if written else None,
    }


def _by_field(task: Task, responses: Sequence[Scored]) -> dict[str, Any]:
    """In schema order. The items of an array are pooled, as `items.*.price`."""
    fields = fields_of(task.schema)
    index = FieldIndex(fields)
    seen = Counter((f.path, f.correct) for response in responses for f in response.fields)
    pooled: dict[str, Counter[bool]] = {field.path: Counter() for field in fields}
    for (path, correct), count in seen.items():
        field = index.at(path)
        pooled.setdefault(field.path if field else path, Counter())[correct] += count
    return {path: rate_json(Rate(n[True], n.total())) for path, n in pooled.items() if n}


def _by_family(responses: Sequence[Scored]) -> dict[str, Any]:
    families = defaultdict(list)
    for response in responses:
        if response.document and response.document.family is not None:
            families[response.document.family].append(response)
    return {family: _family(members) for family, members in families.items()}


def _family(members: Sequence[Scored]) -> dict[str, Any]:
    counts = rates(members)
    return {
        "n": len(members),
        **{name: rate_json(counts[name]) for name in ("parseable", "valid", "exact")},
        "outcomes": _outcomes(members),
    }


def _against(scored: ScoredRun) -> dict[str, dict[str, Any]]:
    """Each pair is tested once, and told from both sides. An unfinished mode is not tested."""
    whole = [item for item in scored.modes.items() if not scored.missing[item[0]]]
    pairs = [pair for a, b in combinations(whole, 2) if (pair := pair_up(*a, *b)).size]
    against: dict[str, dict[str, Any]] = {mode: {} for mode in scored.modes}
    for pair, p_holm in zip(pairs, corrected_p_values(pairs), strict=True):
        for side in (pair, pair.reversed()):
            against[side.second][side.first] = statistics(side, p_holm)
    return against
