"""Opening a saved run, for the commands that only read one."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.scoring import Scored
from ..analysis.selection import ScoredRun, score_run
from ..analysis.verdicts import answers_of, whose_verdicts
from ..console import note
from ..errors import InputError, WorkError
from ..files import sole_writer
from ..paths import RECORDED
from ..records import KEPT_VERDICTS, MANIFEST, read_run
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from . import options


def open_run(
    folder: Path,
    task: Task | None = None,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
) -> ScoredRun:
    """`task` scores a bare generation.json; without it, those rows are taken to be r4's."""
    run = read_run(folder)
    if run.manifest and _is_bundled(folder):
        run = replace(run, manifest=replace(run.manifest, recording=folder.resolve().name))
    if run.task is None and task is None:
        task = load_task("tickets")
    return score_run(run, task, modes=modes, limit=limit, folder=folder)


def chosen_run(
    args: argparse.Namespace, *, modes: Sequence[str] | None = None, limit: int | None = None
) -> ScoredRun:
    """The run under --out. --task, --schema and --locale may not contradict its own task."""
    named = options.chosen_task(args) if args.task or args.schema else None
    scored = open_run(args.out, named, modes=modes, limit=limit)
    own = scored.task
    if named and named.schema != own.schema:
        raise InputError(f"{args.out} holds a run of the task {own.name!r}, with another schema")
    if scored.run.task and args.locale and args.locale.lower() != (own.locale or "").lower():
        raise InputError(f"the run in {args.out} was not made with the locale {args.locale}")
    return scored


def keep_verdicts(scored: ScoredRun, folder: Path) -> None:
    """Save the verdicts that were given just now, so that a later rule cannot change them."""
    if _is_bundled(folder) or not scored.run.documents or not scored.verdicts.unsaved:
        return
    try:
        with sole_writer(folder):
            scored.verdicts.save()
    except (OSError, WorkError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error)
        if scored.verdicts.replaced_any:
            raise WorkError(f"could not replace the verdicts in {folder}: {why}") from None
        note(f"Could not save {folder / KEPT_VERDICTS}: {why}.")


def say_whose_verdicts(
    scored: ScoredRun, modes: Mapping[str, Sequence[Scored]], *, totals: bool = False
) -> None:
    """Name the rule behind these responses' verdicts, or behind their saved `totals`."""
    versions: Counter[int] = Counter()
    for mode, responses in modes.items():
        if totals and (saved := scored.verdicts.totals(mode, responses)):
            versions[saved["rule_versions"][0]] += len(responses)
        else:
            versions.update(scored.verdicts.on(*a)["rule_version"] for a in answers_of(responses))
    manifest = scored.run.manifest
    if said := whose_verdicts(versions, manifest.format if manifest else None):
        note(said)


def _is_bundled(folder: Path) -> bool:
    return folder.resolve().parent == RECORDED.resolve()


def recording(name: str) -> Path:
    """The folder of a bundled recording."""
    names = sorted(path.parent.name for path in RECORDED.glob(f"*/{MANIFEST}"))
    if name not in names:
        raise InputError(f"no run or recording named {name!r}; recordings: {', '.join(names)}")
    return RECORDED / name


def refuse_unfinished(scored: ScoredRun, folder: Path) -> None:
    if not scored.complete:
        raise WorkError(
            f"the run in {folder} is unfinished, with {sum(scored.missing.values())} of its rows "
            "missing: the command that started it carries on where it stopped"
        )
