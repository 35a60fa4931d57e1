"""Options that several commands share, defined once so that each means the same everywhere."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..documents.corpus import Corpus
from ..plumbing import system
from ..plumbing.errors import InputError
from ..plumbing.inputs import protect
from ..plumbing.paths import DATA, PROGRAM
from ..plumbing.textfile import STDIN, UTF8, check_encoding
from ..records import GENERATION
from ..runs.modes import AnyMode
from ..tasks.modes import bundled_modes, modes_of, select_modes
from ..tasks.task import Task
from ..tasks.taskfile import load_task, task_from_schema


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, up to a day")
    return seconds


def _modes(text: str) -> tuple[str, ...]:
    """The names in `text`. For `all`, that is the empty tuple: no mode is singled out."""
    names = tuple(dict.fromkeys(name.strip().lower() for name in text.split(",") if name.strip()))
    if not names:
        raise argparse.ArgumentTypeError("give the names of modes, or all")
    return () if "all" in names else names


def _encoding(name: str) -> str:
    try:
        return check_encoding(name)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def saved_run(text: str) -> Path:
    """A run's folder. Whoever holds only a generation.json may name that instead."""
    path = Path(text)
    if path.is_file() and path.name != GENERATION:
        raise argparse.ArgumentTypeError(
            f"{text} is a file: give a run's folder, or rows under the name {GENERATION}"
        )
    return path.parent if path.is_file() else path


def _option(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help} | more


_OPTIONS: dict[str, dict[str, Any]] = {
    "task": _option("NAME|FILE", "a bundled task (default: tickets) or a task file"),
    "schema": _option("FILE", "a JSON Schema in place of a task", type=Path),
    "data": _option("PATH", "documents in place of the task's own; - is standard input", type=Path),
    "encoding": _option(
        "NAME", "of your text files, such as cp1252 (default: utf-8)", type=_encoding, default=UTF8
    ),
    "examples": _option(
        "PATH",
        "labelled documents or corrections to learn from; may be given again",
        type=Path,
        action="append",
    ),
    "locale": _option("TAG", "settles 01/02/2024 and 1.727, as in en-GB"),
    "assignment": _option("FILE", "the instructor's choice of exercises and marks", type=Path),
    "out": _option(
        "DIR", "the run's folder (default: outputs)", type=Path, default=Path("outputs")
    ),
    "port": _option("N", "to listen on (default: any free one)", type=int, default=0),
    "modes": _option(
        "A,B", f"all, or any of {', '.join(bundled_modes())} and the task's own", type=_modes
    ),
    "limit": _option("N", "a fixed sample of N documents across families", type=positive_integer),
    "model": _option("NAME|FILE", "a locked model or a GGUF file, served for this run"),
    "endpoint": _option("URL", "an OpenAI-compatible server that is already up"),
    "timeout": _option("S", "limit for one whole call, in seconds", type=_seconds),
    "threads": _option("N", "CPU threads for a server started here", type=positive_integer),
    "concurrency": _option(
        "N", "documents at once; above 1 is not repeatable", type=positive_integer, default=1
    ),
    "retry-errors": {
        "action": "store_true",
        "help": "send failed rows again, keeping each attempt",
    },
    "as-published": {
        "action": "store_true",
        "help": "send r4's requests with no probabilities and no priming, to compare its times",
    },
    "details": {"action": "store_true", "help": "print every table, not only the finding"},
    "fresh": {"action": "store_true", "help": "move the earlier run to runs/ and start again"},
    "rejudge": {
        "action": "store_true",
        "help": "judge kept results again, and redo an earlier version's rows, keeping copies",
    },
}
TASK = ("task", "schema", "locale")
INPUTS = ("data", "examples", "encoding")
SERVING = ("model", "endpoint", "timeout", "threads", "concurrency", "retry-errors", "fresh")


def add(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **_OPTIONS[name])


def add_models(parser: argparse.ArgumentParser) -> None:
    """The serving options of a command that can compare models."""
    _add_changed(
        parser,
        "model",
        metavar="NAME,NAME",
        help="locked models or GGUF files, each served in turn; several are set side by side",
    )
    add(parser, *(name for name in SERVING if name != "model"), "as-published")


def add_saved_run(parser: argparse.ArgumentParser) -> None:
    """For a command that reads a run, which may be a bare generation.json."""
    _add_changed(parser, "out", type=saved_run)
    add_texts(parser)


def add_texts(parser: argparse.ArgumentParser) -> None:
    _add_changed(parser, "data", help=f"the documents of a {GENERATION} that came without them")
    add(parser, "encoding")


def _add_changed(parser: argparse.ArgumentParser, name: str, **changes: Any) -> None:
    parser.add_argument(f"--{name}", **_OPTIONS[name] | changes)


def chosen_task(args: argparse.Namespace, default: str = "tickets") -> Task:
    if args.task and args.schema:
        raise InputError("give --task or --schema, not both")
    task = task_from_schema(args.schema) if args.schema else load_task(args.task or default)
    return replace(task, locale=args.locale) if args.locale else task


def chosen_modes(task: Task, names: Sequence[str] | None) -> list[AnyMode]:
    """The modes that --modes names, or else the task's usual ones."""
    if names is None:  # --modes was not given.
        names = task.modes
    elif not names:  # --modes all
        names = list(modes_of(task))
    modes = select_modes(task, names)
    if not any(mode.by_code for mode in modes):
        return list(modes)
    # Imported here, so that r4's commands load no extraction code.
    from ..extraction.modes import modes_named

    return modes_named(task, names)


def with_examples(task: Task, args: argparse.Namespace) -> Task:
    examples = args.examples
    if not examples:
        return task
    if [*examples, args.data].count(STDIN) > 1:
        raise InputError("standard input can be read once: give --examples or --data a file")
    from ..documents.reader import read_examples  # Scoring a saved run needs neither of these.
    from ..tasks.examples import taught

    labelled = (each for path in examples for each in read_examples(path, task, args.encoding))
    return taught(task, labelled)


def review_command(folder: Path) -> str:
    return f"{PROGRAM} review --out {system.command_line([str(folder)])}"


def chosen_corpus(
    task: Task, data: Path | None = None, encoding: str = UTF8
) -> tuple[Path, Corpus]:
    from ..documents.reader import iter_documents  # A saved run has its own documents.

    path = data or task.corpus
    if path is None:
        raise InputError(f"the task {task.name!r} has no documents of its own: give --data PATH")
    protect(path)
    bundled = path.resolve().is_relative_to(DATA)
    return path, Corpus(iter_documents(path, task, UTF8 if bundled else encoding))
