"""A value with how far two readings bear it out, part by part."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ...records import Token
from ...schema.fields import ANY_ITEM, Field, children
from ...schema.spans import value_spans
from ...schema.validator import identity


@dataclass(frozen=True)
class ReadValue:
    """For a list or an object, `agreed` and `chances` are about its being there and its length."""

    value: Any
    agreed: bool
    chances: tuple[float, ...] = ()  # One from each reading; none if the server gave none.
    parts: dict[str, "ReadValue"] | None = None

    @property
    def probability(self) -> float | None:
        return math.prod(self.chances) if self.chances else None


def support_of(finding: ReadValue) -> dict[str, list[Any]]:
    """For each leaf and list, by path: whether the readings agree, then their probabilities."""
    return dict(_flattened(finding, (), ReadValue(None, True)))


def _flattened(
    finding: ReadValue, keys: tuple[str, ...], around: ReadValue
) -> Iterator[tuple[str, list[Any]]]:
    agreed = finding.agreed and around.agreed
    outer = around.chances or (1.0,) * len(finding.chances)
    chances = tuple(a * b for a, b in zip(finding.chances, outer, strict=False))
    is_object = isinstance(finding.value, dict) and finding.parts
    if not is_object or finding.value == {}:
        yield ".".join(keys), [agreed, *(round(chance, 5) for chance in chances)]
    # An object has no entry of its own, so any doubt that it is there falls on its fields.
    inherited = ReadValue(None, agreed, chances) if is_object else ReadValue(None, True)
    for key, part in (finding.parts or {}).items():
        yield from _flattened(part, (*keys, key), inherited)


def compared(
    field: Field, first: Any, second: Any, tokens: tuple[Sequence[Token], Sequence[Token]]
) -> ReadValue:
    """What two whole answers for `field`, each with its tokens, come to."""
    # The wrapping gives a single value and a list a path too.
    ours, theirs = (_leaf_chances([Token('{"":', 0.0), *each, Token("}", 0.0)]) for each in tokens)
    return _compared(field, first, second, "", (ours, theirs))


def _compared(
    field: Field | None, first: Any, second: Any, path: str, chances: tuple[dict[str, float], ...]
) -> ReadValue:
    if not isinstance(first, dict | list) or first == []:
        agreed = identity(first) == identity(second)
        known = all(path in each for each in chances) and agreed
        return ReadValue(first, agreed, tuple(each[path] for each in chances) if known else ())
    ours, theirs = _parts(first), _parts(second)
    members = {member.keys[-1]: member for member in children(field)} if field else {}
    item = members.pop(ANY_ITEM, None)
    parts = {
        key: _compared(members.get(key, item), part, theirs.get(key, ...), f"{path}.{key}", chances)
        for key, part in ours.items()
    }
    if isinstance(first, list):
        return ReadValue(first, len(ours) == len(theirs), (), parts)
    # Leaving a key out is a choice too, and the other reading may not have made it.
    left_out = [key for key in (*members, *theirs) if key not in ours]
    parts |= {key: ReadValue(None, theirs.get(key) is None) for key in left_out}
    return ReadValue(first, isinstance(second, dict), (), parts)


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(number): part for number, part in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _leaf_chances(tokens: Sequence[Token]) -> dict[str, float]:
    """The product over each value's tokens, less a closing quote, which a grammar often picks."""
    text = "".join(token.text for token in tokens)
    ends = list(accumulate(len(token.text) for token in tokens))
    chances = {}
    for path, (start, end) in value_spans(text).items():
        last = end - 2 if text[start] == '"' and end - start > 2 else end - 1
        inside = tokens[bisect_right(ends, start) : bisect_right(ends, last) + 1]
        if all(token.logprob is not None for token in inside):
            chances[path] = math.exp(sum(token.logprob or 0.0 for token in inside))
    return chances
