"""Modes `grounded` and `rules`, as values that the harness's loop can be handed."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..engine.server import Server
from ..evidence import RULE_VERSION, Reader, Readers, reader_for
from ..records import Document
from ..runs.modes import AnyMode, CodeMode, FillRow
from ..runs.probe import require_grammar
from ..schema.fields import leaves
from ..schema.validator import violations
from ..tasks.contract import complaint, is_valid
from ..tasks.modes import bundled_modes, select_modes
from ..tasks.task import Task
from .reading.grounded import READING_VERSION, Grounded, gives_next_tokens


def modes_named(task: Task, names: Iterable[str]) -> list[AnyMode]:
    """The modes with these names, ready to be run, whether settings or code define them."""
    return [code_mode(task, m.name) if m.by_code else m for m in select_modes(task, names)]


def code_mode(task: Task, name: str) -> CodeMode:
    reader_for(task)  # A mistake in the cues is told before any request.
    if name == "rules":
        return CodeMode(name, evidence_digest(task), _start_rules, calls_model=False)
    digest = _digest([READING_VERSION, evidence_digest(task)])
    return CodeMode(name, digest, _start_grounded, probe=_probe_grounded)


def _start_rules(task: Task, _server: Server | None, _pinned: bool) -> FillRow:
    readers = Readers(task)

    def fill(document: Document, row: dict[str, Any]) -> None:
        row |= rules_row(task, readers.for_text(document.text), document.text)

    return fill


def _probe_grounded(task: Task, server: Server) -> None:
    """Where the next tokens cannot be had, each reading is one constrained call."""
    if not gives_next_tokens(server):
        require_grammar(replace(task, checker="schema"), bundled_modes()["constrained"], server)


def _start_grounded(task: Task, server: Server | None, pinned: bool) -> FillRow:
    assert server
    grounded = Grounded(task, replace(server, gives_next_tokens=gives_next_tokens(server)), pinned)
    return lambda document, row: grounded.read(document.text, row)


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
    """Changes with the task's cues, locale and examples, and with the version of the checks."""
    return _digest([RULE_VERSION, *task.evidence_inputs])


def _digest(facts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()
