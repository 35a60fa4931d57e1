"""What made a file of results: the task that its values must fit, and the command line."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...plumbing.errors import InputError
from ...plumbing.files import write_json
from ...plumbing.paths import PROGRAM
from ...plumbing.system import command_line
from ...records import EXTRACTED, stored_task
from ...tasks.task import Task

ORIGIN_FORMAT = 1
_PLACEHOLDERS = ("--schema", "YOUR_SCHEMA", "--data", "YOUR_DOCUMENTS")


class Origin(NamedTuple):
    task: Task | None  # None for a `verify` from before this file was written.
    options: Sequence[str] | None  # None where they are unknown, as for a call from Python.


def origin_file(results: Path) -> Path:
    return results.with_suffix(".origin.json")


def save_origin(results: Path, options: Sequence[str] | None) -> None:
    """An endpoint's query may hold a key, so it is left out."""
    words = None if options is None else list(options)
    if words and "--endpoint" in words:
        at = words.index("--endpoint") + 1
        words[at] = re.sub(r"\?.*", "?YOUR_QUERY", words[at])
    write_json(origin_file(results), {"format": ORIGIN_FORMAT, "options": words, "task": None})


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
    # An earlier release's `verify` made no run: it saved its task here, or else nowhere.
    is_of_the_run = results.name == EXTRACTED or path.exists()
    if task is None and is_of_the_run:
        task = stored_task(results.parent)
    return Origin(Task.from_json(task) if task else None, options)


def next_command(results: Path, options: Sequence[str] | None) -> str:
    """The command that made `results`."""
    words = _PLACEHOLDERS if options is None else options
    name = "extract" if results.name == EXTRACTED else "verify"
    return f"{PROGRAM} {name} {command_line([*words, '--out', str(results.parent)])}"
