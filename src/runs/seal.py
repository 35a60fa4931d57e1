"""A run's seal: the SHA-256 of each of its files, so that a later change shows.

Anyone can compute a digest, so a seal does not prove that a model ran. A bundled recording is held
to the project's own list instead, which an edit to a copy cannot reach.
"""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.files import write_json
from ..plumbing.paths import RECORDED
from ..records import (
    DOCUMENTS,
    GENERATION,
    JOURNAL,
    MANIFEST,
    SEAL,
    TASK,
    read_manifest,
    refuse_half_replaced,
)
from ..row_files import sealed_lines

SEAL_FORMAT = 1
SEALED_FILES = (GENERATION, DOCUMENTS, TASK, MANIFEST)
RECORDING_SEALS = "seals.json"  # In data/recorded: each recording's editions, the newest last.
_FIRST_SEALED_FORMAT = 3
_RECORDING_MARK = re.compile(rb'"recording": "[^"]*"')  # All that a recording's copy differs in.

# By file. None where a file was found changed: no later command gives it a digest again.
Digests = dict[str, str | None]


@dataclass(frozen=True)
class Seal:
    """What the check of a folder found. The default is a run that was never sealed."""

    digests: Digests = field(default_factory=dict)
    changed: tuple[str, ...] = ()
    recording: str | None = None  # The bundled recording that the folder was held to.
    unsealed_rows: int = 0  # Taken over from a format that had no seal.

    @property
    def state(self) -> str:
        if self.changed:
            return "changed"
        if not self.digests:
            return "none"
        return "late" if self.unsealed_rows else "intact"

    @property
    def alarm(self) -> str:
        """What every reader says before anything else. Empty unless something has changed."""
        if not self.changed:
            return ""
        files, one = ", ".join(self.changed), len(self.changed) == 1
        if self.recording:
            return (
                f"CHANGED: this is not the recording {self.recording!r}. Its {files} "
                f"{'does' if one else 'do'} not match the project's own list, so nothing here "
                "can be taken for what the model wrote."
            )
        if self.changed == (SEAL,):
            found = f"Its {SEAL} is missing or damaged"
        else:
            found = f"Its {files} no longer {'matches' if one else 'match'} its seal"
        return (
            f"CHANGED: this run is not as extractlab saved it. {found}, so nothing here can be "
            "taken for what the model wrote."
        )

    def to_json(self) -> dict[str, Any]:
        return {"state": self.state, "changed": list(self.changed)}


def check_seal(folder: Path, *, own_first: bool = False) -> Seal:
    """With `own_first`, a folder that began as a recording is held to its own seal, if any."""
    found = _check(folder, own_first)
    if not found.changed:
        return found
    # A second look, as a command may have replaced the files while the first was reading them.
    refuse_half_replaced(folder)
    return _check(folder, own_first)


def _check(folder: Path, own_first: bool) -> Seal:
    manifest = read_manifest(folder)
    if not manifest:
        return Seal(changed=(MANIFEST,) if (folder / SEAL).exists() else ())
    has_own = (folder / SEAL).exists()
    found = None if own_first and has_own else _as_recording(folder, manifest.recording)
    # Continuing a plain copy writes its task anew, and may leave the recording's manifest as it is.
    is_continued = has_own and not (manifest.recording or is_bundled(folder))
    if found and not (is_continued and found.changed == (TASK,)):
        return found
    if not has_own and manifest.format < _FIRST_SEALED_FORMAT:
        return Seal()
    try:
        digests, unsealed_rows = sealed_digests(folder), int(_read(folder / SEAL)["unsealed_rows"])
    except (FileNotFoundError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return Seal(dict.fromkeys(SEALED_FILES), (SEAL,))
    changed = _differing(folder, digests)
    if not _journal_holds(folder / JOURNAL, digests):
        changed += (JOURNAL,)
    return Seal(digests, changed, None, unsealed_rows)


def sealed_digests(folder: Path) -> Digests:
    saved = _read(folder / SEAL)["sha256"]
    return {name: saved[name] for name in SEALED_FILES}


def bundled_recordings() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(RECORDED.glob(f"*/{MANIFEST}"))}


