"""Writing files, and locking a folder.

Every write follows one rule. A crash leaves the old content or the new. An input is never a target
(inputs.py). A file that is not our own unedited output is kept before it is replaced (ledger.py).
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from . import system
from .errors import WorkError
from .inputs import refuse_input
from .ledger import Ledger, draft_of

_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def replacing(
    path: Path, encoding: str = "utf-8", ledger: Ledger | None = None, *, sync: bool = True
) -> AbstractContextManager[TextIO]:
    """A text file that takes the place of `path` only once it is complete.

    A caller that writes many files passes one open `ledger`, which is then saved just once.
    If they can all be made again, it need not `sync` each one to the disk.
    """

    def put(draft: Path) -> None:
        with nullcontext(ledger) if ledger else Ledger(path.parent) as opened:
            opened.put(draft, path)

    return _drafting(path, encoding, put, sync)


def updating(path: Path) -> AbstractContextManager[TextIO]:
    """`replacing` for a caller that has read `path` and carries its content over: none is kept."""
    return _drafting(path, "utf-8", lambda draft: system.replace(draft, path))


@contextmanager
def _drafting(
    path: Path, encoding: str, put: Callable[[Path], object], sync: bool = True
) -> Iterator[TextIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    refuse_input(path)
    draft = draft_of(path)
    try:
        # A model can emit half a surrogate pair; backslashreplace writes JSON's own escape for it.
        file = draft.open("w", encoding=encoding, errors="backslashreplace", newline="")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        put(draft)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    with replacing(path) as file:
        file.write(json_text(value))


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def json_line(value: object) -> str:
    """`value` as compact JSON with no line break in it."""
    return _COMPACT.encode(value)


def holding(
    lock_file: Path, if_busy: Callable[[], None] = lambda: None
) -> AbstractContextManager[None]:
    """Wait until no one else holds `lock_file`. The system lets go even after `kill -9`."""
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    return system.locked(lock_file, if_busy)


def sole_writer(folder: Path) -> AbstractContextManager[None]:
    """Hold `folder` against other processes, or fail at once."""

    def refuse() -> None:
        raise WorkError(f"another run is writing to {folder}: wait for it, or choose another --out")

    return holding(folder / ".lock", refuse)


def taking_turns(path: Path) -> AbstractContextManager[None]:
    """Wait until no other thread or process is in such a block for `path`."""
    return holding(path.with_name(f".{path.name}.lock"))
