"""Reads one candidate for a field at a token: a figure, a code, a name or an enum's value."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from ..values.mentions import Mention
from .field_settings import spelled
from .phrases import weekdays, words
from .printed import Printed
from .profiles import ChoicePhrase, Profile
from .tokens import Cut, Tokens

_CODE_SIGN = re.compile(r"[\d@]")
_OPENING = re.compile(r"(?<![^\s|])(?:[=/.]{1,2}|'|(?<!\n)-)\Z")
_CLOSING = dict(zip('(["“„«', ')]"”“»', strict=True))
_PAIRED = re.compile("|".join(rf"\{a}[^\{a}\{b}]*\{b}" for a, b in _CLOSING.items()))
_EXCLAMATION = re.compile("!+")
_NEW_CELL = re.compile(r"[\t\n|]| {2}")
_LONGEST_VALUE = 200  # In tokens.


class CandidateValue(NamedTuple):
    """Something in the text that could be a field's value."""

    tokens: range
    readings: tuple[Any, ...]  # As JSON. Several if it is ambiguous, none if it does not fit.
    mention: Mention | None = None


class Naming(NamedTuple):
    """A place where the text names one of an enum's values."""

    tokens: range
    choice: int
    source: str  # That of its `ChoicePhrase`, or "denied".


class CandidateFinder:
    def __init__(
        self, doc: Tokens, printed: Printed, profile: Profile, namings: dict[int, Naming]
    ) -> None:
        self.doc, self.printed, self.profile = doc, printed, profile
        self.namings = namings

    def is_known(self, at: int) -> bool:
        """Whether a token may stand in the field's label."""
        doc, vocabulary = self.doc, self.profile.vocabulary
        word = doc.words[at]
        if word in self.profile.label_words:
            return True
        if at in self.printed.currency_tokens or doc.words[at + 1] == "%":
            return True
        if word in weekdays() and at + 1 in self.printed.starting("date"):
            return True
        if word in self.profile.borrowed:
            if self.profile.kind == "number":  # Among other amounts, "Total due" is a balance.
                return self.printed.has_one_amount
            return doc.words[at + 1] in vocabulary  # "Invoice due date", but not "Invoice total"
        if not vocabulary.isdisjoint(words("including")):  # "Total (incl. VAT)"
            acronym = doc.text[doc.starts[at] : doc.ends[at]].isupper() and len(word) < 5
            if word in words("including") or (acronym and doc.words[at - 1] in words("including")):
                return True
        return word.startswith(self.profile.label_stems)

    def at(self, at: int, parted: bool) -> CandidateValue | None:
        """The value of the field's kind that starts at a token."""
        doc, kind = self.doc, self.profile.kind
        if kind == "choice":
            naming = self.namings.get(at)
            if not naming or naming.source == "denied":
                return None
            is_blank = naming.source == "answer" and doc.says_nothing(at)  # The "n" of "n/a".
            return None if is_blank else self.chosen(naming)
        if kind in ("identifier", "text"):
            if doc.words[at] in (":", "#", "№") or doc.says_nothing(at):
                return None
            tokens = self._code(at, parted) if kind == "identifier" else self._words(at, parted)
            return self._with_marks(tokens) if tokens else None
        mention = self.printed.starting(kind).get(at)
        if mention is None:
            return None
        value = self.mentioned(mention)
        if mention.percent:
            rest = range(value.tokens.stop, doc.around(at, Cut.SENTENCE).stop)[:4]
            if any(doc.words[i].isdigit() for i in rest):
                return None  # The rate in "VAT 20%: 128.00" is a part of the label.
        return value

    def mentioned(self, mention: Mention) -> CandidateValue:
        readings = self.printed.written(self.profile, mention)
        return CandidateValue(self.doc.tokens(mention.start, mention.end), tuple(readings), mention)

    def chosen(self, naming: Naming) -> CandidateValue:
        return CandidateValue(naming.tokens, (self.profile.choices[naming.choice],))

    def _code(self, at: int, parted: bool) -> range:
        """Characters up to a space, with a digit among them. On a form, such groups join."""
        doc, stop = self.doc, at
        if not parted and not _CODE_SIGN.search(doc.chunk(at)):
            return range(0)
        taken = self.printed.starting("number").get(at)
        if at in self.printed.currency_tokens or (taken and (taken.money or taken.decimals == 2)):
            return range(0)
        day = self.printed.starting("date").get(at)
        if day and " " in day.text:
            return range(0)
        while stop == at or (parted and not doc.cuts[stop]):
            chunk = doc.chunk(stop)
            if not _CODE_SIGN.search(chunk) or chunk.endswith(":"):
                break
            stop = doc.tokens(doc.starts[stop], doc.starts[stop] + len(chunk)).stop
        if stop == at and parted:
            return self._words(at, parted)
        return range(at, stop)

    def _words(self, at: int, parted: bool) -> range:
        """On a form, the rest of the cell. In a sentence, a run of capitalised words."""
        doc = self.doc
        if not parted:
            run = doc.capitalised(at)
            return range(0) if self.is_known(at) or doc.words[run.stop] == ":" else run
        line = range(at, doc.around(at, Cut.LINE).stop)[:_LONGEST_VALUE]
        colons = (i for i in line if doc.words[i] == ":" and doc.chunk(i).strip("*") == ":")
        colon = next(colons, None)
        # With no further label on the line, the stop in "SDN. BHD." ends nothing.
        ends = (Cut.CELL,) if colon is None else (Cut.CELL, Cut.SENTENCE)
        stop = next((i for i in line[1:] if doc.cuts[i] in ends), line.stop)
        return range(at, stop if colon is None else min(stop, colon - 1))

    def _with_marks(self, tokens: range) -> CandidateValue:
        """The tokens with the marks that belong to them: "=SUM(A1)", ".NET", "Fir (UK) S.A."."""
        doc = self.doc
        before, after = doc.gaps[tokens.start], doc.gaps[tokens.stop]
        text = doc.text[slice(*doc.span(tokens))]
        # A bracket or a quote belongs to the value if its other half is in it.
        unpaired = _PAIRED.sub("", text)
        if before[-1:] in _CLOSING and _CLOSING[before[-1]] in unpaired:
            text, unpaired = before[-1] + text, unpaired.replace(_CLOSING[before[-1]], "", 1)
        if after and after[0] in map(_CLOSING.get, unpaired):
            text += after[0]
        starts_cell = doc.words[tokens.start - 1] == ":" or _NEW_CELL.search(before)
        mark = _OPENING.search(before) if starts_cell else None
        if mark and not mark[0] == after[:1] == "'":
            text = mark[0] + text
        exclamation = _EXCLAMATION.match(after)
        if exclamation and starts_cell and self.profile.kind == "text":
            text += exclamation[0]  # A form's cell is no sentence, so it is part of "Yahoo!".
        word = doc.words[tokens[-1]]
        shortened = word.isalpha() and (len(word) == 1 or (len(word) < 5 and "." in text))
        is_listed = f"{word}." in map(str.lower, self.profile.settings.contains)
        if after.startswith(".") and (shortened or is_listed):
            text += "."
        return CandidateValue(tokens, (text,))

    def containing(self, runs: list[tuple[range, None]]) -> Iterator[CandidateValue]:
        """The names that hold one of the task file's `contains` phrases, such as "Ltd"."""
        doc = self.doc
        ends: dict[int, int] = {}
        for run, _ in runs:
            first = run.start
            for at in doc.before(run.start, Cut.LINE):
                gap = doc.text[doc.ends[at] : doc.starts[at + 1]]
                parted = doc.cuts[at + 1] in (Cut.COMMA, Cut.CELL) or gap in (" / ", " - ")
                if parted or not doc.is_capital(at):
                    break
                first = at
            if first < run.start:
                ends[first] = max(ends.get(first, 0), run.stop, doc.capitalised(run[-1]).stop)
        return (self._with_marks(range(first, stop)) for first, stop in ends.items())


