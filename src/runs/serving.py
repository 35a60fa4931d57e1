"""Getting a server for a run: one that is already up, or one started here with a locked model."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.discovery import identify, wait_until_ready
from ..engine.http import Client
from ..engine.server import Server
from ..plumbing.console import note
from ..tasks.task import Task

if TYPE_CHECKING:
    from ..weights.store import Weights

DEFAULT_MODEL = "smollm2-360m"
READING_MODEL = "granite-3.3-2b"  # What `extract` serves, unless told otherwise.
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
    extracting: bool = False  # The answers are for use, and not for an experiment.
    calibrated: str | None = None  # The model that the calibration in force was made with.

    def model_for(self, task: Task) -> str:
        if not self.extracting:
            return self.model or task.model or DEFAULT_MODEL
        return self.model or self.calibrated or task.extract_model or task.model or READING_MODEL


@dataclass(frozen=True)
class Served:
    server: Server
    weights: "Weights | None" = None
    command: list[str] | None = None

    def model_facts(self) -> dict[str, Any]:
        if weights := self.weights:
            facts = (weights.name, weights.path.name, weights.sha256, weights.quantisation)
        else:
            path = self.server.model_path
            file = PurePosixPath(path).name if path else None
            return {
                # A router's models can share a file name, or a file.
                "name": (None if self.server.client.route else file) or self.server.answers_as,
                "file": file,
                "sha256": None,
                "quantisation": None,
            }
        return dict(zip(("name", "file", "sha256", "quantisation"), facts, strict=True))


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
        self._stack = ExitStack()
        self._served: Served | None = None
        self.prepared: dict[object, Any] = {}  # What runs have already done to this server.

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()
        self._served, self.prepared = None, {}

    def serving(self, task: Task, need: Need) -> Served:
        if (kept := self._served) and kept.command and kept.weights:
            wanted = min(need.context(task), kept.weights.context)
            if (kept.server.context or 0) < wanted:
                self.close()
        served = self._served = self._served or self._start(task, need)
        slow = served.weights and served.weights.path.stat().st_size > _SLOW_MODEL_BYTES
        usual = task.timeout or (_SLOW_TIMEOUT if slow else R4_TIMEOUT)
        served.server.client.timeout = self.choice.timeout or need.time_limit(usual)
        return served

    def _start(self, task: Task, need: Need) -> Served:
        choice = self.choice
        if endpoint := choice.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT"):
            return _connect(endpoint, choice)
        # Imported here: a run against an endpoint should not pay for them.
        from ..engine.install import ensure_engine, quantiser_beside
        from ..engine.launch import launch
        from ..engine.machine import spare_threads
        from ..weights.store import obtain

        engine = ensure_engine()
        weights = obtain(choice.model_for(task), quantiser_beside(engine))
        threads = choice.threads or spare_threads()
        note(f"Starting {engine} with {weights.name} ({weights.quantisation}), threads: {threads}")
        starting = launch(
            engine,
            weights.path,
            context=min(need.context(task), weights.context),
            threads=threads,
            slots=choice.concurrency,
            # It reads long prompts twice as fast. The published runs' models are served without.
            flash_attention=weights.name == READING_MODEL,
        )
        started = self._stack.enter_context(starting)
        server = identify(Client(started.url, started.key, R4_TIMEOUT))
        return Served(server, weights, started.command)


def api_key() -> str | None:
    """Only our own variable: another tool's key must not be sent to whatever --endpoint names."""
    return os.environ.get("EXTRACTLAB_API_KEY", "").strip() or None


def _connect(endpoint: str, choice: Serving) -> Served:
    client = Client(endpoint, api_key(), choice.timeout or R4_TIMEOUT)
    beside_us = os.environ.get("EXTRACTLAB_LOCAL_MODELS") == "1" and not choice.endpoint
    wait_until_ready(client, to_listen=60 if beside_us else 10, to_load=900)
    server = identify(client, choice.model)
    if not (beside_us and server.model_path):
        return Served(server)
    from ..weights.store import describe

    return Served(server, describe(server.model_path))
