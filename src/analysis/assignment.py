"""Pairing the items of two lists so that the pairs share as many traits as they can."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, islice

Items = Sequence[Sequence[Hashable]]  # Each item is its traits, none twice.

# The best pairing takes cubic time. Past this many possible pairs, a linear search stands in.
MAX_EXACT_PAIRS = 10_000
_CANDIDATES = 32


def best_pairs(ones: Items, others: Items) -> dict[int, int]:
    """Positions in `others`, by position in `ones`. Every item of the shorter list is paired."""
    if len(ones) > len(others):
        return {one: other for other, one in best_pairs(others, ones).items()}
    if len(ones) * len(others) > MAX_EXACT_PAIRS:
        return _closest_first(ones, others)
    sets = [frozenset(traits) for traits in others]
    return _cheapest([[-len(other.intersection(one)) for other in sets] for one in ones])


def _cheapest(costs: list[list[int]]) -> dict[int, int]:
    """A column for each row, at the least total cost: the Hungarian method."""
    columns = range(len(costs[0]) if costs else 0)
    row_price, column_price = [0.0] * len(costs), [0.0] * len(columns)
    owner: dict[int, int] = {}  # The row that holds each column.
    for newcomer in range(len(costs)):
        # Find the cheapest chain of moves that frees a column. The newcomer starts at column -1.
        at, owner[-1] = -1, newcomer
        slack = dict.fromkeys(columns, math.inf)  # Of the columns not yet reached.
        came_from: dict[int, int] = {}
        reached: list[int] = []
        while at in owner:
            row = owner[at]
            for column in slack:
                cost = costs[row][column] - row_price[row] - column_price[column]
                if cost < slack[column]:
                    slack[column], came_from[column] = cost, at
            at = min(slack, key=lambda column: (slack[column], column in owner))
            step = slack.pop(at)
            row_price[newcomer] += step
            for column in reached:
                row_price[owner[column]] += step
                column_price[column] -= step
            for column in slack:
                slack[column] -= step
            reached.append(at)
        while at != -1:
            owner[at], at = owner[came_from[at]], came_from[at]
    return {row: column for column, row in owner.items() if column != -1}


def _closest_first(ones: Items, others: Items) -> dict[int, int]:
    """Each item is tried with the few that share its rarest traits, and the closest pair up."""
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    for other, traits in enumerate(others):
        for trait in traits:
            holders[trait].append(other)
    sets = [frozenset(traits) for traits in others]
    offers = []
    for one, traits in enumerate(ones):
        rarest_first = sorted((holders[trait] for trait in traits), key=len)
        for other in set(islice(chain.from_iterable(rarest_first), _CANDIDATES)):
            offers.append((-len(sets[other].intersection(traits)), one, other))
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for _, one, other in sorted(offers):
        if one not in pairs and other not in taken:
            pairs[one] = other
            taken.add(other)
    left = (other for other in range(len(others)) if other not in taken)
    return pairs | {one: next(left) for one in range(len(ones)) if one not in pairs}
