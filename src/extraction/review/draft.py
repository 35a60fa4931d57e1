"""One document as it stands: the model's answer, a person's decisions, and what is left open."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ...plumbing.errors import InputError
from ...schema.fields import ANY_ITEM
from ...schema.validator import identity, violations
from ...tasks.contract import complaint, is_valid
from ...tasks.task import Task
from .corrections import Correction, Decided
from .outline import MISSING, Outline, Part, is_within, kind_of, path_of, value_at, with_value

NO_ANSWER, DRAWN, UNDECIDED = "no_answer", "spot_check", "undecided"


def is_finished(task: Task, outline: Outline, correction: Correction | None) -> bool:
    """A change of schema opens a document again if its values no longer answer it."""
    if not (correction and correction.finished):
        return False
    answered = correction.dismisses or is_valid(task, correction.values)
    return answered and correction.fields == outline.digest


class Draft:
    """`result` is the model's row. In a document that was `drawn`, every part must be decided.

    A decision gives a new Correction, and leaves the draft as it is.
    """

    def __init__(
        self,
        task: Task,
        outline: Outline,
        result: dict[str, Any],
        correction: Correction | None,
        drawn: bool = False,
    ):
        self._task, self._outline, self.result, self.drawn = task, outline, result, drawn
        closed = is_finished(task, outline, correction)
        self.dismissed = bool(closed and correction and correction.dismisses)
        self.finished = closed and not self.dismissed
        self.values = outline.container(result["values"])
        self._unanswered = self.values is not result["values"]
        self.decided: Decided = {}
        if correction and not correction.dismisses:
            self._adopt(correction)
        self.parts = outline.parts(self.values, result["values"])
        if self.finished:
            # A later reading may doubt or change what the person has already signed for.
            self.decided = {p: None for p, part in self.parts.items() if self._doubt(part)} | (
                self.decided
            )

    def _adopt(self, correction: Correction) -> None:
        theirs = self._outline.container(correction.values)
        same_answer = identity(correction.model) == identity(self.result["values"])
        if self.finished or (same_answer and correction.fields == self._outline.digest):
            self.values, self.decided = theirs, correction.decided
            return
        for path, part in self._outline.parts(theirs, None).items():
            if path in correction.decided and part.shape:
                self.values = with_value(self.values, part.slot, value_at(theirs, part.slot))
                self.decided[path] = correction.decided[path]

    @cached_property
    def problems(self) -> dict[str, str]:
        """By path, how the values break the schema."""
        found = violations(self._task.schema, self.values)
        return {each.path: each.message for each in reversed(found)}

    @cached_property
    def open(self) -> dict[str, str]:
        """By path, the reason why a person is still to decide."""
        reasons = {path: self._why_open(part) for path, part in self.parts.items()}
        return {path: reason for path, reason in reasons.items() if reason}

    @property
    def is_cleared(self) -> bool:
        return self.dismissed or (self.finished and not self.open)

    def _why_open(self, part: Part) -> str | None:
        if not part.is_question:
            return None
        if part.path in self.problems:
            if part.value in (MISSING, None) and (part.model_path is None or self._unanswered):
                return self._doubt(part)
            return "missing_key" if part.value is MISSING else "breaks_schema"
        if part.path in self.decided:
            return None
        return self._doubt(part) or (DRAWN if self.drawn else None)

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

    def confirm(self, path: str, place: list[int] | None = None) -> Correction:
        part = self.part(path)
        if part.value is MISSING:
            return self.clear(path)
        if path in self.problems:
            raise InputError(self.problems[path])
        return self._after(self.values, self.decided | {path: place})

    def set(self, path: str, value: Any, place: list[int] | None = None) -> Correction:
        part = self.part(path)
        if value is not MISSING and (problem := refusal(part, value)):
            raise InputError(problem)
        values = with_value(self.values, part.keys, value)
        decided = {p: at for p, at in self.decided.items() if not is_within(p, path)}
        for inner, each in self._outline.parts(values, None).items():
            if is_within(inner, path) and each.is_question:
                decided[inner] = None
        return self._after(values, decided | {path: place})

    def clear(self, path: str) -> Correction:
        """Say that the text has no value: by null, or else in the way that the schema allows."""
        part = self.part(path)
        if not may_be_nothing(part):
            raise InputError("the schema needs a value here, and does not allow null")
        return self.set(path, _nothing(part))

    def add(self, path: str, value: Any = MISSING, place: list[int] | None = None) -> Correction:
        """A further item of the list at `path`. With no value, it is left open."""
        item, given = self.next_item(path), value is not MISSING
        if given and (problem := refusal(item, value)):
            raise InputError(problem)
        if not given:
            is_object = item.kind == "group" and item.shape and "object" in item.shape.field.types
            value = {} if is_object else None if item.kind == "value" else []
        values = with_value(self.values, item.keys, value)
        limits = ("maxItems", "uniqueItems") if given else ("maxItems",)
        for each in violations(self._task.schema, values):
            if each.path == path and each.keyword in limits:
                raise InputError(each.message)
        return self._after(
            values, self.decided | {path: None} | ({item.path: place} if given else {})
        )

    def next_item(self, path: str) -> Part:
        part = self.part(path)
        if part.kind != "list" or not part.shape:
            raise InputError("only a list takes another item")
        shape, count = (
            part.shape.members[ANY_ITEM],
            len(part.value) if isinstance(part.value, list) else 0,
        )
        return Part(
            (*part.keys, count), shape, kind_of(shape, MISSING), MISSING, None, MISSING, False
        )

    def remove(self, path: str) -> Correction:
        """Take out the list item at `path`."""
        part = self.part(path)
        *outer, number = part.keys or ("",)
        if not isinstance(number, int) or self.part(path_of(tuple(outer))).kind != "list":
            raise InputError("only an item of a list can be removed")
        decided: Decided = {}
        for each in (self.parts[p] for p in self.decided if p in self.parts):
            keys = list(each.keys)
            if is_within(each.path, path):
                continue
            if keys[: len(outer)] == outer and len(keys) > len(outer):
                keys[len(outer)] = (at := int(keys[len(outer)])) - (at > number)
            decided[path_of(tuple(keys))] = self.decided[each.path]
        values = with_value(self.values, part.keys, MISSING)
        return self._after(values, decided | {path_of(tuple(outer)): None})

    def finish(self) -> Correction:
        """Confirm whatever is still open, and sign for the whole document."""
        values = self.values
        for part in map(self.part, self.open):
            if part.value is MISSING:
                values = with_value(values, part.keys, _nothing(part))
        if problem := complaint(self._task, values):
            raise InputError(f"it cannot be finished while it breaks the schema: {problem}")
        return self._correction(values, dict.fromkeys(self.open) | self.decided, finished=True)

    def dismiss(self) -> Correction:
        """Close a document whose text cannot answer the schema, such as one of another kind."""
        return self._correction(None, {}, finished=True)

    def _after(self, values: Any, decided: Decided) -> Correction:
        """A finished document stays so, unless the decision has left something open."""
        correction = self._correction(values, decided, finished=False)
        if not (self.finished and is_valid(self._task, values)):
            return correction
        left_open = Draft(self._task, self._outline, self.result, correction).open
        return replace(correction, finished=not left_open)

    def _correction(self, values: Any, decided: Decided, *, finished: bool) -> Correction:
        return Correction(values, decided, finished, self.result["values"], self._outline.digest)


def may_be_nothing(part: Part) -> bool:
    return _nothing(part) is not MISSING or not (part.shape and part.shape.field.required)


def _nothing(part: Part) -> Any:
    """How this part says that the text has no value for it. A key that may be left out stays so."""
    if not part.shape or (part.value is MISSING and not part.shape.field.required):
        return MISSING
    return None if part.shape.field.nullable else [] if part.kind == "list" else MISSING


def refusal(part: Part, value: Any) -> str | None:
    """Why the schema does not allow `value` in this part; None if it does."""
    if not part.shape or (value is None and part.shape.field.nullable):
        return None
    return "; ".join(map(str, violations(part.shape.field.schema, value)[:3])) or None
