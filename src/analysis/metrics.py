"""Scored responses to the figures of one mode.

The denominator is every response sent: a failed call lowers a rate, it does not leave it.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from .scoring import Scored


class Rate(NamedTuple):
    hits: int
    of: int

    @property
    def share(self) -> float | None:
        """None, not 0, when there was nothing to count."""
        return self.hits / self.of if self.of else None


def rates(responses: Sequence[Scored]) -> dict[str, Rate]:
    """Readable, valid, right field by field, and right as a whole. The last two need labels."""
    labelled = [response for response in responses if response.exact is not None]
    return {
        "parseable": Rate(sum(response.parseable for response in responses), len(responses)),
        "valid": Rate(sum(response.valid for response in responses), len(responses)),
        "field_accuracy": Rate(
            sum(response.fields_correct for response in labelled),
            sum(len(response.fields) for response in labelled),
        ),
        "exact": Rate(sum(response.exact is True for response in labelled), len(labelled)),
    }


def metrics(responses: Sequence[Scored]) -> dict[str, Any]:
    """The figures that r4 publishes."""
    rows = [response.row for response in responses]
    times = [row.latency_ms for row in rows if row.latency_ms is not None]
    return {
        "n": len(rows),
        **{name: rate.share for name, rate in rates(responses).items()},
        "errors": sum(row.error is not None for row in rows),
        "truncated": sum(row.finish_reason == "length" for row in rows),
        "mean_latency_ms": fmean(times) if times else None,
    }
