"""Which files in a folder are our own unedited output. Any other is kept before it is replaced."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from . import system
from .console import warn
from .errors import InputError
from .inputs import refuse_input

LEDGER, LEDGER_FORMAT = ".extractlab-written.json", 1
ARCHIVE = "runs"


class Ledger:
    """The digest of each file that we wrote in `folder` or below it, saved on leaving `with`.

    A file is written before its entry. So a ledger that is behind, missing or unreadable costs a
    spare copy, and never a file.
    """

    def __init__(self, folder: Path):
        self._folder = folder
        self._digests = _read(folder / LEDGER)
        self._as_read = dict(self._digests)
        self._kept_in: Path | None = None

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, *_: object) -> None:
        if self._digests != self._as_read:
            draft = draft_of(self._folder / LEDGER)
            with suppress(OSError):
                draft.write_text(json.dumps({"format": LEDGER_FORMAT, "sha256": self._digests}))
                system.replace(draft, self._folder / LEDGER)
            draft.unlink(missing_ok=True)

    def __contains__(self, path: Path) -> bool:
        """Whether we ever wrote `path`, whatever it holds now."""
        return self._name(path) in self._digests

    def is_edited(self, path: Path) -> bool:
        """Whether we wrote `path`, and it now holds something else."""
        return path in self and path.exists() and _digest(path) != self._digests[self._name(path)]

    def put(self, draft: Path, path: Path) -> None:
        """Move the finished `draft` to `path`."""
        digest = _digest(draft)
        self._keep_unless_ours(path, or_equal_to=digest)
        system.replace(draft, path)
        self._digests[self._name(path)] = digest

    def remove(self, path: Path) -> None:
        refuse_input(path)
        self._keep_unless_ours(path)
        path.unlink(missing_ok=True)
        self._digests.pop(self._name(path), None)

    def adopt(self, path: Path) -> None:
        """Count `path` as ours as it stands: all that it says goes into its next version."""
        if path.exists():
            self._digests[self._name(path)] = _digest(path)

    def _keep_unless_ours(self, path: Path, or_equal_to: str | None = None) -> None:
        name = self._name(path)
        if not path.exists() or _digest(path) in (self._digests.get(name), or_equal_to):
            return
        if self._kept_in:
            _copy(path, self._kept_in / name)
        else:
            self._kept_in = set_aside(self._folder, [name])
        why = "has been edited" if path in self else "is not on record as extractlab's own"
        warn(f"{path} {why}, so it is kept as {self._kept_in / name}")

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def adopt(path: Path) -> None:
    """`Ledger.adopt` for one file."""
    with Ledger(path.parent) as ledger:
        ledger.adopt(path)


def set_aside(folder: Path, names: Sequence[str]) -> Path:
    """A new folder with a copy of these files. It appears whole, so a crash cannot split a run."""
    archive = folder / ARCHIVE
    archive.mkdir(exist_ok=True)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    stamps = (stamp if n == 1 else f"{stamp}-{n}" for n in count(1))
    target = next(archive / name for name in stamps if not (archive / name).exists())
    with tempfile.TemporaryDirectory(dir=archive, prefix=".") as scratch:
        draft = Path(scratch, "run")
        for name in names:
            _copy(folder / name, draft / name)
        system.replace(draft, target)
    return target


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.tmp")


def _copy(source: Path, target: Path) -> None:
    """A copy and not a move, so that a crash never leaves the file's own place empty."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy)
        copy.flush()
        os.fsync(copy.fileno())
    shutil.copystat(source, target)


def _digest(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path} is in the way and is no plain file: move it away")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(path: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        saved = json.loads(path.read_bytes())
        if saved["format"] == LEDGER_FORMAT:
            return dict(saved["sha256"])
    return {}
