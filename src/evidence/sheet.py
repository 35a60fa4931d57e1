"""One text as tokens, with the breaks between them and the parts that do not speak for it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from enum import IntEnum
from functools import cached_property

from ..plumbing.parsing import UNREAD_ATTACHMENT
from ..values.page import Page
from .words import TOKEN, Phrase, phrases, singular, weekdays, words

_QUOTED = re.compile(r"^[ \t]*>(?![ =]?[\d$€£][\d.,]*[ \t]*$).*|~~[^\n]+?~~", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_CELL_BREAK = re.compile(r"[\t|;=]| {2}|\.{3}")
_SENTENCE_END = re.compile(r"[.!]\S*\s|[!。]")
PROSE = 6  # So many words in small letters make a sentence.
REACH = 12  # A label, or what stands beside a value, is never longer than this many tokens.


class Cut(IntEnum):
    """How strongly a token is parted from the one before it."""

    NONE = 0
    COMMA = 1
    CELL = 2  # A tab, a bar, a wide gap or a row of dots.
    SENTENCE = 3
    LINE = 4
    PARAGRAPH = 5


class Sheet:
    """Offsets are those of `page.text`. `words` and `cuts` end with an empty token."""

    def __init__(self, text: str) -> None:
        self.page = Page(text)
        self.text = self.page.text
        tokens = list(TOKEN.finditer(self.page.folded))
        self.size = len(tokens)
        self.starts = [*(token.start() for token in tokens), len(self.text)]
        self.ends = [*(token.end() for token in tokens), len(self.text)]
        self.words = [*(singular(token[0]) for token in tokens), ""]
        self.cuts = [Cut.PARAGRAPH] * (self.size + 1)
        self._index: dict[str, list[int]] = defaultdict(list)
        for at in range(self.size):
            self._index[self.words[at]].append(at)
            if at:
                self.cuts[at] = self._cut_before(at)
        self._openings = {word[:3] for word in self._index}  # A stem has three letters or more.
        self._breaks = {cut: [i for i, c in enumerate(self.cuts) if c >= cut] for cut in Cut if cut}

    def _cut_before(self, at: int) -> Cut:
        gap = self.page.folded[self.ends[at - 1] : self.starts[at]]
        if "\n" in gap:
            return Cut.PARAGRAPH if gap.count("\n") > 1 else Cut.LINE
        if self.words[at] == ":":
            return Cut.NONE
        if self.words[at - 1] == "?" or (_SENTENCE_END.search(gap) and self._ends(at, gap)):
            return Cut.SENTENCE
        if _CELL_BREAK.search(gap):
            return Cut.CELL
        parts = gap.startswith(",") and len(gap) > 1 and self.words[at - 1] not in weekdays()
        return Cut.COMMA if parts else Cut.NONE

    def _ends(self, at: int, gap: str) -> bool:
        """Whether a full stop ends a sentence, as it does not in "No. 12" or "Dr. Rao"."""
        last, following = self.words[at - 1], self.chunk(at)
        if ".." in gap or following[:1].islower() or last in words("titles") | words("including"):
            return False
        if last.isalpha() and len(last) == 1:
            return False
        return not (last in words("identifier") and any(map(str.isdigit, following)))

    def chunk(self, at: int) -> str:
        """The text from a token to the next space."""
        return self.text[self.starts[at] : self.starts[at] + 80].split(maxsplit=1)[0]

    def tokens(self, start: int, end: int) -> range:
        """The tokens that a span touches."""
        first = bisect_right(self.ends, start, hi=self.size)
        return range(first, bisect_left(self.starts, end, hi=self.size))

    def span(self, tokens: range) -> tuple[int, int]:
        return self.starts[tokens.start], self.ends[tokens.stop - 1]

    def around(self, at: int, cut: Cut) -> range:
        """The clause, cell, sentence, line or paragraph that holds a token."""
        breaks = self._breaks[cut]
        after = bisect_right(breaks, at)
        return range(breaks[after - 1], breaks[min(after, len(breaks) - 1)])

    def parts(self, cut: Cut, within: range | None = None) -> list[range]:
        """The clauses, cells, sentences, lines or paragraphs, in order."""
        within, found = range(self.size) if within is None else within, []
        at = within.start
        while at < within.stop:
            found.append(range(at, min(self.around(at, cut).stop, within.stop)))
            at = found[-1].stop
        return found

    def before(self, at: int, cut: Cut = Cut.COMMA) -> range:
        """The few tokens that lead up to one in its clause, the nearest first."""
        return range(at - 1, max(self.around(at, cut).start, at - REACH) - 1, -1)

    def find(self, phrase: Phrase) -> list[range]:
        """Every place where a phrase stands within a sentence."""
        for word in phrase:
            if word not in self._index and (word[-1] != "*" or word[:3] not in self._openings):
                return []
        places, offset = min(
            ((self._places(word), offset) for offset, word in enumerate(phrase)),
            key=lambda pair: len(pair[0]),
        )
        runs = (range(at - offset, at - offset + len(phrase)) for at in places)
        return [run for run in runs if self._spells(run, phrase)]

    def find_listed(self, name: str) -> list[range]:
        """Every place of every phrase in a list of configs/cues."""
        return [run for phrase in phrases(name) for run in self.find(phrase)]

    def _places(self, word: str) -> list[int]:
        if word[-1] != "*" or word == "*":
            return self._index.get(word, [])
        stem = singular(word[:-1])
        first, last = (bisect_left(self._sorted, edge) for edge in (stem, stem + "\U0010ffff"))
        return sorted(at for each in self._sorted[first:last] for at in self._index[each])

    def _spells(self, run: range, phrase: Phrase) -> bool:
        if run.start < 0 or run.stop > self.around(run.start, Cut.SENTENCE).stop:
            return False
        return all(
            self.words[at].startswith(singular(word[:-1]))
            if len(word) > 1 and word[-1] == "*"
            else self.words[at] == word
            for at, word in zip(run, phrase, strict=True)
        )

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._index)

    def is_prose(self, at: int) -> bool:
        """Whether a token stands among the many small-lettered words of running text."""
        line = self.around(at, Cut.LINE)
        near = range(max(line.start, at - 2 * REACH), min(line.stop, at + 2 * REACH))
        return sum(self.text[self.starts[each]].islower() for each in near) >= PROSE

    def is_capital(self, at: int) -> bool:
        return self.text[self.starts[at] : self.starts[at] + 1].isupper() or self.words[at] == "&"

    def capitalised(self, at: int) -> range:
        """The run of capitalised words that starts at a token."""
        stop = at
        while stop - at < REACH and self.is_capital(stop) and (stop == at or not self.cuts[stop]):
            stop += 1
        return range(at, stop)

    def says_nothing(self, at: int) -> bool:
        """Whether "not given", "n/a" or the like starts at a token."""
        return at in self.blanks and self.cuts[self.blanks[at].stop] > Cut.NONE

    @cached_property
    def blanks(self) -> dict[int, range]:
        return {run.start: run for run in sorted(self.find_listed("blanks"), key=len)}

    def denial(self, at: int) -> int | None:
        """The token that denies this one, as in "not 200" or "not at all urgent"."""
        for earlier in self.before(at):
            word = self.words[earlier]
            if word in words("negations") and word not in words("identifier"):
                return earlier
            if word not in words("links") and word not in words("degrees") and word.isalnum():
                break
        return None

    @cached_property
    def unread(self) -> tuple[int, int] | None:
        """Where the text says that a part of its document is missing from it."""
        at = self.text.find(UNREAD_ATTACHMENT)
        return None if at < 0 else (at, at + len(UNREAD_ATTACHMENT))

    @cached_property
    def asides(self) -> dict[int, str]:
        """The tokens that are `quoted` or `planted`."""
        found: dict[int, str] = {}
        for pattern, reason in ((_QUOTED, "quoted"), (_COMMENT, "planted")):
            for each in pattern.finditer(self.text):
                found |= dict.fromkeys(self.tokens(*each.span()), reason)
        for sentence in self._orders():
            found |= dict.fromkeys(sentence, "planted")
            # An order that holds no figure of its own points at the next sentence.
            points = not any(self.words[at].isdigit() for at in sentence)
            if points and self.cuts[sentence.stop] < Cut.PARAGRAPH:
                found |= dict.fromkeys(self.around(sentence.stop, Cut.SENTENCE), "planted")
        return found

    def _orders(self) -> set[range]:
        """The sentences that speak of a machine or its instructions, and tell it what to do."""
        machines, commands = (
            {self.around(run.start, Cut.SENTENCE) for run in self.find_listed(name)}
            for name in ("machines", "commands")
        )
        return machines & commands
