"""All that differs between Windows and POSIX systems: locks, renaming, children, the terminal."""

import errno
import io
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

WINDOWS = sys.platform == "win32"
PYTHON = "python" if WINDOWS else "python3"  # What a user types.

_POLL_S = 0.02
_READER_PATIENCE_S = 3
_CLAIMS: dict[str, object] = {}  # The lock files that a thread of ours has open.


if sys.platform == "win32":
    import ctypes
    import msvcrt
    import struct

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _KERNEL.CreateJobObjectW.restype = ctypes.c_void_p

    def _set_lock(file: IO[bytes], on: bool) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if on else msvcrt.LK_UNLCK, 1)

    @contextmanager
    def _killed_afterwards(pid: int) -> Iterator[None]:
        """Windows ends every process of a job when the job's last handle is closed."""
        job = ctypes.c_void_p(_KERNEL.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE alone set.
        limits = struct.pack("2q I 2P I P 2I 6Q 4P", 0, 0, 0x2000, *[0] * 16)
        _KERNEL.SetInformationJobObject(job, 9, limits, len(limits))
        process = _KERNEL.OpenProcess(0x0101, False, pid)  # PROCESS_SET_QUOTA and _TERMINATE.
        _KERNEL.AssignProcessToJobObject(job, process)
        _KERNEL.CloseHandle(process)
        try:
            yield
        finally:
            _KERNEL.CloseHandle(job)

    def _prepare_stream(stream: io.TextIOWrapper) -> None:
        """UTF-8 and line feeds in a pipe or a file too, and escape sequences in a console."""
        stream.reconfigure(encoding="utf-8", newline="\n" if stream.writable() else None)
        if stream.writable() and stream.isatty():
            console, mode = msvcrt.get_osfhandle(stream.fileno()), ctypes.c_ulong()
            if _KERNEL.GetConsoleMode(console, ctypes.byref(mode)):
                _KERNEL.SetConsoleMode(console, mode.value | 4)  # VIRTUAL_TERMINAL_PROCESSING.

else:

    def _set_lock(file: IO[bytes], on: bool) -> None:
        os.lockf(file.fileno(), os.F_TLOCK if on else os.F_ULOCK, 1)

    @contextmanager
    def _killed_afterwards(pid: int) -> Iterator[None]:
        """A shell waits on a pipe from us, which closes however we end, then kills the group."""
        with subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$0"', str(pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ):
            yield

    def _prepare_stream(stream: io.TextIOWrapper) -> None:
        """The locale's encoding is the right one."""


@contextmanager
def locked(path: Path, if_busy: Callable[[], None]) -> Iterator[None]:
    """Wait until no other thread or process holds `path`. `kill -9` ends a hold too."""
    with ExitStack() as hold:
        if not _try_lock(path, hold):
            if_busy()
            while not _try_lock(path, hold):
                time.sleep(_POLL_S)
        yield


def _try_lock(path: Path, hold: ExitStack) -> bool:
    # The system's lock is the whole process's, so our own threads are kept apart first.
    name, claim = os.path.realpath(path), object()
    if _CLAIMS.setdefault(name, claim) is not claim:
        return False
    with ExitStack() as attempt:
        attempt.callback(_CLAIMS.pop, name)
        file = attempt.enter_context(path.open("ab"))
        try:
            _set_lock(file, True)
        except OSError as error:
            if not WINDOWS and error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return False
        attempt.callback(_set_lock, file, False)
        hold.push(attempt.pop_all())
    return True


@contextmanager
def child(command: Sequence[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """A process that is killed, with its own children, when the block ends or we are killed.

    The `options` are Popen's. For a time limit, call `communicate(timeout=...)` inside the block.
    """
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            with _killed_afterwards(process.pid):
                yield process
        finally:
            process.kill()


def replace(source: Path, target: Path) -> None:
    """Rename a file over `target`, or a folder to it, in one step.

    Windows refuses while a program has either open. A virus scanner soon lets go; Excel does not.
    """
    give_up = time.monotonic() + _READER_PATIENCE_S
    while True:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if not WINDOWS:
                raise
            if time.monotonic() > give_up:
                advice = "it is read-only or open in another program: close it, and try again"
                raise PermissionError(error.errno, advice, str(target)) from None
            time.sleep(_POLL_S)


def prepare_process() -> None:
    """For a command to call first: any text can be printed, and being stopped is like Ctrl-C."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(io.UnsupportedOperation):  # It has already been read from.
                _prepare_stream(stream)
                stream.reconfigure(errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        stop = getattr(signal, name, None)
        if stop and signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)


def command_line(words: Iterable[object]) -> str:
    """Words as this system's shell takes them: --out 'my run', or on Windows --out "my run"."""
    if not WINDOWS:
        return shlex.join(map(str, words))
    return " ".join(_windows_word(str(word)) for word in words)


def _windows_word(word: str) -> str:
    if re.fullmatch(r"[\w.,:/\\=+~-]+", word):
        return word
    if re.search('[$`"%]', word):  # Only PowerShell's single quotes keep these as they are.
        return "'" + word.replace("'", "''") + "'"
    return f'"{word}"'


def cache_folder() -> Path:
    """Where this user's programs keep what can be fetched again."""
    if WINDOWS:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or usual)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def busy_cores() -> float:
    """How many were at work in the last minute. Windows does not say."""
    return os.getloadavg()[0] if hasattr(os, "getloadavg") else 0.0
