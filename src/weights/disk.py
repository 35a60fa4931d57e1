"""Sharing a model's folder with other processes, and not filling the disk."""

import math
import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from ..plumbing.console import note
from ..plumbing.errors import WorkError
from ..plumbing.files import holding

MEGABYTE = 1_000_000
_SPARE = 100 * MEGABYTE


def filling(folder: Path) -> AbstractContextManager[None]:
    """Hold `folder`, after waiting for whoever holds it now."""
    waiting = f"Waiting for another process that is filling {folder}"
    return holding(folder / ".lock", lambda: note(waiting))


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