def recording(name: str) -> Path:
    """The folder of a bundled recording."""
    known = bundled_recordings()
    if name not in known:
        raise InputError(f"no run or recording named {name!r}; recordings: {', '.join(known)}")
    return known[name]


def is_bundled(folder: Path) -> bool:
    return folder.resolve().parent == RECORDED.resolve()


def _as_recording(folder: Path, claimed: str | None) -> Seal | None:
    """A recording is known by its place, by the name that it claims, or else by its manifest."""
    listed = listed_recordings()
    if is_bundled(folder):
        name = folder.resolve().name
        editions = listed.get(name, [])[-1:]
    elif claimed:
        name = str(claimed)
        editions = listed.get(name, [])
    else:
        digest = file_digest(folder / MANIFEST)
        alike = (n for n, each in listed.items() if digest in (e[MANIFEST] for e in each))
        name = next(alike, "")
        if not name:
            return None
        editions = listed[name]
    checked = [(_differing(folder, e), e) for e in editions or [dict.fromkeys(SEALED_FILES)]]
    changed, digests = min(checked, key=lambda both: len(both[0]))
    if (folder / JOURNAL).exists() and (folder / JOURNAL).stat().st_size:
        changed += (JOURNAL,)
    return Seal(digests, changed, name)


def listed_recordings() -> dict[str, list[Digests]]:
    try:
        listed = _read(RECORDED / RECORDING_SEALS)["recordings"]
        return {
            name: [{file: edition[file] for file in SEALED_FILES} for edition in editions]
            for name, editions in listed.items()
        }
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{RECORDED / RECORDING_SEALS} is missing or damaged: {error}") from None


def _read(path: Path) -> Any:
    saved = json.loads(path.read_bytes())
    if saved["format"] > SEAL_FORMAT:
        raise InputError(f"{path} has format {saved['format']}: upgrade extractlab to read it")
    return saved


def write_seal(staged: Path, found: Seal) -> None:
    """Seal the files in `staged`, which are about to replace those that `found` is the check of.

    A file that is not there keeps its digest. One that was found changed never gets another, so
    that resuming a run cannot make an edit pass.
    """
    lost = {GENERATION if name == JOURNAL else name for name in found.changed}
    lost |= set(SEALED_FILES) if SEAL in lost else set()
    digests = dict(found.digests)
    for name in SEALED_FILES:
        if name in lost:
            digests[name] = None
        elif (staged / name).exists() or name not in digests:
            digests[name] = file_digest(staged / name)
    seal = {"format": SEAL_FORMAT, "sha256": digests, "unsealed_rows": found.unsealed_rows}
    write_json(staged / SEAL, seal)


def _differing(folder: Path, digests: Digests) -> tuple[str, ...]:
    return tuple(name for name in SEALED_FILES if file_digest(folder / name) != digests[name])


def file_digest(path: Path) -> str:
    """What sha256sum gives for the file as it was saved. Git may since have changed line ends."""
    digest = hashlib.sha256()
    # A missing file counts as empty: an older run had no generation.json before its first row.
    with suppress(FileNotFoundError), path.open("rb") as file:
        while chunk := file.read(1 << 20):
            if chunk.endswith(b"\r"):
                chunk += file.read(1)
            if path.name == MANIFEST:
                chunk = _RECORDING_MARK.sub(b'"recording": null', chunk)
            digest.update(chunk.replace(b"\r\n", b"\n") if b"\r" in chunk else chunk)
    return digest.hexdigest()


def journal_digest(digests: Digests) -> "hashlib._Hash":
    """The digest that runs through a journal, so that the rows of a killed run are sealed too."""
    return hashlib.sha256(str(digests[MANIFEST]).encode())


def _journal_holds(path: Path, digests: Digests) -> bool:
    so_far = journal_digest(digests)
    with suppress(FileNotFoundError):
        for row, digest in sealed_lines(path):
            so_far.update(row)
            if digest != so_far.hexdigest():
                return False
    return True
