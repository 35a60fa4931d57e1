"""A run's folder. Rows made under different identities are never mixed, and never overwritten."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from ..extraction.format1 import open_store
from ..extraction.modes import evidence_digest
from ..extraction.verdicts import Store
from ..plumbing.console import note, warn
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing, write_json
from ..plumbing.inputs import RUN_FILES, refuse_input
from ..plumbing.ledger import Ledger, adopt, set_aside
from ..records import (
    DERIVED_MODES,
    DOCUMENTS,
    GENERATION,
    JOURNAL,
    MANIFEST,
    RESULT_FILES,
    RUN_FORMAT,
    TASK,
    Manifest,
    Row,
    read_manifest,
    read_rows,
    stored_task,
)
from ..tasks.task import Task
from .carry import Carry, finish, together
from .identity import Job
from .journal import fold, write_rows
from .seal import Seal, check_seal, content_digest, write_seal

# A change in these costs only the rows that it touches.
_PARTIAL = ("corpus", "evidence")


def differences(earlier: Manifest, wanted: Manifest) -> list[str]:
    """The parts of the identity that changed. A part that one side does not use cannot differ."""
    if earlier.recording != wanted.recording:
        return ["source (one is a recording)"]
    return [
        part
        for part, value in wanted.identity.items()
        if None not in (value, earlier.identity.get(part)) and value != earlier.identity[part]
    ]


class RunFolder:
    """What `folder` can keep for the run that is `wanted`. Nothing is given up before `start`."""

    def __init__(self, folder: Path, job: Job, wanted: Manifest):
        finish(folder)
        self._folder, self._job = folder, job
        earlier = read_manifest(folder)
        changed = set(differences(earlier, wanted)) if earlier else set()
        self.earlier = None if job.fresh or changed - set(_PARTIAL) else earlier
        self._outdated = DERIVED_MODES if "evidence" in changed else ()
        self._spared = bool(self._outdated and job.keep_outdated and self._by_another_version())
        if self._spared:
            self._outdated = ()
        self._carry = None
        if self.earlier:
            fold(folder)
            if "corpus" in changed or self._outdated:
                self._carry = Carry(folder, job.documents, self._outdated)
        self._kept: Counter[str] = Counter()

    def _by_another_version(self) -> bool:
        if not self.earlier:
            return False
        task = Task.from_json(stored_task(self._folder))
        return bool(self.earlier.identity["evidence"] != evidence_digest(task))

    def rows(self) -> Iterator[Row]:
        """The saved rows that stay, under the ids and labels that their texts have now."""
        self._kept.clear()
        if self.earlier:
            for row in self._carry.rows() if self._carry else read_rows(self._folder):
                self._kept[row.mode] += 1
                yield row

    def start(self, wanted: Manifest) -> None:
        """Make the folder hold this run, once `rows` has been read."""
        folder, task = self._folder, self._job.task
        if not (earlier := self.earlier):
            _put_away(folder, wanted)
            with together(folder) as staged:
                self._write(staged, wanted, task, Seal())
            return
        seal = self._seal_so_far()
        if self._spared and self._kept.keys() & set(DERIVED_MODES):
            warn(
                "Rows that another version of the rule made stay as they are, with its cues. "
                "`--rejudge` makes them again."
            )
        elif self._spared:
            self._outdated = DERIVED_MODES  # None is left to be spared.
        if earlier.identity["evidence"] and not self._outdated and (folder / TASK).exists():
            # Rows from evidence keep the cues that made them, whatever the task file says now.
            # Which lists are unordered changes a score, and no answer.
            task = replace(Task.from_json(stored_task(folder)), unordered=task.unordered)
        adopt(folder / MANIFEST)
        if earlier.format == 1 and (store := open_store(folder)).unsaved:
            store.save(folder)
        if self._carry:
            self._carry_over(self._carry, earlier, wanted, task, seal)
        else:
            with together(folder) as staged:
                self._write(staged, _merged(earlier, wanted), task, seal)

    def _seal_so_far(self) -> Seal:
        """What the new seal has to admit about the rows that stay."""
        found = check_seal(self._folder, own_first=True)
        if found.digests and not found.changed:
            return found
        # Where no row stays, it no longer matters what was done to the rows.
        if found.changed and (self._kept or found.changed != (GENERATION,)):
            warn(f"{found.alarm} Adding rows does not mend that; --fresh starts a new run.")
            return found
        rows = content_digest(self._folder / GENERATION)
        return Seal({GENERATION: rows}, unsealed_rows=self._kept.total())

    def _carry_over(
        self, carry: Carry, earlier: Manifest, wanted: Manifest, task: Task, seal: Seal
    ) -> None:
        folder = self._folder
        had = Counter(row.mode for row in read_rows(folder))
        planned = {
            # A mode that was unfinished stays so; one that was finished has no use for newcomers.
            mode: min(len(self._job.documents), self._kept[mode] + max(0, count - had[mode]))
            for mode, count in earlier.planned.items()
            if self._kept[mode]
        }
        renewed = {"corpus": wanted.identity["corpus"]}
        renewed |= {"evidence": wanted.identity["evidence"]} if self._outdated else {}
        kept = replace(earlier, identity=earlier.identity | renewed, planned=planned)
        with together(folder) as staged:
            write_rows(staged, carry.rows(), self._job.documents)
            self._write(staged, _merged(kept, wanted), task, seal)
            verdicts = Store()
            for kept_verdict in carry.verdicts(open_store(folder)):
                verdicts.put(kept_verdict)
            verdicts.save(staged)
            if carry.altered:
                self._set_aside(carry, earlier, wanted)

    def _set_aside(self, carry: Carry, earlier: Manifest, wanted: Manifest) -> None:
        present = [name for name in RUN_FILES if (self._folder / name).exists()]
        for name in present:
            refuse_input(self._folder / name)
        target = set_aside(self._folder, present)
        with Ledger(self._folder) as ledger:
            for name in present:
                ledger.adopt(self._folder / name)
                if name in RESULT_FILES:
                    ledger.remove(self._folder / name)
        causes = ["The documents have changed."] * ("corpus" in differences(earlier, wanted))
        if carry.outdated:
            causes.append(
                "The cues, locale, examples or the rule's version have changed, and "
                f"{' and '.join(DERIVED_MODES)} rest on those."
            )
        note(
            f"{' '.join(causes)} Rows carried over: {self._kept.total()}. Set aside: {carry.left}. "
            f"The run as it was is now in {target}"
        )

    def _write(self, staged: Path, manifest: Manifest, task: Task, seal: Seal) -> None:
        write_json(staged / MANIFEST, asdict(manifest))
        write_json(staged / TASK, task.to_json())
        with replacing(staged / DOCUMENTS) as file:
            file.writelines(json_line(each.to_json()) + "\n" for each in self._job.documents)
        write_seal(staged, seal)


def copy_recording(recording: Path, folder: Path) -> None:
    """Put a copy of a bundled run into `folder`, marked as what it is."""
    if not (manifest := read_manifest(recording)):
        raise InputError(f"{recording} has no manifest")
    wanted = replace(manifest, recording=recording.name)
    if read_manifest(folder) != wanted or (folder / JOURNAL).exists():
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
        corpus=wanted.corpus,
        planned={
            mode: max(earlier.planned.get(mode, 0), wanted.planned.get(mode, 0))
            for mode in earlier.planned | wanted.planned
        },
        repeatable=all(manifest.repeatable for manifest in serving),
        concurrency=max(earlier.concurrency, wanted.concurrency),
        timeout_s=max((manifest.timeout_s for manifest in serving), default=wanted.timeout_s),
        notices=list(dict.fromkeys(notices)),
        started=earlier.started,
        format=RUN_FORMAT,
    )


def _threads(manifest: Manifest) -> str | None:
    command = manifest.engine["command"]
    return str(command[command.index("-t") + 1]) if command else None


def _put_away(folder: Path, wanted: Manifest) -> None:
    finish(folder)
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
