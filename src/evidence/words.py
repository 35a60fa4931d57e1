"""Cutting text into tokens, and each language's grammar words from configs/cues."""

import re
import tomllib
from functools import cache, lru_cache

from ..plumbing.paths import CONFIGS
from ..values.page import Page

Phrase = tuple[str, ...]

# A word, a run of digits, or a sign such as % or ~. Punctuation and Markdown's ** lie between.
TOKEN = re.compile(r"""[^\W\d_]+|\d+|(?<!\*)\*(?!\*)|[^\w\s.,;!'"“”„«»()\[\]|/=*—•。、-]""")
_PHRASE_TOKEN = re.compile(rf"[^\W\d_]{{3,}}\*|{TOKEN.pattern}")


def singular(word: str) -> str:
    """Makes `items` meet `item`. Both sides of a comparison pass here, so `statu` does no harm."""
    return word[:-1] if len(word) > 4 and word[-1] == "s" else word


@lru_cache(maxsize=16384)
def words_of(phrase: str) -> Phrase:
    """The folded tokens of a phrase. A word that ends in `*` stands for all that start so."""
    folded = phrase.lower() if phrase.isascii() else Page(phrase).folded
    return tuple(map(singular, _PHRASE_TOKEN.findall(folded)))


@cache
def phrases(name: str) -> tuple[Phrase, ...]:
    """One list of configs/cues, in all languages at once."""
    listed = (entry for table in _tables() for entry in table.get(name, "").split(","))
    return tuple(dict.fromkeys(filter(None, map(words_of, listed))))


@cache
def words(name: str) -> frozenset[str]:
    """The entries of a list that are one word long."""
    return frozenset(phrase[0] for phrase in phrases(name) if len(phrase) == 1)


@cache
def weekdays() -> frozenset[str]:
    return frozenset().union(*(words(f"weekday_{n}") for n in range(1, 8)))


@cache
def _tables() -> list[dict[str, str]]:
    files = sorted((CONFIGS / "cues").glob("*.toml"))
    return [tomllib.loads(file.read_text("utf-8")) for file in files]
