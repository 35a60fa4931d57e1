"""The two modes that rest on evidence, `grounded` and `rules`, as the parts of a row."""

import hashlib
import json
from pathlib import Path
from typing import Any

from .. import evidence
from ..engine.server import Server
from ..errors import InputError
from ..evidence.reader import NoCandidate, Reader
from ..paths import CONFIGS
from ..tasks.contract import is_valid
from ..tasks.task import Task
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
        try:
            return self._checked(self._reader.rules(text))
        except NoCandidate as error:
            return {"error": str(error)}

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


def evidence_digest(task: Task) -> str:
    """Changes with the task's cues and with the code and word lists that read a text."""
    digest = hashlib.sha256(json.dumps([task.fields, task.locale], default=str).encode())
    for folder in (Path(evidence.__file__).parent, CONFIGS / "cues", CONFIGS / "languages"):
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")]):
            digest.update(path.read_bytes())
    return digest.hexdigest()
