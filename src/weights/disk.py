"""Sharing a model's folder with other processes, and not filling the disk."""

import fcntl
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..plumbing.console import note
from ..plumbing.errors import WorkError

MEGABYTE = 1_000_000
_SPARE = 100 * MEGABYTE


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Hold `folder`, after waiting for whoever holds it now."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"Waiting for another process that is filling {folder}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def in_units(size: int) -> str:
    """As in "270 MB" and "5.1 GB"."""
    megabytes = math.ceil(size / MEGABYTE)
    return f"{megabytes} MB" if megabytes < 1000 else f"{megabytes / 1000:.1f} GB"


def require_space(folder: Path, size: int) -> None:
    free = shutil.disk_usage(folder).free
    if size + _SPARE > free:
        raise WorkError(
            f"{folder} needs {(size + _SPARE) // MEGABYTE} MB of disk and has {free // MEGABYTE} MB"
            " free: make room, or set EXTRACTLAB_MODELS to a folder on another disk"
        )
