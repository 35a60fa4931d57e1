"""A run's folder. Rows made under different identities are never mixed, and never overwritten."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from ..console import note, warn
from ..errors import InputError
from ..files import json_line, replacing, write_json
from ..inputs import RUN_FILES, refuse_input
from ..ledger import adopt, set_aside
from ..records import DOCUMENTS, GENERATION, MANIFEST, TASK, Document, Manifest, read_manifest
from ..tasks.reading import parse_json
from ..tasks.task import Task


def differences(earlier: Manifest, wanted: Manifest) -> list[str]:
    """The parts of the identity that changed. A part that one side does not use cannot differ."""
    if earlier.recording != wanted.recording:
        return ["source (one is a recording)"]
    return [
        part
        for part, value in wanted.identity.items()
        if None not in (value, earlier.identity.get(part)) and value != earlier.identity[part]
    ]


def continued_run(folder: Path, wanted: Manifest, *, fresh: bool) -> Manifest | None:
    """The manifest of the run in `folder`, if `wanted` may add rows to it."""
    earlier = read_manifest(folder)
    return None if fresh or not earlier or differences(earlier, wanted) else earlier


def start_run(
    folder: Path, wanted: Manifest, task: Task, documents: Sequence[Document], *, fresh: bool
) -> None:
    """Make `folder` hold this run, moving another out of the way."""
    if earlier := continued_run(folder, wanted, fresh=fresh):
        wanted = _merged(earlier, wanted)
        adopt(folder / MANIFEST)
    else:
        _put_away(folder, wanted)
    write_json(folder / MANIFEST, asdict(wanted))
    # Rows from evidence keep the cues that made them, whatever the task file says now.
    if earlier and earlier.identity["evidence"] and (folder / TASK).exists():
        stored = Task.from_json(parse_json((folder / TASK).read_text("utf-8"), str(folder / TASK)))
        task = replace(stored, unordered=task.unordered)  # It changes a score, and no answer.
    write_json(folder / TASK, task.to_json())
    with replacing(folder / DOCUMENTS) as file:
        file.writelines(json_line(document.to_json()) + "\n" for document in documents)


def copy_recording(recording: Path, folder: Path) -> None:
    """Put a copy of a bundled run into `folder`, marked as what it is."""
    if not (manifest := read_manifest(recording)):
        raise InputError(f"{recording} has no manifest")
    wanted = replace(manifest, recording=recording.name)
    if read_manifest(folder) != wanted:
        _put_away(folder, wanted)
    write_json(folder / MANIFEST, asdict(wanted))
    for name in (TASK, DOCUMENTS, GENERATION):
        with (
            (recording / name).open(encoding="utf-8", newline="") as source,
            replacing(folder / name) as copy,
        ):
            shutil.copyfileobj(source, copy)


def _merged(earlier: Manifest, wanted: Manifest) -> Manifest:
    """`earlier`, extended by what is being added to it."""
    described = earlier if earlier.identity["model"] else wanted
    serving = [m for m in (earlier, wanted) if m.identity["model"]]
    notices = earlier.notices + wanted.notices
    if len({(m.machine["cpu"], _threads(m)) for m in serving}) > 1:
        notices.append("The thread count or the machine changed midway: latencies are mixed.")
    return replace(
        described,
        identity={part: value or wanted.identity[part] for part, value in earlier.identity.items()},
        planned={
            mode: max(earlier.planned.get(mode, 0), wanted.planned.get(mode, 0))
            for mode in earlier.planned | wanted.planned
        },
        repeatable=all(manifest.repeatable for manifest in serving),
        concurrency=max(earlier.concurrency, wanted.concurrency),
        timeout_s=max((manifest.timeout_s for manifest in serving), default=wanted.timeout_s),
        notices=list(dict.fromkeys(notices)),
        started=earlier.started,
    )


def _threads(manifest: Manifest) -> str | None:
    command = manifest.engine["command"]
    return str(command[command.index("-t") + 1]) if command else None


def _put_away(folder: Path, wanted: Manifest) -> None:
    present = [name for name in RUN_FILES if (folder / name).exists()]
    earlier = read_manifest(folder)
    if not earlier and (foreign := [name for name in (TASK, DOCUMENTS) if name in present]):
        raise InputError(f"{folder / foreign[0]} is not part of a run: choose another --out")
    if not present:
        return
    for name in present:
        refuse_input(folder / name)
    target = set_aside(folder, present)
    for name in present:
        (folder / name).unlink()
    if not earlier:
        warn(f"In the way of this run, and now in {target}: {', '.join(present)}")
        return
    changed = differences(earlier, wanted)
    reason = f"This run has another {' and '.join(changed)}" if changed else "Starting afresh"
    note(f"{reason}; the earlier one is now in {target}")
