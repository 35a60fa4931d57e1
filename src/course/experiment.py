"""The closing experiment: one ticket, the learner's rewording of it, and a real row for each."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import json_line, replacing
from ..paths import PROGRAM
from ..records import MANIFEST, Document, Row, read_run
from .dice import Dice, Ticket
from .questions import described, judged
from .work import Work

REWORD, FORECAST, CONCLUSION = "reword", "forecast", "why-result"  # Its three steps.
SIDES = ("before", "after")
_MODES = ("constrained", "rules")  # A model's rows are taken where there are both.
_ID = "mine"


def ticket_of(learner: str) -> Ticket:
    return Dice(learner, REWORD).ticket()


def _documents(work: Work) -> list[Document]:
    ticket = ticket_of(work.learner)
    return [Document(_ID, text, ticket.label) for text in (ticket.text, work.answers[REWORD])]


def set_up(work: Work, folder: Path) -> str:
    """Write each wording beside a ticket that does not change, and say how to run them."""
    control = Document("control", *Dice(work.learner, "control").ticket())
    commands = []
    for side, document in zip(SIDES, _documents(work), strict=True):
        with replacing(data := folder / f"{side}.jsonl") as file:
            file.writelines(json_line(each.to_json()) + "\n" for each in (control, document))
        commands.append(["generate", "--modes", "rules", "--data", data, "--out", folder / side])
    commands.append(["compare", *(folder / side for side in SIDES)])
    typed = "\n".join(f"  {PROGRAM} {shlex.join(map(str, words))}" for words in commands)
    return (
        "Run both wordings and compare, then come back to `learn` to read your ticket's rows:\n\n"
        f"{typed}\n\n"
        "For a model's answers, write `--modes constrained` in place of `--modes rules`."
    )


def collect(work: Work, folder: Path) -> list[dict[str, Any]]:
    """The two rows, once both tickets have been run in one mode. Until then, none."""
    found = []
    for side, document in zip(SIDES, _documents(work), strict=True):
        if not (folder / side / MANIFEST).exists():
            return []
        run = read_run(folder / side)
        ran = run.documents.get(_ID)
        if not ran or ran.text.split() != document.text.split():
            raise InputError(f"{folder / side} holds another text: run {side}.jsonl into it again")
        found.append({row.mode: row for row in run.rows if row.id == _ID})
    mode = next((mode for mode in _MODES if all(mode in rows for rows in found)), None)
    return [replace(rows[mode], tokens=None).to_json() for rows in found] if mode else []


def account(work: Work) -> str:
    """Both rows, scored again. The label comes from the learner's id, not from the rows."""
    if not work.rows or REWORD not in work.answers:
        return "The experiment has no rows."
    lines = []
    for side, document, data in zip(SIDES, _documents(work), work.rows, strict=True):
        scored = judged(replace(Row.from_json(data), expected=document.expected, tokens=None))
        row = scored.row
        answer = json_line(scored.answer) if scored.parseable else row.raw or row.error
        lines += [
            f"{side:<8}  {document.text}",
            f"  {row.mode}: {answer}",
            f"  {described(scored)}",
        ]
    return "\n".join([*lines, f"forecast  {work.answers.get(FORECAST, 'none')}"])
