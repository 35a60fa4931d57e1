"""The checker to play with: an answer, a schema and a label go through the real four checks."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ..analysis.scoring import Scored, Scorer, top_shape
from ..course.exercises.dice import FIRST_TICKET
from ..course.exercises.questions import typed_json
from ..plumbing.errors import InputError
from ..records import Row
from ..report.document import checks
from ..report.page.markup import Content, badge, el
from ..schema.fields import fields_of
from ..schema.schemafile import schema_from
from ..tasks.contract import complaint
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from ..web import PageRequest
from .forms import choice, result, text_box

_RIGHT = FIRST_TICKET.answer()
_PRESETS = {
    "The right answer": _RIGHT,
    "99999": FIRST_TICKET.answer(montant=99999),
    "A key missing": _RIGHT.replace(', "montant": 1', ""),
    "A capital letter": FIRST_TICKET.answer(priorite="Basse"),
    "A key twice": FIRST_TICKET.with_amount_spelled('1, "montant": 2'),
    "true for 1": FIRST_TICKET.answer(montant=True),
    "A trailing comma": _RIGHT.replace("}", ",}"),
    "In a fence": f"```json\n{_RIGHT}\n```",
}
_MEANINGS = {
    "correct": "It passes all four checks.",
    "loud": "Your program can tell that it failed.",
    "silent": "It is valid and wrong, and your program cannot tell.",
    "valid": "With no label, nothing says whether it is right.",
}


@cache
def tickets() -> Task:
    return load_task("tickets")


def task_with(typed_schema: str) -> tuple[Task, list[str]]:
    """The ticket task with this schema, and a sentence for each other thing that had to change."""
    parsed, ticket = typed_json(typed_schema, "the schema"), tickets()
    if parsed == ticket.schema:
        return replace(ticket, schema=parsed), []  # The order of its keys may be the learner's.
    task = replace(ticket, schema=schema_from(parsed, "the schema"), checker="schema")
    changes = [
        "r4's checker knows only r4's schema, so JSON Schema's own rules judge this one. "
        "By those, 1.0 is the integer 1."
    ]
    before, now = (
        {field.path: (field.types, field.enum) for field in fields_of(each.schema)}
        for each in (ticket, task)
    )
    cues = {path: table for path, table in ticket.fields.items() if now.get(path) == before[path]}
    if cues != ticket.fields:
        lost = ", ".join(path for path in ticket.fields if path not in cues)
        changes.append(f"The ticket's cues no longer fit {lost}, so they are not used there.")
    examples = tuple(e for e in ticket.grounded_examples if not complaint(task, e.values))
    if examples != ticket.grounded_examples:
        left_out = len(ticket.grounded_examples) - len(examples)
        changes.append(f"Mode grounded leaves out its examples that break this schema: {left_out}.")
    return replace(task, fields=cues, grounded_examples=examples), changes


def notices(sentences: Sequence[str]) -> Content:
    return [el("p.notice", each) for each in sentences]


def label_for(task: Task, typed: str, *, must_fit: bool = True) -> Any:
    """The label that was typed, or None if none was."""
    if not typed.strip():
        return None
    label = typed_json(typed, "the label")
    if not isinstance(label, top_shape(task)):
        raise InputError("the label: write a whole answer, in the shape that the schema asks for")
    fault = complaint(task, label) if must_fit else None
    if fault:
        raise InputError(f"the label breaks the schema ({fault}): correct it, or leave it out")
    return label


def spelled_schema() -> str:
    """The ticket's schema with a line for each field, as a person would write it."""
    schema = tickets().schema
    fields = ",\n".join(
        f"    {json.dumps(k)}: {json.dumps(v)}" for k, v in schema["properties"].items()
    )
    spelled = {key: json.dumps(value) for key, value in schema.items()}
    spelled["properties"] = f"{{\n{fields}\n  }}"
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in spelled.items()) + "\n}"


def widget() -> Content:
    presets = (
        el("button", name, type="button", data_fill="answer", value=raw)
        for name, raw in _PRESETS.items()
    )
    start = _PRESETS["99999"]
    return el(
        "form.card.checker",
        el("h3", "The checker"),
        el("p", "The ticket says: ", el("i", FIRST_TICKET.text, lang="fr")),
        el("div.controls", presets, role="group", aria_label="Answers to start from"),
        text_box("answer", "The answer. Edit it, and watch the checks", start, rows=3),
        result(
            verdict(tickets(), Scorer(tickets()).score(_row(start, "stop", FIRST_TICKET.label)))
        ),
        el(
            "details",
            el("summary", "Change the schema, the label or the ending"),
            text_box("schema", "The schema", spelled_schema(), rows=11),
            text_box("label", "The label, which is the right answer", _RIGHT, rows=2),
            choice("ending", "Why the writing stopped", ("stop", "length"), chosen=["stop"]),
        ),
        action="check",
        data_live="",
    )


def _row(raw: str, ending: str, label: Any) -> Row:
    return Row("", "free", label, raw, finish_reason=ending)


def check(request: PageRequest) -> Content:
    task, changes = task_with(request.get("schema", str))
    label = label_for(task, request.get("label", str), must_fit=False)
    row = _row(request.get("answer", str), request.get("ending", str), label)
    return notices(changes[:1]), verdict(task, Scorer(task).score(row))  # It uses no cues.


def verdict(task: Task, response: Scored) -> Content:
    """The four checks, each with what decided it, and the outcome that they add up to."""
    signs = {True: "passed", False: "failed", None: "unjudged"}
    rows = (
        el(f"li.{signs[each.passed]}", el("span.badge", each.name), " ", el("span", each.said))
        for each in checks(task, response)
    )
    outcome = response.outcome or "valid"
    return el("ol.checks", rows), el("p.outcome", badge(outcome), " ", _MEANINGS[outcome])
