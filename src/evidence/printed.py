"""Indexes the values written in one document, and lists those that each field could hold."""

import re
from dataclasses import dataclass, replace
from datetime import date, time
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any

from ..schema.validator import violations
from ..values.currencies import find_currencies
from ..values.date_shapes import RECENT_YEARS
from ..values.dates import find_dates, in_either_century
from ..values.locales import Locale
from ..values.mentions import Mention
from ..values.partial_dates import PartialDate, find_partial_dates
from ..values.times import find_times
from .numbers import in_whole_numbers, is_amount, numbers_in, readings_of
from .profiles import Profile
from .tokens import Cut, Tokens
from .wrapped import WrappedCells

_CHUNK = re.compile(r"[^\s<>\"|;]{1,200}")
_EDGES = ".,:!?()[]'“”«»#"
_MOST_CHUNKS = 9  # An IBAN is printed in up to nine groups.
_UNSPACED = re.compile(r"\S+")


@dataclass(frozen=True)
class Notation:
    """How a task's documents write numbers and dates."""

    locale: Locale
    marks: dict[str, str]  # Whether "." and "," are "grouping" or "decimal" in "25.000".
    years: dict[str, range]  # By a field's path, the years that its examples span.


class Printed:
    def __init__(self, doc: Tokens, notation: Notation) -> None:
        self._doc, self._notation = doc, notation
        self._listed: dict[Any, list[tuple[str, Any]]] = {}
        self._starting: dict[str, dict[int, Mention]] = {}

    def of_kind(self, kind: str) -> list[Mention]:
        if kind == "date":
            return sorted([*self.dates, *self.partial_dates], key=lambda each: each.start)
        if kind == "number":
            return self.numbers
        if kind == "time":
            return self.times
        return self.currencies if kind == "currency" else []

    def starting(self, kind: str) -> dict[int, Mention]:
        """The mentions of a kind, by their first token."""
        if kind not in self._starting:
            tokens, mentions = self._doc.tokens, self.of_kind(kind)
            self._starting[kind] = {tokens(m.start, m.end).start: m for m in mentions if not m.weak}
        return self._starting[kind]

    @cached_property
    def numbers(self) -> list[Mention]:
        notation = self._notation
        return numbers_in(self._doc.text, notation.locale, notation.marks)

    @cached_property
    def by_size(self) -> dict[Decimal, list[Mention]]:
        """The numbers under every size that they have, with their scale and without it."""
        found: dict[Decimal, list[Mention]] = {}
        for number in self.numbers:
            for size in {abs(each) for each in (*readings_of(number), *number.bare)}:
                found.setdefault(size, []).append(number)
        return found

    @cached_property
    def has_one_amount(self) -> bool:
        return len({number.readings for number in self.numbers if is_amount(number)}) == 1

    @cached_property
    def dates(self) -> list[Mention]:
        locale = self._notation.locale
        said = [order for order in ("dmy", "mdy") if self._doc.find_listed(order)]
        if said and said != [locale.order]:  # The text and the locale disagree.
            locale = replace(locale, order=None)
        return find_dates(self._doc.text, locale)

    @cached_property
    def partial_dates(self) -> list[Mention]:
        return find_partial_dates(self._doc.text)

    @cached_property
    def times(self) -> list[Mention]:
        return find_times(self._doc.text)

    @cached_property
    def currencies(self) -> list[Mention]:
        return find_currencies(self._doc.text, self._notation.locale)

    @cached_property
    def currency_tokens(self) -> frozenset[int]:
        return frozenset(at for m in self.currencies for at in self._doc.tokens(m.start, m.end))

    @cached_property
    def date_tokens(self) -> frozenset[int]:
        return frozenset(at for m in self.dates for at in self._doc.tokens(m.start, m.end))

    @cached_property
    def number_spans(self) -> frozenset[tuple[int, int]]:
        return frozenset((number.start, number.end) for number in self.numbers)

    def has_amount_in(self, run: range) -> bool:
        numbers = self.starting("number")
        return any(is_amount(numbers[at]) for at in run if at in numbers)

    def form(self, profile: Profile) -> tuple[str, range | None]:
        """The same for all fields that read and write the text's values alike."""
        return profile.form, self._notation.years.get(profile.path)

    def follows_label(self, at: int) -> bool:
        """Whether a value comes right after a colon or starts a cell, but for its currency."""
        doc = self._doc
        if at - 1 in self.currency_tokens and not doc.cuts[at]:
            at -= 1
        return doc.cuts[at] == Cut.CELL or doc.words[at - 1] == ":"

    @cached_property
    def squeezed(self) -> tuple[str, list[int]]:
        """The folded text with no white space, and the offset of each character that is left."""
        folded = self._doc.source.folded
        runs = (range(*found.span()) for found in _UNSPACED.finditer(folded))
        return "".join(folded.split()), list(chain.from_iterable(runs))

    @cached_property
    def wrapped(self) -> WrappedCells:
        return WrappedCells(self._doc.source)

    def values(self, profile: Profile) -> list[tuple[str, Any]]:
        """What the text prints that the field could hold, each with its value."""
        form = self.form(profile)
        if form not in self._listed:
            self._listed[form] = self._list(profile) if profile.has_form else []
        return list(self._listed[form])

    def _list(self, profile: Profile) -> list[tuple[str, Any]]:
        schema = profile.field.schema
        if profile.kind == "identifier" and ("format" in schema or "pattern" in schema):
            spaced = re.search(r" |\\s", schema.get("pattern", ""))
            pairs = [(each, each) for each in self._chunks(_MOST_CHUNKS if spaced else 1)]
        else:
            mentions = self.of_kind(profile.kind)
            pairs = [(m.text, value) for m in mentions for value in self.written(profile, m)]
        return [pair for pair in dict.fromkeys(pairs) if not violations(schema, pair[1])]

    def _chunks(self, longest: int) -> list[str]:
        """Every run of up to `longest` space-parted groups on a line, with and without a label."""
        text, pieces = self._doc.text, []
        spans = [found.span() for found in _CHUNK.finditer(text)]
        for number, (start, _) in enumerate(spans):
            for _, end in spans[number : number + longest]:
                run = text[start:end]
                if "\n" not in run:
                    pieces += [run.strip(_EDGES), run.partition(":")[2].strip(_EDGES)]
        return [piece for piece in pieces if piece]

    def written(self, profile: Profile, mention: Mention) -> list[Any]:
        """Each reading of a mention, as the field's JSON has it."""
        schema = profile.field.schema
        if profile.kind == "currency":
            allowed = {str(each).upper(): each for each in profile.choices or mention.readings}
            return [allowed[code] for code in mention.readings if code in allowed]
        if profile.kind == "number":
            if "string" in profile.field.types:
                return [mention.text]
            if profile.field.types == {"integer"}:
                mention = in_whole_numbers(mention)
            return [int(n) if n == n.to_integral_value() else float(n) for n in mention.readings]
        if "verbatim" in profile.says and not ("format" in schema or "pattern" in schema):
            return [mention.text]
        if profile.kind == "time":
            spec = "seconds" if schema.get("format") == "time" else "minutes"
            return [each.isoformat(spec) for each in mention.readings]
        days = [day.isoformat() for day in self.days(profile, mention)]
        if schema.get("format") != "date-time":
            return days
        clocks: list[time] = [each for found in self.times for each in found.readings]
        return [f"{day}T{clock.isoformat()}" for day in days for clock in clocks[:_MOST_CHUNKS]]

    def days(self, profile: Profile, mention: Mention) -> list[date]:
        """The days that a printed date may mean for a field.

        "25/12/18" is in 2018 for `due_date`, and in 2018 or 1918 for `birth_date`.
        """
        if not isinstance(mention.readings[0], date):
            return [day for each in mention.readings for day in self._completed(profile, each)]
        if not mention.short_year:
            return list(mention.readings)
        either = in_either_century(mention.readings)
        taught = self._notation.years.get(profile.path, range(0))
        has_old_examples = bool(taught) and taught.start < RECENT_YEARS.start
        if profile.is_recent and not has_old_examples:
            return list(mention.readings)
        # The examples settle the century, and never the order of day and month.
        in_examples = [day for day in either if day.year in taught]
        settled = {(day.month, day.day) for day in in_examples}
        return in_examples + [day for day in either if (day.month, day.day) not in settled]

    def first_days(self, profile: Profile) -> list[date]:
        """The text's first whole date, from which "tomorrow" and "Nov 28" are counted."""
        return self.days(profile, self.dates[0]) if self.dates else []

    def _completed(self, profile: Profile, reading: PartialDate) -> list[date]:
        """The days that "Nov 28" or "the 13th" may be, the nearest first."""
        anchors = self.first_days(profile)
        years = [anchor.year + step for anchor in anchors for step in (0, 1, -1)]
        if reading.year:
            years = [reading.year]
        months = [reading.month] if reading.month else range(1, 13)
        found = []
        for year in dict.fromkeys(years):
            for month in months:
                try:
                    found.append(date(year, month, reading.day))
                except ValueError:
                    continue
        if reading.year:
            return found
        within = 366 if reading.month else 62
        gaps = {day: min(abs((day - anchor).days) for anchor in anchors) for day in found}
        return sorted((day for day in found if gaps[day] < within), key=gaps.__getitem__)
