"""One document as words, sentences and cue hits. Every field reads the same scan."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any

from ..values.currencies import find_currencies
from ..values.dates import find_dates
from ..values.mentions import Mention
from ..values.numbers import find_numbers
from ..values.page import page_of
from .claims import POSSIBLE, Claim
from .phrases import Hit, Phrasebook
from .sentences import split_words

_LINE = re.compile(r"\S(?:[^\n]*\S)?")


class Scan:
    """Offsets are those of `page.text`; `page.quote` turns them into the original's."""

    def __init__(self, original: str, book: Phrasebook, locale: str | None) -> None:
        self.page = page_of(original)
        self.text = self.page.text
        self.locale = locale
        self.words, self.starts, self.breaks = split_words(self.page)
        self._marked: dict[str, set[int]] = {}
        self.hits = book.find(self.words)
        self.notes: dict[str, Any] = {}  # what one field worked out and the next can reuse
        self._starting: dict[str, dict[int, Hit]] = {}
        self._ending: dict[str, dict[int, Hit]] = {}

    @cached_property
    def dates(self) -> list[Mention]:
        return find_dates(self.text, self.locale)

    @cached_property
    def numbers(self) -> list[Mention]:
        return find_numbers(self.text, self.locale)

    @cached_property
    def currencies(self) -> list[Mention]:
        return find_currencies(self.text, self.locale)

    @cached_property
    def date_words(self) -> set[int]:
        return self.covered(self.dates)

    @cached_property
    def number_words(self) -> set[int]:
        return self.covered(self.numbers)

    @cached_property
    def sum_words(self) -> set[int]:
        """The figures that have a currency or cents."""
        return self.covered([n for n in self.numbers if n.money or n.decimals == 2])

    @cached_property
    def currency_words(self) -> set[int]:
        return self.covered(self.currencies)

    @cached_property
    def read_words(self) -> set[int]:
        """The words that some cue or value accounts for."""
        marked = (self.marked(layer) for layer in list(self.hits))
        return self.number_words.union(self.date_words, self.currency_words, *marked)

    def covered(self, mentions: list[Mention]) -> set[int]:
        """The positions of the words that `mentions` take up."""
        starts = self.starts
        found: set[int] = set()
        for mention in mentions:
            found.update(
                range(bisect_left(starts, mention.start), bisect_left(starts, mention.end))
            )
        return found

    def marked(self, layer: str) -> set[int]:
        """The positions of the words that a layer's hits take up."""
        if layer not in self._marked:
            hits = self.hits.get(layer, ())
            self._marked[layer] = {i for hit in hits for i in range(hit.first, hit.last + 1)}
        return self._marked[layer]

    def starting(self, layer: str) -> dict[int, Hit]:
        """A layer's hits by their first word."""
        if layer not in self._starting:
            self._starting[layer] = {hit.first: hit for hit in self.hits.get(layer, ())}
        return self._starting[layer]

    def ending(self, layer: str) -> dict[int, Hit]:
        """A layer's hits by their last word."""
        if layer not in self._ending:
            self._ending[layer] = {hit.last: hit for hit in self.hits.get(layer, ())}
        return self._ending[layer]

    def word(self, index: int) -> str:
        """The word at `index`. The document begins and ends like a line."""
        return self.words[index] if 0 <= index < len(self.words) else "\n"

    def lead(self, index: int) -> int:
        """The position of the word before `index`, past a label's colon."""
        return index - 1 - (self.word(index - 1) == ":")

    def gap(self, index: int) -> str:
        """What lies between a word and the next: spaces, dashes, brackets."""
        if not 0 <= index < len(self.words) - 1:
            return ""
        return self.text[self.starts[index] + len(self.words[index]) : self.starts[index + 1]]

    def word_range(self, start: int, end: int) -> tuple[int, int]:
        """The first and last word that begin within a span."""
        return bisect_left(self.starts, start), bisect_left(self.starts, end) - 1

    def span(self, first: int, last: int) -> tuple[int, int]:
        return self.starts[first], self.starts[last] + len(self.words[last])

    def sentence(self, index: int) -> int:
        return bisect_right(self.breaks, index - 1) - 1

    def sentence_range(self, number: int) -> range:
        return range(self.breaks[number] + 1, self.breaks[number + 1])

    def printed(self, start: int, end: int) -> str:
        """A span with its white space collapsed."""
        return " ".join(self.text[start:end].split())

    def claim(self, value: Any, start: int, end: int, score: float = POSSIBLE) -> Claim:
        first = bisect_left(self.starts, start)
        return Claim(value, start, end, first, bisect_left(self.starts, end, first) - 1, score)

    def quoted(self, start: int, end: int, score: float = POSSIBLE) -> Claim:
        """A claim whose value is the text itself."""
        return self.claim(self.printed(start, end), start, end, score)

    @cached_property
    def lowercase(self) -> bool:
        """Whether the document has no capitals to tell a name by."""
        return self.text.islower()

    @cached_property
    def lines(self) -> list[tuple[int, int]]:
        """The span of each line that is not blank, without the space around it."""
        return [line.span() for line in _LINE.finditer(self.text)]

    def line_of(self, position: int) -> int:
        return bisect_right(self.lines, (position, len(self.text))) - 1
