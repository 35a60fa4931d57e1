"""Small made-up runs, for the tests of scoring and of the commands that read a run."""

import json
import math
from collections import Counter
from dataclasses import asdict, replace

from src import records
from src.analysis.scoring import WRITTEN_BY_CODE
from src.records import Document, Manifest, Row, Token
from src.runs.seal import Seal, write_seal
from src.tasks.modes import Mode, bundled_modes
from src.tasks.task import Example, Task
from tests.helpers.support import run_cli

ORDERS = Task(
    name="orders",
    schema={
        "type": "object",
        "properties": {
            "total": {"type": ["number", "null"]},
            "due_date": {"type": ["string", "null"], "format": "date"},
        },
        "required": ["total", "due_date"],
        "additionalProperties": False,
    },
    instruction="Extract.",
    examples=(
        Example("Total: 77. Due date: 2020-05-06.", {"total": 77, "due_date": "2020-05-06"}),
    ),
)


def order(number):
    total = 1100 + number
    text = f"Order 555. Total: {total}. Due date: 2024-03-15."
    label = {"total": total, "due_date": "2024-03-15"}
    return Document(f"d{number}", text, label, ("even", "odd")[number % 2])


def answer(document, mode, **changes):
    """A row that gives the document's label, with `changes` to its values."""
    values = document.expected | changes
    raw = None if mode == "rules" else json.dumps(values)
    derived = values if mode in WRITTEN_BY_CODE else None
    finish = None if mode == "rules" else "stop"
    return Row(document.id, mode, document.expected, raw, None, finish, 10.0, derived=derived)


def spoken(row, *pieces):
    """`row` as these tokens: a text, or (text, probability), or (text, probability, preferred)."""
    tokens = []
    for piece in pieces:
        text, chance, *top = (piece, 0.99) if isinstance(piece, str) else piece
        logprob = None if chance is None else math.log(chance)
        tokens.append(Token(text, logprob, *top, *([math.log(0.9)] if top else [])))
    return replace(row, raw="".join(token.text for token in tokens), tokens=tuple(tokens))


def manifest_of(task, rows, **changes):
    manifest = Manifest(
        identity={
            "corpus": "c1",
            "task": "t1",
            "sampling": {"temperature": 0},
            "model": "m1",
            "engine": "b1",
        },
        task=task.name,
        corpus={"name": "made-up", "documents": len({row.id for row in rows})},
        model={"name": "stand-in", "file": None, "sha256": None, "quantisation": None},
        engine={"build": "b1", "context": None, "command": None},
        machine={"system": "Linux", "cpu": "any", "cores": 2},
        planned=dict(Counter(row.mode for row in rows)),
        modes={row.mode: bundled_modes().get(row.mode, Mode(row.mode)).settings for row in rows},
        repeatable=True,
        started="2026-01-01T00:00:00Z",
        version="0",
        timeout_s=30,
    )
    return replace(manifest, **changes)


def write_run(folder, task, documents, rows, **manifest_changes):
    folder.mkdir(parents=True, exist_ok=True)
    contents = {
        records.MANIFEST: json.dumps(asdict(manifest_of(task, rows, **manifest_changes))),
        records.TASK: json.dumps(task.to_json()),
        records.DOCUMENTS: "".join(json.dumps(doc.to_json()) + "\n" for doc in documents),
        records.GENERATION: json.dumps([row.to_json() for row in rows]),
    }
    for name, text in contents.items():
        (folder / name).write_text(text, encoding="utf-8")
    write_seal(folder, Seal())
    return folder


def call(*words):
    """The exit status of a command, and all that it printed."""
    ran = run_cli(*words)
    return ran.status, ran.out + ran.err
