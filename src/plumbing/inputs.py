"""Remembers the files that a command has read, so that the writer can refuse to replace one."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from .errors import InputError

# By device and inode, so that a link or another spelling of a path changes nothing.
Inputs = dict[tuple[int, int], Path]
_INPUTS: ContextVar[Inputs | None] = ContextVar("inputs", default=None)


@contextmanager
def guarding() -> Iterator[Inputs]:
    """One command, or one call of the Python API. It gives the files that are read within it."""
    inputs: Inputs = {}
    token = _INPUTS.set(inputs)
    try:
        yield inputs
    finally:
        _INPUTS.reset(token)


def own_files() -> AbstractContextManager[object]:
    """What is read in here is the command's saved state, such as progress.json, and no input."""
    return guarding()


def protect(path: Path) -> None:
    """Count `path` among the inputs. Every reader in textfile.py and parsing.py does this."""
    inputs, inode = _INPUTS.get(), _inode(path)
    if inputs is not None and inode:
        inputs[inode] = path


def refuse_input(target: Path) -> None:
    """For a writer to call before it touches `target`."""
    inode = _inode(target)
    given = (_INPUTS.get() or {}).get(inode) if inode else None
    # The inode of an input that has since been deleted may be in use again.
    if given and _inode(given) == inode:
        raise InputError(
            f"{given} is both the input and the output {target.name}: "
            "move it, or choose another --out"
        )


def versions(paths: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    """For each file, something that changes when the file does."""
    found: dict[Path, tuple[int, int, int] | None] = dict.fromkeys(paths)
    for path in found:
        with suppress(OSError):
            status = path.stat()
            changed = max(status.st_mtime_ns, status.st_ctime_ns)  # On Windows, ctime is creation.
            found[path] = status.st_ino, status.st_size, changed
    return found


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None  # Its reader or writer says what is wrong with it.
    return status.st_dev, status.st_ino
