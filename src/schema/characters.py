"""Sets of Unicode characters, for the classes of a regular expression, such as [a-z]."""

import sys
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from ..plumbing.errors import InputError

_END = sys.maxunicode + 1
_CASED_END = 0x20000  # No later plane has a letter with cases.


@dataclass(frozen=True)
class Chars:
    spans: tuple[tuple[int, int], ...]  # Code points: sorted, apart, each end excluded.

    @staticmethod
    def within(spans: Iterable[tuple[int, int]]) -> "Chars":
        joined: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if joined and start <= joined[-1][1]:
                start, end = joined[-1][0], max(end, joined.pop()[1])
            joined.append((start, end))
        return Chars(tuple(joined))

    @staticmethod
    def of(characters: str) -> "Chars":
        return Chars.within((ord(each), ord(each) + 1) for each in characters)

    def __contains__(self, character: str) -> bool:
        after = bisect(self.spans, (ord(character), _END))
        return after > 0 and ord(character) < self.spans[after - 1][1]

    def __or__(self, other: "Chars") -> "Chars":
        return Chars.within(self.spans + other.spans)

    def __invert__(self) -> "Chars":
        edges = [0, *(edge for span in self.spans for edge in span), _END]
        return Chars(tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b))


def only(chars: Chars) -> str | None:
    """The character of a set that has just one."""
    single = len(chars.spans) == 1 and chars.spans[0][1] - chars.spans[0][0] == 1
    return chr(chars.spans[0][0]) if single else None


@lru_cache(maxsize=1024)
def in_any_case(chars: Chars) -> Chars:
    return chars | Chars.of("".join(c for c in _cases() if any(each in chars for each in c)))


@cache
def _cases() -> list[str]:
    """Each letter in all its cases, by Unicode's simple folding: `ß` is not `ss`."""
    by_fold: defaultdict[str, str] = defaultdict(str)
    for letter in map(chr, range(_CASED_END)):
        if letter.islower() or letter.isupper() or letter.istitle():
            folds = (letter.casefold(), letter.lower(), letter)
            by_fold[next(fold for fold in folds if len(fold) == 1)] += letter
    return [cases for cases in by_fold.values() if len(cases) > 1]


@cache
def in_category(name: str) -> Chars:
    spans, start = [], 0
    for category, run in groupby(map(unicodedata.category, map(chr, range(_END)))):
        end = start + len(list(run))
        if category.startswith("L" if name == "Letter" else name):
            spans.append((start, end))
        start = end
    if not spans:
        raise InputError(f"`\\p{{{name}}}` is no Unicode category")
    return Chars.within(spans)
