"""Describing a run. Its identity is whatever could change an answer; the rest is only recorded."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from .. import __version__
from ..engine import machine
from ..records import Document, Manifest
from ..schema.dialect import for_engine
from ..tasks.modes import Mode
from ..tasks.task import Task
from .modes import AnyMode
from .request import left_to_server, sampling, server_notices
from .serving import R4_TIMEOUT, Served

_ASKING = ("schema", "instruction", "examples", "style", "input_label", "output_label")


@dataclass(frozen=True)
class Job:
    """What to run. `modes` and `limit` select rows within one run."""

    task: Task
    corpus_name: str
    documents: Sequence[Document]
    modes: Sequence[AnyMode]
    limit: int | None = None
    fresh: bool = False
    retry_errors: bool = False
    only: Collection[str] | None = None  # The ids to ask about, where that is not every one.
    keep_outdated: bool = False  # Whether rows stay that another version of a mode's code made.
    as_published: bool = False  # No probabilities and no priming, so that times are as r4's.


def describe(job: Job, served: Served | None, concurrency: int) -> Manifest:
    """The manifest that `job` asks for. A part of the identity that it does not use is null."""
    task = job.task
    # A folder's own corrections are left out, so that making one sets no answer aside.
    examples = [example for example in task.shown_examples if not example.picked]
    shown = [{"text": example.text, "values": example.values} for example in examples]
    stored = vars(task) | {"examples": shown}
    identity: dict[str, Any] = {
        "corpus": _digest(document.to_json() for document in job.documents),
        "task": _digest(stored[key] for key in (*_ASKING, "schema_name", "checker")),
        "sampling": sampling(task),
        "model": None,
        "engine": None,
    }
    model = dict.fromkeys(("name", "file", "sha256", "quantisation"))
    engine: dict[str, Any] = dict.fromkeys(("build", "context", "command"))
    if served:
        server, model = served.server, served.model_facts()
        engine = {"build": server.build, "context": server.context, "command": served.command}
        engine["kind"] = server.dialect.kind
        unhashed = {"name": model["name"], "size": server.model_size}
        unhashed |= {"digest": server.model_digest} if server.model_digest else {}
        identity["model"] = {"sha256": model["sha256"]} if model["sha256"] else unhashed
        left = left_to_server(task, server)
        identity["engine"] = {"build": server.build} | ({"sampling": left} if left else {})
    where = {"gpu": served.gpu, "endpoint": served.server.client.url} if served else {}
    return Manifest(
        identity=identity,
        task=task.name,
        corpus={"name": job.corpus_name, "documents": len(job.documents)},
        model=model,
        engine=engine,
        machine=machine.describe() | {"gpu": None, "endpoint": None} | where,
        planned={},  # The folder knows what is there already.
        repeatable=True,  # Until a server turns out not to keep a pinned prefix.
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        version=__version__,
        timeout_s=served.server.client.timeout if served else R4_TIMEOUT,
        concurrency=concurrency,
        notices=_notices(job, served),
        modes={mode.name: mode.settings for mode in job.modes},
        as_published=job.as_published,
    )


def _notices(job: Job, served: Served | None) -> list[str]:
    notices = []
    for mode in job.modes:
        if isinstance(mode, Mode) and mode.enforce in ("schema", "tool"):
            notices += for_engine(mode.schema or job.task.schema)[1]
    notices = list(dict.fromkeys(notices))
    if served and served.weights and not served.weights.chat and job.task.style == "chat":
        notices.append(
            f"{served.weights.name} is a base model and this task is a chat, "
            f"so it reads a template that it was not trained on."
        )
    return notices + (server_notices(job.task, served.server) if served else [])


def _digest(values: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value).encode() + b"\n")
    return digest.hexdigest()
