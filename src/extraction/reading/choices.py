"""What a document offers the model for each value, and what becomes of one that it does not print.

The model writes freely first. Only a value that cannot be found is asked for again, among what the
text does print, so a field that the text merely implies is never forced onto a span.
"""

import math
import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from typing import Any

from ...evidence import Reader
from ...schema.fields import Field, alternatives, choices, types_of
from ...schema.validator import identity, violations
from .shapes import Shape, spelling_of
from .spelling import Spelled

# With no examples to say that a field is copied, a printed value this likely is taken instead.
_PLAUSIBLE = 0.02
_LIKELY = 0.5
_ONLY_NULL = Shape({b"null": None})
_NOTHING = {b'""': None, b'"null"': None}
_FIGURE = re.compile(r"-?[0-9][0-9.,' ]*[0-9]")


class Choices:
    def __init__(self, reader: Reader, text: str):
        self._reader, self._text = reader, text
        self._narrowed = reader.narrowed(text)
        self.understood = reader.understood(text)
        self._shapes: dict[str, Shape] = {}
        self._copyable = spelling_of(f"{text}\n{' '.join(text.split())}")

    def shape(self, field: Field) -> Shape:
        if field.path not in self._shapes:
            self._shapes[field.path] = self._shape(field)
        return self._shapes[field.path]

    def settled(self, field: Field, first: Spelled) -> Spelled:
        """`first`, or a better founded value in its place."""
        if first.value is not None and field.enum is not None:
            return self._unless_unlikely(field, first)
        if first.value is None:
            return first
        if field.path in self._narrowed:
            return self._unless_outranked(field, first)
        copied = self._reader.copies(field.path)
        valid = not violations(field.schema, first.value)
        if valid and (copied is False or isinstance(first.value, bool)):
            return first
        if valid and (spans := self._reader.locate(self._text, field.path, first.value)):
            as_printed = [span.text for span in spans]
            return first if copied else self._in_printed_case(field, first, as_printed)
        if valid and not copied and not isinstance(first.value, str):
            return first
        rivals = [replace(first.speller, shape=s).spell() for s in self._printed_shapes(field)]
        fitting = [r for r in rivals if r and (r.value is None or self._fits(field, r.value))]
        best = max(fitting, key=_probability, default=None)
        return best if best and (copied or not valid or _probability(best) >= _PLAUSIBLE) else first

    def _unless_unlikely(self, field: Field, first: Spelled) -> Spelled:
        """A model that wants a word which is not on offer, such as "unknown", mostly means null."""
        if not may_be_absent(field) or _probability(first) >= _LIKELY:
            return first
        if self._reader.locate(self._text, field.path, first.value):
            return first
        return replace(first.speller, shape=_ONLY_NULL).spell() or first

    def _unless_outranked(self, field: Field, first: Spelled) -> Spelled:
        """A value under one of the task's cues comes first, if the model finds it plausible."""
        allowed = self._narrowed[field.path]
        cued = [value for value in self._reader.cued(self._text, field.path) if value in allowed]
        if not cued or first.value in cued:
            return first
        shape = Shape(self._literals(field, cued), among_others=True)
        rival = replace(first.speller, shape=shape).spell()
        return rival if rival and _probability(rival) >= _PLAUSIBLE else first

    def _shape(self, field: Field) -> Shape:
        if allowed := self._narrowed.get(field.path):
            return Shape(self._literals(field, allowed), among_others=field.enum is None)
        listed: list[Any] = [None] if may_be_absent(field) else []
        free: set[str] = set()
        for option in alternatives(field.schema):
            if (values := choices(option)) is None:
                free.update(types_of(option))
            else:
                listed += values
        listed += [True, False] if "boolean" in free else []
        literals = {spelling_of(value): value for value in listed}
        if may_be_absent(field) and self._reader.copies(field.path) is not False:
            literals = _NOTHING | literals if "string" in free else literals
        any_number = bool(free & {"integer", "number"})
        return Shape(self._as_printed(field) | literals, "string" in free, any_number)

    def _printed_shapes(self, field: Field) -> list[Shape]:
        """Null has a shape of its own: after an opening quote it is too late to choose it."""
        values = [value for _, value in self._reader.printed(self._text, field.path)]
        shapes = [_ONLY_NULL] if may_be_absent(field) else []
        if values:
            return [*shapes, Shape(self._literals(field, values), among_others=True)]
        if "string" in field.types and "format" not in field.schema:
            return [*shapes, Shape(copied_from=self._copyable)]
        return shapes

    def _literals(self, field: Field, values: list[Any]) -> dict[bytes, Any]:
        wanted = set(map(identity, values))
        printed = {s: v for s, v in self._as_printed(field).items() if identity(v) in wanted}
        return printed | {each: value for value in values for each in _json_spellings(value)}

    def _as_printed(self, field: Field) -> dict[bytes, Any]:
        """The printed forms that have one meaning, such as `1,250.00` and `"3 May 2024"`."""
        meanings = defaultdict(list)
        for printed, value in self._reader.printed(self._text, field.path):
            meanings[printed].append(value)
        literals = {}
        for printed, (value, *others) in meanings.items():
            if others or not self._fits(field, value):
                continue
            literals[spelling_of(printed)] = value
            if not isinstance(value, str) and _needs_translating(printed, value):
                literals[printed.encode()] = value
        return literals

    def _in_printed_case(self, field: Field, first: Spelled, printed: list[str]) -> Spelled:
        if not isinstance(first.value, str) or first.value in printed:
            return first
        same = (text for text in printed if text.casefold() == first.value.casefold())
        text = next(same, first.value)
        return replace(first, value=text) if self._fits(field, text) else first

    @staticmethod
    def _fits(field: Field, value: object) -> bool:
        return not violations(field.schema, value)


def may_be_absent(field: Field) -> bool:
    return field.nullable or not field.required


def _json_spellings(value: Any) -> list[bytes]:
    """A number may end in zeros: 6, 6.0 and 6.00."""
    if type(value) not in (int, float):
        return [spelling_of(value)]
    padded = (f"{Decimal(str(value)):.{places}f}" for places in (1, 2))
    return [spelling_of(value), *(each.encode() for each in padded if float(each) == value)]


def _needs_translating(printed: str, value: float) -> bool:
    """Whether bare digits need the text's own separators. A sign is never added for the model."""
    if not _FIGURE.fullmatch(printed) or printed.startswith("-") != (value < 0):
        return False
    return not printed.lstrip("-").isdigit()


def _probability(spelled: Spelled) -> float:
    return math.prod(spelled.chances())
