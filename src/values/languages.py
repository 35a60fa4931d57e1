"""The words of each language, read from configs/languages when first needed."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from ..plumbing.paths import CONFIGS
from .folded_text import FoldedText, fold

_FOLDER = CONFIGS / "languages"


@cache
def languages() -> dict[str, dict[str, Any]]:
    """Each language's file, by its tag."""
    files = sorted(_FOLDER.glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}


@cache
def world(name: str) -> dict[str, Any]:
    """A file of facts that belong to no one language."""
    return tomllib.loads((_FOLDER / "world" / f"{name}.toml").read_text("utf-8"))


def entries(listed: str | list[str]) -> Iterator[str]:
    """The folded entries of a string of words, or of a list of phrases."""
    return map(fold, listed.split() if isinstance(listed, str) else listed)


@cache
def sizes(table: str) -> dict[str, tuple[int, ...]]:
    """The words of one table of world/amounts.toml, each with the sizes that it may mean."""
    found: dict[str, tuple[int, ...]] = {}
    for size, words in world("amounts")[table].items():
        for word in entries(words):
            found[word] = (*found.get(word, ()), int(size))
    return found


def either(phrases: Iterable[str]) -> str:
    """A pattern for the longest of `phrases`, with spaces or hyphens between their words."""
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))).replace(r"\ ", "[ -]")


@cache
def vocabulary(key: str, language: str | None = None) -> frozenset[str]:
    """The entries under `key` (`units`, `dates.cues`) in one language, or in all."""
    section, _, name = key.rpartition(".")
    files = [languages()[language]] if language else languages().values()
    tables = (file[section] if section else file for file in files)
    return frozenset(entry for table in tables for entry in entries(table.get(name, "")))


@lru_cache(maxsize=1)
def languages_of(doc: FoldedText) -> frozenset[str]:
    """The languages that `doc` may be written in: all of them, if it gives no hint."""
    hints = {tag: len(doc.words & vocabulary("common", tag)) for tag in languages()}
    most = max(hints.values())
    return frozenset(tag for tag, count in hints.items() if 2 * count >= most)


def is_in_its_language(doc: FoldedText, word: str, key: str) -> bool:
    """Whether `word` is under `key` in a language that `doc` may be written in."""
    return word in vocabulary(key) and any(
        word in vocabulary(key, tag) for tag in languages_of(doc)
    )
