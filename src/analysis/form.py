"""Finds the loud failures whose values are all right, so that only their form is wrong.

An answer is read as a person would read it: whatever surrounds the object, whatever its keys are
called, and however a value is spelled. This uses the label, so it explains and never repairs.
"""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from ..runs.lenient_json import read_leniently
from ..schema.fields import leaves
from ..schema.spans import value_spans
from ..structure import decode
from ..values.currencies import find_currencies
from ..values.dates import find_dates
from ..values.mentions import Mention
from ..values.numbers import find_numbers
from .scoring import Scored

ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MOST_RENAMED = 50  # Keys. Pairing more by their spelling would take quadratic time.


def only_form_is_wrong(response: Scored, locale: str | None = None) -> bool:
    """True of `{"amount": "12"}` for the label `{"montant": 12}`, and not of `{"amount": 1}`."""
    if response.loud not in ("undecodable", "invalid") or not response.fields:
        return False
    label = {field.path: field.expected for field in response.fields}
    written = _written_values(response)
    if not written:
        return False
    return any(
        all(is_same_value(values.get(path), value, locale) for path, value in label.items())
        for values in _under_the_labels_keys(written, label)
    )


def _written_values(response: Scored) -> dict[str, Any]:
    if response.parseable:
        return leaves(response.answer)
    raw, values = response.row.raw or "", {}
    for path, (start, end) in value_spans(raw).items():
        try:
            values[path] = decode(raw[start:end])
        except ValueError:
            values[path] = raw[start:end]
    # Spans keep a number whole as it was copied, but they need keys in double quotes.
    return values or leaves(read_leniently(raw))


def _under_the_labels_keys(
    written: Mapping[str, Any], label: Mapping[str, Any]
) -> Iterator[Mapping[str, Any]]:
    """Each way to take the answer's own keys for the keys that it lacks: by place, or by name."""
    lacking = [path for path in label if path not in written]
    own = [path for path in written if path not in label]
    if not (lacking and own):
        # An item that the label lacks is a wrong value. A key that nobody asked for is not.
        if not any(step.isdecimal() for path in own for step in path.split(".")):
            yield written
        return
    if len(own) == len(lacking):
        yield {**written, **{path: written[key] for path, key in zip(lacking, own, strict=True)}}
    if len(own) > _MOST_RENAMED:
        return
    renamed, unused = {}, {path.casefold(): path for path in own}
    for path in lacking:
        for key in get_close_matches(path.casefold(), unused, n=1, cutoff=0.5):
            renamed[path] = written[unused.pop(key)]
    # A value that is left over could be meant for a field that is left over.
    if len(renamed) == len(lacking) or all(written[key] is None for key in unused.values()):
        yield {**written, **renamed}


def is_same_value(actual: Any, expected: Any, locale: str | None) -> bool:
    """`"12"` for 12, `Basse` for `basse`, `"null"` for null, a date or amount as it was printed."""
    if is_number(actual) and is_number(expected):
        return bool(actual == expected)
    if spelling(actual) == spelling(expected):
        return True
    if not isinstance(actual, str):
        return False
    found = mentions_like(expected, actual, locale)
    return len(found) == 1 and states(found[0], expected)


def mentions_like(value: Any, text: str, locale: str | None) -> list[Mention]:
    """The numbers, the dates or the currencies in `text`, according to what `value` is."""
    if is_number(value):
        return list(find_numbers(text, locale))
    if not isinstance(value, str):
        return []
    find = find_dates if ISO_DATE.fullmatch(value) else find_currencies
    return list(find(text, locale))


def states(mention: Mention, value: Any) -> bool:
    if is_number(value):
        return Decimal(str(value)) in mention.readings
    return value in map(str, mention.readings)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def spelling(value: Any) -> str:
    """A value's text, with no regard to its type, its case or its white space."""
    text = value if isinstance(value, str) else json.dumps(value)
    return " ".join(text.casefold().split())
