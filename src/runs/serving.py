"""Getting a server for a run: one that is already up, or one started here with a locked model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from ..console import note
from ..engine.http import Client
from ..engine.server import Server, identify, wait_until_ready
from ..tasks.task import Task

if TYPE_CHECKING:
    from ..weights.store import Weights

DEFAULT_MODEL = "smollm2-360m"
R4_TIMEOUT = 30.0
# On a CPU, a model of this size can need more than r4's limit just to read a page.
_SLOW_MODEL_BYTES, _SLOW_TIMEOUT = 500_000_000, 300.0


@dataclass(frozen=True)
class Serving:
    """The user's choices about the server."""

    model: str | None = None
    endpoint: str | None = None
    timeout: float | None = None
    threads: int | None = None
    concurrency: int = 1
    default_model: str = DEFAULT_MODEL  # where neither the user nor the task names one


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


@contextmanager
def serve(task: Task, choice: Serving) -> Iterator[Served]:
    if endpoint := choice.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT"):
        yield _connect(endpoint, task, choice)
        return
    # Imported here: a run against an endpoint should not pay for them.
    from ..engine.install import ensure_engine, quantiser_beside
    from ..engine.launch import launch
    from ..engine.machine import spare_threads
    from ..weights.store import obtain

    engine = ensure_engine()
    weights = obtain(choice.model or task.model or choice.default_model, quantiser_beside(engine))
    threads = choice.threads or spare_threads()
    note(f"Starting {engine} with {weights.name} ({weights.quantisation}), threads: {threads}")
    slow = weights.path.stat().st_size > _SLOW_MODEL_BYTES
    timeout = choice.timeout or task.timeout or (_SLOW_TIMEOUT if slow else R4_TIMEOUT)
    with launch(
        engine, weights.path, context=weights.context, threads=threads, slots=choice.concurrency
    ) as started:
        yield Served(identify(Client(started.url, started.key, timeout)), weights, started.command)


def api_key() -> str | None:
    """Only our own variable: another tool's key must not be sent to whatever --endpoint names."""
    return os.environ.get("EXTRACTLAB_API_KEY", "").strip() or None


def _connect(endpoint: str, task: Task, choice: Serving) -> Served:
    client = Client(endpoint, api_key(), choice.timeout or task.timeout or R4_TIMEOUT)
    beside_us = os.environ.get("EXTRACTLAB_LOCAL_MODELS") == "1" and not choice.endpoint
    wait_until_ready(client, to_listen=60 if beside_us else 10, to_load=900)
    server = identify(client, choice.model)
    if not (beside_us and server.model_path):
        return Served(server)
    from ..weights.store import describe

    return Served(server, describe(server.model_path))
