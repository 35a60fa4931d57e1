"""A run's folder. Rows made under different identities are never mixed, and never overwritten."""

import json
import shutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..plumbing.console import note, warn
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing, write_json
from ..plumbing.inputs import refuse_input
from ..plumbing.ledger import Ledger, adopt, set_aside
from ..records import (
    DOCUMENTS,
    EVALUATION,
    GENERATION,
    JOURNAL,
    MANIFEST,
    MIXED_TIMES,
    REPORT,
    RUN_FORMAT,
    SEAL,
    TASK,
    Manifest,
    SavedRows,
    read_manifest,
    rows_on_disk,
    stored_documents,
    stored_task,
)
from ..tasks.modes import in_table_order
from ..tasks.task import Task
from .carry import carried_over
from .grid import leave_grid
from .identity import Job
from .journal import fold, write_saved_rows
from .seal import Seal, check_seal, file_digest, write_seal
from .staging import finish, together

# What was worked out from a run's rows, by any version. It goes wherever those rows go.
_RESULTS = (
    *(EVALUATION, REPORT, "verdicts.jsonl"),
    *("extracted.jsonl", "extracted.csv", "extracted.*.csv", "extracted.origin.json"),
    *("verified.jsonl", "verified.csv", "verified.*.csv", "verified.origin.json"),
)
_RUN_FILES = (SEAL, GENERATION, DOCUMENTS, TASK, MANIFEST)


def differences(earlier: Manifest, wanted: Manifest) -> list[str]:
    """The parts of the identity that changed. A part that one side does not use cannot differ."""
    if earlier.recording != wanted.recording:
        return ["source (one is a recording)"]
    changed = [
        part
        for part, value in wanted.identity.items()
        if None not in (value, earlier.identity.get(part)) and value != earlier.identity[part]
    ]
    both_served = earlier.identity["model"] and wanted.identity["model"]
    if both_served and earlier.as_published != wanted.as_published:
        changed.append("way of timing (one is --as-published)")
    return changed


class RunFolder:
    """What `folder` can keep for the run that is `wanted`. Nothing is given up before `start`."""

    def __init__(self, folder: Path, job: Job, wanted: Manifest):
        finish(folder)
        self._folder, self._job = folder, job
        earlier = read_manifest(folder)
        changed = differences(earlier, wanted) if earlier else []
        self._has_other_documents = "corpus" in changed
        is_same_run = not job.fresh and changed in ([], ["corpus"])
        self.earlier = earlier if is_same_run else None
        # The rows that stay, by mode and id, and the settings of the modes that made them.
        self.saved: defaultdict[str, SavedRows] = defaultdict(SavedRows)
        self.modes: dict[str, dict[str, Any]] = {}
        self._unfinished: dict[str, int] = {}  # By mode, how many planned rows never came.
        self._outdated: list[str] = []
        self._dropped = 0  # Rows that no document takes, or whose mode is outdated.
        self._is_altered = False  # Whether any row goes, or loses its id or its label.
        if self.earlier:
            fold(folder)
            self._keep(self.earlier, wanted)

    def _keep(self, earlier: Manifest, wanted: Manifest) -> None:
        rows = rows_on_disk(self._folder)
        for name in rows.keys() - earlier.modes.keys():
            raise InputError(f"{self._folder} has rows in mode {name}, which is no part of its run")
        for name, settings in earlier.modes.items():
            count = len(rows.get(name, ()))
            if wanted.modes.get(name, settings) == settings or (count and self._may_stay(settings)):
                self.modes[name] = settings
                self._unfinished[name] = max(0, earlier.planned.get(name, 0) - count)
            elif count:
                self._outdated.append(name)
                self._dropped += len(rows.pop(name))
                self._is_altered = True
        if not self._has_other_documents:
            self.saved.update(rows)
            return
        taken, unaltered = set(), 0
        for old, new in carried_over(rows, stored_documents(self._folder), self._job.documents):
            self.saved[new.mode].add(new)
            taken.add((old.mode, old.id))
            unaltered += (old.id, old.expected) == (new.id, new.expected)
        count = sum(map(len, rows.values()))
        self._dropped += count - len(taken)
        self._is_altered = self._is_altered or unaltered < count

    def _may_stay(self, settings: dict[str, Any]) -> bool:
        """Whether rows are to be kept that differ only in the version of the code behind them."""
        if not (self._job.keep_outdated and settings.get("by_code")):
            return False
        stored = Task.from_json(stored_task(self._folder))
        return stored.evidence_inputs == self._job.task.evidence_inputs

    def start(self, wanted: Manifest, new_rows: Mapping[str, int]) -> None:
        """Make the folder hold this run. `new_rows` says how many each mode is about to add."""
        folder, earlier = self._folder, self.earlier
        stale = [
            name for name in new_rows if self.saved[name] and self.modes[name] != wanted.modes[name]
        ]
        wanted = self._with_modes(wanted, new_rows)
        leave_grid(folder)
        if not earlier:
            _make_way(folder, wanted)
            with together(folder) as staged:
                write_saved_rows(staged, {}, ())
                self._write(staged, wanted, Seal())
            return
        if stale:
            warn(
                f"Rows that another version made in {' and '.join(stale)} stay as they are. "
                "`--rejudge` makes them again."
            )
        seal = self._seal_so_far()
        adopt(folder / MANIFEST)
        with together(folder) as staged:
            if self._has_other_documents or self._is_altered:
                write_saved_rows(staged, self.saved, self._job.documents)
            self._write(staged, _merged(earlier, wanted), seal)
            if self._is_altered:
                self._say_what_was_set_aside(_archive(folder))

    def _with_modes(self, wanted: Manifest, new_rows: Mapping[str, int]) -> Manifest:
        """`wanted` with each mode that has rows or is to get some, and how many that makes."""
        modes, planned = {}, {}
        for name in in_table_order(self.modes | wanted.modes):
            saved = len(self.saved[name])
            to_come = max(new_rows.get(name, 0), self._unfinished.get(name, 0))
            if saved or new_rows.get(name):
                modes[name] = (wanted.modes | self.modes if saved else wanted.modes)[name]
                planned[name] = min(saved + to_come, len(self._job.documents))
        unavailable = (self.earlier.unavailable if self.earlier else {}) | wanted.unavailable
        unavailable = {name: why for name, why in unavailable.items() if name not in modes}
        return replace(wanted, modes=modes, planned=planned, unavailable=unavailable)

    def _seal_so_far(self) -> Seal:
        """What the new seal has to admit about the rows that stay."""
        found = check_seal(self._folder, own_first=True)
        if found.digests and not found.changed:
            return found
        kept = sum(map(len, self.saved.values()))
        # Where no row stays, it no longer matters what was done to the rows.
        if found.changed and (kept or found.changed != (GENERATION,)):
            warn(f"{found.alarm} Adding rows does not mend that; --fresh starts a new run.")
            return found
        return Seal({GENERATION: file_digest(self._folder / GENERATION)}, unsealed_rows=kept)

    def _say_what_was_set_aside(self, target: Path) -> None:
        causes = ["The documents have changed."] if self._has_other_documents else []
        for name in self._outdated:
            if self.earlier and self.earlier.modes[name].get("by_code"):
                causes.append(f"The inputs or the version of mode {name} have changed.")
            else:
                causes.append(f"The settings of mode {name} have changed.")
        note(
            f"{' '.join(causes)} Rows carried over: {sum(map(len, self.saved.values()))}. "
            f"Set aside: {self._dropped}. The run as it was is now in {target}"
        )

    def _write(self, staged: Path, manifest: Manifest, seal: Seal) -> None:
        write_json(staged / MANIFEST, asdict(manifest))
        write_json(staged / TASK, self._job.task.to_json())
        with replacing(staged / DOCUMENTS) as file:
            file.writelines(json_line(each.to_json()) + "\n" for each in self._job.documents)
        write_seal(staged, seal)


