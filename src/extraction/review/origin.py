"""What made a file of results: the task that its values must fit, and the command line."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...plumbing.errors import InputError
from ...plumbing.files import write_json
from ...plumbing.paths import PROGRAM
from ...plumbing.system import command_line
from ...records import EXTRACTED, stored_task
from ...tasks.task import Task
from .corrections import CORRECTIONS

ORIGIN_FORMAT = 1
_STAND_INS = ("--schema", "YOUR_SCHEMA", "--data", "YOUR_DOCUMENTS")


class Origin(NamedTuple):
    task: Task | None  # None for a `verify` from before this file was written.
    options: Sequence[str] | None  # None where they are unknown, as for a call from Python.


def origin_file(results: Path) -> Path:
    return results.with_suffix(".origin.json")


def save_origin(results: Path, options: Sequence[str] | None, task: Task | None = None) -> None:
    """`extract` gives no task, since its run keeps one."""
    saved = {"format": ORIGIN_FORMAT, "options": options, "task": task and task.to_json()}
    write_json(origin_file(results), saved)


def read_origin(results: Path) -> Origin:
    path, task, options = origin_file(results), None, None
    if path.exists():
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] > ORIGIN_FORMAT:
                raise InputError(f"{path} has format {saved['format']}: upgrade extractlab")
            task, options = saved["task"], saved["options"] and list(map(str, saved["options"]))
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"{path} is damaged: {error}; delete it") from None
    if results.name == EXTRACTED:
        task = stored_task(results.parent)
    return Origin(Task.from_json(task) if task else None, options)


def next_command(results: Path, options: Sequence[str] | None) -> str:
    """The command that made `results`, with the corrections as examples."""
    words = list(_STAND_INS if options is None else options)
    corrections = results.with_name(CORRECTIONS)
    given = (
        Path(words[n + 1]).resolve() for n, word in enumerate(words[:-1]) if word == "--examples"
    )
    if corrections.resolve() not in given:
        words += ["--examples", str(corrections)]
    name = "extract" if results.name == EXTRACTED else "verify"
    return f"{PROGRAM} {name} {command_line([*words, '--out', str(results.parent)])}"
