"""Numbers written in words. One grammar serves every language; the tables differ."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from .folded_text import FoldedText
from .languages import languages_of, vocabulary
from .number_word_tables import WordTable, tables_starting_with

_WORD = re.compile(r"[a-z]++")
_GAP = re.compile(r"-| {1,3}| ?-?\r?\n ?")
_NEXT_WORD = re.compile(rf"(?:{_GAP.pattern})([a-z]++)")
_MOST_WORDS = 48
_LONGEST_PHRASE = 4  # quatre vingt dix sept
_HALF = Decimal("0.5")


def spelled_numbers(doc: FoldedText) -> Iterator[tuple[int, int, Decimal]]:
    """The start, end and value of each number in words, in order."""
    reached = 0
    for start, word in doc.places(set(filter(tables_starting_with, doc.words))):
        if start < reached or doc.folded[start - 1 : start].isalnum():
            continue
        found = [_number(doc, start, word, table) for table in _likely(doc, word)]
        end, value = max(found, default=(start, Decimal(0)))
        if end > start and not doc.folded[end : end + 1].isalnum():
            reached = end
            yield start, end, value


def scaled(value: Decimal, factor: int) -> Decimal:
    """`value` times `factor`: 2.5k is 2500, not 2500.0, and there is no minus zero."""
    product = value * factor + 0  # Adding 0 turns minus zero into zero.
    return Decimal(int(product)) if abs(factor) > 1 and product == int(product) else product


def _number(doc: FoldedText, start: int, word: str, table: WordTable) -> tuple[int, Decimal]:
    """Most number words stand alone ("one of", "un souci") and need no parser."""
    end = start + len(word)
    following = _NEXT_WORD.match(doc.folded, end)
    if word in table.small and not (following and table.continues(following[1])):
        return end, Decimal(table.small[word])
    return _Parser(doc, start, table).number()


def _likely(doc: FoldedText, word: str) -> list[WordTable]:
    """The document's own language comes first: "six cents" is 600 only in French."""
    able = tables_starting_with(word)
    native = [table for table in able if table.language in languages_of(doc)]
    return native or [each for each in able if word not in vocabulary("lookalikes", each.language)]


class _Parser:
    """Reads the longest number at one place. Words are fetched only as they are needed."""

    def __init__(self, doc: FoldedText, start: int, table: WordTable) -> None:
        self.table = table
        self.start = start
        self.words: list[str] = []
        self.ends: list[int | None] = []  # None inside a number written as one word
        self.at = 0
        self._unread = self._read(doc)

    def number(self) -> tuple[int, Decimal]:
        """Where the number ends, and its value. It ends at its start if there is none."""
        value = self._whole()
        if value is not None:
            value += self._fraction()
            scale = self._scale() if value % 1 else 0
            if scale:
                value = scaled(value, scale)
        end = self.ends[self.at - 1] if self.at else None
        if value is None or end is None:
            return self.start, Decimal(0)
        return end, value

    def _whole(self) -> Decimal | None:
        if self._take(self.table.listed("half")):
            if scale := self._scale():
                return Decimal(scale // 2)
            self.at = 0
        total, last_scale = None, 0
        while True:
            mark = self.at
            joined = total is not None and self._take_joiner()
            count = self._below_thousand()
            bare = count is None and (joined or self._peek() in self.table.listed("need_a_count"))
            scale = 0 if bare else self._scale()
            # "two thousand and three thousand" is two numbers.
            if (count is None and not scale) or 0 < last_scale <= max(scale, count or 0):
                self.at = mark
                return total
            total = (total or Decimal(0)) + (1 if count is None else count) * (scale or 1)
            if not scale:
                return total
            if self._take(self.table.listed("and_a_half")):
                return total + scale // 2
            last_scale = scale

    def _below_thousand(self) -> int | None:
        count = self._small()
        hundreds = self.table.large.get(self._peek(), 0)
        if not 100 <= hundreds < 1000:
            return count
        if count is None and self._peek() in self.table.listed("need_a_count"):
            return None
        if count is not None and not (count % 10 and count <= self.table.hundreds_up_to):
            return count
        self.at += 1
        mark = self.at
        joined = self._take_joiner()
        rest = self._small()
        # "one hundred and two hundred" is two numbers.
        if not rest or (joined and self.table.large.get(self._peek()) == 100):
            self.at, rest = mark, 0
        return (count or 1) * hundreds + rest

    def _fraction(self) -> Decimal:
        if self._take(self.table.listed("and_a_half")):
            return _HALF
        mark, digits = self.at, ""
        if self._take(self.table.listed("point")):
            while (part := self._small()) is not None:
                digits += str(part)
        if not digits:
            self.at = mark
        return Decimal(f"0.{digits}")

    def _take_joiner(self) -> bool:
        """French joins only "et un", so "cent et vingt" stays two numbers."""
        only = self.table.joined_units
        if only and self.table.small.get(self._peek(1)) not in only:
            return False
        return bool(self._take(self.table.listed("joiners")))

    def _small(self) -> int | None:
        return self.table.small.get(self._take(self.table.small))

    def _scale(self) -> int:
        scale = self.table.large.get(self._peek(), 0)
        if scale < 1000:
            return 0
        self.at += 1
        return scale

    def _take(self, phrases: Collection[str]) -> str:
        """Pass over the longest of `phrases` that stands next, and return it."""
        self._peek(_LONGEST_PHRASE - 1)
        for end in range(min(self.at + _LONGEST_PHRASE, len(self.words)), self.at, -1):
            phrase = " ".join(self.words[self.at : end])
            if phrase in phrases:
                self.at = end
                return phrase
        return ""

    def _peek(self, ahead: int = 0) -> str:
        while len(self.words) <= self.at + ahead:
            if not next(self._unread, False):
                return ""
        return self.words[self.at + ahead]

    def _read(self, doc: FoldedText) -> Iterator[bool]:
        position = self.start
        while len(self.words) < _MOST_WORDS and (word := _WORD.match(doc.folded, position)):
            parts = self.table.split(word[0])
            self.words += parts
            self.ends += [*[None] * (len(parts) - 1), word.end()]
            yield True
            gap = _GAP.match(doc.folded, word.end())
            # A wrapped line goes on in lower case; a capital starts something new.
            if not gap or ("\n" in gap[0] and doc.text[gap.end() : gap.end() + 1].isupper()):
                return
            position = gap.end()
