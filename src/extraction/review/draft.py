"""One document as it stands: the model's answer, a person's decisions, and what is left open."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from ...documents.corrections_log import Decided, DocumentDecisions
from ...plumbing.errors import InputError
from ...schema.fields import ANY_ITEM
from ...schema.validator import identity, violations
from ...tasks.contract import complaint, is_valid
from ...tasks.task import Task
from .outline import MISSING, Keys, Outline, Part, is_within, kind_of, path_of, value_at, with_value

NO_ANSWER, DRAWN, UNDECIDED = "no_answer", "spot_check", "undecided"
WAS_DISMISSED, HELD_BACK = "was_dismissed", "held_back"
_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")


def is_finished(task: Task, outline: Outline, correction: DocumentDecisions | None) -> bool:
    """A change of schema opens a document again if its values no longer answer it."""
    if not (correction and correction.finished):
        return False
    answered = correction.dismisses or is_valid(task, correction.values)
    return answered and correction.fields == outline.fields_digest


class Draft:
    """`result` is the model's row. In a document that was `drawn`, every part must be decided.

    A decision gives a new DocumentDecisions, and leaves the draft as it is.
    """

    def __init__(
        self,
        task: Task,
        outline: Outline,
        text: str,
        result: dict[str, Any],
        correction: DocumentDecisions | None,
        drawn: bool = False,
    ):
        self._task, self.outline, self.result, self.drawn = task, outline, result, drawn
        self.text, self.begun = text, correction is not None
        closed = is_finished(task, outline, correction)
        self._was_dismissed = correction is not None and correction.dismisses
        self.dismissed = closed and self._was_dismissed
        self.finished = closed and not self.dismissed
        self.values = outline.container(result["values"])
        self._unanswered = self.values is not result["values"]
        self.decided: Decided = {}
        if correction and not correction.dismisses:
            self._adopt(correction)
        self.parts = outline.parts(self.values, result["values"])
        if self.finished:
            # A later reading may doubt or change what the person has already signed for.
            doubted = [path for path, part in self.parts.items() if self._doubt(part)]
            self.decided = dict.fromkeys(doubted) | self.decided

    def _adopt(self, correction: DocumentDecisions) -> None:
        theirs = self.outline.container(correction.values)
        same_answer = identity(correction.model) == identity(self.result["values"])
        if self.finished or (same_answer and correction.fields == self.outline.fields_digest):
            self.values, self.decided = theirs, correction.decided
            return
        for path, part in self.outline.parts(theirs, None).items():
            signed_for = correction.finished and part.is_question and part.value is not MISSING
            if part.shape and (path in correction.decided or signed_for):
                self.values = with_value(self.values, part.slot, value_at(theirs, part.slot))
                self.decided[path] = correction.decided.get(path)

    @cached_property
    def problems(self) -> dict[str, str]:
        """By path, how the values break the schema or the calendar."""
        found = {path: impossible_date(part.value, self.text) for path, part in self.parts.items()}
        for each in reversed(violations(self._task.schema, self.values)):
            found[each.path] = each.message
        return {path: problem for path, problem in found.items() if problem}

    @cached_property
    def open(self) -> dict[str, str]:
        """By path, the reason why a person is still to decide."""
        reasons = {path: self._why_open(part) for path, part in self.parts.items()}
        return {path: reason for path, reason in reasons.items() if reason}

    @property
    def is_cleared(self) -> bool:
        return self.dismissed or (self.finished and not self.open)

    @property
    def status(self) -> str:
        if self.is_cleared:
            return "dismissed" if self.dismissed else "checked"
        if self.drawn:
            return "drawn"
        verdict: str = self.result["verdict"]
        return "review" if verdict == "accept" and self.begun else verdict

    def _why_open(self, part: Part) -> str | None:
        if not part.is_question:
            return None
        if part.path in self.problems:
            if part.value in (MISSING, None) and (part.model_path is None or self._unanswered):
                return self._doubt(part)
            return "missing_key" if part.value is MISSING else "breaks_schema"
        if part.path in self.decided:
            return None
        return self._doubt(part) or self._why_all_are_open

    @cached_property
    def _why_all_are_open(self) -> str | None:
        if self.drawn:
            return DRAWN
        if self._was_dismissed:
            return WAS_DISMISSED
        doubts = self.result.get("doubts", ())
        is_general = any(each.partition(": ")[0] not in self.result["fields"] for each in doubts)
        return HELD_BACK if is_general and not self.finished else None

    def _doubt(self, part: Part) -> str | None:
        if not part.is_question:
            return None
        if self._unanswered:
            return NO_ANSWER
        if part.changed or part.model_path is None:
            return UNDECIDED
        checks = self.result["fields"]
        paths = [part.model_path]
        if part.vacant or (part.kind == "list" and part.value in (MISSING, None, [])):
            paths = [path for path in checks if is_within(path, part.model_path)]
        for path in paths:
            if path in checks and not checks[path]["passed"]:
                return str(checks[path]["reason"])
        held_back = (d.startswith(f"{part.model_path}: ") for d in self.result.get("doubts", ()))
        return "improbable" if any(held_back) else None

    def part(self, path: str) -> Part:
        if path not in self.parts:
            raise InputError(f"this document has no field {path!r}")
        return self.parts[path]

    def confirm(self, path: str, place: list[int] | None = None) -> DocumentDecisions:
        part = self.part(path)
        if part.value is MISSING:
            return self.clear(path)
        if path in self.problems:
            raise InputError(self.problems[path])
        return self._after(self.values, self.decided | {path: place})

    def set(self, path: str, value: Any, place: list[int] | None = None) -> DocumentDecisions:
        part = self.part(path)
        self._refuse_unfit(part, value)
        values = with_value(self.values, part.keys, value)
        decided = {p: at for p, at in self.decided.items() if not is_within(p, path)}
        for inner, each in self.outline.parts(values, None).items():
            if is_within(inner, path) and each.is_question:
                decided[inner] = None
        return self._after(values, decided | {path: place})

    def clear(self, path: str) -> DocumentDecisions:
        """Say that the text has no value: by null, or else in the way that the schema allows."""
        part = self.part(path)
        if not may_be_nothing(part):
            raise InputError("the schema needs a value here, and does not allow null")
        return self.set(path, _nothing(part))

    def add(
        self, path: str, value: Any = MISSING, place: list[int] | None = None
    ) -> DocumentDecisions:
        """A further item at the end of the list at `path`. With no value, it is left open."""
        return self._with_item(self.next_item(path), value, place)

    def insert(self, path: str) -> DocumentDecisions:
        """A new item, left open, just before the list item at `path`."""
        keys = self._item(path).keys
        return self._with_item(self.next_item(path_of(keys[:-1]))._replace(keys=keys), MISSING)

    def _with_item(
        self, item: Part, value: Any, place: list[int] | None = None
    ) -> DocumentDecisions:
        self._refuse_unfit(item, value)
        outer, number = self.part(path_of(item.keys[:-1])), int(item.keys[-1])
        decided = self._renumbered(item.keys, +1) | {outer.path: None}
        limits = ["maxItems"]
        if value is MISSING:
            value = _blank(item)
        else:
            decided[item.path] = place
            limits.append("uniqueItems")
        items = outer.value if isinstance(outer.value, list) else []
        values = with_value(self.values, outer.keys, [*items[:number], value, *items[number:]])
        for each in violations(self._task.schema, values):
            if each.path == outer.path and each.keyword in limits:
                raise InputError(each.message)
        return self._after(values, decided)

    def _refuse_unfit(self, part: Part, value: Any) -> None:
        problem = None if value is MISSING else refusal(part, value, self.text)
        if problem:
            raise InputError(problem)

    def next_item(self, path: str) -> Part:
        part = self.part(path)
        if part.kind != "list" or not part.shape:
            raise InputError("only a list takes another item")
        shape = part.shape.members[ANY_ITEM]
        count = len(part.value) if isinstance(part.value, list) else 0
        return Part(
            (*part.keys, count), shape, kind_of(shape, MISSING), MISSING, None, MISSING, False
        )

    def remove(self, path: str) -> DocumentDecisions:
        """Take out the list item at `path`."""
        keys = self._item(path).keys
        decided = self._renumbered(keys, -1) | {path_of(keys[:-1]): None}
        return self._after(with_value(self.values, keys, MISSING), decided)

    def _item(self, path: str) -> Part:
        part = self.part(path)
        if not part.keys or self.part(path_of(part.keys[:-1])).kind != "list":
            raise InputError("only an item of a list can be removed, or have one put before it")
        return part

    def _renumbered(self, item: Keys, step: int) -> Decided:
        """The decisions once an item has been put in (+1) or taken out (-1) at this place."""
        depth = len(item) - 1
        decided: Decided = {}
        for path, place in self.decided.items():
            if path not in self.parts or (step < 0 and is_within(path, path_of(item))):
                continue
            keys = list(self.parts[path].keys)
            in_list = len(keys) > depth and tuple(keys[:depth]) == item[:depth]
            if in_list and int(keys[depth]) >= int(item[depth]):
                keys[depth] = int(keys[depth]) + step
            decided[path_of(tuple(keys))] = place
        return decided

    def finish(self, places: Mapping[str, list[int] | None] | None = None) -> DocumentDecisions:
        """Confirm whatever is still open, at its `places`, and sign for the whole document."""
        values = self.values
        for part in map(self.part, self.open):
            if part.value is MISSING:
                values = with_value(values, part.keys, _nothing(part))
            elif impossible_date(part.value, self.text):
                raise InputError(f"{part.path}: {self.problems[part.path]}")
        problem = complaint(self._task, values)
        if problem:
            raise InputError(f"it cannot be finished while it breaks the schema: {problem}")
        confirmed = {path: (places or {}).get(path) for path in self.open}
        return self._correction(values, confirmed | self.decided, finished=True)

    def reopen(self) -> DocumentDecisions:
        """Take back a dismissal."""
        return self._correction(None, {}, finished=False)

    def dismiss(self) -> DocumentDecisions:
        """Close a document whose text cannot answer the schema, such as one of another kind."""
        return self._correction(None, {}, finished=True)

    def _after(self, values: Any, decided: Decided) -> DocumentDecisions:
        """A finished document stays so, unless the decision has left something open."""
        correction = self._correction(values, decided, finished=False)
        if not (self.finished and is_valid(self._task, values)):
            return correction
        left_open = Draft(self._task, self.outline, self.text, self.result, correction).open
        return replace(correction, finished=not left_open)

    def _correction(self, values: Any, decided: Decided, *, finished: bool) -> DocumentDecisions:
        digests = self.outline.fields_digest, self.outline.schema_digest
        return DocumentDecisions(values, decided, finished, self.result["values"], *digests)


def _blank(item: Part) -> Any:
    """A new list item, before anything has been entered."""
    if item.kind == "value":
        return None
    is_object = item.kind == "group" and item.shape and "object" in item.shape.field.types
    return {} if is_object else []


def may_be_nothing(part: Part) -> bool:
    return _nothing(part) is not MISSING or not (part.shape and part.shape.field.required)


def _nothing(part: Part) -> Any:
    """How this part says that the text has no value for it. A key that may be left out stays so."""
    if not part.shape or (part.value is MISSING and not part.shape.field.required):
        return MISSING
    if part.shape.field.nullable:
        return None
    return [] if part.kind == "list" else MISSING


def refusal(part: Part, value: Any, text: str) -> str | None:
    """Why this part cannot hold `value`; None if it can."""
    if not part.shape or (value is None and part.shape.field.nullable):
        return None
    breaches = violations(part.shape.field.schema, value)[:3]
    return "; ".join(map(str, breaches)) or impossible_date(value, text)


def impossible_date(value: Any, text: str) -> str | None:
    """A pattern lets 2024-13-02 through. If the text prints it so, it may be a reference number."""
    if not (isinstance(value, str) and _ISO_DATE.fullmatch(value)) or value in text:
        return None
    try:
        date.fromisoformat(value)
    except ValueError:
        return f"{value} is no day of the calendar: write the year, the month and then the day"
    return None
