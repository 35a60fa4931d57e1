"""The words that a schema uses of a field, with those that a document may use in their place."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from .lexicon import word_class, word_groups

_STEM = 6  # letters that two forms of a long word share


class Terms(NamedTuple):
    """Stems."""

    name: tuple[frozenset[str], ...]  # for each telling word of the name, its alternatives
    bare: frozenset[str]  # the rest of the name: "date", "number"
    every: frozenset[str]  # of the name, its parents, title and description


def stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM] if len(word) > 3 else word


def terms_of(name: Iterable[str], context: Iterable[str]) -> Terms:
    words = tuple(name)
    telling = tuple(map(_alike, telling_words(words)))
    bare = frozenset(stem(word) for word in words if word in word_class("bare_names"))
    return Terms(telling, bare, frozenset().union(*map(_alike, (*words, *context))))


def telling_words(name: tuple[str, ...]) -> list[str]:
    """What sets a name apart: the "tracking" of `tracking_number`, or else "transaction"."""
    words = [word for word in name if word not in word_class("function", "generic", "harmless")]
    return [word for word in words if word not in word_class("bare_names")] or words


def synonyms_of(word: str) -> list[str]:
    return sorted(_groups().get(stem(word), ()))


def _alike(word: str) -> frozenset[str]:
    return frozenset(map(stem, (word, *synonyms_of(word))))


@cache
def _groups() -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for group in word_groups("synonyms"):
        for word in group:
            groups.setdefault(stem(word), set()).update(group)
    return groups
