"""A verdict on each of r4's published claims, from one run's rows. Every interval is at 95%."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from ..analysis.intervals import ALPHA, wilson
from ..analysis.metrics import Rate, Tally
from ..analysis.pairs import mcnemar, newcombe
from ..analysis.scoring import Scored
from ..analysis.selection import ScoredRun
from ..report.table import UNKNOWN, between, counted, percent, plural
from .published import CANNOT_BE_TOLD, published, verdict

TESTS = (
    "A share holds if it lies in the 95% Wilson interval of r4's, on at least as many tickets. It "
    "does not hold if the 95% interval of the difference from r4's leaves out 0.",
    "A claim about every answer does not hold if there is one exception. It holds if there is none "
    "on at least as many tickets as r4's. One silent error is enough to show that they exist.",
    "A gain holds if McNemar's exact test on the paired tickets gives p < 0.05 in its favour. "
    "Otherwise it does not hold if its 95% interval lies below r4's gain.",
    "The cost in time is the ratio of the two means, paired by ticket. It holds if its 95% "
    "interval is above 0 and it is between half and twice r4's. It does not hold if the whole "
    "interval is outside that range.",
)
_FEWEST_TIMED = 20
_T = 2.093  # Student's 97.5th percentile for that many pairs. It is cautious for more.

Paired = Sequence[tuple[Scored, Scored]]  # Each ticket's free and constrained answer.


class Tested(NamedTuple):
    ours: str
    test: str  # The figures that the verdict rests on.
    verdict: str


_NOT_RUN = Tested(UNKNOWN, "needs labelled rows of its modes", CANNOT_BE_TOLD)


def r4_claims(scored: ScoredRun) -> dict[str, Tested]:
    """Each claim in words, and what `scored` says of it."""
    r4 = published("r4")
    size, free_r4, constrained_r4 = r4["documents"], r4["modes"]["free"], r4["modes"]["constrained"]
    free, constrained = (list(scored.modes.get(mode, ())) for mode in ("free", "constrained"))
    by_id = {response.row.id: response for response in free}
    paired = [(by_id[each.row.id], each) for each in constrained if each.row.id in by_id]

    valid = Tally(constrained).rates()["valid"]
    claims = {"constrained: valid is 100%": _always(valid, len(constrained), size)}
    for mode, responses in (("free", free), ("constrained", constrained)):
        for name in ("valid", "field_accuracy", "exact"):
            share = r4["modes"][mode].get(name)
            if share not in (None, 1):
                claims[f"{mode}: {name} is {percent(share)}"] = _share(responses, name, share, size)
    both = [*free, *constrained]
    ended = Rate(sum(each.loud not in ("error", "truncated") for each in both), len(both))
    claims["every call ends, with no error and no truncation"] = _always(ended, len(paired), size)
    silent = constrained_r4["valid"] - constrained_r4["exact"]
    claims["constrained: some valid answers are wrong"] = _silent(constrained, silent)
    for name, passes in (("valid", _is_valid), ("exact", _is_exact)):
        gain = constrained_r4[name] - free_r4[name]
        claims[f"the schema raises {name} (r4: {_points(gain)})"] = _gain(paired, passes, gain)
    before, after = free_r4["mean_latency_ms"], constrained_r4["mean_latency_ms"]
    cost = after / before - 1
    claims[f"the schema costs {cost:+.2%} in time ({before} to {after} ms)"] = _cost(
        scored, paired, cost
    )
    return claims


def _always(rate: Rate, tickets: int, size: int) -> Tested:
    if not rate.of:
        return _NOT_RUN
    exceptions = rate.of - rate.hits
    test = f"{plural(exceptions, 'exception')} in {plural(tickets, 'ticket')}"
    return Tested(counted(rate._asdict()), test, verdict(tickets >= size, refuted=exceptions > 0))


def _share(responses: Sequence[Scored], name: str, theirs: float, size: int) -> Tested:
    rate = Tally(responses).rates()[name]
    if rate.share is None:
        return _NOT_RUN
    # A ticket's fields fail together, so a ticket is one trial for field_accuracy too.
    ours, tickets = rate.share, len(responses)
    our_low, our_high = wilson(ours * tickets, tickets) or (0, 1)
    their_low, their_high = wilson(theirs * size, size) or (0, 1)
    # Newcombe's interval for the difference of two independent shares.
    low = ours - theirs - math.hypot(ours - our_low, their_high - theirs)
    high = ours - theirs + math.hypot(our_high - ours, theirs - their_low)
    shown = their_low <= ours <= their_high and tickets >= size
    return Tested(
        counted(rate._asdict()),
        f"r4's {between((their_low, their_high))}; difference {_span(low, high)} points",
        verdict(shown, refuted=not low <= 0 <= high),
    )


def _silent(responses: Sequence[Scored], theirs: float) -> Tested:
    labelled = [response for response in responses if response.exact is not None]
    silent = Rate(sum(response.outcome == "silent" for response in labelled), len(labelled))
    interval = wilson(*silent)
    if interval is None:
        return _NOT_RUN
    refuted = not silent.hits and interval[1] < theirs
    return Tested(
        counted(silent._asdict()),
        f"{between(interval)}; r4's {percent(theirs)}",
        verdict(silent.hits > 0, refuted=refuted),
    )


def _is_valid(response: Scored) -> bool | None:
    return response.valid


def _is_exact(response: Scored) -> bool | None:
    return response.exact


def _gain(paired: Paired, passes: Callable[[Scored], bool | None], theirs: float) -> Tested:
    moves = Counter((passes(free), passes(constrained)) for free, constrained in paired)
    both, neither = moves[True, True], moves[False, False]
    gained, lost = moves[False, True], moves[True, False]
    size = both + gained + lost + neither
    if not size:
        return _NOT_RUN
    low, high = newcombe(both, gained, lost, neither)
    p = mcnemar(gained, lost)
    shown = gained > lost and p < ALPHA
    chance = "p < 0.001" if p < 0.001 else f"p = {p:.4f}"
    return Tested(
        _points((gained - lost) / size),
        f"{gained} gained, {lost} lost, {chance}; {_span(low, high)} points",
        verdict(shown, refuted=not shown and high < theirs),
    )


def _cost(scored: ScoredRun, paired: Paired, theirs: float) -> Tested:
    times = [
        (free.row.latency_ms, constrained.row.latency_ms)
        for free, constrained in paired
        if free.row.latency_ms and constrained.row.latency_ms
        if not (free.row.error or constrained.row.error)
    ]
    if len(times) < _FEWEST_TIMED:
        return Tested(UNKNOWN, f"needs {_FEWEST_TIMED} timed pairs", CANNOT_BE_TOLD)
    mean_free = fmean(free for free, _ in times)
    ratio = fmean(constrained for _, constrained in times) / mean_free
    ours, manifest = f"{ratio - 1:+.1%}", scored.run.manifest
    # Probabilities and a primed cache change both times, and so does sharing the server.
    if not (manifest and manifest.as_published and manifest.concurrency == 1):
        return Tested(ours, "needs a run made with --as-published", CANNOT_BE_TOLD)
    residuals = [constrained - ratio * free for free, constrained in times]
    margin = _T * stdev(residuals) / math.sqrt(len(times)) / mean_free
    low, high = ratio - 1 - margin, ratio - 1 + margin
    shown = low > 0 and theirs / 2 <= ratio - 1 <= theirs * 2
    refuted = high < theirs / 2 or low > theirs * 2
    return Tested(ours, f"{_span(low, high)}%", verdict(shown, refuted=refuted))


def _points(difference: float) -> str:
    return f"{difference * 100:+.0f} points"


def _span(low: float, high: float) -> str:
    return f"{low * 100:+.1f} to {high * 100:+.1f}"
