"""Describing a run. Its identity is whatever could change an answer; the rest is only recorded."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from .. import __version__
from ..engine import machine
from ..extraction.modes import evidence_digest
from ..records import DERIVED_MODES, Document, Manifest, Row
from ..schema.dialect import for_engine
from ..tasks.task import Example, Task
from .request import left_to_server, sampling, server_notices
from .serving import R4_TIMEOUT, Served

_ASKING = ("schema", "instruction", "examples", "style", "input_label", "output_label")


@dataclass(frozen=True)
class Job:
    """What to run. `modes` and `limit` select rows within one run."""

    task: Task
    corpus_name: str
    documents: Sequence[Document]
    modes: Sequence[str]
    limit: int | None = None
    fresh: bool = False
    retry_errors: bool = False
    held_out: Sequence[Example] = ()  # Labelled examples that the task does not hold.
    keep_outdated: bool = False  # Whether rows stay that another version of the rule made.
    commentary: Callable[[Row], str | None] = lambda _: None  # What to say of each new row.


def describe(job: Job, served: Served | None, concurrency: int) -> Manifest:
    """The manifest that `job` asks for. A part of the identity that it does not use is null."""
    task = job.task
    shown = [{"text": example.text, "values": example.values} for example in task.shown_examples]
    stored = vars(task) | {"examples": shown}
    identity: dict[str, Any] = {
        "corpus": _digest(document.to_json() for document in job.documents),
        "task": _digest(stored[key] for key in (*_ASKING, "schema_name", "checker")),
        "sampling": sampling(task),
        "evidence": None,
        "model": None,
        "engine": None,
    }
    if set(job.modes) & set(DERIVED_MODES):
        identity["evidence"] = evidence_digest(task)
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
    count = min(len(job.documents), job.limit or len(job.documents))
    return Manifest(
        identity=identity,
        task=task.name,
        corpus={"name": job.corpus_name, "documents": len(job.documents)},
        model=model,
        engine=engine,
        machine=machine.describe() | {"endpoint": served.server.client.url if served else None},
        planned=dict.fromkeys(job.modes, count),
        repeatable=True,  # Until a server turns out not to keep a pinned prefix.
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        version=__version__,
        timeout_s=served.server.client.timeout if served else R4_TIMEOUT,
        concurrency=concurrency,
        notices=_notices(job, served),
    )


def _notices(job: Job, served: Served | None) -> list[str]:
    notices = for_engine(job.task.schema)[1] if {"forced", "constrained"} & set(job.modes) else []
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
