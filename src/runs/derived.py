"""The two modes that rest on evidence, `grounded` and `rules`, as the parts of a row."""

import hashlib
import json
from typing import Any

from ..engine.server import Server
from ..errors import InputError
from ..evidence import RULE_VERSION, Reader
from ..tasks.contract import complaint, is_valid
from ..tasks.fields import leaves
from ..tasks.task import Task
from ..tasks.validator import violations
from . import grounded
from .prefix import Prefix
from .request import rendered_prompt


class Deriver:
    def __init__(self, task: Task, reader: Reader):
        if array := grounded.array_in(task):
            raise InputError(
                f"`{array}` is an array, which modes grounded and rules do not take: "
                f"use --modes constrained"
            )
        self._task, self._reader = task, reader
        self.by_grammar = False  # Set once the server has shown that it enforces one.

    def rules(self, text: str) -> dict[str, Any]:
        return rules_row(self._task, self._reader, text)

    def grounded(
        self, text: str, server: Server, prefix: Prefix | None, parts: dict[str, Any]
    ) -> None:
        """Fill in `parts` as they come, so that a failure keeps what the model had written."""
        task, offers = self._task, list(self._reader.offers(text).values())
        if problems := [offer.problem for offer in offers if offer.problem]:
            parts["error"] = ". ".join(problems)
            return
        if self.by_grammar:
            prompt = rendered_prompt(task, text, server)
            if prefix:
                prefix.rewind(prompt)
            reply = grounded.ask_by_field(
                task, prompt, offers, server, parts.setdefault("calls", [])
            )
        else:
            reply = grounded.ask_by_schema(task, text, offers, server)
        parts |= vars(reply)
        if reply.finish_reason != "length":
            values = grounded.chosen_values(reply.raw, offers)
            parts |= self._checked(self._reader.assembled(values))

    def _checked(self, derived: dict[str, Any]) -> dict[str, Any]:
        if is_valid(self._task, derived):
            return {"derived": derived}
        return {"error": "the values that the text offers do not make a valid object together"}


def rules_row(task: Task, reader: Reader, text: str) -> dict[str, Any]:
    """The parts of a row in mode `rules`. Nothing is invented for a field that needs a value."""
    values = reader.rules(text)
    if is_valid(task, values):
        return {"derived": values}
    given = leaves(values)
    lacking = [
        each.path for each in violations(task.schema, values) if given.get(each.path, 0) is None
    ]
    if lacking:
        return {"error": f"no value for {', '.join(dict.fromkeys(lacking))} was found in the text"}
    return {
        "error": f"the values in the text do not make a valid answer: {complaint(task, values)}"
    }


def evidence_digest(task: Task) -> str:
    """Changes with the task's cues and locale, and with the rule that reads a text."""
    facts = json.dumps([RULE_VERSION, task.fields, task.locale], default=str)
    return hashlib.sha256(facts.encode()).hexdigest()
