"""init: write a task file to edit, from a JSON Schema or as a copy of another task."""

import argparse
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ..documents.reader import iter_documents
from ..plumbing import system
from ..plumbing.console import note, say
from ..plumbing.errors import InputError
from ..plumbing.parsing import read_text, with_line_feeds
from ..plumbing.paths import PROGRAM
from ..plumbing.textfile import STDIN, name_of
from ..schema.dialect import for_engine
from ..tasks.starter import copy_of_task, starter
from ..tasks.taskfile import BUNDLED, MAX_TASK_BYTES, load_task, locate_task, task_from_schema
from ..values.locales import check_locale
from . import options

Files = dict[str, bytes]  # What to write, by name. The task file comes first.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", metavar="FILE", type=Path, help="the JSON Schema to start from")
    parser.add_argument("--task", metavar="NAME|FILE", help="the task to copy, such as tickets")
    parser.add_argument("--data", metavar="PATH", type=Path, help="documents for the task")
    options.add(parser, "encoding", "locale")
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        default=Path(),
        help="the folder for the task file (default: the current one)",
    )


def main(args: argparse.Namespace) -> int:
    if bool(args.schema) == bool(args.task):
        raise InputError("give one thing to start from: --schema FILE, or --task tickets")
    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out {args.out} is a file; give the folder to write the task file in")
    files = _from_schema(args) if args.schema else _from_task(args)
    paths = [args.out / name for name in files]
    for path in paths:
        if path.exists():
            raise InputError(f"{path} already exists: edit it, or choose another --out")
    args.out.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with path.open("xb") as file:
            file.write(files[path.name])
    more = [] if load_task(str(paths[0])).corpus else ["--data", "PATH"]
    say(f"Wrote {', '.join(map(str, paths))}. Edit {paths[0].name}, then:")
    say(f"  {PROGRAM} {system.command_line(['run', '--task', str(paths[0]), *more])}")
    return 0


def _from_schema(args: argparse.Namespace) -> Files:
    check_locale(args.locale)
    task = replace(task_from_schema(args.schema), locale=args.locale)
    if args.data:
        counts = Counter(
            "without" if document.expected is None else "with"
            for document in iter_documents(args.data, task, args.encoding)
        )
        for labels, count in counts.items():
            note(f"Documents in {name_of(args.data)}: {count:,}, {labels} labels.")
    for notice in for_engine(task.schema)[1]:
        note(notice)
    corpus = _seen_from(args.out, args.data) if args.data not in (None, STDIN) else None
    return {f"{task.name}.toml": starter(task, _seen_from(args.out, args.schema), corpus).encode()}


def _from_task(args: argparse.Namespace) -> Files:
    """A bundled task's schema and documents are copied too, so that they can be edited."""
    if args.data or args.locale:
        raise InputError("--task makes a copy as it is: set `corpus` or `locale` in that copy")
    load_task(args.task)
    source, beside = locate_task(args.task), Files()

    def new_path(written: str) -> str:
        path = source.parent / Path(written).expanduser()
        if source.parent != BUNDLED:
            return _seen_from(args.out, path)
        beside[path.name] = path.read_bytes()
        return path.name

    text = copy_of_task(with_line_feeds(read_text(source, MAX_TASK_BYTES)), new_path)
    return {source.name: text.encode()} | beside


def _seen_from(folder: Path, path: Path) -> str:
    """Relative, so that the files can move together, unless they share no folder."""
    folder, path = folder.resolve(), path.resolve()
    apart = folder.anchor != path.anchor or os.path.commonpath([folder, path]) == path.anchor
    return (path if apart else Path(os.path.relpath(path, folder))).as_posix()
