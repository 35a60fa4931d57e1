"""Finding many phrases in one pass over a document's words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..values.page import Page

_PHRASE_WORD = re.compile(r"[^\W\d_]+\*?|\d+|[#№%&/:?]")
_SHORTEST_STEM = 3
_LONGEST_STEM = 24


class Sense(NamedTuple):
    """One thing that a phrase can say about a value near it."""

    role: Any
    weight: float = 0
    place: str = "before"  # or touching, hint, after, joining, name: see docs/evidence.md
    rank: float = 0  # within one label the highest rank decides: "tax" over "total"


class Hit(NamedTuple):
    first: int
    last: int
    senses: list[Sense]


class _Node:
    __slots__ = ("next", "senses")

    def __init__(self) -> None:
        self.next: dict[str, _Node] = {}
        self.senses: dict[str, list[Sense]] = {}


@lru_cache(maxsize=16384)
def words_of(phrase: str) -> tuple[str, ...]:
    """The folded words of a phrase. A word that ends in `*` stands for all that start so."""
    return tuple(_PHRASE_WORD.findall(phrase.lower() if phrase.isascii() else Page(phrase).folded))


class Phrasebook:
    """Phrases in layers. Within a layer the longest match wins and matches never overlap."""

    def __init__(self) -> None:
        self._root = _Node()
        self._stems: set[str] = set()
        self._keys = lru_cache(maxsize=16384)(self._keys_of)
        self._openers = lru_cache(maxsize=16384)(self._openers_of)

    def add(self, layer: str, words: Sequence[str], sense: Sense) -> None:
        if words:
            self.senses(layer, words).append(sense)

    def senses(self, layer: str, words: Sequence[str]) -> list[Sense]:
        """The list that holds this phrase's senses."""
        node = self._root
        self._openers.cache_clear()
        for word in words:
            if word.endswith("*") and word not in self._stems:
                self._stems.add(word)
                self._keys.cache_clear()
            node = node.next.get(word) or node.next.setdefault(word, _Node())
        return node.senses.setdefault(layer, [])

    def find(self, words: Sequence[str]) -> dict[str, list[Hit]]:
        """Each layer's hits, in order."""
        hits: dict[str, list[Hit]] = defaultdict(list)
        keys = [*map(self._keys, words), ()]
        for first, nodes in enumerate(map(self._openers, words)):
            for node in nodes:
                if node.senses or not node.next.keys().isdisjoint(keys[first + 1]):
                    _follow(node, keys, first, first, hits)
        return hits

    def _openers_of(self, word: str) -> list[_Node]:
        return [self._root.next[key] for key in self._keys(word) if key in self._root.next]

    def _keys_of(self, word: str) -> tuple[str, ...]:
        sizes = range(min(len(word), _LONGEST_STEM), _SHORTEST_STEM - 1, -1)
        return (word, *(stem for size in sizes if (stem := f"{word[:size]}*") in self._stems))


def _follow(
    node: _Node, keys: list[tuple[str, ...]], first: int, last: int, hits: dict[str, list[Hit]]
) -> None:
    """Longer phrases are tried first, so a shorter one finds its place taken."""
    if node.next:
        for key in keys[last + 1]:
            if key in node.next:
                _follow(node.next[key], keys, first, last + 1, hits)
    for layer, senses in node.senses.items():
        found = hits[layer]
        if not senses:
            continue
        if not found or found[-1].last < first:
            found.append(Hit(first, last, senses))
        elif found[-1].first == first and found[-1].last <= last:
            same = found[-1].senses if found[-1].last == last else []
            found[-1] = Hit(first, last, same + senses)
