"""Extraction with no folder, for a service: one document at a time, from any number of threads."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..plumbing.errors import WorkError
from ..plumbing.waiting import deadline, holding_in_time, time_left
from ..records import Document, Row
from ..runs.answers import Answerer, answerer, served_for
from ..runs.identity import Job, describe
from ..runs.modes import AnyMode, calls_model
from ..runs.serving import Host, Served
from .acceptance import Judge
from .calibration import Calibration
from .claims import claimed_row
from .modes import code_mode
from .pipeline import Judging, has_endpoint, rules_may_answer


class InMemory:
    """`job` gives the task and the one mode. Its documents are not used."""

    def __init__(self, host: Host, job: Job, judging: Judging, calibration: Calibration | None):
        self._host, self._job, self._judging, self._calibration = host, job, judging, calibration
        self._judge = Judge(job.task, judging.validator)
        self._rules = answerer(host, job.task, [code_mode(job.task, "rules")])
        self._ready: dict[str, tuple[Served, Answerer]] = {}  # By mode.
        self._lock = threading.RLock()
        self._is_ours = not has_endpoint(host.choice)
        self._one_at_a_time = self._is_ours  # A server that we start has one slot.
        self._apply_calibration(None)

    def extract(self, document: Document) -> dict[str, Any]:
        (mode,) = self._job.modes
        if self._judging.rules_first or not calls_model(mode):
            result = self._result(document, self._rules.answer(document)[0])
            if not calls_model(mode) or rules_may_answer(document, result):
                return result
        return self._result(document, self._row(document, mode))

    def verify(self, text: str, raw: str) -> dict[str, Any]:
        reading = self._row(Document("", text), code_mode(self._job.task, "grounded"))
        return self._result(Document("", text), claimed_row(self._job.task, "", raw, reading))

    @contextmanager
    def lending_server(self, folder: Path) -> Iterator[None]:
        """For a run in `folder`, which puts prompts of its own in the server's cache."""
        with ExitStack() as turns:
            with deadline(self._judging.seconds_each):
                if not self._is_ours:  # The run itself would connect with no deadline.
                    served_for(self._host, self._job.task, self._job.modes, ())
                turns.enter_context(self._server_turn())
                turns.enter_context(holding_in_time(folder / ".extractor.lock"))
            if self._one_at_a_time:
                self._ready.clear()
            yield

    def _result(self, document: Document, row: Row) -> dict[str, Any]:
        result = self._judge.verdict(document.text, row, self._thresholds.get(row.mode))
        return result | {"mode": row.mode} | ({"error": document.error} if document.error else {})

    def _row(self, document: Document, mode: AnyMode) -> Row:
        if self._is_ours:
            with self._turn():  # Loading a model is no part of a document's time.
                self._answerer(mode, document.text)
        with deadline(self._judging.seconds_each), self._server_turn():
            ready = self._answerer(mode, document.text)
            with self._server_turn():  # Only now is it known how many the server takes.
                return ready.answer(document)[0]

    def _answerer(self, mode: AnyMode, text: str) -> Answerer:
        """The server is probed once, and again only if a longer text needs more room or time."""
        with self._turn():
            served = served_for(self._host, self._job.task, [mode], [text])
            assert served
            if not self._is_ready(mode, served):
                self._apply_calibration(served)
                ready = Answerer(self._job.task, served, may_pin=True)
                ready.prepare([mode])
                for why in ready.unavailable.values():
                    raise WorkError(f"mode {mode.name} cannot be run here: {why}")
                self._ready = {mode.name: (served, ready)}
                self._one_at_a_time = self._one_at_a_time or served.server.one_cache
            return self._ready[mode.name][1]

    def _is_ready(self, mode: AnyMode, wanted: Served) -> bool:
        if mode.name not in self._ready:
            return False
        served = self._ready[mode.name][0]
        has_time = served.server.client.timeout >= wanted.server.client.timeout
        return served.probed is wanted.probed and has_time

    def _apply_calibration(self, served: Served | None) -> None:
        thresholds: dict[str, float] = {}
        if self._calibration:
            manifest = describe(replace(self._job, documents=()), served, 1)
            modes = self._judging.mode_names(self._job)
            thresholds, _ = self._calibration.applied(self._job.task, manifest, modes)
        self._thresholds = thresholds

    def _server_turn(self) -> AbstractContextManager[None]:
        return self._turn() if self._one_at_a_time else nullcontext()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with deadline(self._judging.seconds_each):
            if not self._lock.acquire(timeout=time_left()):
                raise WorkError("timed out while another call had the server")
        try:
            yield
        finally:
            self._lock.release()
