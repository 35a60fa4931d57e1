"""Sending a saved run's requests again, by the code that sent them, into a folder of their own."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..plumbing.errors import InputError
from ..records import Document, Manifest, Run, read_run
from ..tasks.task import Task
from ..weights.lock import recorded_name
from .answers import served_for
from .generate import generate_on
from .identity import Job
from .modes import AnyMode
from .serving import Host, Serving


def own_model(manifest: Manifest | None) -> str:
    """Only a locked name is taken from a manifest: a stranger's file chooses no path or server."""
    locked = recorded_name(manifest.model) if manifest else None
    if locked:
        return locked
    name = manifest.model.get("name") if manifest else None
    known = f"{name} is not a locked model" if name else "this run does not name its model"
    raise InputError(f"{known}: give --model or --endpoint")


def ask_again(
    task: Task,
    chosen: Sequence[Document],
    modes: Sequence[AnyMode],
    corpus: Iterable[Document],
    choice: Serving,
) -> Run:
    with Host(choice) as host, tempfile.TemporaryDirectory() as scratch:
        # The context that the whole corpus needed, and not just the sample.
        served_for(host, task, modes, (document.text for document in corpus))
        generate_on(host, Job(task, "sample", chosen, modes), Path(scratch))
        return read_run(Path(scratch))
