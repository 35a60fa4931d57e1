"""Joining the calls of a retried answer into one row, and taking such a row apart again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..records import Row

_TOTALS = ("latency_ms", "prime_ms", "prompt_tokens", "completion_tokens")


def as_attempt(row: Row) -> dict[str, Any]:
    """`row` as it is kept inside another, which already says whose it is."""
    left_out = ("id", "mode", "expected", "earlier")
    return {key: value for key, value in row.to_json().items() if key not in left_out}


def joined(calls: Sequence[Row]) -> Row:
    """The last call's row, with the others under `attempts` and the time and tokens of all."""
    *earlier, last = calls
    if not earlier:
        return last
    attempts = [as_attempt(call) for call in earlier]
    return replace(last, attempts=attempts, **_totals(last, earlier, sign=1))


def calls_of(row: Row) -> list[Row]:
    """The opposite of `joined`."""
    whose = {"id": row.id, "mode": row.mode}
    earlier = [Row.from_json(attempt | whose) for attempt in row.attempts or ()]
    return [*earlier, replace(row, attempts=None, earlier=None, **_totals(row, earlier, sign=-1))]


def _totals(row: Row, others: Sequence[Row], sign: int) -> dict[str, Any]:
    totals: dict[str, Any] = {}
    for name in _TOTALS:
        own, rest = getattr(row, name), [getattr(other, name) for other in others]
        totals[name] = None if None in (own, *rest) else round(own + sign * sum(rest), 3)
    return totals