def copy_recording(recording: Path, folder: Path) -> None:
    """Put a copy of a bundled run into `folder`, marked as what it is."""
    manifest = read_manifest(recording)
    if not manifest:
        raise InputError(f"{recording} has no manifest")
    wanted = replace(manifest, recording=recording.name)
    if read_manifest(folder) != wanted or (folder / JOURNAL).exists():
        _make_way(folder, wanted)
    leave_grid(folder)
    as_stored = json.loads((recording / MANIFEST).read_bytes())
    with together(folder) as staged:
        write_json(staged / MANIFEST, as_stored | {"recording": recording.name})
        for name in (TASK, DOCUMENTS, GENERATION):
            shutil.copyfile(recording / name, staged / name)
    (folder / SEAL).unlink(missing_ok=True)  # A recording is held to the project's list.


def _merged(earlier: Manifest, wanted: Manifest) -> Manifest:
    """`earlier`, extended by what is being added to it."""
    described = earlier if earlier.identity["model"] else wanted
    serving = [each for each in (earlier, wanted) if each.identity["model"]]
    notices = earlier.notices + wanted.notices
    if len({(each.machine["cpu"], _threads(each)) for each in serving}) > 1:
        notices.append(MIXED_TIMES)
    return replace(
        described,
        identity={part: value or earlier.identity[part] for part, value in wanted.identity.items()},
        corpus=wanted.corpus,
        modes=wanted.modes,
        planned=wanted.planned,
        unavailable=wanted.unavailable,
        repeatable=all(each.repeatable for each in serving),
        concurrency=max(earlier.concurrency, wanted.concurrency),
        timeout_s=max((each.timeout_s for each in serving), default=wanted.timeout_s),
        notices=list(dict.fromkeys(notices)),
        started=earlier.started,
        format=RUN_FORMAT,
    )


def _threads(manifest: Manifest) -> str | None:
    command = manifest.engine["command"]
    return str(command[command.index("-t") + 1]) if command else None


def _present(folder: Path, patterns: tuple[str, ...]) -> list[str]:
    return [path.name for pattern in patterns for path in sorted(folder.glob(pattern))]


def _archive(folder: Path) -> Path:
    """Copy the run in `folder` to its runs/, and remove the results, which no longer describe it.

    The run's own files stay until `together` replaces them, so a crash leaves a whole run.
    """
    results = _present(folder, (*_RESULTS, JOURNAL))
    present = [*results, *_present(folder, _RUN_FILES)]
    for name in present:
        refuse_input(folder / name)
    target = set_aside(folder, present)
    with Ledger(folder) as ledger:
        for name in present:
            ledger.adopt(folder / name)
        for name in results:
            ledger.remove(folder / name)
    return target


def _make_way(folder: Path, wanted: Manifest) -> None:
    """Archive whatever run `folder` holds, and say why."""
    finish(folder)
    present = _present(folder, (*_RESULTS, JOURNAL, *_RUN_FILES))
    earlier = read_manifest(folder)
    foreign = [name for name in (TASK, DOCUMENTS) if name in present]
    if foreign and not earlier:
        raise InputError(f"{folder / foreign[0]} is not part of a run: choose another --out")
    if not present:
        return
    target = _archive(folder)
    if not earlier:
        warn(f"In the way of this run, and now in {target}: {', '.join(present)}")
        return
    changed = differences(earlier, wanted)
    reason = f"This run has another {' and '.join(changed)}" if changed else "Starting afresh"
    note(f"{reason}; the earlier one is now in {target}")
