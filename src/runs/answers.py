"""From one document to its rows, a mode at a time. A failure becomes a row like any other."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..engine.discovery import refuse_if_unauthorised
from ..engine.http import CallError
from ..engine.server import Server
from ..extraction.modes import rules_row
from ..extraction.reading.grounded import Grounded
from ..plumbing.errors import WorkError
from ..records import DERIVED_MODES, Document, Row
from ..tasks.task import Task
from .passes import Pass
from .prefix import Prefix
from .request import build_request, constraint, rendered_prompt


class Answerer:
    def __init__(self, asked: Pass, server: Server | None, prefix: Prefix | None):
        self._task: Task = asked.prompt
        self._reader, self._server, self._prefix = asked.reader, server, prefix
        self._schemas = {m: constraint(self._task, m) for m in asked.modes - set(DERIVED_MODES)}
        self._grounded = None
        if server and "grounded" in asked.modes:
            self._grounded = Grounded(self._task, self._reader, server, prefix)

    def rows(self, document: Document, modes: Sequence[str]) -> Iterator[Row]:
        """The rows as they arrive. Raises WorkError, with no row, if the server is gone."""
        for mode, parts in self._answers(document.text, modes):
            # The label joins the row only now that the answer is in.
            yield Row(document.id, mode, document.expected, **parts)

    def _answers(self, text: str, modes: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        asked = [mode for mode in modes if mode != "rules"]
        if asked and (server := self._server):
            clock = server.client.clock
            started = clock()
            refusal = self._prime(text, asked, server)
            prime_ms = _since(started, clock) if self._prefix else 0.0
            for mode in asked:
                started = clock()
                parts = {"error": refusal} if refusal else self._ask(text, mode, server)
                latency_ms = round(prime_ms + _since(started, clock), 3)
                yield mode, parts | {"latency_ms": latency_ms, "prime_ms": prime_ms}
        if "rules" in modes:
            started = time.perf_counter()
            parts = rules_row(self._task, self._reader, text)
            yield "rules", parts | {"latency_ms": _since(started)}

    def _prime(self, text: str, modes: list[str], server: Server) -> str | None:
        """Read the document into the cache. Returns why it cannot be sent, if it cannot."""
        try:
            if token := server.control_token(text):
                return f"the document holds the control token {token}, which would end its turn"
            if self._prefix and self._is_read_whole(text, modes):
                self._prefix.prime(rendered_prompt(self._task, text, server))
        except CallError as error:
            return _survived(error, server)
        return None

    def _is_read_whole(self, text: str, modes: list[str]) -> bool:
        if not (grounded := self._grounded):
            return True
        return grounded.fits(text) and (modes != ["grounded"] or grounded.asks_model(text))

    def _ask(self, text: str, mode: str, server: Server) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        try:
            if mode == "grounded" and self._grounded:
                self._grounded.read(text, parts)
            else:
                request = build_request(self._task, text, self._schemas[mode], server.native)
                parts |= vars(server.complete(*request))
        except CallError as error:
            parts["error"] = _survived(error, server)
        return parts


def _survived(error: CallError, server: Server) -> str:
    """The row's error, provided that the failure was this call's and not the server's."""
    refuse_if_unauthorised(error, server.client)
    if error.status != 200 and not server.outlived(error):
        raise WorkError(
            f"the server at {server.client.url} is gone ({error}). "
            f"The rows so far are saved, and the same command resumes."
        )
    return str(error)


def _since(started: float, clock: Callable[[], float] = time.perf_counter) -> float:
    return round((clock() - started) * 1000, 3)
