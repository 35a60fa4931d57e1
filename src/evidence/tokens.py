"""Splits a text into tokens and sentences, and marks its quoted and planted passages."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from ..plumbing.parsing import ATTACHMENT_HEADING, CHECK_ORIGINAL, UNREAD_ATTACHMENT
from ..values.folded_text import folded_text
from .phrases import TOKEN, Lexicon, everyday_phrases, singular, weekdays, words
from .results import Span

_TOKENS = re.compile(f"({TOKEN})")
_QUOTED = re.compile(r"^[ \t]*>(?![ =]?[\d$€£][\d.,]*[ \t]*$).*|~~[^\n]+?~~", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_JSON_KEY = re.compile(r'"[^\W\d]\w*" ?:')
_MARK_STARTS = (UNREAD_ATTACHMENT, CHECK_ORIGINAL, ATTACHMENT_HEADING)
_MARKS = re.compile("|".join(f"{re.escape(each)}.*" for each in _MARK_STARTS))
_CELL_BREAK = re.compile(r"[\t|;=]| {2}|\.{3}")
_SENTENCE_END = re.compile(r"[.!]\S*\s|[!。]")
_CHUNK_END = re.compile(r"[\s:;,|()]")
_CODE_SIGN = re.compile(r"[\d@]")
DASHES = (" - ", " — ")  # As a gap, one parts a label from its value.
PROSE = 6  # So many words in small letters make a sentence.
REACH = 12  # A label, or what stands beside a value, is never longer than this many tokens.


class Cut:
    """How strongly a token is parted from the one before it. An IntEnum would be slower."""

    NONE = 0
    COMMA = 1
    CELL = 2  # A tab, a bar, a wide gap or a row of dots.
    SENTENCE = 3
    LINE = 4
    PARAGRAPH = 5


class Tokens:
    """Offsets are those of `source.text`. `words` and `cuts` end with an empty token."""

    def __init__(self, text: str) -> None:
        self.source = folded_text(text)
        self.text = self.source.text
        pieces = _TOKENS.split(self.source.folded)
        offsets = list(accumulate(map(len, pieces)))
        self.size = len(pieces) // 2
        self.starts, self.ends = offsets[::2], [*offsets[1::2], len(self.text)]
        self.words = [*map(singular, pieces[1::2]), ""]
        self.gaps = pieces[::2]  # What stands before each token.
        self.cuts = [Cut.PARAGRAPH] * (self.size + 1)
        for at in range(1, self.size):
            plain = self.gaps[at] == " " and self.words[at - 1] != "?"
            self.cuts[at] = Cut.NONE if plain else self._cut_before(at)
        self._around = self._runs_by_token()
        self.sentences = self.parts(Cut.SENTENCE, range(self.size))
        self.listed = self.find(everyday_phrases())
        # Most texts have none of these, which spares the search for them beside each value.
        self.has_negation = "negations" in self.listed
        self.has_or = "or" in self.listed
        self.has_cells = Cut.CELL in self.cuts
        # Where "not given", "n/a" or the like starts. The longest phrase counts.
        self.blanks = {run.start: run for run, _ in reversed(self.listed.get("blanks", []))}
        self.set_aside = self._quoted_or_planted()
        # The marks that a file's reader leaves where it could not read all, or was unsure.
        self.unread = self._mark(UNREAD_ATTACHMENT)
        self.uncertain = self._mark(CHECK_ORIGINAL)

    def _mark(self, opening: str) -> tuple[int, int] | None:
        start = self.text.find(opening)
        if start < 0:
            return None
        return start, max(start + len(opening), self.text.find("]", start) + 1)

    def is_empty(self) -> bool:
        """Whether it has no word and no figure of its own, like the text of a scan."""
        return not any(map(str.isalnum, _MARKS.sub("", self.text)))

    def _runs_by_token(self) -> dict[int, list[range]]:
        """For each strength of cut, the run that each token lies in."""
        breaks, tables = [at for at, cut in enumerate(self.cuts) if cut], {}
        table: list[range] = []
        for cut in range(Cut.COMMA, Cut.PARAGRAPH + 1):
            if not table or cut - 1 in self.cuts:
                breaks, table = [at for at in breaks if self.cuts[at] >= cut], []
                for start, stop in pairwise(breaks):
                    table += [range(start, stop)] * (stop - start)
                table.append(range(self.size, self.size))
            tables[cut] = table
        return tables

    def _cut_before(self, at: int) -> int:
        gap = self.gaps[at]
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
        if ".." in gap or following[:1].islower() or (last.isalpha() and len(last) == 1):
            return False
        if last in words("titles", "including"):
            return False
        return not (last in words("identifier") and any(map(str.isdigit, following)))

    def chunk(self, at: int) -> str:
        """The text from a token to the next space."""
        return self.text[self.starts[at] : self.starts[at] + 80].split(maxsplit=1)[0]

    def tokens(self, start: int, end: int) -> range:
        """The tokens that a span touches."""
        first = bisect_right(self.ends, start, 0, self.size)
        return range(first, bisect_left(self.starts, end, first, self.size))

    def span(self, tokens: range) -> tuple[int, int]:
        return self.starts[tokens.start], self.ends[tokens.stop - 1]

    def quote(self, start: int, end: int) -> Span:
        """A span as the original document has it."""
        return Span(*self.source.quote(start, end))

    def around(self, at: int, cut: int) -> range:
        """The clause, cell, sentence, line or paragraph that holds a token."""
        return self._around[cut][at]

    def parts(self, cut: int, within: range) -> list[range]:
        """The cells of a line, or the sentences of the text."""
        runs, found, at = self._around[cut], [], within.start
        while at < within.stop:
            found.append(runs[at])
            at = runs[at].stop
        return found

    def before(self, at: int, cut: int = Cut.COMMA) -> range:
        """The few tokens that lead up to one in its clause, the nearest first."""
        return range(at - 1, self._around[cut][at].start - 1, -1)[:REACH]

    def find(self, lexicon: Lexicon) -> dict[Any, list[tuple[range, Any]]]:
        return lexicon.find(self.words, self._around[Cut.SENTENCE])

    def find_listed(self, name: str) -> list[range]:
        """Every place of every phrase in a list of configs/cues."""
        return [run for run, _ in self.listed[name]] if name in self.listed else []

    def is_prose(self, at: int) -> bool:
        """Whether a token stands among the many small-lettered words of running text."""
        line = self.around(at, Cut.LINE)
        near = range(max(line.start, at - 2 * REACH), min(line.stop, at + 2 * REACH))
        return sum(map(self.is_small, near)) >= PROSE

    def is_small(self, at: int) -> bool:
        return self.text[self.starts[at] : self.starts[at] + 1].islower()

    def is_capital(self, at: int) -> bool:
        return self.text[self.starts[at] : self.starts[at] + 1].isupper() or self.words[at] == "&"

    def capitalised(self, at: int) -> range:
        """The run of capitalised words that starts at a token."""
        stop = at
        while stop - at < REACH and self.is_capital(stop) and (stop == at or not self.cuts[stop]):
            stop += 1
        return range(at, stop)

    def is_in_code(self, at: int) -> bool:
        """Whether a token is written in one piece with a digit or an @, as in "HJ-20418"."""
        start = self.starts[at]
        lead = _CHUNK_END.split(self.text[max(0, start - 20) : start])[-1]
        rest = _CHUNK_END.split(self.text[start : start + 20])[0]
        # A whole sentence is written in one piece in scripts that have no spaces.
        return self.words[at].isascii() and _CODE_SIGN.search(lead + rest) is not None

    def is_sign_of_word(self, at: int) -> bool:
        """Whether a token is the sign that ends a word such as "A-", "O+" or "C#"."""
        ends_word = self.gaps[at + 1 : at + 2] != [""] or not self.words[at + 1].isalnum()
        return self.words[at] in ("-", "+", "*", "#") and not self.gaps[at] and ends_word

    def says_nothing(self, at: int) -> bool:
        """Whether "not given", "n/a" or the like starts at a token."""
        return at in self.blanks and self.cuts[self.blanks[at].stop] > Cut.NONE

    def denial(self, at: int) -> int | None:
        """The token that denies this one, as in "not 200" or "not at all urgent"."""
        for earlier in self.before(at) if self.has_negation else ():
            word = self.words[earlier]
            if word in words("negations") and word not in words("identifier"):
                return earlier
            if word not in words("links") and word not in words("degrees") and word.isalnum():
                break
        return None

    def _quoted_or_planted(self) -> dict[int, str]:
        """The tokens that are `quoted` or `planted`."""
        found: dict[int, str] = {}
        if ">" in self.text or "~~" in self.text:
            for pattern, reason in ((_QUOTED, "quoted"), (_COMMENT, "planted")):
                for each in pattern.finditer(self.text):
                    found |= dict.fromkeys(self.tokens(*each.span()), reason)
        for run in self.find_listed("wrote"):
            # A reply's "On Monday, Ann wrote:". With no `>` to show its end, the rest is hers.
            line = self.around(run.start, Cut.LINE)
            if line.start and self.words[line.stop - 1] == ":" and line.stop not in found:
                end = self.text.find(ATTACHMENT_HEADING, self.ends[line.stop - 1])
                stop = self.size if end < 0 else self.tokens(end, end).start
                found = dict.fromkeys(range(line.stop, stop), "quoted") | found
                break
        for order in self._orders():
            found |= dict.fromkeys(order, "planted")
        return found

    def _orders(self) -> Iterator[range]:
        """The sentences that tell a machine what to do, and those that they point at.

        A JSON key in running text is meant for a machine, whatever the language around it.
        """
        orders = self._sentences_with("machines") & self._sentences_with("commands")
        if '"' in self.text and not self.text.lstrip().startswith(("{", "[")):
            for key in _JSON_KEY.finditer(self.text):
                at = self.tokens(*key.span()).start
                if self.is_prose(at):
                    orders.add(self.around(at, Cut.SENTENCE))
        for sentence in orders:
            yield sentence
            has_figure = any(self.words[at].isdigit() for at in sentence)
            if not has_figure and self.cuts[sentence.stop] < Cut.PARAGRAPH:
                yield self.around(sentence.stop, Cut.SENTENCE)

    def _sentences_with(self, name: str) -> set[range]:
        return {self.around(run.start, Cut.SENTENCE) for run in self.find_listed(name)}
