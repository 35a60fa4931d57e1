"""What kind of mistake a wrong field is, by rules that hold for any task."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from ..schema.fields import FieldIndex, fields_of, leaves
from ..tasks.contract import comparable
from ..tasks.task import Task
from .form import ISO_DATE, is_number, is_same_value, mentions_like, spelling, states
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
_GROUPED = re.compile(r"[0-9]+(?:[ ,.'’\u00a0\u202f\u2009][0-9]+)++")
_NOT_DIGITS = re.compile(r"[^0-9]")


class Kinds:
    def __init__(self, task: Task):
        self._task = task
        self._fields, self._shape = FieldIndex(fields_of(task.schema)), top_shape(task)
        self._in_examples = set()
        for example in task.shown_examples:
            for path, value in leaves(example.values).items():
                field = self._fields.at(path)
                if field:
                    self._in_examples.add((field.path, comparable(value)))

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
        if is_same_value(actual, expected, self._task.locale):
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

    def _occurs(self, value: Any, text: str) -> bool:
        if isinstance(value, str) and value.strip():
            whole = rf"(?<!\w){re.escape(spelling(value))}(?!\w)"
            if re.search(whole, spelling(text)):
                return True
        return any(states(each, value) for each in mentions_like(value, text, self._task.locale))

    def _from_example(self, wrong: FieldResult) -> bool:
        field = self._fields.at(wrong.path)
        # One of a few choices matches an example by chance; that shows no copying.
        if field is None or field.enum is not None or isinstance(wrong.actual, bool):
            return False
        return (field.path, comparable(wrong.actual)) in self._in_examples


def is_impossible_date(value: Any) -> bool:
    """Shaped like a date, and in no calendar."""
    if not isinstance(value, str) or not ISO_DATE.fullmatch(value):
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
    if not is_number(actual) or not is_number(expected) or actual != int(actual):
        return False
    digits = _NOT_DIGITS.sub("", f"{Decimal(str(expected)):f}").strip("0")
    for printed in _GROUPED.findall(text):
        groups = _NOT_DIGITS.split(printed)
        starts = ("".join(groups[:count]) for count in range(1, len(groups)))
        if "".join(groups).strip("0") == digits and str(abs(int(actual))) in starts:
            return True
    return False
