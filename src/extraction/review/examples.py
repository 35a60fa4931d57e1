"""`--examples`: labelled files, and files of corrections, which are known by their first line."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from ...documents.reader import read_examples
from ...plumbing.console import note
from ...plumbing.errors import InputError
from ...plumbing.inputs import protect
from ...tasks.examples import Taught, taught
from ...tasks.task import Example, Task
from .corrections import CORRECTIONS, TEXT_KEY, Corrections
from .draft import is_finished
from .outline import Outline

_FIRST_BYTES = 1 << 14  # The key comes after the id, whose length has a limit.


def taught_by(task: Task, paths: Sequence[Path], encoding: str) -> Taught:
    reviewed = [path for path in paths if _holds_corrections(path)]
    labelled = (read_examples(path, task, encoding) for path in paths if path not in reviewed)
    picked = (_finished(path, task) for path in reviewed)
    return taught(task, chain.from_iterable(labelled), chain.from_iterable(picked))


def _holds_corrections(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.read(_FIRST_BYTES).lstrip().partition(b"\n")[0]
    ours = all(f'"{key}"'.encode() in first for key in ("format", TEXT_KEY))
    return ours or (path.name == CORRECTIONS and not first)


def _finished(path: Path, task: Task) -> list[Example]:
    protect(path)
    corrections, outline = Corrections(path), Outline(task.schema)
    examples = [
        Example(corrections.texts[digest], each.values)
        for digest, each in corrections.current.items()
        if is_finished(task, outline, each) and not each.dismisses
    ]
    if not examples:
        raise InputError(
            f"{path} has no document that was finished under this schema: finish some in `review`"
        )
    left = len(corrections.current) - len(examples)
    note(
        f"{path}: {len(examples):,} finished documents are examples"
        + (f", and {left:,} are left out as dismissed or unfinished" if left else "")
        + ". None is held out for a bound, since the queue did not pick them at random."
    )
    return examples