def namings_of(
    doc: Tokens, profile: Profile, found: list[tuple[range, ChoicePhrase]]
) -> dict[int, Naming]:
    """By first token. Of two phrases that overlap, the first and then the longer one counts."""
    namings, reached = {}, 0
    for run, spelling in found:
        if run.start >= reached:
            naming = _with_stance(doc, profile, run, spelling)
            namings[naming.tokens.start], reached = naming, run.stop
    return namings


def _with_stance(doc: Tokens, profile: Profile, run: range, spelling: ChoicePhrase) -> Naming:
    """With `opposites`, "not urgent" names the other value."""
    choice, source, negations = spelling.choice, spelling.source, words("negations")
    if source in ("answer", "hints") or not doc.has_negation:
        return Naming(run, choice, source)
    clause = takewhile(lambda at: doc.words[at] not in words("and"), doc.before(run.start))
    near = [at for at in clause if doc.words[at] in negations]
    if not near:
        return Naming(run, choice, source)
    if doc.denial(run.start) is None and near[0] != run.start - 1:
        return Naming(run, choice, "hints")  # "I never got my invoice" may deny something else.
    names = [spelled(each) for each in profile.choices]
    opposite = profile.settings.opposites.get(names[choice])
    if opposite is None:
        return Naming(run, choice, "denied")
    return Naming(range(near[0], run.stop), names.index(spelled(opposite)), source)
