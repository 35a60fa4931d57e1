"""What kind of mistake a wrong field is, by rules that hold for any task."""

import json
import re
from datetime import date
from decimal import Decimal
from typing import Any

from ..schema.fields import FieldIndex, fields_of, leaves
from ..tasks.contract import comparable
from ..tasks.task import Task
from ..values.currencies import find_currencies
from ..values.dates import find_dates
from ..values.numbers import find_numbers
from .scoring import FieldResult, Scored, top_shape

# The first that applies names the mistake.
KINDS = {
    "left_out": "key left out",
    "null_where_stated": "null where stated",
    "wrong_form": "right value, wrong form",
    "impossible_date": "impossible date",
    "cut_at_separator": "cut at a separator",
    "other_value_in_text": "another value from the same text",
    "copied_from_example": "copied from a prompt example",
    "invented": "invented where absent",
    "other": "other",
}
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_GROUPED = re.compile(r"[0-9]+(?:[ ,.'’\u00a0\u202f\u2009][0-9]+)++")
_NOT_DIGITS = re.compile(r"[^0-9]")


class Kinds:
    def __init__(self, task: Task):
        self._task = task
        self._fields, self._shape = FieldIndex(fields_of(task.schema)), top_shape(task)
        self._in_examples = {
            (field.path, comparable(value))
            for example in task.shown_examples
            for path, value in leaves(example.values).items()
            if (field := self._fields.at(path))
        }

    def of(self, response: Scored) -> dict[str, str]:
        """A key of KINDS by path. An unreadable answer has no fields; a bare row has no text."""
        if response.document is None or not isinstance(response.answer, self._shape):
            return {}
        return {field.path: self._kind(field, response.document.text) for field in response.wrong}

    def _kind(self, field: FieldResult, text: str) -> str:
        actual, expected = field.actual, field.expected
        if not field.given:
            return "left_out"
        if actual is None and expected is not None:
            return "null_where_stated"
        if self._same_but_for_form(actual, expected):
            return "wrong_form"
        if is_impossible_date(actual):
            return "impossible_date"
        if _is_cut(actual, expected, text):
            return "cut_at_separator"
        if self._occurs(actual, text):
            return "other_value_in_text"
        if self._from_example(field):
            return "copied_from_example"
        return "invented" if expected is None else "other"

    def _same_but_for_form(self, actual: Any, expected: Any) -> bool:
        """`"12"` for 12, `Basse` for `basse`, `"null"` for null, a date as it was printed."""
        if _is_number(actual) and _is_number(expected):
            return bool(actual == expected)
        if _spelling(actual) == _spelling(expected):
            return True
        printed = isinstance(actual, str) and expected is not None
        return printed and self._is_read_in(expected, actual)

    def _occurs(self, value: Any, text: str) -> bool:
        if isinstance(value, str) and value.strip():
            whole = rf"(?<!\w){re.escape(_spelling(value))}(?!\w)"
            if re.search(whole, _spelling(text)):
                return True
        return self._is_read_in(value, text)

    def _is_read_in(self, value: Any, text: str) -> bool:
        """Whether `text` prints this number, date or currency, in whatever form."""
        locale = self._task.locale
        if _is_number(value):
            return any(Decimal(str(value)) in m.readings for m in find_numbers(text, locale))
        if not isinstance(value, str):
            return False
        find = find_dates if _ISO_DATE.fullmatch(value) else find_currencies
        return any(value in map(str, mention.readings) for mention in find(text, locale))

    def _from_example(self, wrong: FieldResult) -> bool:
        field = self._fields.at(wrong.path)
        # One of a few choices matches an example by chance; that shows no copying.
        if field is None or field.enum is not None or isinstance(wrong.actual, bool):
            return False
        return (field.path, comparable(wrong.actual)) in self._in_examples


def is_impossible_date(value: Any) -> bool:
    """Shaped like a date, and in no calendar."""
    if not isinstance(value, str) or not _ISO_DATE.fullmatch(value):
        return False
    try:
        date.fromisoformat(value)
    except ValueError:
        return True
    return False


def _is_cut(actual: Any, expected: Any, text: str) -> bool:
    """Whether `actual` is the right value as printed, up to one of its separators."""
    if isinstance(actual, str) and isinstance(expected, str):
        whole = bool(actual) and expected.startswith(actual)
        return whole and not expected[len(actual) : len(actual) + 1].isalnum()
    if not _is_number(actual) or not _is_number(expected) or actual != int(actual):
        return False
    digits = _NOT_DIGITS.sub("", f"{Decimal(str(expected)):f}").strip("0")
    for printed in _GROUPED.findall(text):
        groups = _NOT_DIGITS.split(printed)
        starts = ("".join(groups[:count]) for count in range(1, len(groups)))
        if "".join(groups).strip("0") == digits and str(abs(int(actual))) in starts:
            return True
    return False


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _spelling(value: Any) -> str:
    return " ".join((value if isinstance(value, str) else json.dumps(value)).casefold().split())
