"""Episode 9: the learner rewords a ticket, predicts the result, and runs both wordings.

Its four steps are exercises: `Rewording`, `Relabelling`, `Forecast` and `Conclusion`.
"""

import re
import textwrap
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..analysis.scoring import answer_of
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing
from ..plumbing.paths import PROGRAM
from ..plumbing.system import command_line
from ..records import MANIFEST, Document, Row, read_run
from .exercises.dice import CATEGORIES, FIRST_TICKET, PRIORITIES, Dice, Ticket
from .exercises.questions import OUTCOME, Form, judged, shown
from .kinds import Exercise, Written
from .work import Work

REWORD, RELABEL, FORECAST, CONCLUSION = "reword", "relabel", "forecast", "why-result"  # Its steps.
SIDES = ("before", "after")
MODES = ("constrained", "rules")  # A model's rows are taken where there are both.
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


def _label_after(work: Work) -> dict[str, Any]:
    """The right answer for the new wording. Work in format 1 was never asked for one."""
    label = ticket_of(work.learner).label
    values = _values(work.answers.get(RELABEL, ""))
    return dict(zip(label, values, strict=True)) if values else label


def _documents(work: Work) -> list[Document]:
    before = Document(_ID, *ticket_of(work.learner))
    return [before, Document(_ID, work.answers[REWORD], _label_after(work))]


def pairs(work: Work) -> dict[str, list[Document]]:
    """For each side, its wording beside a control."""
    control = Document("control", *Dice(work.learner, "control").ticket())
    return {side: [control, mine] for side, mine in zip(SIDES, _documents(work), strict=True)}


def _set_up(work: Work, folder: Path) -> str:
    """Write each side's documents, and say how to run them."""
    commands = []
    for side, documents in pairs(work).items():
        data = folder / f"{side}.jsonl"
        with replacing(data) as file:
            file.writelines(json_line(each.to_json()) + "\n" for each in documents)
        places = ["--data", data, "--out", folder / side]
        commands.append(["generate", "--modes", "rules", "--retry-errors", *places])
    commands.append(["compare", *(folder / side for side in SIDES)])
    typed = "\n".join(f"  {PROGRAM} {command_line(words)}" for words in commands)
    return (
        "Run both wordings and compare, then come back to `learn` to read your ticket's rows:\n\n"
        f"{typed}\n\n"
        "For a model's answers, write `--modes constrained` in place of `--modes rules`."
    )


def _collect(work: Work, folder: Path) -> list[dict[str, Any]]:
    """The two rows, once one mode has answered both tickets. A failed call is no result."""
    found = []
    for side, document in zip(SIDES, _documents(work), strict=True):
        if not (folder / side / MANIFEST).exists():
            return []
        run = read_run(folder / side)
        ran = run.documents.get(_ID)
        if not ran or ran.text.split() != document.text.split():
            return []
        found.append({row.mode: row for row in run.rows if row.id == _ID and not row.error})
    mode = next((mode for mode in MODES if all(mode in rows for rows in found)), None)
    return [replace(rows[mode], tokens=None).to_json() for rows in found] if mode else []


def account(work: Work) -> str:
    """Both rows, scored again. Their labels come from the learner's id and answers alone."""
    if not work.rows or REWORD not in work.answers:
        return "The experiment has no rows."
    lines = []
    for side, document, data in zip(SIDES, _documents(work), work.rows, strict=True):
        row = Row.from_json(data)
        is_readable, answer = answer_of(row)
        lines += [
            f"{side:<8}  {document.text}",
            f"  {row.mode}: {json_line(answer) if is_readable else row.raw or row.error}",
            f"  {judged(row, document.expected).described}",
        ]
    if _label_after(work) != ticket_of(work.learner).label:
        lines.append(f"label     changed by the learner to {json_line(_label_after(work))}")
    return "\n".join([*lines, f"forecast  {work.answers.get(FORECAST, 'none')}"])


class Step(Exercise):
    """What comes before the run. None of it can change once a result could be seen."""

    kind = "experiment"

    def is_final(self, work: Work) -> bool:
        return FORECAST in work.answers and self.is_done(work)


class Rewording(Step):
    def text(self, work: Work) -> str:
        return f"{shown(ticket_of(work.learner))}\n\n{self.ask}"

    def form(self, work: Work) -> Form:
        return Form("your wording", str, start=ticket_of(work.learner).text)

    def stored(self, work: Work, typed: str) -> str:
        if typed.split() == ticket_of(work.learner).text.split():
            raise InputError("that is the same ticket: change its wording")
        return typed

    def store(self, work: Work, answer: str) -> None:
        if answer != work.answers.get(REWORD):
            work.answers.pop(RELABEL, None)  # It was another wording's.
        super().store(work, answer)


class Forecast(Step):
    def text(self, work: Work) -> str:
        wording = work.answers.get(REWORD)
        return f"  Yours   {wording}\n\n{self.ask}" if wording else self.ask

    def form(self, work: Work) -> Form:
        return OUTCOME


class Relabelling(Step):
    def text(self, work: Work) -> str:
        wording = work.answers.get(REWORD)
        if not wording:
            return self.ask
        return f"{shown(ticket_of(work.learner))}\n  Yours   {wording}\n\n{self.ask}"

    def form(self, work: Work) -> Form:
        return Form("the category, priority and amount, as in: technique null 260", _values)

    def reply(self, work: Work) -> str:
        before, after = ticket_of(work.learner).label, _label_after(work)
        changed = [key for key in before if before[key] != after[key]]
        if not changed:
            return "Saved. The label is the same, so only the wording differs."
        return (
            f"Saved. Your wording has another {' and '.join(changed)}, so it is scored against "
            "this label. You have changed the facts as well as the words: say so when you conclude."
        )


class Conclusion(Written):
    def obstacle(self, work: Work, folder: Path) -> str | None:
        if not self.is_done(work) and any(row.get("error") for row in work.rows):
            work.rows = []  # Earlier versions kept a failed call as the result.
        work.rows = _collect(work, folder) or work.rows
        return None if work.rows else _set_up(work, folder)

    def modes_left(self, work: Work) -> tuple[str, ...]:
        """The modes whose rows would take the place of those that are saved."""
        answered = {row["mode"] for row in work.rows if not row.get("error")}
        return tuple(takewhile(lambda mode: mode not in answered, MODES))

    def text(self, work: Work) -> str:
        return f"{textwrap.indent(account(work), '  ')}\n\n{self.ask}" if work.rows else self.ask

    def context(self, work: Work) -> str:
        return account(work)


STEPS = {REWORD: Rewording, RELABEL: Relabelling, FORECAST: Forecast, CONCLUSION: Conclusion}
