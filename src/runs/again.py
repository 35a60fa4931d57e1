"""Sending a saved run's requests again, by the code that sent them, into a folder of their own."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..extraction.modes import evidence_digest
from ..plumbing.errors import InputError
from ..records import MODES, Document, Manifest, Run, read_run
from ..tasks.task import Task
from ..weights.lock import locked_models
from .generate import generate_on
from .identity import Job
from .serving import Host, Need, Serving


def own_model(manifest: Manifest | None) -> str:
    """Only a locked name is taken from a manifest: a stranger's file chooses no path or server."""
    name = manifest.model.get("name") if manifest else None
    if not isinstance(name, str) or name not in locked_models():
        known = f"{name} is not a locked model" if name else "this run does not name its model"
        raise InputError(f"{known}: give --model or --endpoint")
    return name


def why_not_repeatable(mode: str, task: Task, manifest: Manifest | None) -> str | None:
    if mode not in MODES:
        return "extractlab has no such mode"
    if mode == "rules":
        return "it makes no call"
    evidence = manifest.identity.get("evidence") if manifest else None
    if mode == "grounded" and evidence != evidence_digest(task):
        return "another version of the rule made its requests"
    return None


def ask_again(
    task: Task,
    chosen: Sequence[Document],
    modes: Sequence[str],
    corpus: Iterable[Document],
    choice: Serving,
) -> Run:
    with Host(choice) as host, tempfile.TemporaryDirectory() as scratch:
        # The context that the whole corpus needed, and not just the sample.
        host.serving(task, Need.of(task, (document.text for document in corpus)))
        generate_on(host, Job(task, "sample", chosen, modes), Path(scratch))
        return read_run(Path(scratch))
