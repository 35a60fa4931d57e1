"""What a document offers the model for each value, and what becomes of one that it does not print.

The model writes freely first. A value that the text does not print, or that the task's cues rule
out, is asked for again among those that are left. No value is put in the model's mouth: if it finds
none of them plausible, its own stands for review, or gives way to null where it had to be printed.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from ...evidence import Reader
from ...schema.fields import Field, alternatives, children, choices, types_of
from ...schema.validator import identity, violations
from .allowed_values import AllowedValues, spelling_of
from .decoding import DecodedValue

# A printed value replaces the model's first choice only if the model gives it this probability.
PLAUSIBLE = 0.02
_LIKELY = 0.5
_ONLY_NULL = AllowedValues({b"null": None})
_NOTHING = {b'""': None, b'"null"': None}
_FIGURE = re.compile(r"-?[0-9][0-9.,' ]*[0-9]")


class Choices:
    def __init__(self, reader: Reader, text: str):
        self._reader, self._text = reader, text
        self._narrowed = reader.narrowed(text)
        self._shapes: dict[str, AllowedValues] = {}
        self._copyable = spelling_of(f"{text}\n{' '.join(text.split())}")

    def shape(self, field: Field) -> AllowedValues:
        if field.path not in self._shapes:
            self._shapes[field.path] = self._shape(field)
        return self._shapes[field.path]

    def goes_on(self, field: Field, taken: Sequence[Any]) -> bool | None:
        """Whether a list has another item, where the schema or the text's words settle that."""
        if len(taken) >= field.schema.get("maxItems", math.inf):
            return False
        (item,) = children(field)
        named = self._reader.named(self._text, item.path, taken)
        if named.missed:
            return True
        return False if named.possible == [] else None

    def settled(self, field: Field, first: DecodedValue, taken: Sequence[Any] = ()) -> DecodedValue:
        """`first`, or a better founded value in its place. `taken` are a list's earlier items."""
        if first.value is None:
            return self._unless_stated(field, first)
        if field.path in self._narrowed:
            return self._among_those_left(field, first)
        if self._reader.rules_out(self._text, field.path, first.value):
            cued = self._reader.cued(self._text, field.path)
            return self._among(field, first, cued) or self._null_instead(field, first)
        possible = self._reader.named(self._text, field.path, taken).possible
        if possible is not None and first.value not in possible:
            if may_be_absent(field):
                return self._null_instead(field, first)
            return self._among(field, first, possible) or first
        spans = self._reader.locate(self._text, field.path, first.value)
        must_be_printed = self._reader.must_be_printed(field.path)
        if field.enum is not None:
            # A model that wants a word which is not on offer, such as "unknown", mostly means null.
            doubtful = _probability(first) < _LIKELY or must_be_printed
            return self._null_instead(field, first) if doubtful and not spans else first
        copied = self._reader.copies(field.path)
        valid = not violations(field.schema, first.value)
        if valid and (copied is False or isinstance(first.value, bool)):
            return first
        if valid and spans:
            as_printed = [span.text for span in spans]
            found = first if copied else self._in_printed_case(field, first, as_printed)
            return self._from_usual_line(field, first) or found
        if valid and not (copied or must_be_printed or isinstance(first.value, str)):
            return first  # It may have been worked out, as a date is from "next Friday".
        best = self._best_of(field, first, self._printed_shapes(field))
        if best and (_probability(best) >= PLAUSIBLE or not valid):
            return best
        return self._null_instead(field, first) if must_be_printed else first

    def _from_usual_line(self, field: Field, first: DecodedValue) -> DecodedValue | None:
        """Where the examples veto a value's place, the model is asked again, on their line."""
        usual = self._reader.usual_line(self._text, field.path, first.value)
        if not usual or first.value in self._reader.cued(self._text, field.path):
            return None
        line, odds = usual
        printed = self._reader.printed(self._text, field.path)
        if printed:
            forms = {form for form, _ in self._reader.printed(line, field.path)}
            best = self._among(field, first, [value for form, value in printed if form in forms])
        else:
            best = self._best_of(field, first, [AllowedValues(copied_from=spelling_of(line))])
        # The examples' odds on their line must outweigh the model's own preference.
        least = max(PLAUSIBLE, _probability(first) / odds)
        return best if best and _probability(best) >= least else None

    def _unless_stated(self, field: Field, null: DecodedValue) -> DecodedValue:
        """Where cues or examples veto a null, the model is asked again. It may hold to its null."""
        if field.path in self._narrowed:
            stated = self._reader.stated(self._text, field.path)
            values = stated if len(stated) == 1 else []
        else:
            values = list(self._reader.named(self._text, field.path).missed)
        return self._among(field, null, values) or null

    def _among_those_left(self, field: Field, first: DecodedValue) -> DecodedValue:
        """Of the values that the cues leave, those that stand under a cue are tried first."""
        left = self._narrowed[field.path]
        cued = [value for value in self._reader.cued(self._text, field.path) if value in left]
        stated = [value for value in left if value is not None]
        for values in (cued, stated):
            if first.value in values:
                return first
            best = self._among(field, first, values)
            if best:
                return best
        return self._null_instead(field, first)

    def _among(self, field: Field, first: DecodedValue, values: list[Any]) -> DecodedValue | None:
        """The one of `values` that the model takes when it is asked again, if any is plausible."""
        shape = AllowedValues(self._literals(field, values), among_others=field.enum is None)
        best = self._best_of(field, first, [shape]) if values else None
        return best if best and _probability(best) >= PLAUSIBLE else None

    def _best_of(
        self, field: Field, first: DecodedValue, shapes: list[AllowedValues]
    ) -> DecodedValue | None:
        """What the model finds likeliest when it is asked again, under each of `shapes`."""
        again = filter(
            None, (replace(first.decoder, shape=shape).decode_value() for shape in shapes)
        )
        fitting = [each for each in again if each.value is None or self._fits(field, each.value)]
        return max(fitting, key=_probability, default=None)

    def _null_instead(self, field: Field, first: DecodedValue) -> DecodedValue:
        """Null where it is allowed, with the model's own probability for it, however low."""
        null = self._best_of(field, first, [_ONLY_NULL]) if may_be_absent(field) else None
        return null or first

    def _shape(self, field: Field) -> AllowedValues:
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
        return AllowedValues(self._as_printed(field) | literals, "string" in free, any_number)

    def _printed_shapes(self, field: Field) -> list[AllowedValues]:
        """Null has a shape of its own: after an opening quote it is too late to choose it."""
        values = [value for _, value in self._reader.printed(self._text, field.path)]
        shapes = [_ONLY_NULL] if may_be_absent(field) else []
        if values:
            return [*shapes, AllowedValues(self._literals(field, values), among_others=True)]
        if "string" in field.types and "format" not in field.schema:
            return [*shapes, AllowedValues(copied_from=self._copyable)]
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

    def _in_printed_case(
        self, field: Field, first: DecodedValue, printed: list[str]
    ) -> DecodedValue:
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


def _probability(decoded: DecodedValue) -> float:
    return math.prod(decoded.chances())
