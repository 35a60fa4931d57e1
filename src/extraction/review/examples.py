"""`--examples`: labelled files, and files of corrections, which are known by their first line."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from ...documents.reader import read_examples
from ...plumbing.console import note
from ...plumbing.errors import InputError
from ...plumbing.inputs import protect
from ...records import Document
from ...tasks.examples import Taught, taught
from ...tasks.task import Example, Task
from ..acceptance import has_text
from .corrections import CORRECTIONS, TEXT_KEY, Corrections
from .draft import is_finished
from .outline import Outline

REVIEWED = "reviewed"  # Their family. It says that the queue picked them, so they are no sample.
_FIRST_BYTES = 1 << 14  # The key comes after the id, whose length has a limit.


def taught_by(task: Task, paths: Sequence[Path], encoding: str) -> Taught:
    reviewed = [path for path in paths if holds_corrections(path)]
    labelled = (read_examples(path, task, encoding) for path in paths if path not in reviewed)
    picked = (_finished(path, task) for path in reviewed)
    return taught(task, chain.from_iterable(labelled), chain.from_iterable(picked))


def holds_corrections(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.read(_FIRST_BYTES).lstrip().partition(b"\n")[0]
    ours = all(f'"{key}"'.encode() in first for key in ("format", TEXT_KEY))
    return ours or (path.name == CORRECTIONS and not first)


def _finished(path: Path, task: Task) -> list[Example]:
    return [Example(each.text, each.expected) for each in reviewed_documents(path, task)]


def reviewed_documents(path: Path, task: Task) -> list[Document]:
    """For a file of corrections that the user has named, which must hold some labels."""
    protect(path)
    documents = finished_documents(path, task)
    if not documents:
        raise InputError(
            f"{path} has no document that was finished under this schema: finish some in `review`"
        )
    note(f"{path}: {len(documents):,} finished documents are labels.")
    return documents


def finished_documents(path: Path, task: Task) -> list[Document]:
    """Each with the person's values as its label. The file need not exist."""
    corrections, outline = Corrections(path), Outline(task.schema)
    documents: dict[str, Document] = {}
    for key, correction in corrections.all_current(outline).items():
        id, text = corrections.documents[key]
        if is_finished(task, outline, correction) and not correction.dismisses and has_text(text):
            if id in documents:  # An earlier batch had the same id for another text.
                id = f"{id}-{key[:8]}"
            documents[id] = Document(id, text, correction.values, family=REVIEWED)
    return list(documents.values())
