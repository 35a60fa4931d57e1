"""The word lists of configs/cues, and a quick search for many phrases at once."""

import re
import tomllib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from ..plumbing.paths import CONFIGS
from ..values.folded_text import folded

Phrase = tuple[str, ...]  # Folded tokens: "Due dates" is ("due", "date").

# A word, a run of digits, or a sign such as %, ~ or the minus that ends "A-". Punctuation and
# Markdown's ** lie between.
_MINUS = r"(?<=[^\W_])-(?![\w$€£-])"
TOKEN = rf"""[^\W\d_]+|\d+|{_MINUS}|(?<!\*)\*(?!\*)|[^\w\s.,;!'"“”„«»()\[\]|/=*—•。、-]"""
_SHORTEST_STEM = 3
_PHRASE_TOKEN = re.compile(rf"[^\W\d_]{{{_SHORTEST_STEM},}}\*|{TOKEN}")
_SOUGHT = (
    *("blanks", "nothing", "negations", "or", "hedges", "corrections"),
    *("machines", "commands", "courtesies", "wrote", "dmy", "mdy"),
)


def singular(word: str) -> str:
    """Makes `items` meet `item`. Both sides of a comparison pass here, so `statu` does no harm."""
    return word[:-1] if len(word) > 4 and word[-1] == "s" else word


@lru_cache(maxsize=16384)
def words_of(phrase: str) -> Phrase:
    """The folded tokens of a phrase. A word that ends in `*` stands for all that start so."""
    return tuple(map(singular, _PHRASE_TOKEN.findall(folded(phrase))))


@dataclass(slots=True)
class _Node:
    """What the words so far may lead to. Stems are filed under their first letters."""

    whole: dict[str, "_Node"] = field(default_factory=dict)
    stems: dict[str, dict[str, "_Node"]] = field(default_factory=dict)
    entries: list[int] = field(default_factory=list)  # Those whose phrase ends here.


class Lexicon:
    """Any number of phrases, all found in one pass. An entry is a group, a phrase and a meaning."""

    def __init__(self, entries: Iterable[tuple[Hashable, Phrase, Any]]) -> None:
        self._entries, self._root = list(entries), _Node()
        for number, (_, phrase, _) in enumerate(self._entries):
            node = self._root
            for word in phrase:
                if len(word) > 1 and word[-1] == "*":
                    stems = node.stems.setdefault(word[:_SHORTEST_STEM], {})
                    node = stems.setdefault(singular(word[:-1]), _Node())
                else:
                    node = node.whole.setdefault(word, _Node())
            node.entries.append(number)

    def find(self, words: list[str], sentences: list[range]) -> dict[Any, list[tuple[range, Any]]]:
        """Each group's places and meanings, in order and the longest first, within a sentence."""
        root, matches = self._root, []
        pending = [
            (at, at, root)
            for at, word in enumerate(words)
            if word in root.whole or word[:_SHORTEST_STEM] in root.stems
        ]
        for start, stop, node in pending:
            for number in node.entries:
                matches.append((start, -stop, number))
            if stop < sentences[start].stop:
                word = words[stop]
                if word in node.whole:
                    pending.append((start, stop + 1, node.whole[word]))
                if node.stems:
                    for stem, following in node.stems.get(word[:_SHORTEST_STEM], {}).items():
                        if word.startswith(stem):
                            pending.append((start, stop + 1, following))
        found: dict[Any, list[tuple[range, Any]]] = {}
        for start, minus_stop, number in sorted(matches):
            group, _, meaning = self._entries[number]
            found.setdefault(group, []).append((range(start, -minus_stop), meaning))
        return found


@cache
def everyday_phrases() -> Lexicon:
    """The lists of configs/cues whose phrases are looked for in every text."""
    listed = [(name, phrase, None) for name in _SOUGHT for phrase in phrases(name)]
    days = (*(f"in_{n}_days" for n in range(3)), *(f"weekday_{n}" for n in range(1, 8)))
    return Lexicon([*listed, *(("days", each, name) for name in days for each in phrases(name))])


@cache
def phrases(name: str) -> tuple[Phrase, ...]:
    """One list of configs/cues, in all languages at once."""
    listed = (entry for table in _tables() for entry in table.get(name, "").split(","))
    return tuple(dict.fromkeys(filter(None, map(words_of, listed))))


@cache
def words(*names: str) -> frozenset[str]:
    """The entries of these lists that are one word long."""
    return frozenset(phrase[0] for name in names for phrase in phrases(name) if len(phrase) == 1)


@cache
def weekdays() -> frozenset[str]:
    return words(*(f"weekday_{n}" for n in range(1, 8)))


@cache
def _tables() -> list[dict[str, str]]:
    files = sorted((CONFIGS / "cues").glob("*.toml"))
    return [tomllib.loads(file.read_text("utf-8")) for file in files]
