"""From one document to its rows, a mode at a time. A failed call becomes a row like any other."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from ..engine.http import CallError
from ..engine.server import Server
from ..engine.trial import PROSE, refused_altogether
from ..plumbing.console import note
from ..plumbing.errors import WorkError
from ..records import Document, Row
from ..tasks.examples import Variants
from ..tasks.modes import Mode
from ..tasks.task import Task
from . import probe
from .asking import Asking, prompted
from .attempts import calls_of, joined
from .modes import AnyMode, CodeMode, FillRow, calls_model
from .prefix import Prefix
from .request import Correction, rendered_prompt
from .serving import Host, Need, Probed, Served


def answerer(
    host: Host, task: Task, modes: Sequence[AnyMode], texts: Iterable[str] = ()
) -> "Answerer":
    """One that is ready to answer in memory. A server started for it has room for `texts`."""
    ready = Answerer(task, served_for(host, task, modes, texts), host.choice.concurrency == 1)
    ready.prepare(modes)
    return ready


def served_for(
    host: Host,
    task: Task,
    modes: Sequence[AnyMode],
    texts: Iterable[str],
    earlier_model: dict[str, Any] | None = None,
) -> Served | None:
    """A server with room for the longest of these modes' prompts. None if no mode needs one."""
    if not any(map(calls_model, modes)):
        return None
    prompts = [task, *(prompted(task, mode) for mode in modes if isinstance(mode, Mode))]
    longest = max(prompts, key=lambda each: Need.of(each, ()).shared)
    most_calls = 1 + max(mode.retries if isinstance(mode, Mode) else 0 for mode in modes)
    largest = replace(longest, max_tokens=most_calls * max(each.max_tokens for each in prompts))
    return host.serving(largest, Need.of(largest, texts), earlier_model)


@dataclass
class _Done:
    """What has been done for one document, so that nothing is done for it twice."""

    document: Document
    by_request: dict[tuple[str, tuple[Correction, ...]], Row] = field(default_factory=dict)
    primed: str | None = None  # The key of the prompt with which the cache holds this document.
    prime_ms: float = 0.0


