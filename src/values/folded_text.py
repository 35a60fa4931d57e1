"""A text without case or accents, for searching, with a way back to the original offsets."""

import re
import string
import unicodedata
from collections.abc import Container, Iterator
from functools import lru_cache

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# Accents typed as separate characters, soft hyphens, and marks of zero width.
_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_PLAIN = dict(zip("łŁßẞı’‘ʼ´−‐‑‒–", "llssi''''-----", strict=True))
_LETTERS_ONLY = bytes(byte if chr(byte) in string.ascii_lowercase else 32 for byte in range(256))
_LINE_END = re.compile(r"[ \t\r]*+(?:\n|\Z)")
_DIGITS = re.compile("[0-9]+")
_LOOK_BACK = 40


def fold(text: str) -> str:
    """`text` in lower case with plain letters, digits, spaces and dashes, at the same length."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _plain(found[0]), text)
    return text.lower()


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) in ("No", "So") or character in "ºª₨…":
        return character  # ², ½, № and their like would turn into other digits or letters
    if "가" <= character <= "힣":
        return character  # A Korean syllable would lose all but its first letter.
    return unicodedata.normalize("NFKD", character)[0]


class FoldedText:
    """One document. `text`, `folded` and `letters` share their offsets."""

    def __init__(self, original: str) -> None:
        self.original = self.text = original
        self._offsets: list[int] = []
        if not original.isascii() and _UNSEEN.search(original):
            self._drop_unseen()
        self.folded = fold(self.text)
        self.letters = self.folded.encode("ascii", "replace").translate(_LETTERS_ONLY).decode()
        self.words = frozenset(self.letters.split())
        self._padded = f" {self.letters} "
        self._figures = [digits.start() for digits in _DIGITS.finditer(self.folded)]

    def _drop_unseen(self) -> None:
        kept: list[str] = []
        for offset, character in enumerate(self.original):
            if not _UNSEEN.match(character):
                kept.append(character)
                self._offsets.append(offset)
            elif kept:
                kept[-1] = unicodedata.normalize("NFC", kept[-1] + character)[0]
        self._offsets.append(len(self.original))
        self.text = "".join(kept)

    def quote(self, start: int, end: int) -> tuple[int, int, str]:
        """The start, end and text of a span in the original document."""
        if self._offsets:
            start, end = self._offsets[start], self._offsets[end]
        return start, end, self.original[start:end]

    def places(self, words: Container[str]) -> list[tuple[int, str]]:
        """Every place where one of `words` stands, in order."""
        found = []
        for word in filter(words.__contains__, self.words):
            start = self._padded.find(f" {word} ")
            while start >= 0:
                found.append((start, word))
                start = self._padded.find(f" {word} ", start + 1)
        return sorted(found)

    def at_figures(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The matches that start where a run of digits does. It is quicker than a search."""
        reached = 0
        for start in self._figures:
            if start >= reached and (found := pattern.match(self.folded, start)):
                reached = found.end()
                yield found

    def before(self, position: int) -> str:
        """The few folded characters that lead up to `position` on its line."""
        return self.folded[max(0, position - _LOOK_BACK) : position].rpartition("\n")[2]

    def word_before(self, position: int) -> str:
        """The word before `position` on its line, if only punctuation lies between."""
        lead = self.before(position).rstrip(" \t.:#°º=(")
        return lead[len(lead.rstrip(string.ascii_lowercase)) :]

    def ends_line(self, position: int) -> bool:
        return _LINE_END.match(self.folded, position) is not None


def folded(phrase: str) -> str:
    """`phrase` as a document that prints it has it."""
    return phrase.lower() if phrase.isascii() else FoldedText(phrase).folded


@lru_cache(maxsize=1)
def folded_text(text: str) -> FoldedText:
    """The finders read one document in turn, so they share the last one's document."""
    return FoldedText(text)
