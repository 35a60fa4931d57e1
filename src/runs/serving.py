"""Getting a server for a run: one that is already up, or one started here with a locked model."""

import copy
import os
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.discovery import identify, wait_until_ready
from ..engine.http import Client
from ..engine.server import Server
from ..plumbing.console import note
from ..plumbing.errors import WorkError
from ..plumbing.waiting import time_left
from ..tasks.task import Task

if TYPE_CHECKING:
    from ..weights.store import Weights

DEFAULT_MODEL = "smollm2-360m"
R4_TIMEOUT = 30.0
# On a CPU, a model of this size can need more than r4's limit just to read a page.
_SLOW_MODEL_BYTES, _SLOW_TIMEOUT = 500_000_000, 300.0
_BYTES_IN_USUAL_TIME = 1500  # A longer prompt gets as much more time as it is longer.
_BYTES_A_TOKEN = 2  # Prose takes about four, and a table of figures two.
_CONTEXTS = (4096, 8192, 16384)  # Past the last, reading in parts is several times quicker.


@dataclass(frozen=True)
class Serving:
    """The user's choices about the server."""

    model: str | None = None
    endpoint: str | None = None
    timeout: float | None = None
    threads: int | None = None
    concurrency: int = 1
    api_key: str | None = field(default=None, repr=False)  # In place of EXTRACTLAB_API_KEY.
    default_model: str | None = None  # What to start if no model is named, before the task's own.

    def model_for(self, task: Task) -> str:
        """The model to start. Naming the default's model keeps the default's quantisation."""
        default = self.default_model or task.model or DEFAULT_MODEL
        if self.model and self.model.lower() != default.partition(":")[0]:
            return self.model
        return default


@dataclass
class Probed:
    """What has been tried on one server, so that a later run on it need not try again."""

    unavailable: dict[str, str | None] = field(default_factory=dict)  # By request: why not.
    takes_logprobs: bool | None = None
    schema_as_tool: bool = False  # For the modes that code carries out, which check each answer.
    keeps_prefix: bool = False
    pinned: str | None = None  # The start of the prompt that was pinned last.


@dataclass(frozen=True)
class Served:
    server: Server
    weights: "Weights | None" = None
    command: list[str] | None = None
    gpu: str | None = None  # None also where the server is someone else's.
    probed: Probed = field(default_factory=Probed)

    def has_room(self, context: int) -> bool:
        """False if we started this server, and starting it again would give it more context."""
        if not (self.command and self.weights):
            return True
        return (self.server.context or 0) >= min(context, self.weights.context)

    def model_facts(self) -> dict[str, Any]:
        if self.weights:
            return {
                "name": self.weights.name,
                "file": self.weights.path.name,
                "sha256": self.weights.sha256,
                "quantisation": self.weights.quantisation,
            }
        # A Windows path takes both kinds of slash, and the server may be on either system.
        file = PureWindowsPath(self.server.model_path or "").name or None
        # A router's models can share a file name, or a file.
        name = file if file and not self.server.client.route else self.server.answers_as
        return {"name": name, "file": file, "sha256": None, "quantisation": None}


class Need(NamedTuple):
    """The size of the longest prompt that a run will send, in bytes of UTF-8."""

    shared: int = 0
    document: int = 0

    @staticmethod
    def of(task: Task, texts: Iterable[str]) -> "Need":
        shared = task.instruction + "".join(e.text + e.answer for e in task.shown_examples)
        return Need(len(shared.encode()), max((len(text.encode()) for text in texts), default=0))

    def context(self, task: Task) -> int:
        """A context costs memory whether or not it is filled, so it grows only with the work."""
        tokens = sum(self) // _BYTES_A_TOKEN + task.max_tokens
        return next((size for size in _CONTEXTS if size >= tokens), _CONTEXTS[-1])

    def time_limit(self, usual: float) -> float:
        return float(round(usual * max(1, sum(self) / _BYTES_IN_USUAL_TIME)))


class Host:
    """Keeps one server for as many runs as it suits, and starts none until a run needs one."""

    def __init__(self, choice: Serving):
        self.choice = choice
        self._stack, self._lock = ExitStack(), threading.Lock()
        self._served: Served | None = None

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()
        self._served = None

    def serving(self, task: Task, need: Need, earlier: Mapping[str, Any] | None = None) -> Served:
        """A server with room and time for `need`. Several threads may ask at once.

        `earlier` is the model of a run or calibration that is being continued. If that model is
        the one to start, it keeps its quantisation, whatever the default has become.
        """
        if not self._lock.acquire(timeout=time_left()):
            raise WorkError("timed out while the server was starting")
        try:
            if self._served and not self._served.has_room(need.context(task)):
                self.close()
            served = self._served = self._served or self._start(task, need, earlier)
        finally:
            self._lock.release()
        slow = served.weights and served.weights.path.stat().st_size > _SLOW_MODEL_BYTES
        usual = task.timeout or (_SLOW_TIMEOUT if slow else R4_TIMEOUT)
        client = copy.copy(served.server.client)  # Another thread's text needs another time limit.
        client.timeout = self.choice.timeout or need.time_limit(usual)
        return replace(served, server=replace(served.server, client=client))

    def _start(self, task: Task, need: Need, earlier: Mapping[str, Any] | None) -> Served:
        choice = self.choice
        endpoint = choice.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT")
        if endpoint:
            return _connect(endpoint, choice)
        # Imported here: a run against an endpoint should not pay for them.
        from ..engine.inspection import gpus
        from ..engine.install import ensure_engine, quantiser_beside
        from ..engine.launch import launch
        from ..engine.machine import spare_threads
        from ..weights.lock import recorded_name
        from ..weights.store import obtain

        engine = ensure_engine()
        model = choice.model_for(task)
        if earlier and earlier.get("name") == model.lower():
            model = recorded_name(earlier) or model
        weights = obtain(model, quantiser_beside(engine))
        threads = choice.threads or spare_threads()
        note(f"Starting {engine} with {weights.name} ({weights.quantisation}), threads: {threads}")
        starting = launch(
            engine,
            weights.path,
            context=min(need.context(task), weights.context),
            threads=threads,
            slots=choice.concurrency,
            flash_attention=weights.flash_attention,
        )
        started = self._stack.enter_context(starting)
        server = identify(Client(started.url, started.key, R4_TIMEOUT))
        return Served(server, weights, started.command, "; ".join(gpus(engine)) or None)


def api_key() -> str | None:
    """Only our own variable: another tool's key must not be sent to whatever --endpoint names."""
    return os.environ.get("EXTRACTLAB_API_KEY", "").strip() or None


def _connect(endpoint: str, choice: Serving) -> Served:
    client = Client(endpoint, choice.api_key or api_key(), choice.timeout or R4_TIMEOUT)
    beside_us = os.environ.get("EXTRACTLAB_LOCAL_MODELS") == "1" and not choice.endpoint
    wait_until_ready(client, to_listen=60 if beside_us else 10, to_load=900)
    server = identify(client, choice.model)
    if not (beside_us and server.model_path):
        return Served(server)
    from ..weights.store import describe

    return Served(server, describe(server.model_path), gpu=os.environ.get("EXTRACTLAB_GPU") or None)
