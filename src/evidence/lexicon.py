"""The general cue words of configs/cues, in all languages at once."""

import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any

from ..paths import CONFIGS
from .claims import CUED, LIKELY, STRONG, SUPPORTED
from .phrases import Phrasebook, Sense, words_of

_LISTS = {
    "strong": (STRONG, "before"),
    "cues": (CUED, "before"),
    "weak": (SUPPORTED, "before"),
    "touching": (CUED, "touching"),
    "hints": (LIKELY, "hint"),
    "after": (CUED, "after"),
    "joining": (CUED, "joining"),
    "names": (0, "name"),
}


@cache
def _files() -> list[dict[str, Any]]:
    paths = sorted((CONFIGS / "cues").glob("*.toml"))
    return [tomllib.loads(path.read_text("utf-8")) for path in paths]


def _phrases(listed: str) -> Iterator[tuple[str, ...]]:
    return filter(None, map(words_of, listed.split(",")))


@cache
def word_class(*names: str) -> frozenset[str]:
    """The single words of one or more classes, such as `links` or `function`."""
    lists = (file.get("words", {}).get(name, "") for file in _files() for name in names)
    return frozenset(word for listed in lists for word in words_of(listed))


def word_groups(name: str) -> Iterator[tuple[str, ...]]:
    """Words that stand for each other: `synonyms` in a label, `paraphrases` as an enum's value."""
    return (words_of(group) for file in _files() for group in file.get(name, ()))


@cache
def roles_with(trait: str) -> frozenset[str]:
    """The roles that roles.toml lists under `trait`."""
    return frozenset(role for file in _files() for role in file.get("traits", {}).get(trait, ()))


def rank_of(role: str | None) -> float:
    return 0 if role in roles_with("general") else 2 if role in roles_with("overriding") else 1


def add_roles(book: Phrasebook, layer: str, *, naming: bool = False) -> None:
    """Teach `book` the roles that one kind of value can play.

    Cues that follow a value get a layer of their own, so that they hide none that precede one.
    A book for `naming` reads field names instead, where every list but the hints counts.
    """
    for file in _files():
        for role, lists in file.get(layer, {}).items():
            for name, listed in lists.items():
                sense = Sense(role, *_LISTS[name], 0 if name == "hints" else rank_of(role))
                if sense.place in (("hint", "joining") if naming else ("name",)):
                    continue
                target = f"{layer} after" if name == "after" and not naming else layer
                for phrase in _phrases(listed):
                    book.add(target, phrase, sense)


def add_markers(book: Phrasebook, section: str) -> None:
    """Teach `book` the phrases of a section. Each of its lists becomes a layer."""
    for file in _files():
        for layer, listed in file.get(section, {}).items():
            for phrase in _phrases(listed):
                book.add(layer, phrase, Sense(layer))


def role_names(layer: str) -> list[str]:
    return sorted({role for file in _files() for role in file.get(layer, {})})
