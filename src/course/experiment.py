"""The closing experiment: one ticket, the learner's rewording of it, and a real row for each."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing
from ..plumbing.paths import PROGRAM
from ..records import MANIFEST, Document, Row, read_run
from .exercises.dice import CATEGORIES, FIRST_TICKET, PRIORITIES, Dice, Ticket
from .exercises.questions import Form, described, judged
from .work import Work

REWORD, RELABEL, FORECAST, CONCLUSION = "reword", "relabel", "forecast", "why-result"  # Its steps.
SIDES = ("before", "after")
_MODES = ("constrained", "rules")  # A model's rows are taken where there are both.
_ID = "mine"


def ticket_of(learner: str) -> Ticket:
    return Dice(learner, REWORD).ticket()


def _values(typed: str) -> tuple[str | int | None, ...] | None:
    """The three values, with or without the keys and marks of JSON around them."""
    found = re.findall(r"-?\w+(?:\.\w+)?", typed.lower())
    match [word for word in found if word not in FIRST_TICKET.label]:
        case [category, priority, amount] if (
            category in (*CATEGORIES, "null")
            and priority in (*PRIORITIES, "null")
            and re.fullmatch("null|-?[0-9]{1,15}", amount)
        ):
            words = (None if word == "null" else word for word in (category, priority))
            return (*words, None if amount == "null" else int(amount))
    return None


LABEL = Form("the category, priority and amount, as in: technique null 260", _values)


def label_after(work: Work) -> dict[str, Any]:
    """The right answer for the new wording. Work in format 1 was never asked for one."""
    label = ticket_of(work.learner).label
    values = _values(work.answers.get(RELABEL, ""))
    return dict(zip(label, values, strict=True)) if values else label


def about_label(work: Work) -> str:
    before, after = ticket_of(work.learner).label, label_after(work)
    if changed := [key for key in before if before[key] != after[key]]:
        return (
            f"Saved. Your wording has another {' and '.join(changed)}, so it is scored against "
            "this label. You have changed the facts as well as the words: say so when you conclude."
        )
    return "Saved. The label is the same, so only the wording differs."


def _documents(work: Work) -> list[Document]:
    before = Document(_ID, *ticket_of(work.learner))
    return [before, Document(_ID, work.answers[REWORD], label_after(work))]


def pairs(work: Work) -> dict[str, list[Document]]:
    """For each side, its wording beside a control."""
    control = Document("control", *Dice(work.learner, "control").ticket())
    return {side: [control, mine] for side, mine in zip(SIDES, _documents(work), strict=True)}


def set_up(work: Work, folder: Path) -> str:
    """Write each side's documents, and say how to run them."""
    commands = []
    for side, documents in pairs(work).items():
        with replacing(data := folder / f"{side}.jsonl") as file:
            file.writelines(json_line(each.to_json()) + "\n" for each in documents)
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
    """Both rows, scored again. Their labels come from the learner's id and answers alone."""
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
    if label_after(work) != ticket_of(work.learner).label:
        lines.append(f"label     changed by the learner to {json_line(label_after(work))}")
    return "\n".join([*lines, f"forecast  {work.answers.get(FORECAST, 'none')}"])
