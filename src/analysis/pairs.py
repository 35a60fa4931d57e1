"""Two sets of answers to the same documents: what moved, and whether chance explains it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .intervals import ALPHA, Interval, lower_tail, wilson
from .scoring import OUTCOMES, Outcome


@dataclass(frozen=True)
class Pair:
    """`moves[a, b]` documents had outcome `a` in the first set and `b` in the second."""

    first: str
    second: str
    moves: Counter[tuple[Outcome, Outcome]]

    @property
    def size(self) -> int:
        return self.moves.total()

    @property
    def lost(self) -> int:
        return self.moves["correct", "loud"] + self.moves["correct", "silent"]

    @property
    def gained(self) -> int:
        return self.moves["loud", "correct"] + self.moves["silent", "correct"]

    def reversed(self) -> "Pair":
        moves = Counter({(after, before): n for (before, after), n in self.moves.items()})
        return Pair(self.second, self.first, moves)


def pair_up(
    first: str, was: Mapping[str, Outcome], second: str, now: Mapping[str, Outcome]
) -> Pair:
    """Only labelled documents that both sets answered are paired."""
    return Pair(first, second, Counter((was[key], now[key]) for key in was if key in now))


def corrected_p_values(pairs: Sequence[Pair]) -> list[float]:
    return holm([mcnemar(pair.gained, pair.lost) for pair in pairs])


def statistics(pair: Pair, p_holm: float) -> dict[str, Any]:
    """The second set against the first: a positive difference means the second is better."""
    both = pair.moves["correct", "correct"]
    neither = pair.size - both - pair.gained - pair.lost
    figures = {
        "n": pair.size,
        "moves": {a: {b: pair.moves[a, b] for b in OUTCOMES} for a in OUTCOMES},
        "gained": pair.gained,
        "lost": pair.lost,
        "difference": (pair.gained - pair.lost) / pair.size,
        "interval": list(newcombe(both, pair.gained, pair.lost, neither)),
        "p": mcnemar(pair.gained, pair.lost),
        "p_holm": p_holm,
        "significant": p_holm < ALPHA,
    }
    return figures | {"sentence": _sentence(pair, figures)}


def _sentence(pair: Pair, figures: Mapping[str, Any]) -> str:
    """Always from the side of the second set, as the figures are."""
    if not pair.gained and not pair.lost:
        return f"No document of {pair.size} is exact in only one of {pair.first} and {pair.second}."
    counts = f"{pair.gained} gained, {pair.lost} lost, of {pair.size}"
    if figures["significant"]:
        how = "more" if pair.gained > pair.lost else "less"
        return f"{pair.second} is exact {how} often than {pair.first} ({counts})."
    return f"{pair.second} against {pair.first} ({counts}): chance could explain that."


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value: were the sets equally good, each change would be a coin toss."""
    return min(1.0, 2 * lower_tail(min(gained, lost), gained + lost, 0.5))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, raised to allow for having made all these tests."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected


def newcombe(both: int, gained: int, lost: int, neither: int) -> Interval:
    """For a difference of paired shares: method 10 of Newcombe, Statistics in Medicine, 1998."""
    size = both + gained + lost + neither
    now, was = both + gained, both + lost
    excess: float = both * neither - gained * lost
    margins = now * (size - now) * was * (size - was)
    # The correlation between the two sets, with a continuity correction when it is positive.
    if excess > 0:
        excess = max(excess - size / 2, 0)
    phi = excess / math.sqrt(margins or 1)
    (now_below, now_above), (was_below, was_above) = _reach(now, size), _reach(was, size)

    def combined(one: float, other: float) -> float:
        return math.sqrt(max(0.0, one**2 - 2 * phi * one * other + other**2))

    difference = (now - was) / size
    return difference - combined(now_below, was_above), difference + combined(now_above, was_below)


def _reach(hits: int, size: int) -> Interval:
    """How far the Wilson interval extends below and above the share."""
    low, high = wilson(hits, size) or (0.0, 1.0)
    return hits / size - low, high - hits / size
