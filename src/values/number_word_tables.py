"""Builds each language's table of number words from configs/languages."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from .languages import entries, languages, vocabulary

_LONGEST_WORD = 120


@dataclass(frozen=True)
class WordTable:
    """One language. Phrases are folded words with a space between them."""

    language: str
    small: dict[str, int]  # every phrase from 0 to 99
    large: dict[str, int]  # hundreds, thousand, million, billion
    hundreds_up_to: int  # 19 allows "nineteen hundred"
    joined_units: tuple[int, ...]  # if any, the only units that may follow a joiner
    openers: frozenset[str]  # the words that a number can start with
    links: frozenset[str]  # the words that it can go on with
    parts: re.Pattern[str] | None  # splits a number that is written as one word

    def listed(self, key: str) -> frozenset[str]:
        return vocabulary(f"numbers.{key}", self.language)

    def continues(self, word: str) -> bool:
        """Whether a number might go on with `word`."""
        return self.split(word)[0] in self.openers or word in self.links

    def split(self, word: str) -> list[str]:
        """`word` as the number words that it is made of, or as itself."""
        parts = self.parts.findall(word) if self.parts and len(word) <= _LONGEST_WORD else []
        return parts if parts and "".join(parts) == word else [word]


@cache
def word_tables() -> tuple[WordTable, ...]:
    return tuple(_word_table(tag, file["numbers"]) for tag, file in languages().items())


@lru_cache(maxsize=16384)
def tables_starting_with(word: str) -> tuple[WordTable, ...]:
    """The languages in which a number can start with `word`."""
    return tuple(each for each in word_tables() if each.split(word)[0] in each.openers)


def _word_table(language: str, table: dict[str, Any]) -> WordTable:
    words = {word: int(value) for value, forms in table["words"].items() for word in entries(forms)}
    small = _compounds(words, table) | {word: value for word, value in words.items() if value < 100}
    large = {word: value for word, value in words.items() if value >= 100}
    parts = None
    if table.get("one_word"):
        pieces = [*small, *large, *entries(table["joiners"]), *entries(table["and_a_half"])]
        parts = re.compile("|".join(sorted(pieces, key=len, reverse=True)))
    openers = frozenset(phrase.split()[0] for phrase in [*small, *large, *entries(table["half"])])
    joined_units = tuple(table.get("joined_units", ()))
    linking = [each for key in ("joiners", "point", "and_a_half") for each in entries(table[key])]
    links = frozenset(" ".join([*small, *linking]).split())
    most = table["hundreds_up_to"]
    return WordTable(language, small, large, most, joined_units, openers, links, parts)


def _compounds(words: dict[str, int], table: dict[str, Any]) -> dict[str, int]:
    """The numbers below 100 that are made of a ten and a unit."""
    compounds = {}
    for tens_word, tens in words.items():
        if not 20 <= tens < 100:
            continue
        limit = 20 if tens in table.get("tens_with_teens", ()) else 10
        for unit_word, unit in words.items():
            if 0 < unit < limit:
                phrase = table["tens_and_units"].format(tens=tens_word, unit=unit_word)
                compounds[phrase] = tens + unit
                if unit in table.get("joined_units", ()):
                    compounds[f"{tens_word} {table['joiners']} {unit_word}"] = tens + unit
    return compounds
