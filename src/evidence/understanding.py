"""Finds wording that the code does not understand. With no model, any such wording means review.

    Date: 14 March 2025              a field's label and its value
    Room: 12                         a figure under an everyday label
    The visit has been called off.   not understood

A word is understood if the task or configs/cues knows it, if the text says that it is a name, or if
it names an amount that adds up to a field's. Looking like a part of a form is not enough, since
"Cita Anulada" and "Refunded: 50.00" do too.
"""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from ..values.languages import vocabulary
from .labels import Analysis
from .numbers import is_amount
from .phrases import words
from .tokens import DASHES, REACH, Cut

_WORDS_IN_A_NAME = 8
_ROWS_WITH_A_DISCOUNT = 3  # So many above a total are tried as taken off it.
_WARNINGS = ("negations", "hedges", "corrections")


class Understanding:
    """How much of a text is understood. `explained` has the tokens that its fields account for."""

    def __init__(self, analysis: Analysis, explained: set[int]) -> None:
        self._analysis, self._doc = analysis, analysis.doc
        self._courtesies = {at for run in self._doc.find_listed("courtesies") for at in run}
        self._explained = explained | self._courtesies
        self._first_claimed = min(analysis.claimed, default=0)

    def is_unknown(self, at: int) -> bool:
        word = self._doc.words[at]
        if at in self._explained or word in self._analysis.profiles.vocabulary:
            return False
        if word in words("identifier"):
            return not self._has_figure_after(at)  # "Invoice no: 12", but "Visit: no"
        return at not in self._analysis.printed.currency_tokens

    def _has_figure_after(self, at: int) -> bool:
        doc = self._doc
        following = at + 2 if doc.words[at + 1] == ":" else at + 1
        return following in doc.around(at, Cut.LINE) and doc.is_in_code(following)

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
            return not self._explained.isdisjoint(piece) or self._is_heading(before, piece)
        if not self._warnings.isdisjoint(unknown):
            return False
        if self._is_greeting_or_signature(piece, unknown[0]):
            return True
        if not self._analysis.claimed.isdisjoint(piece):
            return False
        return (
            self._is_figure(before, piece, unknown)
            or self._is_party(before, piece)
            or self._is_letterhead(piece)
            or self._rows_that_add_up.issuperset(unknown)
        )

    @cached_property
    def _warnings(self) -> set[int]:
        """Even a name or a row that adds up is not harmless with "not" or "void" in it."""
        return {run.start for name in _WARNINGS for run in self._doc.find_listed(name)}

    def _is_heading(self, before: range, piece: range) -> bool:
        """Known words alone may still be a remark, as "Date change" is below a date."""
        if self._leads_to(piece, self._piece_at(piece.stop)):
            return True
        is_last_cell = bool(before) and self._leads_to(before, piece)
        is_title = piece.stop <= self._first_claimed
        return (is_title or is_last_cell) and not self._has_link(piece)

    def _is_figure(self, before: range, piece: range, unknown: list[int]) -> bool:
        """Whether all that is unknown is an amount, a date, a code or a measure such as "3 kg"."""
        doc = self._doc
        tokens = doc.words[piece.start : piece.stop]
        if tokens[-1] in vocabulary("units") and tokens[0].isdigit():
            unknown = [at for at in unknown if at != piece[-1]]
        if any(map(self._is_word, unknown)) or self._has_link(piece):
            return False
        unread = (at for at in unknown if at not in self._analysis.printed.date_tokens)
        marks = [doc.words[at] for at in unread if not doc.words[at].isdigit()]
        # With no label, "STORNO-2025" may be a notice as well as a code.
        has_label = piece.start not in unknown or (bool(before) and self._leads_to(before, piece))
        has_digit = any(token.isdigit() or token == "@" for token in tokens)
        return has_digit and all(map(str.isascii, marks)) and (has_label or not marks)

    @cached_property
    def _rows_that_add_up(self) -> set[int]:
        """The tokens of the rows whose sum is a field's value, or is the first row of such a sum.

        "Storage: 320.00" and "Handling: 45.00" are explained by "Total: 365.00". One row alone
        proves nothing, unless it is a table's.
        """
        rows, amounts = self._rows_with_amounts()
        sums_before = list(accumulate(amounts, initial=Decimal(0)))
        row_after = {total: number for number, total in enumerate(sums_before)}
        explained: set[int] = set()
        first = len(rows)  # The first row that has been explained so far.
        for number in reversed(range(len(rows))):
            if number == first or (number < first and rows[number][-1] in self._analysis.claimed):
                before_sum = sums_before[number] - amounts[number]
                start = row_after.get(before_sum, number)
                # Below a subtotal, a discount may be printed with no minus.
                for taken_off in range(number)[-_ROWS_WITH_A_DISCOUNT:]:
                    above = row_after.get(before_sum - 2 * amounts[taken_off], number)
                    if above < taken_off and not self.is_unknown(rows[above].start):
                        start = min(start, above)
                parts = rows[start:number]
                if len(parts) > 1 or (parts and len(self._doc.parts(Cut.CELL, parts[0])) > 2):
                    explained.update(at for row in parts if len(row) < 2 * REACH for at in row)
                    first = start
        return explained

    def _rows_with_amounts(self) -> tuple[list[range], list[Decimal]]:
        """Each line or sentence up to its last amount, and that amount. Zero proves nothing."""
        doc, rows, amounts = self._doc, {}, {}
        for at, figure in self._analysis.printed.starting("number").items():
            if is_amount(figure) and len(figure.readings) == 1 and figure.readings[0]:
                start = doc.around(at, Cut.SENTENCE).start
                rows[start] = range(start, doc.tokens(figure.start, figure.end).stop)
                amounts[start] = figure.readings[0]
        return list(rows.values()), list(amounts.values())

    def _is_party(self, label: range, piece: range) -> bool:
        """A name under a label such as "Customer:" or "Town:"."""
        if not label or not self._leads_to(label, piece) or any(map(self.is_unknown, label)):
            return False
        names_party = not words("parties").isdisjoint(self._doc.words[at] for at in label)
        return names_party and self._is_name(piece)

    def _is_letterhead(self, piece: range) -> bool:
        """A line above the values that ends as a company's name or a street's does."""
        doc = self._doc
        if piece.stop > self._first_claimed or piece != doc.around(piece.start, Cut.LINE):
            return False
        return doc.words[piece[-1]] in words("companies", "streets") and self._is_name(piece)

    def _is_greeting_or_signature(self, piece: range, first_unknown: int) -> bool:
        """The name in "Dear Ms Varga," or the one below "Kind regards,"."""
        doc, name = self._doc, range(first_unknown, piece.stop)
        lead = name.start - 1
        is_joined = name != piece or "," in doc.gaps[piece.start]
        is_announced = lead in self._courtesies and doc.words[lead] in words("before_names")
        return (
            is_joined and is_announced and doc.cuts[name.stop] >= Cut.LINE and self._is_name(name)
        )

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
        """Capitalised words, unless they read as a notice: "CALLED OFF", "Order Rescinded"."""
        doc = self._doc
        found = [at for at in run if self._is_word(at) and doc.words[at] not in ("of", "and")]
        if doc.words[run[-1]] not in words("companies"):
            has_participle = any(doc.text.endswith("ed", 0, doc.ends[at]) for at in found)
            if has_participle or doc.text[slice(*doc.span(run))].isupper():
                return False
        return 0 < len(found) <= _WORDS_IN_A_NAME and all(map(doc.is_capital, found))
