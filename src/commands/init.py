"""Write a starter task file for a JSON Schema."""

import argparse
import os
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ..documents.reader import iter_documents
from ..plumbing.console import note, say
from ..plumbing.errors import InputError
from ..plumbing.paths import PROGRAM
from ..plumbing.textfile import STDIN, name_of
from ..schema.dialect import for_engine
from ..tasks.starter import starter
from ..tasks.taskfile import task_from_schema
from ..values.locales import check_locale
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", metavar="FILE", type=Path, help="the JSON Schema to start from")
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
    if args.schema is None:
        raise InputError("give the schema to start from: --schema FILE")
    check_locale(args.locale)
    task = replace(task_from_schema(args.schema), locale=args.locale)
    if args.data:
        counts = Counter(
            "without" if document.expected is None else "with"
            for document in iter_documents(args.data, task, args.encoding)
        )
        [(labels, count)] = counts.items()
        note(f"Documents in {name_of(args.data)}: {count:,}, {labels} labels.")
    for notice in for_engine(task.schema)[1]:
        note(notice)
    path = args.out / f"{task.name}.toml"
    corpus = _seen_from(args.out, args.data) if args.data not in (None, STDIN) else None
    text = starter(task, _seen_from(args.out, args.schema), corpus)
    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out {args.out} is a file; give the folder to write {path.name} in")
    args.out.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} already exists: edit it, or choose another --out") from None
    say(f"Wrote {path}. Edit it, then:")
    say(f"  {PROGRAM} run --task {shlex.quote(str(path))}{'' if corpus else ' --data PATH'}")
    return 0


def _seen_from(folder: Path, path: Path) -> str:
    """Relative, so that the files can move together, unless they share no folder."""
    folder, path = folder.resolve(), path.resolve()
    apart = os.path.commonpath([folder, path]) == path.anchor
    return str(path) if apart else os.path.relpath(path, folder)
