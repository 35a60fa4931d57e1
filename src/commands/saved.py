"""Opening a saved run, for the commands that only read one."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.selection import ScoredRun, score_run
from ..extraction.judging import whose_verdicts
from ..plumbing.console import note, say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.files import json_line, sole_writer
from ..records import GENERATION, KEPT_VERDICTS, MANIFEST, Document, Row, Run, read_run
from ..report.table import paragraph
from ..runs.seal import is_bundled
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from . import options


def open_run(
    folder: Path,
    task: Task | None = None,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    texts: Sequence[Document] | None = None,
    shelved: bool = False,
    with_tokens: bool = True,
) -> ScoredRun:
    """`task` and `texts` are for a bare generation.json, whose rows are by default r4's."""
    run = read_run(folder, shelved=shelved, with_tokens=with_tokens)
    if run.manifest is None:
        task = task or load_task("tickets")
        run = _with_texts(run, texts) if texts else run
    return score_run(run, task, modes=modes, limit=limit, folder=folder)


def _with_texts(run: Run, texts: Sequence[Document]) -> Run:
    """Ids alone would not do: our tickets have r4's ids, and other texts."""
    answered = dict.fromkeys(id for rows in run.by_mode.values() for id in rows)
    documents = {document.id: document for document in texts if document.id in answered}
    if absent := [id for id in answered if id not in documents]:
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
    if alarm := scored.seal.alarm:
        say(paragraph(alarm, name) + "\n")


def refuse_changed(scored: ScoredRun, folder: Path | str) -> None:
    """For a command whose success vouches for the figures."""
    if scored.seal.changed:
        raise WorkError(f"{folder} has been changed, in {', '.join(scored.seal.changed)}")


def chosen_run(
    args: argparse.Namespace,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    shelved: bool = False,
    with_tokens: bool = True,
) -> ScoredRun:
    """The run under --out. --task, --schema and --locale may not contradict its own task."""
    named = options.chosen_task(args) if args.task or args.schema else None
    texts = chosen_texts(args, named or load_task("tickets"), args.out)
    scored = open_run(
        args.out,
        named,
        modes=modes,
        limit=limit,
        texts=texts,
        shelved=shelved,
        with_tokens=with_tokens,
    )
    say_if_changed(scored)
    own = scored.task
    if named and named.schema != own.schema:
        raise InputError(f"{args.out} holds a run of the task {own.name!r}, with another schema")
    if scored.run.task and args.locale and args.locale.lower() != (own.locale or "").lower():
        raise InputError(f"the run in {args.out} was not made with the locale {args.locale}")
    return scored


def keep_verdicts(scored: ScoredRun, folder: Path) -> None:
    """Save the verdicts that were given just now, so that a later rule cannot change them."""
    if is_bundled(folder) or not scored.run.documents or not scored.verdicts.unsaved:
        return
    try:
        with sole_writer(folder):
            scored.verdicts.save()
    except (OSError, WorkError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error)
        if scored.verdicts.replaced_any:
            raise WorkError(f"could not replace the verdicts in {folder}: {why}") from None
        note(f"Could not save {folder / KEPT_VERDICTS}: {why}.")


def say_which_rule(scored: ScoredRun, versions: Counter[int]) -> None:
    manifest = scored.run.manifest
    if said := whose_verdicts(versions, manifest.format if manifest else None):
        note(said)


def refuse_unfinished(scored: ScoredRun, folder: Path) -> None:
    if not scored.complete:
        raise WorkError(
            f"the run in {folder} is unfinished, with {sum(scored.missing.values())} of its rows "
            "missing: the command that started it carries on where it stopped"
        )
