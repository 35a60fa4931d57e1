"""An input is never a target: what a command reads is kept apart from what it writes.

Files are compared by device and inode, so a link or another spelling of a path changes nothing.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from .errors import InputError

# A new run moves the earlier one's results too, so they count among its targets. They are
# moved in this order, so a crash never leaves rows without their manifest.
RUN_FILES = (
    "evaluation.json",
    "report.html",
    "extracted.jsonl",
    "extracted.csv",
    "verdicts.jsonl",
    "seal.json",
    "journal.jsonl",
    "generation.json",
    "documents.jsonl",
    "task.json",
    "manifest.json",
)
# What each command may replace under --out. A name that is missing here is still refused, but
# only when its turn to be written comes.
TARGETS = {
    "run": ("prepared.json", *RUN_FILES),
    "prepare": ("prepared.json",),
    "generate": RUN_FILES,
    "negatives": ("negatives.json",),
    "evaluate": ("evaluation.json", "verdicts.jsonl"),
    "exercise": ("exercise.json",),
    "report": ("report.html", "verdicts.jsonl"),
    "extract": (*RUN_FILES, "extracted.origin.json"),
    "verify": ("verified.jsonl", "verified.csv", "verified.origin.json", "review.html"),
    "calibrate": ("calibration.json", "calibration.previous.json"),
    "learn": (
        "course/progress.json",
        "course/submission-*.json",
        "course/guesses.json",
        "course/before.jsonl",
        "course/after.jsonl",
    ),
    "lab": ("course/progress.json", "course/submission-*.json", "course/guesses.json"),
    "assign": ("assignment/assignment.toml", "assignment/autograder.zip"),
    "grade": (
        "results.json",
        "grades/assignment.json",
        "grades/class.html",
        "grades/upload.csv",
        "grades/gradebook.csv",
        "grades/marking.csv",
        "grades/missed.csv",
        "grades/roster-marked.csv",
        "grades/feedback/feedback-*.txt",
    ),
}


class _Files:
    def __init__(self) -> None:
        self._paths: dict[tuple[int, int] | None, Path] = {}

    def add(self, path: Path) -> None:
        if inode := _inode(path):
            self._paths[inode] = path

    def paths(self) -> list[Path]:
        return list(self._paths.values())

    def find(self, path: Path) -> Path | None:
        """The name under which this file was added."""
        known = self._paths.get(inode := _inode(path))
        # The inode of a file that has since been deleted may be in use again.
        return known if known and _inode(known) == inode else None


_WORK: ContextVar[tuple[_Files, _Files] | None] = ContextVar("inputs and targets", default=None)


@contextmanager
def guarding(command: str, out: Path | None) -> Iterator[None]:
    """The span of one command, or of one call of the Python API, that writes under `out`."""
    inputs, targets = _Files(), _Files()
    if out:
        for pattern in TARGETS.get(command, ()):
            for path in _as_it_will_be(out).glob(pattern):
                targets.add(path)
    token = _WORK.set((inputs, targets))
    try:
        yield
    finally:
        _WORK.reset(token)


@contextmanager
def recording_reads() -> Iterator[list[Path]]:
    """A list that holds, once the block has ended, every input that was read within it."""
    read: list[Path] = []
    with guarding("", None):
        yield read
        read += work[0].paths() if (work := _WORK.get()) else ()


def versions(paths: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    """For each file, something that changes when the file does."""
    found: dict[Path, tuple[int, int, int] | None] = dict.fromkeys(paths)
    for path in found:
        with suppress(OSError):
            status = path.stat()
            found[path] = status.st_ino, status.st_size, status.st_ctime_ns
    return found


def own_files() -> AbstractContextManager[None]:
    """What is read in here is the command's saved state, such as progress.json, and no input."""
    return guarding("", None)


def protect(path: Path) -> None:
    """Register an input. If the command is going to write it, the command ends here."""
    if work := _WORK.get():
        inputs, targets = work
        if target := targets.find(path):
            raise _clash(path, target)
        inputs.add(path)


def refuse_input(target: Path) -> None:
    """For a writer to call before it touches `target`."""
    if (work := _WORK.get()) and (given := work[0].find(target)):
        raise _clash(given, target)


def _clash(given: Path, target: Path) -> InputError:
    return InputError(
        f"{given} is both the input and the output {target.name}: move it, or choose another --out"
    )


def _as_it_will_be(folder: Path) -> Path:
    """`new/../out` is `out`, although it leads nowhere until `new` has been made."""
    return Path(os.path.realpath(folder))


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None  # Its reader or writer says what is wrong with it.
    return status.st_dev, status.st_ino
