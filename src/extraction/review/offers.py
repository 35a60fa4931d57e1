"""The values that the review page offers for a field: rivals, and what was selected or typed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...evidence import Reader
from ...plumbing.errors import InputError
from ...plumbing.parsing import parse_json, shown
from ...schema.validator import identity
from .draft import impossible_date, refusal
from .outline import MISSING, Part

MOST_OFFERED = 9  # One for each digit key.
_LONGEST_READ = 2000  # Characters typed. No number or date is longer, and reading takes time.


class Offer(NamedTuple):
    value: Any
    place: list[int] | None = None
    source: str = ""


class Offers:
    """Everything that is offered fits the part's schema. `near` is where its item stands."""

    def __init__(self, reader: Reader, text: str, part: Part, near: int = 0):
        self._reader, self._text, self._part, self._near = reader, text, part, near
        field = part.shape.field if part.shape else None
        self._types = field.types if field else frozenset()
        self._schema = field.schema if field else {}
        self._choices: Sequence[Any] = (field and field.enum) or ()
        if self._types == {"boolean"}:
            self._choices = self._choices or (True, False)

    def places(self, value: Any) -> list[list[int]]:
        """Where the text prints `value`."""
        if value is MISSING or isinstance(value, dict | list | None):
            return []
        return [[s.start, s.end] for s in self._reader.locate(self._text, self._part.path, value)]

    def rivals(
        self, doubted: list[int] | None, other_readings: Iterable[str], taken: Iterable[Any]
    ) -> list[Offer]:
        """The likeliest first, without the `taken`. A few choices keep their order and numbers."""
        part, offers = self._part, []
        if part.changed and part.model_value is not MISSING:
            offers.append(Offer(part.model_value, source="the model's answer"))
        for spelled in other_readings:
            with suppress(InputError):
                read = self._literal(spelled) or self.typed(spelled)
                offers += (Offer(each.value, source="the other reading") for each in read)
        if doubted:
            with suppress(InputError):
                offers += self.selected(*doubted)
        offers += self._printed(doubted[0] if doubted else self._near)
        offers = self._fitting([*offers, *map(Offer, self._choices)])
        if 0 < len(self._choices) <= MOST_OFFERED:
            order = [identity(each) for each in (*self._choices, None)]
            offers.sort(key=lambda offer: order.index(identity(offer.value)))
            return list(map(self._placed, offers[:MOST_OFFERED]))
        gone = set(map(identity, taken))
        offers = [offer for offer in offers if identity(offer.value) not in gone][:MOST_OFFERED]
        # Those with nothing to speak for them are numbered as the text has them.
        return sorted(map(self._placed, offers), key=lambda o: [] if o.source else o.place or [])

    def _printed(self, near: int) -> Iterator[Offer]:
        found = self._reader.mentioned(self._text, self._part.path)
        # In a list every row stands under the label, so only nearness tells them apart.
        in_list = self._part.slot != self._part.keys
        by_nearness = sorted(found, key=lambda each: abs(each.span.start - near))
        under_label = [each for each in (by_nearness if in_list else found) if each.labelled]
        others = [each for each in by_nearness if not each.labelled]
        for span, readings, labelled in under_label + others:
            source = "by its label" if labelled else ""
            yield from (Offer(value, [span.start, span.end], source) for value in readings)
        yield from (Offer(value) for _, value in self._reader.printed(self._text, self._part.path))

    def selected(self, start: int, end: int) -> list[Offer]:
        """A number or date is read whole and in its context, however much of it was selected."""
        if not 0 <= start < end <= len(self._text) or self._text[start:end].isspace():
            raise InputError("select some of the text")
        words = self._text[start:end]
        start, end = start + len(words) - len(words.lstrip()), start + len(words.rstrip())
        offers = [Offer(" ".join(words.split()), [start, end])]
        if self._reader.normalises(self._part.path):
            read = [
                Offer(value, [span.start, span.end])
                for span, readings, _ in self._reader.mentioned(self._text, self._part.path)
                if span.start < end and start < span.end
                for value in readings
            ]
            offers = (
                read or [each._replace(place=[start, end]) for each in self._read(words)] or offers
            )
        return self._required(offers, words)

    def typed(self, words: str) -> list[Offer]:
        """More than one where `words` can be read in several ways: none is guessed."""
        words = words.strip()
        if not words:
            raise InputError("type a value")
        as_text, literal = [Offer(words)], self._literal(words)
        if self._choices:
            offers = self._named(words) or self._read(words) or literal
        elif "string" in self._types and not refusal(self._part, words, self._text):
            read = [] if self._schema.keys() & {"format", "pattern"} else self._read(words)
            offers = [*read, *(literal if len(self._types) > 1 else ()), *as_text]
        elif impossible_date(words, self._text):
            offers = as_text  # To be refused, and not read with its month and day swapped.
        else:
            offers = [*self._read(words), *literal]
        return list(map(self._placed, self._required(offers or as_text, words)))

    def _named(self, words: str) -> list[Offer]:
        """The choice of that name, or else those whose names start so."""
        names = [(shown(each).strip('"').casefold(), each) for each in self._choices]
        whole = [Offer(each) for name, each in names if name == words.casefold()]
        return whole or [Offer(each) for name, each in names if name.startswith(words.casefold())]

    def _read(self, words: str) -> list[Offer]:
        """As the value readers take `words`, if they leave no digit of it unread."""
        if len(words) > _LONGEST_READ or not self._reader.normalises(self._part.path):
            return []
        return [
            Offer(value)
            for span, readings, _ in self._reader.mentioned(words, self._part.path)
            for value in readings
            if not re.search(r"\d", words[: span.start] + words[span.end :])
            or self._schema.get("format") == "date-time"  # Its time is a mention of its own.
        ]

    def _literal(self, words: str) -> list[Offer]:
        with suppress(InputError):
            return [Offer(parse_json(words, "the value"))]
        return []

    def _fitting(self, offers: Iterable[Offer]) -> list[Offer]:
        distinct: dict[Any, Offer] = {}
        for offer in offers:
            first = distinct.setdefault(identity(offer.value), offer)
            distinct[identity(offer.value)] = Offer(
                first.value, first.place or offer.place, first.source or offer.source
            )
        return [
            offer for offer in distinct.values() if not refusal(self._part, offer.value, self._text)
        ]

    def _required(self, offers: list[Offer], words: str) -> list[Offer]:
        fitting = self._fitting(offers)
        if not fitting:
            why = refusal(self._part, offers[0].value, self._text)
            raise InputError(why or f"{shown(words)} does not fit")
        return fitting[:MOST_OFFERED]

    def _placed(self, offer: Offer) -> Offer:
        places = [offer.place] if offer.place else self.places(offer.value)
        if self._near:
            places = nearest_first(self._text, places, self._near)
        return offer._replace(place=next(iter(places), None))


def nearest_first(text: str, places: list[list[int]], offset: int) -> list[list[int]]:
    """By lines, and then by characters."""

    def distance(place: list[int]) -> tuple[int, int]:
        start, end = sorted((place[0], offset))
        return text.count("\n", start, end), end - start

    return sorted(places, key=distance)
