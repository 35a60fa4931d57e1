"""How far a rate may lie from what more documents like these would give. All at 95%."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from .metrics import Rate

Interval = tuple[float, float]
ALPHA = 0.05
_Z = 1.959963984540054  # The normal distribution's 97.5th percentile.
_RESAMPLES = 2000
_SEED = 17


def wilson(hits: float, of: int) -> Interval | None:
    if not of:
        return None
    centre = (hits + _Z**2 / 2) / (of + _Z**2)
    half = _Z * math.sqrt(hits * (of - hits) / of + _Z**2 / 4) / (of + _Z**2)
    return (centre - half if hits else 0.0), (centre + half if hits < of else 1.0)


def rate_json(rate: Rate) -> dict[str, Any]:
    """A rate over documents, with its counts and its Wilson interval."""
    interval = wilson(*rate)
    return rate._asdict() | {"share": rate.share, "interval": interval and list(interval)}


def upper_bound(hits: int, of: int, alpha: float = ALPHA) -> float | None:
    """Clopper and Pearson's exact one-sided bound: above it, so few hits would be a 5% event."""
    if not of:
        return None
    low, high = hits / of, 1.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if lower_tail(hits, of, middle) > alpha else (low, middle)
    return high


def lower_tail(hits: int, of: int, chance: float) -> float:
    """The binomial probability of `hits` or fewer, for `hits` at or below the mean."""
    total = term = _binomial_mass(hits, of, chance)
    while hits and term > total * 1e-17:
        term *= hits * (1 - chance) / ((of - hits + 1) * chance)
        total += term
        hits -= 1
    return total


def percentile(ordered: Sequence[float], share: float) -> float:
    """Interpolated between the two nearest values, as NumPy does by default."""
    below, part = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + (high - low) * part


def bootstrap(documents: Iterable[Rate]) -> Interval | None:
    """A seeded percentile interval for a pooled rate, drawing whole documents.

    Fields of one document fail together, so they are not independent trials. Documents with the
    same score are interchangeable: a resample draws how many of each score, not each document.
    """
    scores = sorted(Counter(score for score in documents if score.of).items())
    size = sum(count for _, count in scores)
    if not scores:
        return None
    if len({score.share for score, _ in scores}) == 1:
        # Every resample would agree, and an interval of no width would claim certainty.
        return wilson(size * scores[0][0].hits / scores[0][0].of, size)
    chance = random.Random(_SEED)
    shares = sorted(_resample(scores, size, chance) for _ in range(_RESAMPLES))
    return percentile(shares, ALPHA / 2), percentile(shares, 1 - ALPHA / 2)


def _resample(scores: Sequence[tuple[Rate, int]], size: int, chance: random.Random) -> float:
    hits = of = 0
    to_draw = pool = size
    for score, count in scores:
        drawn = to_draw if count == pool else _binomial_draw(to_draw, count / pool, chance.random())
        hits, of = hits + drawn * score.hits, of + drawn * score.of
        to_draw, pool = to_draw - drawn, pool - count
    return hits / of


def _binomial_draw(trials: int, chance: float, uniform: float) -> int:
    """Inversion, walking out from the likeliest count: about sqrt(trials) steps."""
    low = high = likeliest = int((trials + 1) * chance)
    below = above = _binomial_mass(likeliest, trials, chance)
    odds = chance / (1 - chance)
    uniform -= above
    while uniform > 0 and (low > 0 or high < trials):
        if high < trials:
            above *= (trials - high) / (high + 1) * odds
            high += 1
            uniform -= above
            if uniform <= 0:
                return high
        if low > 0:
            below *= low / (trials - low + 1) / odds
            low -= 1
            uniform -= below
            if uniform <= 0:
                return low
    return likeliest


def _binomial_mass(hits: int, of: int, chance: float) -> float:
    ways = math.lgamma(of + 1) - math.lgamma(hits + 1) - math.lgamma(of - hits + 1)
    return math.exp(ways + hits * math.log(chance) + (of - hits) * math.log1p(-chance))
