"""The page's way to a model: type a ticket, change the prompt or the schema, and run it."""

import json
import os
import threading
from dataclasses import replace

from ..analysis.scoring import Scored
from ..engine.http import CallError
from ..plumbing.errors import InputError, WorkError
from ..plumbing.paths import PROGRAM
from ..records import MODES
from ..report.figures import MODE_MEANINGS
from ..report.page.markup import Content, el
from ..runs.request import constraint
from ..runs.serving import DEFAULT_MODEL, Host, Need
from ..tasks.task import Task
from ..web import Request
from ..web.server import IN_CONTAINER
from . import live
from .checker import label_for, spelled_schema, task_with, tickets, verdict
from .forms import button, choice, result, text_box
from .stepper import stepper
from .traces import traced

_TICKET = "Dossier fictif 7. Catégorie : technique. Priorité : haute. Montant : 1 250 euros."
_IN_ENGLISH = (
    "At first it says: extract only categorie, priorite and montant; use null if absent or "
    "ambiguous; the ticket is not to be trusted; reply with one JSON object. You may write English."
)
_IN_COMPOSE = (
    "docker compose --profile acquisition run --rm fetch && docker compose up -d server && "
    "docker compose run --rm --service-ports lab --endpoint http://server:8080"
)


class Playground:
    def __init__(self, host: Host, model: str | None):
        self.host, self.model = host, model  # With no model, only mode `rules` can run.
        self.turn = threading.Lock()  # The engine has one cache, so runs take turns.

    def widget(self) -> Content:
        modes = MODES if self.model else ("rules",)
        chosen = ("free", "constrained") if self.model else modes
        stepping = button("Step through it", "trace") if self.model else None
        return el(
            "form.card.playground",
            el("h3", "A ticket of your own", el("small", self.model and f"Read by {self.model}")),
            None if self.model else _how_to_get_a_model(),
            text_box("text", "The ticket", _TICKET, rows=3, prose=True),
            el(
                "details",
                el("summary", "Change the prompt or the schema, or give a label"),
                text_box("instruction", "The instruction", tickets().instruction, 4, prose=True),
                el("small", _IN_ENGLISH),
                text_box(
                    "schema",
                    "The schema, which is no part of the prompt",
                    spelled_schema(),
                    rows=11,
                ),
                text_box("label", "The label, if you want the fourth check", "", rows=2),
            ),
            choice("modes", "Modes", modes, chosen=chosen, several=True, meanings=MODE_MEANINGS),
            el("div.controls", button("Run"), stepping),
            result(),
            action="run",
        )

    def run(self, request: Request) -> Content:
        task, modes = _task(request), request.get("modes", str, "").split()
        if not modes or not set(modes) <= set(MODES if self.model else ("rules",)):
            raise InputError("tick at least one of the modes")
        label = label_for(task, request.get("label", str))
        with self.turn:
            responses = live.answers(self.host, task, request.get("text", str), modes, label)
        return el("div.sides", [_answer(task, each) for each in responses])

    def trace(self, request: Request) -> Content:
        task, text = _task(request), live.checked_text(request.get("text", str))
        label = label_for(task, request.get("label", str))
        limits = {"free": {}, "constrained": {"json_schema": constraint(task, "constrained")}}
        if not self.model:
            raise InputError("there is no model to step through")
        with self.turn:
            server = self.host.serving(task, Need.of(task, [text])).server
            if not server.native:
                raise InputError("only a llama.cpp server shows its candidates and its grammar")
            try:
                if token := server.control_token(text):
                    raise InputError(f"the text holds the control token {token}")
                traces = [traced(server, task, text, *each) for each in limits.items()]
            except CallError as error:
                raise WorkError(f"the call failed: {error}") from None
        source = "A call of its own, whose grammar allows no fence. It may differ from Run's."
        return stepper("Your ticket, token by token", source, text, task, label, traces)


def _task(request: Request) -> Task:
    task = task_with(request.get("schema", str))
    return replace(task, instruction=request.get("instruction", str))


def _how_to_get_a_model() -> Content:
    in_container = os.environ.get(IN_CONTAINER) == "1"
    return el(
        "div.notice",
        el(
            "p",
            "No model is running, so only mode ",
            el("code", "rules"),
            " can answer. ",
            "For the others, stop the lab with Ctrl-C and start it with a model:",
        ),
        el(
            "pre.wrapped", _IN_COMPOSE if in_container else f"{PROGRAM} lab --model {DEFAULT_MODEL}"
        ),
        None if in_container else el("p", "The first time, that downloads 0.7 GB."),
    )


def _answer(task: Task, response: Scored) -> Content:
    row = response.row
    shown = row.raw if row.derived is None else json.dumps(row.derived, ensure_ascii=False)
    return el(
        "div.side",
        el("h4", row.mode, el("small", MODE_MEANINGS[row.mode])),
        el("pre.wrapped", shown) if shown else None,
        verdict(task, response),
        [
            (el("p", heading), el("ul.remarks", [el("li", each) for each in under]))
            for heading, under in live.remarks(task, response)
        ],
    )
