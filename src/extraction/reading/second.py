"""The second reading: the model answers again, with every object's fields in reverse order.

Each value then follows other values than before, so one that only followed from its neighbours
comes out differently. The draft's lists keep their length, and the model is asked if it agrees.
"""

import math
from collections.abc import Sequence

from ...schema.validator import identity
from .agreement import ReadValue, compared
from .allowed_values import spelling_of
from .decoding import SURE, DecodedValue, TooManyTokens, punctuation_shares
from .first import END, MORE, Node, PunctuationChoice, decoder_at, engine_value, shown
from .next_tokens import NextTokens


class SecondReading:
    def __init__(self, model: NextTokens, allowance: int):
        self._model, self._allowance = model, allowance
        self.written = b""

    def of(self, node: Node, gap: bytes = b"", or_else: Sequence[DecodedValue] = ()) -> ReadValue:
        start = self.written
        try:
            if node.decoded:
                return self._single(node, node.decoded, gap, or_else)
            if node.by_engine is not None:
                return self._by_engine(node, gap)
        except TooManyTokens:
            pass
        if node.parts is not None or node.opening:
            return self._container(node, gap)
        self.written = start + gap + spelling_of(node.value)
        return ReadValue(node.value, agreed=False)

    def _single(
        self, node: Node, draft: DecodedValue, gap: bytes, or_else: Sequence[DecodedValue]
    ) -> ReadValue:
        last_step = self._model.steps + self._allowance
        decoder = decoder_at(self._model, self.written, gap, draft.decoder.shape, last_step)
        own, chance = decoder.decode_again(draft, or_else)
        agreed = own is not None and any(
            identity(own.value) == identity(each.value) for each in (draft, *or_else)
        )
        self.written += gap + shown(own or draft)
        return ReadValue(node.value, agreed, (math.prod(draft.chances(or_else)), chance))

    def _by_engine(self, node: Node, gap: bytes) -> ReadValue:
        value, tokens = engine_value(self._model, self.written + gap, node.field, self._allowance)
        self.written += gap + spelling_of(value)
        return compared(node.field, node.value, value, (node.by_engine or (), tokens))

    def _container(self, node: Node, gap: bytes) -> ReadValue:
        turns = [(node.opening, self._again(node.opening))] if node.opening else []
        if node.parts is None:
            self.written += gap + spelling_of(node.value)
            return _finding(node, turns, None)
        parts: dict[str, ReadValue] = {}
        if isinstance(node.value, dict):
            self.written += gap + b"{"
            for key, part in reversed(node.parts.items()):
                if parts:
                    self.written += b", "
                self.written += spelling_of(key) + b":"
                parts[key] = self.of(part, b" ")
            self.written += b"}"
            return _finding(node, turns, dict(reversed(parts.items())))
        self.written += gap + b"["
        # A tuple's required members have no turn after them, so the turns are its last ones.
        ended = bool(node.onward) and node.onward[-1].taken == END
        unasked = len(node.parts) - len(node.onward) - (not ended)
        for number, (key, part) in enumerate(node.parts.items()):
            if parts:
                self.written += MORE
            parts[key] = self.of(part, b" " if parts else b"", node.siblings_from(key))
            if 0 <= number - unasked < len(node.onward):
                step = node.onward[number - unasked]
                doubtful = step.probability < SURE or step.taken == END
                turns.append((step, self._again(step) if doubtful else step))
        self.written += END
        return _finding(node, turns, parts)

    def _again(self, first: PunctuationChoice) -> PunctuationChoice:
        """This reading's own choice, with its probability for the first one's."""
        if len(first.options) == 1:
            return first
        shares = punctuation_shares(self._model, self.written, first.options)
        return PunctuationChoice(
            first.options, max(shares, key=shares.__getitem__), shares[first.taken]
        )


def _finding(
    node: Node,
    turns: Sequence[tuple[PunctuationChoice, PunctuationChoice]],
    parts: dict[str, ReadValue] | None,
) -> ReadValue:
    agreed = all(first.taken == second.taken for first, second in turns)
    chances = tuple(math.prod(pair[side].probability for pair in turns) for side in (0, 1))
    return ReadValue(node.value, agreed, chances, parts)
