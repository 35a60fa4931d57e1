"""What could be one field's value at a token: a figure, a code, a name, or a word for a choice."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from ..values.mentions import Mention
from .printed import Printed
from .profiles import Profile, Spelling, spelled
from .sheet import Cut, Sheet, weekdays, words

_CODE_SIGN = re.compile(r"[\d@]")
_OPENING = re.compile(r"(?<![^\s|])(?:[=/.]{1,2}|'|(?<!\n)-)\Z")
_CLOSING = dict(zip('(["“„«', ')]"”“»', strict=True))
_PAIRED = re.compile("|".join(rf"\{a}[^\{a}\{b}]*\{b}" for a, b in _CLOSING.items()))
_EXCLAMATION = re.compile("!+")
_NEW_CELL = re.compile(r"[\t\n|]| {2}")
_LONGEST_VALUE = 200  # In tokens.


class Value(NamedTuple):
    tokens: range
    readings: tuple[Any, ...]  # As JSON. Several if it is ambiguous, none if it does not fit.
    mention: Mention | None = None


class Naming(NamedTuple):
    """A place where the text names one of an enum's values."""

    tokens: range
    choice: int
    source: str  # That of its `Spelling`, or "denied".


class Candidates:
    def __init__(
        self, sheet: Sheet, printed: Printed, profile: Profile, namings: dict[int, Naming]
    ) -> None:
        self.sheet, self.printed, self.profile = sheet, printed, profile
        self.namings = namings

    def is_known(self, at: int) -> bool:
        """Whether a token may stand in the field's label."""
        sheet, vocabulary = self.sheet, self.profile.vocabulary
        word = sheet.words[at]
        if word in self.profile.label_words:
            return True
        if at in self.printed.currency_tokens or sheet.words[at + 1] == "%":
            return True
        if word in weekdays() and at + 1 in self.printed.starting("date"):
            return True
        if word in self.profile.borrowed:
            if self.profile.kind == "number":  # Among other amounts, "Total due" is a balance.
                return self.printed.has_one_amount
            return sheet.words[at + 1] in vocabulary  # "Invoice due date", but not "Invoice total"
        if not vocabulary.isdisjoint(words("including")):  # "Total (incl. VAT)"
            acronym = sheet.text[sheet.starts[at] : sheet.ends[at]].isupper() and len(word) < 5
            if word in words("including") or (
                acronym and sheet.words[at - 1] in words("including")
            ):
                return True
        return word.startswith(self.profile.label_stems)

    def at(self, at: int, parted: bool) -> Value | None:
        """The value of the field's kind that starts at a token."""
        sheet, kind = self.sheet, self.profile.kind
        if kind == "choice":
            naming = self.namings.get(at)
            if not naming or naming.source == "denied":
                return None
            is_blank = naming.source == "answer" and sheet.says_nothing(at)  # The "n" of "n/a".
            return None if is_blank else self.chosen(naming)
        if kind in ("identifier", "text"):
            if sheet.words[at] in (":", "#", "№") or sheet.says_nothing(at):
                return None
            tokens = self._code(at, parted) if kind == "identifier" else self._words(at, parted)
            return self._quoted(tokens) if tokens else None
        if (mention := self.printed.starting(kind).get(at)) is None:
            return None
        value = self.mentioned(mention)
        if mention.percent:
            rest = range(value.tokens.stop, sheet.around(at, Cut.SENTENCE).stop)[:4]
            if any(sheet.words[i].isdigit() for i in rest):
                return None  # The rate in "VAT 20%: 128.00" is a part of the label.
        return value

    def mentioned(self, mention: Mention) -> Value:
        readings = self.printed.written(self.profile, mention)
        return Value(self.sheet.tokens(mention.start, mention.end), tuple(readings), mention)

    def chosen(self, naming: Naming) -> Value:
        return Value(naming.tokens, (self.profile.choices[naming.choice],))

    def _code(self, at: int, parted: bool) -> range:
        """Characters up to a space, with a digit among them. On a form, such groups join."""
        sheet, stop = self.sheet, at
        if not parted and not _CODE_SIGN.search(sheet.chunk(at)):
            return range(0)
        taken = self.printed.starting("number").get(at)
        if at in self.printed.currency_tokens or (taken and (taken.money or taken.decimals == 2)):
            return range(0)
        day = self.printed.starting("date").get(at)
        if day and " " in day.text:
            return range(0)
        while stop == at or (parted and not sheet.cuts[stop]):
            chunk = sheet.chunk(stop)
            if not _CODE_SIGN.search(chunk) or chunk.endswith(":"):
                break
            stop = sheet.tokens(sheet.starts[stop], sheet.starts[stop] + len(chunk)).stop
        return range(at, stop) or (self._words(at, parted) if parted else range(0))

    def _words(self, at: int, parted: bool) -> range:
        """On a form, the rest of the cell. In a sentence, a run of capitalised words."""
        sheet = self.sheet
        if not parted:
            run = sheet.capitalised(at)
            return range(0) if self.is_known(at) or sheet.words[run.stop] == ":" else run
        line = range(at, sheet.around(at, Cut.LINE).stop)[:_LONGEST_VALUE]
        colons = (i for i in line if sheet.words[i] == ":" and sheet.chunk(i).strip("*") == ":")
        colon = next(colons, None)
        # With no further label on the line, the stop in "SDN. BHD." ends nothing.
        ends = (Cut.CELL,) if colon is None else (Cut.CELL, Cut.SENTENCE)
        stop = next((i for i in line[1:] if sheet.cuts[i] in ends), line.stop)
        return range(at, stop if colon is None else min(stop, colon - 1))

    def _quoted(self, tokens: range) -> Value:
        """The tokens with the marks that belong to them: "=SUM(A1)", ".NET", "Fir (UK) S.A."."""
        sheet = self.sheet
        before, after = sheet.gaps[tokens.start], sheet.gaps[tokens.stop]
        text = sheet.text[slice(*sheet.span(tokens))]
        # A bracket or a quote belongs to the value if its other half is in it.
        unpaired = _PAIRED.sub("", text)
        if before[-1:] in _CLOSING and _CLOSING[before[-1]] in unpaired:
            text, unpaired = before[-1] + text, unpaired.replace(_CLOSING[before[-1]], "", 1)
        if after and after[0] in map(_CLOSING.get, unpaired):
            text += after[0]
        starts_cell = sheet.words[tokens.start - 1] == ":" or _NEW_CELL.search(before)
        mark = _OPENING.search(before) if starts_cell else None
        if mark and not mark[0] == after[:1] == "'":
            text = mark[0] + text
        if starts_cell and self.profile.kind == "text" and (cry := _EXCLAMATION.match(after)):
            text += cry[0]  # A form's cell is no sentence, so the mark is part of "Yahoo!".
        word = sheet.words[tokens[-1]]
        shortened = word.isalpha() and (len(word) == 1 or (len(word) < 5 and "." in text))
        if after.startswith(".") and (
            shortened or f"{word}." in map(str.lower, self.profile.settings.contains)
        ):
            text += "."
        return Value(tokens, (text,))

    def containing(self, runs: list[tuple[range, None]]) -> Iterator[Value]:
        """The names that hold one of the task file's `contains` phrases, such as "Ltd"."""
        sheet = self.sheet
        ends: dict[int, int] = {}
        for run, _ in runs:
            first = run.start
            for at in sheet.before(run.start, Cut.LINE):
                gap = sheet.text[sheet.ends[at] : sheet.starts[at + 1]]
                parted = sheet.cuts[at + 1] in (Cut.COMMA, Cut.CELL) or gap in (" / ", " - ")
                if parted or not sheet.is_capital(at):
                    break
                first = at
            if first < run.start:
                ends[first] = max(ends.get(first, 0), run.stop, sheet.capitalised(run[-1]).stop)
        return (self._quoted(range(first, stop)) for first, stop in ends.items())


