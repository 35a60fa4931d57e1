"""How one mode asks: its request for a text, what it makes of the answer, and what a retry says."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..engine.replies import NATIVE
from ..schema.dialect import without_null
from ..schema.fields import whole
from ..schema.validator import violations
from ..structure import decode
from ..tasks.contract import complaint, is_valid
from ..tasks.modes import Mode
from ..tasks.task import Task
from .repair import repaired, without_own_fields
from .request import Correction, Request, build_request, constraint

_SCHEMA_FOLLOWS = "Answer with JSON that fits this JSON Schema, and not with the schema itself:"
# A retry opens as the Instructor library's does, and lists the errors in Pydantic's layout.
_RETRY_OPENING = "Correct your JSON ONLY RESPONSE, based on the following errors:"
_MOST_ERRORS_TOLD = 20


def prompted(task: Task, mode: Mode) -> Task:
    """`task` with the prompt and the sampling that `mode` gives it."""
    task = mode.applied_to(task)
    if not mode.show_schema:
        return task
    schema = task.schema if mode.allow_null else without_null(task.schema)
    shown = f"{_SCHEMA_FOLLOWS}\n{json.dumps(schema, ensure_ascii=False)}"
    return replace(task, instruction=f"{task.instruction}\n\n{shown}".lstrip())


class Asking:
    """`task` comes from `prompted`. Its answers are scored on the fields of `scored_schema`."""

    def __init__(self, mode: Mode, task: Task, scored_schema: dict[str, Any], native: bool):
        self.mode, self.task, self._native = mode, task, native
        self.schema = constraint(task, mode)
        self._asked, self._scored = whole(task.schema), whole(scored_schema)
        self._contract = replace(task, checker="schema") if mode.schema else task
        self.tools = [self._tool()] if mode.enforce == "tool" else None
        blank = self.request("")
        # Equal for two modes that send the same request, and for two whose prompts start alike.
        self.request_key = json.dumps(blank)
        self.prompt_key = json.dumps([blank.body.get(k) for k in ("messages", "prompt", "tools")])

    def request(self, text: str, corrections: Sequence[Correction] = ()) -> Request:
        grammar = self.schema if self.mode.enforce == "schema" else None
        request = build_request(self.task, text, grammar, self._native, corrections)
        if self.mode.enforce == "json" and request.path == NATIVE:
            request.body["json_schema"] = {"type": "object"}
        elif self.mode.enforce == "json":
            request.body["response_format"] = {"type": "json_object"}
        elif self.tools:
            choice = {"type": "function", "function": {"name": self.task.schema_name}}
            request.body.update(tools=self.tools, tool_choice=choice)
        return request

    def derived(self, raw: str, fitted: Any) -> Any:
        """What is scored in place of `raw`, or None. `fitted` is the reply's own `derived`."""
        if not (self.mode.repair or self.mode.schema):
            return fitted
        try:
            value = self._value(raw, fitted)
        except ValueError:
            return None
        if not isinstance(value, dict | list):
            return None
        return without_own_fields(value, self._asked, self._scored) if self.mode.schema else value

    def correction(self, raw: str, fitted: Any) -> Correction | None:
        """What the model is told about an answer that is not valid. None if it is valid."""
        try:
            value = self._value(raw, fitted)
        except ValueError as error:
            errors = [f"  Invalid JSON: {error}"]
        else:
            if is_valid(self._contract, value):
                return None
            found = violations(self.task.schema, value)
            errors = [f"{each.path}\n  {each.message}".lstrip("\n") for each in found]
            errors = errors or [f"  {complaint(self._contract, value)}"]
        count = "1 validation error" if len(errors) == 1 else f"{len(errors)} validation errors"
        heading = f"{count} for {self.task.schema_name}"
        return Correction(raw, "\n".join([_RETRY_OPENING, heading, *errors[:_MOST_ERRORS_TOLD]]))

    def _value(self, raw: str, fitted: Any) -> Any:
        """The answer as this mode reads it. Raises ValueError if it cannot be read."""
        value = fitted
        if value is None and self.mode.repair:
            value = repaired(raw, self._asked)
        return decode(raw) if value is None else value

    def _tool(self) -> dict[str, Any]:
        about = self._asked.description or "Record the values that were extracted from the text."
        function = {"name": self.task.schema_name, "description": about, "parameters": self.schema}
        return {"type": "function", "function": function}
