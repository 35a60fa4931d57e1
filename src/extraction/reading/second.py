"""The second reading: the same prompt, answered with every object's fields in reverse order.

Each value then follows other values than before, so one that only followed from its neighbours
comes out differently. The draft's lists keep their length, and the model is asked if it agrees.
"""

import math
from collections.abc import Sequence

from ...schema.validator import identity
from .agreement import Finding, compared
from .draft import END, MORE, Node, Turn, engine_value, shown, speller_at
from .next_tokens import NextTokens
from .shapes import spelling_of
from .spelling import SURE, Runaway, Spelled, turn


class SecondReading:
    def __init__(self, oracle: NextTokens, allowance: int):
        self._oracle, self._allowance = oracle, allowance
        self.written = b""

    def of(self, node: Node, gap: bytes = b"", or_else: Sequence[Spelled] = ()) -> Finding:
        start = self.written
        try:
            if node.spelled:
                return self._single(node, node.spelled, gap, or_else)
            if node.by_engine is not None:
                return self._by_engine(node, gap)
        except Runaway:
            pass
        if node.parts is not None or node.opening:
            return self._container(node, gap)
        self.written = start + gap + spelling_of(node.value)
        return Finding(node.value, node.only_choice, (1.0, 1.0) if node.only_choice else ())

    def _single(
        self, node: Node, draft: Spelled, gap: bytes, or_else: Sequence[Spelled]
    ) -> Finding:
        last_step = self._oracle.steps + self._allowance
        speller = speller_at(self._oracle, self.written, gap, draft.speller.shape, last_step)
        own, chance = speller.respell(draft, or_else)
        self.written += gap + shown(own or draft)
        agreed = own is not None and any(
            identity(own.value) == identity(each.value) for each in (draft, *or_else)
        )
        return Finding(node.value, agreed, (math.prod(draft.chances(or_else)), chance))

    def _by_engine(self, node: Node, gap: bytes) -> Finding:
        value, tokens = engine_value(self._oracle, self.written + gap, node.field, self._allowance)
        self.written += gap + spelling_of(value)
        return compared(node.field, node.value, value, (node.by_engine or (), tokens))

    def _container(self, node: Node, gap: bytes) -> Finding:
        turns = [(node.opening, self._again(node.opening))] if node.opening else []
        if node.parts is None:
            self.written += gap + spelling_of(node.value)
            return _finding(node, turns, None)
        parts: dict[str, Finding] = {}
        if isinstance(node.value, dict):
            self.written += gap + b"{"
            for key, part in reversed(node.parts.items()):
                self.written += b", " * bool(parts) + spelling_of(key) + b":"
                parts[key] = self.of(part, b" ")
            self.written += b"}"
            return _finding(node, turns, dict(reversed(parts.items())))
        self.written += gap + b"["
        # A tuple's required members have no turn after them, so the turns are its last ones.
        ended = bool(node.onward) and node.onward[-1].taken == END
        unasked = len(node.parts) - len(node.onward) - (not ended)
        for number, (key, part) in enumerate(node.parts.items()):
            self.written += MORE * bool(parts)
            parts[key] = self.of(part, b" " * bool(parts), node.siblings_from(key))
            if 0 <= number - unasked < len(node.onward):
                step = node.onward[number - unasked]
                doubtful = step.probability < SURE or step.taken == END
                turns.append((step, self._again(step) if doubtful else step))
        self.written += END
        return _finding(node, turns, parts)

    def _again(self, first: Turn) -> Turn:
        """This reading's own choice, with its probability for the first one's."""
        shares = turn(self._oracle, self.written, first.options)
        return Turn(first.options, max(shares, key=shares.__getitem__), shares[first.taken])


def _finding(
    node: Node, turns: Sequence[tuple[Turn, Turn]], parts: dict[str, Finding] | None
) -> Finding:
    agreed = all(first.taken == second.taken for first, second in turns)
    chances = tuple(math.prod(pair[side].probability for pair in turns) for side in (0, 1))
    return Finding(node.value, agreed, chances, parts)