def namings_of(
    sheet: Sheet, profile: Profile, found: list[tuple[range, Spelling]]
) -> dict[int, Naming]:
    """By first token. Of two phrases that overlap, the first and then the longer one counts."""
    namings, reached = {}, 0
    for run, spelling in found:
        if run.start >= reached:
            naming = _with_stance(sheet, profile, run, spelling)
            namings[naming.tokens.start], reached = naming, run.stop
    return namings


def _with_stance(sheet: Sheet, profile: Profile, run: range, spelling: Spelling) -> Naming:
    """With `opposites`, "not urgent" names the other value."""
    choice, source, negations = spelling.choice, spelling.source, words("negations")
    if source in ("answer", "hints") or not sheet.has_negation:
        return Naming(run, choice, source)
    clause = takewhile(lambda at: sheet.words[at] not in words("and"), sheet.before(run.start))
    if not (near := [at for at in clause if sheet.words[at] in negations]):
        return Naming(run, choice, source)
    if sheet.denial(run.start) is None and near[0] != run.start - 1:
        return Naming(run, choice, "hints")  # "I never got my invoice" may deny something else.
    names = [spelled(each) for each in profile.choices]
    if (opposite := profile.settings.opposites.get(names[choice])) is None:
        return Naming(run, choice, "denied")
    return Naming(range(near[0], run.stop), names.index(spelled(opposite)), source)