class Answerer:
    """Makes the rows of one task on one server. Call `prepare` before anything is asked."""

    def __init__(self, task: Task, served: Served | None, may_pin: bool, observes: bool = True):
        self._task, self._may_pin, self._observes = task, may_pin, observes
        self._server = served.server if served else None
        self._probed = served.probed if served else Probed()
        self._variants: dict[str, Variants] = {}
        self._askings: dict[tuple[str, int], Asking] = {}
        self._prefixes: dict[str, Prefix] = {}
        self._askable: set[str] = set()  # Keys of requests that the server takes for some text.
        self._started: dict[str, FillRow] = {}
        self._starting, self._turn = threading.Lock(), threading.Lock()
        self.modes: list[AnyMode] = []  # Those that `prepare` was given and the server can run.
        self.unavailable: dict[str, str] = {}  # For each of the others, why not.
        self.pins = False  # Whether the prompt's start is pinned, which makes answers repeatable.

    @property
    def server(self) -> Server:
        assert self._server, "only a mode that calls no model is run without a server"
        return self._server

    def prepare(self, modes: Sequence[AnyMode]) -> None:
        """Probe the server for what each mode rests on, pin the first prompt, and warm up."""
        try:
            for mode in modes:
                reason = self._why_unavailable(mode)
                if reason:
                    self.unavailable[mode.name] = reason
                else:
                    self.modes.append(mode)
            if any(map(calls_model, self.modes)):
                self._pin_and_warm_up()
        except CallError as error:
            raise WorkError(f"the server failed before the run began: {error}") from None

    def answer(self, document: Document) -> list[Row]:
        """A row for each available mode. Several threads may call this at once."""
        # A pinned prefix lies in the server's one cache, which holds one document at a time.
        with self._turn if self.pins else nullcontext():
            in_order = sorted(self.modes, key=lambda mode: self.prompt_key(mode, document.text))
            rows = {row.mode: row for row in self.rows(document, in_order)}
        return [rows[mode.name] for mode in self.modes]

    def rows(
        self, document: Document, modes: Sequence[AnyMode], saved: Iterable[tuple[Mode, Row]] = ()
    ) -> Iterator[Row]:
        """The rows as they arrive. No request is sent that a `saved` row has the answer to.

        Raises WorkError, with no row, if the server is gone or the account is at fault.
        """
        # The label joins a row only once its answer is in.
        done = _Done(Document(document.id, document.text))
        for saved_mode, saved_row in saved:
            self._remember(done, saved_mode, saved_row)
        for mode in modes:
            if document.error:
                row = Row(document.id, mode.name, error=document.error)
            elif isinstance(mode, CodeMode):
                row = self._row_by_code(done.document, mode)
            else:
                row = self._row_by_settings(done, mode)
            yield replace(row, mode=mode.name, expected=document.expected)

    def prompt_key(self, mode: AnyMode, text: str) -> str:
        """Equal for work that starts with the same prompt, and so is best done together."""
        return mode.name if isinstance(mode, CodeMode) else self.asking(mode, text).prompt_key

    def asking(self, mode: Mode, text: str) -> Asking:
        """How `mode` asks about `text`. A text that is among the examples is not shown itself."""
        if mode.name not in self._variants:
            self._variants.setdefault(mode.name, Variants(prompted(self._task, mode)))
        task = self._variants[mode.name].for_text(text)
        key = (mode.name, id(task))
        if key not in self._askings:
            self._askings[key] = Asking(mode, task, self._task.schema, self.server.native)
        return self._askings[key]

    def _why_unavailable(self, mode: AnyMode) -> str | None:
        if not calls_model(mode):
            return None
        if isinstance(mode, CodeMode):
            key = repr([mode.name, self._task.style, self._task.schema])
        else:
            key = repr([mode.enforce, self._task.style, self.asking(mode, PROSE).schema])
        if key not in self._probed.unavailable:
            self._probed.pinned = None
            if isinstance(mode, CodeMode):
                reason = self._probe_by_code(mode)
            else:
                reason = probe.why_unavailable(mode.applied_to(self._task), mode, self.server)
            self._probed.unavailable[key] = reason
        return self._probed.unavailable[key]

    def _probe_by_code(self, mode: CodeMode) -> str | None:
        try:
            return mode.probe(self._task, self.server)
        except probe.NoGrammar:
            if not probe.calls_tools(self._task, self.server):
                raise
        note(f"The server does not enforce the schema, so mode {mode.name} sends it as a tool.")
        self._probed.schema_as_tool = True
        return None

    def _pin_and_warm_up(self) -> None:
        plain = [mode for mode in self.modes if isinstance(mode, Mode)]
        if plain:
            first = self.asking(plain[0], PROSE)
        elif self.server.chats and self._task.style == "chat" and self._observes:
            return  # The trial request has shown all that a warm-up would, and a caller is waiting.
        else:  # A mode that code carries out pins its own prompt, so a short one will do here.
            short = replace(self._task, instruction=PROSE, examples=(), checker="schema")
            first = Asking(Mode("free"), short, short.schema, self.server.native)
        if self._may_pin and self.server.native and self.server.one_cache:
            self._pinned_prefix(first)
            self.pins = self._probed.keeps_prefix
        if not self._observes:
            self._server = replace(self.server, takes_logprobs=False)
            probe.warm_up(first.task, self.server)
            return
        if self._probed.takes_logprobs is None:
            self._probed.takes_logprobs = probe.warm_up(first.task, self.server)
        self._server = replace(self.server, takes_logprobs=self._probed.takes_logprobs)

    def _pinned_prefix(self, asking: Asking) -> Prefix:
        key = asking.prompt_key
        if key not in self._prefixes:
            self._prefixes[key] = Prefix(asking.task, self.server, asking.tools)
        if self._probed.pinned != key:
            self._probed.keeps_prefix = self._prefixes[key].pin()
            self._probed.pinned = key
        return self._prefixes[key]

    def _row_by_code(self, document: Document, mode: CodeMode) -> Row:
        as_tool = self._probed.schema_as_tool
        server = replace(self.server, schema_as_tool=as_tool) if mode.calls_model else None
        clock = server.client.clock if server else time.perf_counter
        parts: dict[str, Any] = {}
        started = clock()
        try:
            with self._starting:
                if mode.name not in self._started:
                    self._started[mode.name] = mode.start(self._task, server, self.pins)
                    started = clock()
            if server:
                self._probed.pinned = None
                self._refuse_control_tokens(document.text)
            self._started[mode.name](document, parts)
        except CallError as error:
            self.server.require_working(error)
            parts["error"] = str(error)
        parts.setdefault("latency_ms", _since(started, clock))
        return Row(document.id, mode.name, **parts)

    def _row_by_settings(self, done: _Done, mode: Mode) -> Row:
        asking = self.asking(mode, done.document.text)
        calls: list[Row] = []
        corrections: list[Correction] = []
        while True:
            key = (asking.request_key, tuple(corrections))
            if key not in done.by_request:
                done.by_request[key] = self._call(done, asking, corrections)
            call = done.by_request[key]
            calls.append(call)
            if call.error is not None or call.raw is None:
                return joined(calls)
            may_retry = len(corrections) < mode.retries
            correction = asking.correction(call.raw, call.derived) if may_retry else None
            if not correction:
                derived = asking.derived(call.raw, call.derived)
                return joined(calls) if derived is None else replace(joined(calls), derived=derived)
            corrections.append(correction)

    def _remember(self, done: _Done, mode: Mode, row: Row) -> None:
        """Note the answer to each request that a saved row made."""
        asking = self.asking(mode, done.document.text)
        calls = calls_of(row)
        if mode.repair or mode.schema:
            if self.server.dialect.strict and asking.schema:
                return  # What the server's strict form of the answer meant is no longer there.
            calls[-1] = replace(calls[-1], derived=None)
        corrections: list[Correction] = []
        for call in calls:
            done.by_request.setdefault((asking.request_key, tuple(corrections)), call)
            correction = asking.correction(call.raw or "", call.derived)
            if correction:
                corrections.append(correction)

    def _call(self, done: _Done, asking: Asking, corrections: list[Correction]) -> Row:
        server, document = self.server, done.document
        prime_ms, started = 0.0, server.client.clock()
        try:
            reading_ms = self._prime(done, asking)
            # Each mode is charged for reading the document once, as if it were run alone.
            prime_ms = 0.0 if corrections else reading_ms
            started = server.client.clock()
            if corrections and self.pins:
                prompt = rendered_prompt(asking.task, document.text, server, asking.tools)
                self._pinned_prefix(asking).rewind(prompt)
            reply = server.complete(*asking.request(document.text, corrections))
        except CallError as error:
            server.require_working(error)
            self._require_askable(asking, error)
            parts: dict[str, Any] = {"error": str(error)}
        else:
            parts = {name: getattr(reply, name) for name in _PARTS_OF_A_REPLY}
            if asking.tools and not reply.tool_called and reply.finish_reason != "length":
                parts["error"] = "the model answered without calling the tool"
        latency_ms = round(prime_ms + _since(started, server.client.clock), 3)
        return Row(document.id, asking.mode.name, latency_ms=latency_ms, prime_ms=prime_ms, **parts)

    def _require_askable(self, asking: Asking, failure: CallError) -> None:
        """Stop if the request is also refused with no document in it, as for too high a limit."""
        is_refusal = failure.status in (400, 422) and not self.server.native
        if not is_refusal or asking.request_key in self._askable:
            return
        try:
            self.server.complete(*asking.request(PROSE))
        except CallError as error:
            if error.status == failure.status:
                raise refused_altogether(self.server.client, error) from None
        self._askable.add(asking.request_key)

    def _prime(self, done: _Done, asking: Asking) -> float:
        """Read the document into the cache, unless it is there. Returns the time that that took."""
        if done.primed != asking.prompt_key:
            text, clock = done.document.text, self.server.client.clock
            self._refuse_control_tokens(text)
            if self.pins:
                prefix = self._pinned_prefix(asking)
                started = clock()
                prefix.prime(rendered_prompt(asking.task, text, self.server, asking.tools))
                done.prime_ms = _since(started, clock)
            done.primed = asking.prompt_key
        return done.prime_ms

    def _refuse_control_tokens(self, text: str) -> None:
        token = self.server.control_token(text)
        if token:
            reason = f"the document holds the control token {token}, which would end its turn"
            raise CallError(reason, 200)


_PARTS_OF_A_REPLY = (
    "raw",
    "finish_reason",
    "tokens",
    "prompt_tokens",
    "completion_tokens",
    "derived",
)


def _since(started: float, clock: Callable[[], float]) -> float:
    return round((clock() - started) * 1000, 3)
