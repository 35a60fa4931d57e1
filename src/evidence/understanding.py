"""Finds wording that the code does not understand. With no model, any such wording means review.

    Date: 14 March 2025              a field's label and its value
    Room: 12                         a row about something else
    The visit has been called off.   not understood

Each piece of a text must be of a kind that is known to be harmless, so a withdrawal or an order is
refused in whatever words it comes.
"""

from collections.abc import Iterator
from functools import cached_property

from ..values.languages import vocabulary
from .labels import Analysis
from .phrases import words
from .tokens import DASHES, REACH, Cut

_WORDS_IN_A_LABEL, _WORDS_IN_A_NAME = 3, 8
_WARNINGS = ("negations", "hedges", "corrections")


class Understanding:
    """How much of a text is understood. `explained` has the tokens that its fields account for."""

    def __init__(self, analysis: Analysis, explained: set[int]) -> None:
        self._analysis, self._doc = analysis, analysis.doc
        self._courtesies = {at for run in self._doc.find_listed("courtesies") for at in run}
        self._explained = explained | self._courtesies
        self._first_claimed = min(analysis.claimed, default=0)
        self._last_claimed = max(analysis.claimed, default=0)

    def is_unknown(self, at: int) -> bool:
        word = self._doc.words[at]
        if at in self._explained or word in self._analysis.profiles.vocabulary:
            return False
        if word in words("identifier"):
            return self._is_word(at + 1)  # "Invoice no: 12", but "no invoice"
        return at not in self._analysis.printed.currency_tokens

    @cached_property
    def first_not_understood(self) -> range | None:
        """The first sentence that has a piece which is not known to be harmless."""
        before = range(0)
        for piece in self._pieces():
            if not self._is_harmless(before, piece):
                return self._doc.around(piece.start, Cut.SENTENCE)
            before = piece
        return None

    def _pieces(self) -> Iterator[range]:
        piece = self._piece_at(0)
        while piece:
            yield piece
            piece = self._piece_at(piece.stop)

    def _piece_at(self, start: int) -> range:
        """The tokens up to the end of a sentence or a cell, or to a dash or after a colon."""
        doc, cell = self._doc, self._doc.around(start, Cut.CELL)
        for at in range(start + 1, cell.stop):
            if doc.gaps[at] in DASHES:
                return range(start, at)
            if doc.words[at - 1] == ":" and (doc.gaps[at] or not doc.words[at - 2].isdigit()):
                return range(start, at)  # The colon of "10:30" ends nothing.
        return range(start, cell.stop)

    def _is_harmless(self, before: range, piece: range) -> bool:
        unknown = [at for at in piece if self.is_unknown(at)]
        if not unknown:
            # Known words alone can still make a remark: "The total is for the delivery."
            is_remark = self._explained.isdisjoint(piece) and self._has_link(piece)
            return not is_remark or self._leads_to(piece, self._piece_at(piece.stop))
        if not self._warnings.isdisjoint(unknown):
            return False
        if self._is_greeting_or_signature(piece, unknown[0]):
            return True
        if not self._analysis.claimed.isdisjoint(piece):
            return False
        return (
            self._is_figure(piece)
            or self._is_label_of_figure(piece)
            or self._is_whole_row(piece)
            or self._is_party(before, piece)
            or self._is_column_heading(piece)
            or self._is_letterhead(piece)
        )

    @cached_property
    def _warnings(self) -> set[int]:
        """Even a row such as "Not before: 3 May" is not harmless."""
        return {run.start for name in _WARNINGS for run in self._doc.find_listed(name)}

    def _is_figure(self, run: range) -> bool:
        """An amount, a date, a code or a measure such as "3 kg"."""
        tokens = self._doc.words[run.start : run.stop]
        if not any(token.isdigit() or token == "@" for token in tokens):
            return False
        has_unit = tokens[-1] in vocabulary("units") and tokens[0].isdigit()
        return not any(map(self._is_word, run[:-1] if has_unit else run))

    def _is_label_of_figure(self, piece: range) -> bool:
        """The "Sales tax:" before 2.04, or a table's cell that names what the next one prices."""
        doc, following = self._doc, self._piece_at(piece.stop)
        if any(doc.cuts[at] for at in piece[1:]) or not self._leads_to(piece, following):
            return False
        in_table = doc.words[piece[-1]] != ":" and doc.cuts[following.start] == Cut.CELL
        longest = _WORDS_IN_A_NAME if in_table else _WORDS_IN_A_LABEL
        return self._is_figure(following) and 0 < sum(map(self._is_word, piece)) <= longest

    def _is_whole_row(self, piece: range) -> bool:
        """As in "Cash 20.00". A count, as in "Table 4" or "Two lamps", must be above the values."""
        doc, printed = self._doc, self._analysis.printed
        if not 1 < len(piece) <= REACH or any(doc.cuts[at] for at in piece[1:]):
            return False
        label = [at for at in piece if self._is_word(at)]
        if not 0 < len(label) <= _WORDS_IN_A_LABEL or self._has_link(piece):
            return False
        figure = range(label[-1] + 1, piece.stop)
        if self._is_figure(figure):
            return piece.start < self._last_claimed or printed.has_amount_in(figure)
        counts_one_word = len(piece) == 2 and doc.span(piece[:1]) in printed.number_spans
        return counts_one_word and piece.stop <= self._first_claimed

    def _is_party(self, label: range, piece: range) -> bool:
        """A name under a label such as "Customer:", "Town:" or "Product:"."""
        if not label or not self._leads_to(label, piece) or any(map(self.is_unknown, label)):
            return False
        names_party = not words("parties").isdisjoint(self._doc.words[at] for at in label)
        is_short = sum(map(self._is_word, piece)) <= _WORDS_IN_A_NAME
        starts_as_name = self._doc.is_capital(piece.start) or self._doc.words[piece.start].isdigit()
        return names_party and is_short and starts_as_name and not self._has_link(piece)

    def _is_column_heading(self, piece: range) -> bool:
        """A word or two among three cells or more, above as many cells with a figure among them."""
        doc = self._doc
        line = doc.around(piece.start, Cut.LINE)
        if len(piece) > 2 or len(line) > 5 * REACH or any(doc.words[at].isdigit() for at in line):
            return False
        below = doc.parts(Cut.CELL, doc.around(line.stop, Cut.LINE)[: 10 * REACH])
        return 2 < len(doc.parts(Cut.CELL, line)) == len(below) and any(map(self._is_figure, below))

    def _is_letterhead(self, piece: range) -> bool:
        """A company or an address on a line above the values, or any name on the first line.

        "Order Rescinded" has a word for the document itself, so it is no name.
        """
        doc = self._doc
        if piece.stop > self._first_claimed or piece != doc.around(piece.start, Cut.LINE):
            return False
        is_company = doc.words[piece[-1]] in words("companies")
        is_address = doc.words[piece.start].isdigit() and len(piece) > 2
        is_sender = piece.start == 0 and len(piece) > 1 and all(map(self.is_unknown, piece))
        return (is_company or is_address or is_sender) and self._is_name(piece)

    def _is_greeting_or_signature(self, piece: range, first_unknown: int) -> bool:
        """The name in "Dear Ms Varga," or the one below "Kind regards,"."""
        doc, name = self._doc, range(first_unknown, piece.stop)
        is_joined = name != piece or "," in doc.gaps[piece.start]
        follows_courtesy = is_joined and name.start - 1 in self._courtesies
        return follows_courtesy and doc.cuts[name.stop] >= Cut.LINE and self._is_name(name)

    def _leads_to(self, label: range, value: range) -> bool:
        """Whether two pieces stand as a label and its value do."""
        has_colon = self._doc.words[label[-1]] == ":"
        return self._doc.cuts[value.start] <= (Cut.LINE if has_colon else Cut.CELL)

    def _has_link(self, run: range) -> bool:
        """Whether it has a word such as "the" or "is", as sentences do."""
        return any(self._doc.words[at] in words("links") and self._is_word(at) for at in run)

    def _is_word(self, at: int) -> bool:
        """Whether a token is a word, and no part of a code, a date, a time or an amount."""
        doc, printed = self._doc, self._analysis.printed
        if not doc.words[at].isalpha() or at in printed.currency_tokens:
            return False
        nearby = doc.words[max(0, at - 4) : at + 5]
        if not any(token.isdigit() or token == "@" for token in nearby):
            return True
        if doc.is_in_code(at) or at in printed.date_tokens:
            return False
        return not (doc.words[at] in ("am", "pm") and doc.words[at - 1].isdigit())

    def _is_name(self, run: range) -> bool:
        """Capitalised words. In capitals throughout, they are a notice unless they end in "LTD"."""
        doc = self._doc
        in_capitals = doc.text[slice(*doc.span(run))].isupper()
        if in_capitals and doc.words[run[-1]] not in words("companies"):
            return False
        found = [at for at in run if self._is_word(at) and doc.words[at] not in ("of", "and")]
        return 0 < len(found) <= _WORDS_IN_A_NAME and all(map(doc.is_capital, found))
