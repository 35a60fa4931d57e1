"""Finds wording that the code does not understand. With no model, any such wording means review.

    Date: 14 March 2025              a field's label and its value
    Room: 12                         a row about something else
    The visit has been called off.   not understood

Nothing here looks for warnings. Each piece of a text must be of a kind that is known to be
harmless, so a withdrawal or an order is refused in whatever words it comes.
"""

from functools import cached_property
from itertools import pairwise

from .labels import Analysis
from .phrases import words
from .tokens import DASHES, Cut

_WORDS_IN_A_LABEL, _WORDS_IN_A_NAME = 3, 8
_WARNINGS = ("negations", "hedges", "corrections")


class Pieces:
    """A text cut at each sentence, cell and colon. `explained` has the tokens that fields claim."""

    def __init__(self, analysis: Analysis, explained: set[int]) -> None:
        self._analysis, self._doc = analysis, analysis.doc
        self._explained = explained
        self._courtesies = {at for run in self._doc.find_listed("courtesies") for at in run}
        known = explained | self._courtesies | analysis.printed.currency_tokens
        vocabulary = analysis.profiles.vocabulary
        self.unknown = {
            at
            for at, word in enumerate(self._doc.words[:-1])
            if at not in known and word not in vocabulary
        }

    def first_not_understood(self) -> range | None:
        doc = self._doc
        if not self.unknown:
            return None
        starts = [at for at in range(doc.size) if self._starts_piece(at)]
        pieces = [range(start, stop) for start, stop in pairwise([*starts, doc.size])]
        warnings = {run.start for name in _WARNINGS for run in doc.find_listed(name)}
        warnings &= self.unknown
        first_claimed = min(self._analysis.claimed, default=0)
        nothing = range(0)
        neighbours = zip([nothing, *pieces], pieces, [*pieces[1:], nothing], strict=False)
        for before, piece, after in neighbours:
            if self.unknown.isdisjoint(piece):
                continue
            is_harmless = (
                self._is_row(piece, after)
                or self._is_party(before, piece)
                or self._is_column_heading(piece)
                or (piece.stop <= first_claimed and self._is_letterhead(piece))
                or self._is_greeting_or_signature(piece)
            )
            if not is_harmless or not warnings.isdisjoint(piece):
                return doc.around(piece.start, Cut.SENTENCE)
        return None

    @cached_property
    def _numbers(self) -> set[tuple[int, int]]:
        return {(each.start, each.end) for each in self._analysis.printed.numbers}

    def _starts_piece(self, at: int) -> bool:
        doc = self._doc
        if doc.cuts[at] >= Cut.CELL or doc.gaps[at] in DASHES:
            return True
        in_a_time = at > 1 and doc.words[at - 2].isdigit() and not doc.gaps[at]
        return doc.words[at - 1] == ":" and not in_a_time

    def _is_row(self, piece: range, after: range) -> bool:
        """A figure, or its short label: "Table 4", or either piece of "Sales tax: 2.04"."""
        doc = self._doc
        if not self._analysis.claimed.isdisjoint(piece):
            return False
        if self._is_figure(piece) or self._is_quantity(piece):
            return True
        label = [at for at in piece if self._is_word(at)]
        if not label or any(doc.cuts[at] for at in piece[1:]):
            return False
        if self._leads_to(piece, after) and (self._is_figure(after) or self._is_quantity(after)):
            # A table's cell may describe an item at some length.
            in_table = doc.words[piece[-1]] != ":" and doc.cuts[after.start] == Cut.CELL
            return len(label) <= (_WORDS_IN_A_NAME if in_table else _WORDS_IN_A_LABEL)
        is_short = len(label) <= _WORDS_IN_A_LABEL
        is_caption = words("links").isdisjoint(doc.words[at] for at in label)
        return is_short and is_caption and self._is_figure(range(label[-1] + 1, piece.stop))

    def _is_party(self, before: range, piece: range) -> bool:
        """A name under a label such as "Customer:" or "Town:"."""
        if not (before and self._leads_to(before, piece) and self.unknown.isdisjoint(before)):
            return False
        label = {self._doc.words[at] for at in before}
        return not label.isdisjoint(words("parties")) and self._is_name(piece)

    def _is_column_heading(self, piece: range) -> bool:
        """One word among three cells or more, above a line that has as many and a figure."""
        doc = self._doc
        line = doc.around(piece.start, Cut.LINE)
        if len(piece) > 2 or len(line) > 60 or any(doc.words[at].isdigit() for at in line):
            return False
        below = doc.parts(Cut.CELL, doc.around(line.stop, Cut.LINE)[:200])
        return 2 < len(doc.parts(Cut.CELL, line)) == len(below) and any(map(self._is_figure, below))

    def _is_letterhead(self, piece: range) -> bool:
        """A name on a line of its own. "Invoice Withdrawn" speaks of the document instead."""
        doc = self._doc
        if len(piece) < 2 or piece != doc.around(piece.start, Cut.LINE):
            return False
        subjects = self._analysis.profiles.vocabulary - words("links", "and", "parties")
        return self._is_name(piece) and subjects.isdisjoint(doc.words[at] for at in piece)

    def _is_greeting_or_signature(self, piece: range) -> bool:
        """The name in "Dear Ms Varga," or the one below "Kind regards,"."""
        doc = self._doc
        name = range(min(self.unknown.intersection(piece)), piece.stop)
        is_joined = name != piece or "," in doc.gaps[piece.start]
        follows_courtesy = is_joined and name.start - 1 in self._courtesies
        return follows_courtesy and doc.cuts[name.stop] >= Cut.LINE and self._is_name(name)

    def _leads_to(self, label: range, value: range) -> bool:
        """Whether two pieces are a label and what it labels."""
        if not value:
            return False
        has_colon = self._doc.words[label[-1]] == ":"
        return self._doc.cuts[value.start] <= (Cut.LINE if has_colon else Cut.CELL)

    def _is_figure(self, run: range) -> bool:
        """An amount, a date or a code."""
        tokens = [self._doc.words[at] for at in run]
        has_digit = any(token.isdigit() or token == "@" for token in tokens)
        return has_digit and not any(map(self._is_word, run))

    def _is_quantity(self, run: range) -> bool:
        """A count and the one word that it counts: "3 kg", "Two lamps"."""
        doc = self._doc
        if len(run) < 2 or doc.cuts[run[-1]] or not self._is_word(run[-1]):
            return False
        return doc.span(run[:-1]) in self._numbers

    def _is_word(self, at: int) -> bool:
        """Whether a token is a word, and no part of a code, a date or an amount."""
        doc, printed = self._doc, self._analysis.printed
        if not doc.words[at].isalpha() or at in printed.currency_tokens:
            return False
        if at in printed.date_and_time_tokens:
            return False
        return not doc.is_in_code(at)

    def _is_name(self, run: range) -> bool:
        """Capitalised words. In capitals throughout, they are a notice unless they end in "LTD"."""
        doc = self._doc
        in_capitals = doc.text[slice(*doc.span(run))].isupper()
        if in_capitals and doc.words[run[-1]] not in words("companies"):
            return False
        found = [at for at in run if self._is_word(at) and doc.words[at] not in ("of", "and")]
        return len(found) <= _WORDS_IN_A_NAME and all(map(doc.is_capital, found))
