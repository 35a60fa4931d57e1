"""Decoding one value a token at a time, or choosing one piece of punctuation.

Tokens that come to the same thing are counted together: `"`, `",` and `"}` all end a string. So a
probability here is that of the value, and not of one way to cut it into tokens.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...schema.validator import identity
from .allowed_values import AllowedValues, ValueStart, spelling_of
from .next_tokens import Candidate, NextTokens

SURE = 0.99  # A second reading asks again about every step that was less sure than this.
_WORTH_FOLLOWING = 0.01  # Another spelling of the value costs calls, so it must be this likely.
_PUNCTUATION_AT_END = re.compile(rb" ?[!-/:-@\[-`{-~]*$")


class TooManyTokens(Exception):
    """The model did not end a value within its allowance of tokens."""


class TokenChoice(NamedTuple):
    before: bytes | None  # The spelling so far. None: not even the space before it.
    taken: ValueStart


@dataclass(frozen=True)
class DecodedValue:
    """A value as the model wrote it, at one place in an answer."""

    decoder: "ValueDecoder"
    steps: tuple[TokenChoice, ...]
    spelling: bytes
    value: Any

    def chances(self, or_else: Collection["DecodedValue"] = ()) -> list[float]:
        """At each step, the probability of going on to this value, or to one of `or_else`."""
        return [self.decoder.chance(step, (self, *or_else)) for step in self.steps]

    def overruled(self) -> Candidate | None:
        """The first token that the model preferred and was not allowed."""
        return next(filter(None, (self.decoder.refused(step.before) for step in self.steps)), None)


@dataclass(frozen=True)
class ValueDecoder:
    model: NextTokens
    written: bytes  # The answer up to the value, without `gap`.
    gap: bytes  # A space, or nothing after an opening bracket.
    shape: AllowedValues
    opened: bytes | None = None  # How every spelling begins, if code writes that.
    last_step: float = math.inf  # The model's count of steps at which to give up.

    def decode_value(self, before: bytes | None = None) -> DecodedValue | None:
        """The likeliest value, a step at a time. None if the model has no way to write one."""
        steps, before = [], self.opened if before is None else before
        while True:
            if self.model.steps > self.last_step:
                raise TooManyTokens
            if not (ways := self._ways(before)):
                return None
            ((taken, _),) = ways.most_common(1)
            steps.append(TokenChoice(before, taken))
            if taken.done:
                return DecodedValue(
                    self, tuple(steps), taken.spelling, self.shape.value(taken.spelling)
                )
            before = taken.spelling

    def decode_again(
        self, draft: DecodedValue, or_else: Collection[DecodedValue]
    ) -> tuple[DecodedValue | None, float]:
        """What the model writes here, and the probability of `draft`, which it wrote elsewhere.

        Only the draft's doubtful steps are asked again. The rest is read as a prompt, which is
        several times quicker than writing it.
        """
        chances, probability = draft.chances(or_else), 1.0
        least = chances.index(min(chances))
        for number, (step, chance) in enumerate(zip(draft.steps, chances, strict=True)):
            if chance < SURE or number == least:
                probability *= (share := self.chance(step, (draft, *or_else)))
                if share < 0.5:
                    own = self.decode_value(step.before)
                    if not own or identity(own.value) != identity(draft.value):
                        return own, probability
        return draft, probability

    def chance(self, step: TokenChoice, meant: Sequence[DecodedValue]) -> float:
        total = 0.0
        for way, mass in self._ways(step.before).items():
            on_course = not way.done and meant[0].spelling.startswith(way.spelling)
            if way == step.taken or (on_course and len(way.spelling) > len(step.taken.spelling)):
                total += mass
            else:
                total += mass * self._leads_to(way, mass, meant)
        return min(total, 1.0)

    def refused(self, before: bytes | None) -> Candidate | None:
        best = next(iter(self.model.after(self._at(before))), None)
        allowed = not best or not best.text.strip() or self._way(before, best.text)
        return None if allowed else best

    def _leads_to(self, way: ValueStart, mass: float, meant: Sequence[DecodedValue]) -> float:
        """The probability of ending at a meant value, as `12.0` does for 12, after `way`."""
        if way.done:
            value = identity(self.shape.value(way.spelling))
            return float(any(value == identity(each.value) for each in meant))
        spellings = (text for each in meant for text in _spellings(each))
        if mass < _WORTH_FOLLOWING or not any(s.startswith(way.spelling) for s in spellings):
            return 0.0
        onward = self._ways(way.spelling).items()
        return sum(share * self._leads_to(next_, mass * share, meant) for next_, share in onward)

    def _ways(self, before: bytes | None) -> Counter[ValueStart]:
        """The allowed ways to go on, with the model's probability of each."""
        ways: Any = Counter()
        for wide in (False, True):
            layout = 0.0
            for text, probability in self.model.after(self._at(before), wide):
                if way := self._way(before, text):
                    ways[way] += probability
                elif not before and not text.strip():
                    layout += probability
            if ways:
                return Counter({way: mass / max(1 - layout, mass) for way, mass in ways.items()})
        return Counter()

    def _way(self, before: bytes | None, token: bytes) -> ValueStart | None:
        if before:
            return self.shape.cut(before + token)
        if before is None and token == self.gap:
            return ValueStart(b"", False)  # Many tokenisers write the space before a digit alone.
        return self.shape.cut(token.lstrip()) if token.strip() else None

    def _at(self, before: bytes | None) -> bytes:
        return self.written if before is None else self.written + self.gap + before


def _spellings(decoded: DecodedValue) -> list[bytes]:
    usual = [decoded.spelling, spelling_of(decoded.value)]
    if type(decoded.value) in (int, float):
        return [*usual, b"%.2f" % decoded.value, b"%.3f" % decoded.value]
    return usual


def punctuation_shares(
    model: NextTokens, written: bytes, options: Sequence[bytes]
) -> dict[bytes, float]:
    """The model's share for each of some pieces of punctuation, such as `,` and `]`.

    A tokeniser joins a run of punctuation, so the question goes back to where the last run began.
    After a colon, the space that follows begins a new one.
    """
    run = _PUNCTUATION_AT_END.search(written, max(0, len(written) - 40))
    start = run.start() if run and not written.endswith(b":") else len(written)
    pending = _squeezed(written[start:])
    shares = _shares(model, written[:start], b"", {pending + each: each for each in options})
    total = math.fsum(shares.values())
    return {each: shares.get(each, 0.0) / total if total else 0.0 for each in options}


def _shares(
    model: NextTokens, written: bytes, so_far: bytes, options: dict[bytes, bytes]
) -> dict[bytes, float]:
    longest_first = sorted(options, key=len, reverse=True)
    shares: dict[bytes, float] = {}
    for wide in (False, True):
        unfinished = []
        for token, probability in model.after(written, wide):
            text = so_far + _squeezed(token)
            if match := next((each for each in longest_first if text.startswith(each)), None):
                shares[options[match]] = shares.get(options[match], 0.0) + probability
            elif text != so_far and any(each.startswith(text) for each in options):
                unfinished.append((token, text, probability))
        for token, text, probability in unfinished:
            if probability > _WORTH_FOLLOWING * sum(shares.values()):
                for option, share in _shares(model, written + token, text, options).items():
                    shares[option] = shares.get(option, 0.0) + probability * share
        if shares:
            break
    return shares


def _squeezed(text: bytes) -> bytes:
    return b"".join(text.split())
