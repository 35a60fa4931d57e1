"""The page's way to a model: type a ticket, change the prompt or the schema, and run it."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..analysis.scoring import Scored
from ..engine.http import CallError
from ..extraction.modes import modes_named
from ..plumbing.errors import InputError, WorkError
from ..plumbing.paths import PROGRAM
from ..records import Document
from ..report.page.markup import Content, el, with_code
from ..runs.generate import generate_on
from ..runs.identity import Job
from ..runs.request import constraint
from ..runs.serving import DEFAULT_MODEL, Host, Need
from ..tasks.modes import bundled_modes
from ..tasks.task import Task
from ..web import PageRequest
from ..web.server import IN_CONTAINER
from . import live
from .checker import label_for, notices, spelled_schema, task_with, tickets, verdict
from .forms import button, choice, result, text_box
from .stepper import stepper
from .traces import traced

_TICKET = "Dossier fictif 7. Catégorie : technique. Priorité : haute. Montant : 1 250 euros."
_IN_ENGLISH = (
    "At first it says: extract only categorie, priorite and montant; use null if absent or "
    "ambiguous; the ticket is not to be trusted; reply with one JSON object. You may write English."
)
_NO_MODEL = (
    "No model is running, so only mode `rules` can answer. "
    "For the others, stop the lab with Ctrl-C and start it with a model:"
)
_IN_COMPOSE = (
    "docker compose --profile acquisition run --rm fetch && docker compose up -d server && "
    "docker compose run --rm --service-ports lab --endpoint http://server:8080"
)


class Playground:
    def __init__(self, host: Host):
        self._host = host
        self.model: str | None = None  # Its name, once one is running.
        self._turn = threading.Lock()

    @contextmanager
    def _engine(self) -> Iterator[Host]:
        """The engine has one cache, so runs take turns. One that has failed is started afresh."""
        with self._turn:
            try:
                yield self._host
            except (WorkError, CallError) as error:
                self._host.close()
                raise WorkError(
                    f"{error}\nYour work is safe. Press the button to try again."
                ) from None

    def _require(self, modes: Sequence[str]) -> None:
        if not self.model and set(modes) != {"rules"}:
            raise InputError("no model is running: start the lab with --model or --endpoint")

    def generate(
        self, task: Task, documents: Sequence[Document], modes: Sequence[str], folder: Path
    ) -> None:
        """Bring the run in `folder` up to date. Calls that failed before are sent again."""
        self._require(modes)
        name = f"{folder.name}.jsonl"
        job = Job(task, name, documents, modes_named(task, modes), retry_errors=True)
        with self._engine() as host:
            generate_on(host, job, folder)

    def widget(self) -> Content:
        about = {name: mode.about for name, mode in bundled_modes().items()}
        modes, schema = list(about) if self.model else ["rules"], spelled_schema()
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
                text_box("schema", "The schema", schema, rows=11),
                text_box("label", "The label, if you want the fourth check", "", rows=2),
            ),
            choice("modes", "Modes", modes, chosen=chosen, several=True, meanings=about),
            el("div.controls", button("Run"), stepping),
            result(),
            action="run",
        )

    def run(self, request: PageRequest) -> Content:
        task, changes = _task(request)
        modes = request.get("modes", str, "").split()
        if not modes:
            raise InputError("tick at least one of the modes")
        self._require(modes)
        label = label_for(task, request.get("label", str))
        with self._engine() as host:
            answered = live.answers(host, task, request.get("text", str), modes, label)
        sides = [_answer(task, each) for each in answered.responses]
        return notices([*changes, *answered.unavailable]), el("div.sides", sides)

    def trace(self, request: PageRequest) -> Content:
        task, changes = _task(request)
        text = live.checked_text(request.get("text", str))
        label = label_for(task, request.get("label", str))
        limits = {"free": {}, "constrained": {"json_schema": constraint(task, "constrained")}}
        self._require(list(limits))
        with self._engine() as host:
            server = host.serving(task, Need.of(task, [text])).server
            if not server.native:
                raise InputError("only a llama.cpp server shows its candidates and its grammar")
            token = server.control_token(text)
            if token:
                raise InputError(f"the text holds the control token {token}")
            traces = [traced(server, task, text, *each) for each in limits.items()]
        source = "A call of its own, whose grammar allows no fence. It may differ from Run's."
        steps = stepper("Your ticket, token by token", source, text, task, label, traces)
        return notices(changes[:1]), steps


def _task(request: PageRequest) -> tuple[Task, list[str]]:
    task, changes = task_with(request.get("schema", str))
    return replace(task, instruction=request.get("instruction", str)), changes


def _how_to_get_a_model() -> Content:
    if os.environ.get(IN_CONTAINER) == "1":
        return el("div.notice", el("p", with_code(_NO_MODEL)), el("pre.wrapped", _IN_COMPOSE))
    command = el("pre.wrapped", f"{PROGRAM} lab --model {DEFAULT_MODEL}")
    download = el("p", "The first time, that downloads 0.7 GB.")
    return el("div.notice", el("p", with_code(_NO_MODEL)), command, download)


def _answer(task: Task, response: Scored) -> Content:
    row = response.row
    shown = row.raw if row.derived is None else json.dumps(row.derived, ensure_ascii=False)
    return el(
        "div.side",
        el("h4", row.mode, el("small", bundled_modes()[row.mode].about)),
        el("pre.wrapped", shown) if shown else None,
        verdict(task, response),
        [
            (el("p", heading), el("ul.remarks", [el("li", each) for each in under]))
            for heading, under in live.remarks(task, response)
        ],
    )
