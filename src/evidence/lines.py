"""Learns from the examples on what sort of line a field's value stands.

It is a small logistic regression that chooses among a text's lines, by their words and those of
their neighbours. So it learns that a total stands beside "cash" and seldom beside "excl", in any
language. It knows nothing of the language model, and seldom shares its mistakes.
"""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from .places import LocatedValue
from .tokens import Cut, Tokens

_FEWEST_EXAMPLES = 20
_PASSES, _LEARNING_RATE = 3, 0.2
_SMALLEST_ERROR = (
    0.003  # Most lines are soon ruled out, and updating them would be most of the time.
)
_FIRST_LINES = 4  # Each of these has a place of its own. Further down, a line's number says little.
_MOST_FALSE_DOUBTS = 0.25  # The share of the labels that it may doubt before it has learned them.
_DIGITS = re.compile(r"\d+")
_WORD_OR_FIGURE = re.compile(r"[^\W\d]+|0(?:[.,/:-]0)*")


class OtherLine(NamedTuple):
    span: tuple[int, int]
    odds: float  # How many times likelier it is than the value's own lines together.


class _Line(NamedTuple):
    tokens: range
    span: tuple[int, int]
    features: tuple[Hashable, ...]


class _Choice(NamedTuple):
    """The lines that could hold a field's value, and the positions of those that do."""

    lines: list[_Line]
    holding: set[int]


class UsualLines:
    """One field's model. It doubts nothing unless it has done well on examples it had not seen."""

    def __init__(self, labels: Sequence[LocatedValue]) -> None:
        self._weights: defaultdict[Hashable, float] = defaultdict(float)
        self._is_reliable = False
        choices = [each for each in map(_choice, labels) if each.holding and len(each.lines) > 1]
        if len(choices) < _FEWEST_EXAMPLES:
            return
        doubted = []
        for choice in choices:
            doubted.append(self._doubt(choice) is not None)
            self._learn(choice)
        later_half = doubted[len(doubted) // 2 :]
        self._is_reliable = sum(later_half) <= _MOST_FALSE_DOUBTS * len(later_half)
        for choice in choices * (_PASSES - 1):
            self._learn(choice)

    def instead_of(self, located: LocatedValue) -> OtherLine | None:
        """The line that is likelier to hold the field than the value's own lines together."""
        return self._doubt(_choice(located)) if self._is_reliable else None

    def _doubt(self, choice: _Choice) -> OtherLine | None:
        if not choice.holding:
            return None
        chances = self._chances(choice.lines)
        own = sum(chances[at] for at in choice.holding)
        best = max(range(len(chances)), key=chances.__getitem__)
        return (
            OtherLine(choice.lines[best].span, chances[best] / own) if chances[best] > own else None
        )

    def _chances(self, lines: Sequence[_Line]) -> list[float]:
        weights = self._weights
        scores = [sum(weights.get(each, 0.0) for each in line.features) for line in lines]
        highest = max(scores)
        odds = [math.exp(max(score - highest, -50)) for score in scores]
        total = sum(odds)
        return [each / total for each in odds]

    def _learn(self, choice: _Choice) -> None:
        """One step towards the lines that hold the value. Any of them will do."""
        chances = self._chances(choice.lines)
        own = sum(chances[at] for at in choice.holding)
        for at, (line, chance) in enumerate(zip(choice.lines, chances, strict=True)):
            error = (chance / own if at in choice.holding else 0.0) - chance
            if abs(error) > _SMALLEST_ERROR:
                for feature in line.features:
                    self._weights[feature] += _LEARNING_RATE * error


def _choice(located: LocatedValue) -> _Choice:
    analysis, kind = located.analysis, located.profile.kind
    lines = _lines(analysis.doc)
    if kind in ("number", "date", "time") and located.profile.has_form:
        starts = analysis.printed.starting(kind).keys() | located.tokens
        lines = [line for line in lines if not starts.isdisjoint(line.tokens)]
    holding = {at for at, line in enumerate(lines) if not located.tokens.isdisjoint(line.tokens)}
    return _Choice(lines, holding)


@lru_cache(maxsize=8)
def _lines(doc: Tokens) -> list[_Line]:
    """Without quoted and planted ones. A figure counts by its shape, so 12.50 is 0.0."""
    runs = [run for run in doc.parts(Cut.LINE, range(doc.size)) if run.start not in doc.set_aside]
    shapes = (_DIGITS.sub("0", doc.text[slice(*doc.span(run))].casefold()) for run in runs)
    words = [dict.fromkeys(_WORD_OR_FIGURE.findall(shape)) for shape in shapes]
    lines = []
    for number, run in enumerate(runs):
        features: list[Hashable] = [min(number, _FIRST_LINES)]
        for step in (-1, 0, 1):
            if 0 <= number + step < len(runs):
                features += ((step, word) for word in words[number + step])
        lines.append(_Line(run, doc.span(run), tuple(features)))
    return lines
