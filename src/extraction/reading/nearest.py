"""Finding the texts that are most like a given one, among thousands.

Likeness is the cosine of two texts' sets of character n-grams, each weighted by how rare it is.
Digits count as alike, so two receipts from one shop are near whatever their prices.

    >>> TextIndex(["2 cups of flour", "Invoice 17", "1 cup of milk"]).nearest("3 cups of rice")
    [0, 2]
"""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

# Chinese and Japanese say as much in two characters as other scripts do in four.
_NGRAM = re.compile("(?=([\u3040-\u30ff\u3400-\u9fff]{2}|.{4}))")
_DIGIT = re.compile(r"\d")
_HEAD, _TAIL = 1000, 300  # Characters. The sender and the layout show at a text's two ends.
_MOST_VOTES = 40_000  # This bounds the time of a search, however many texts there are.
_SHORTLIST = 24


class TextIndex:
    def __init__(self, texts: Sequence[str]):
        self._texts = texts
        holders: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for position, text in enumerate(texts):
            for ngram in _ngrams(text):
                holders[ngram].append(position)
        self._holders = dict(holders)
        self._squared_weight = {
            ngram: math.log(1 + len(texts) / len(found)) ** 2 for ngram, found in holders.items()
        }

    def nearest(self, text: str) -> list[int]:
        """The positions of the few texts that are most like `text`, the nearest first."""
        wanted = _ngrams(text) & self._holders.keys()

        def likeness(position: int) -> float:
            held = _ngrams(self._texts[position])
            return self._weight_of(wanted & held) / math.sqrt(self._weight_of(held))

        return sorted(self._shortlist(wanted), key=likeness, reverse=True)

    def _shortlist(self, wanted: set[str]) -> list[int]:
        """The texts that hold most of the rarest n-grams."""
        votes: Counter[int] = Counter()
        cast = 0
        for ngram in sorted(wanted, key=lambda ngram: (len(self._holders[ngram]), ngram)):
            votes.update(self._holders[ngram])
            cast += len(self._holders[ngram])
            if cast > _MOST_VOTES:
                break
        return [position for position, _ in votes.most_common(_SHORTLIST)]

    def _weight_of(self, ngrams: set[str]) -> float:
        return math.fsum(map(self._squared_weight.__getitem__, ngrams))


def _ngrams(text: str) -> set[str]:
    if len(text) > _HEAD + _TAIL:
        text = text[:_HEAD] + text[-_TAIL:]
    folded = _DIGIT.sub("0", " ".join(text.casefold().split()))
    return set(_NGRAM.findall(f" {folded} "))
