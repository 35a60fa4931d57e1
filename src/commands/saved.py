"""Opens a saved run, for the commands that only read one."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.selection import Known, ScoredRun, score_run
from ..plumbing.console import note, say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.files import json_line
from ..records import GENERATION, MANIFEST, Document, Row, Run, read_manifest, read_run
from ..report.table import paragraph
from ..runs.grid import listed_models, model_folder
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from . import options


def add_baseline(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--baseline",
        metavar="MODE",
        help="the mode that the others are tested against (default: free, or else the first)",
    )


def runs_in(folder: Path, modes: Sequence[str] | None) -> dict[str, tuple[Path, Sequence[str]]]:
    """Each run's folder, with those of `modes` that it has, by model. An ordinary run goes by "".

    The models of a grid need not have the same modes, but some model must have each one.
    """
    names = listed_models(folder)
    if not names:
        return {"": (folder, modes or ())}
    runs: dict[str, tuple[Path, Sequence[str]]] = {}
    for name in names:
        manifest = read_manifest(model_folder(folder, name))
        if manifest is None:
            raise InputError(f"{folder} lists the model {name}, and has no run for it")
        has = [mode for mode in modes or () if mode in manifest.planned | manifest.unavailable]
        if modes and set(has) <= manifest.unavailable.keys():
            note(f"{name} is left out: it has no rows in {', '.join(modes)}.")
        else:
            runs[name] = (model_folder(folder, name), has)
    for mode in modes or ():
        if not any(mode in has for _, has in runs.values()):
            raise InputError(f"no model in {folder} has rows in the mode {mode}")
    return runs


def folder_of(folder: Path, name: str) -> Path:
    return model_folder(folder, name) if name else folder


def open_run(
    folder: Path,
    task: Task | None = None,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    texts: Sequence[Document] | None = None,
    with_tokens: bool = True,
    baseline: str | None = None,
    known: Known | None = None,
) -> ScoredRun:
    """`task` and `texts` are for a bare generation.json, whose rows are by default r4's."""
    if listed_models(folder):
        choices = ", ".join(str(each) for each, _ in runs_in(folder, None).values())
        raise InputError(f"{folder} holds a run for each model: name one of {choices}")
    run = read_run(folder, on_disk=True, with_tokens=with_tokens)
    if run.manifest is None:
        task = task or load_task("tickets")
        run = _with_texts(run, texts) if texts else run
    return score_run(
        run, task, modes=modes, limit=limit, folder=folder, baseline=baseline, known=known
    )


def _with_texts(run: Run, texts: Sequence[Document]) -> Run:
    """Ids alone would not do: our tickets have r4's ids, and other texts."""
    answered = dict.fromkeys(id for rows in run.by_mode.values() for id in rows)
    documents = {document.id: document for document in texts if document.id in answered}
    absent = [id for id in answered if id not in documents]
    if absent:
        raise InputError(f"--data has no document {absent[0]!r}, and the rows have")
    by_mode = {
        mode: {id: _labelled(row, documents[id].expected) for id, row in rows.items()}
        for mode, rows in run.by_mode.items()
    }
    return replace(run, documents=documents, by_mode=by_mode)


def _labelled(row: Row, label: object) -> Row:
    if row.expected is None:
        return replace(row, expected=label)
    if label not in (None, row.expected):
        raise InputError(
            f"--data is not what these rows were made from: it labels {row.id!r} "
            f"{json_line(label)}, and the rows {json_line(row.expected)}"
        )
    return row


def chosen_texts(args: argparse.Namespace, task: Task, *folders: Path) -> Sequence[Document] | None:
    """The documents of --data, for those of `folders` that have none."""
    if not getattr(args, "data", None):
        return None
    if all((folder / MANIFEST).exists() for folder in folders):
        raise InputError(f"--data is for a bare {GENERATION}: a run has its own documents")
    return options.chosen_corpus(task, args.data, args.encoding)[1]


def say_if_changed(scored: ScoredRun, name: str = "") -> None:
    """Call this before anything else is printed."""
    if scored.seal.alarm:
        say(paragraph(scored.seal.alarm, name) + "\n")


def refuse_changed(scored: ScoredRun, folder: Path | str) -> None:
    """For a command whose success vouches for the figures."""
    if scored.seal.changed:
        raise WorkError(f"{folder} has been changed, in {', '.join(scored.seal.changed)}")


def chosen_run(
    args: argparse.Namespace,
    folder: Path | None = None,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    with_tokens: bool = True,
) -> ScoredRun:
    """The run in `folder` or --out. --task, --schema and --locale may not contradict its task."""
    folder = folder or args.out
    named = options.chosen_task(args) if args.task or args.schema else None
    texts = chosen_texts(args, named or load_task("tickets"), folder)
    scored = open_run(
        folder,
        named,
        modes=modes,
        limit=limit,
        texts=texts,
        with_tokens=with_tokens,
        baseline=getattr(args, "baseline", None),
    )
    say_if_changed(scored)
    own = scored.task
    if named and named.schema != own.schema:
        raise InputError(f"{folder} holds a run of the task {own.name!r}, with another schema")
    if scored.run.task and args.locale and args.locale.lower() != (own.locale or "").lower():
        raise InputError(f"the run in {folder} was not made with the locale {args.locale}")
    return scored


def refuse_unfinished(scored: ScoredRun, folder: Path) -> None:
    if not scored.complete:
        raise WorkError(
            f"the run in {folder} is unfinished, with {sum(scored.missing.values())} of its rows "
            "missing: the command that started it carries on where it stopped"
        )
