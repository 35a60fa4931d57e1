"""What goes to a terminal: untrusted text made harmless, notes, and a progress bar."""

import re
import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Control characters, and the marks that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SILENT = ContextVar("silent", default=False)


def printable(text: str) -> str:
    """`text` with anything that could steer a terminal spelled out. Line breaks stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    """Print a result."""
    print(printable(text), flush=True)


def note(text: str) -> None:
    """Print something about the work, apart from its result."""
    if not _SILENT.get():
        print(printable(text), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    """A note that must arrive. A caller that asked for silence gets it as a Python warning."""
    if _SILENT.get():
        warnings.warn(printable(text), stacklevel=2)
    note(text)


@contextmanager
def silence(wanted: bool = True) -> Iterator[None]:
    """No notes and no progress bar, for a caller whose terminal is not ours."""
    token = _SILENT.set(wanted)
    try:
        yield
    finally:
        _SILENT.reset(token)


class Progress:
    """A bar with the time left: redrawn in place on a terminal, a line now and then in a log."""

    def __init__(self, label: str, total: int, done: int = 0, unit: str = "", scale: int = 1):
        self._label, self._total, self._unit, self._scale = label, total, unit, scale
        self._done = self._done_at_start = done
        self._started = self._drawn = time.monotonic()
        self._silent = _SILENT.get()
        self._live = sys.stderr.isatty() and not self._silent

    def __enter__(self) -> "Progress":
        self._draw()
        return self

    def __exit__(self, *_: object) -> None:
        self._draw()
        if self._live:
            print(file=sys.stderr)

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        due = time.monotonic() - self._drawn >= (0.1 if self._live else 10)
        if due and self._done < self._total:
            self._draw()

    def tell(self, text: str) -> None:
        """A note above the bar."""
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr)
        note(text)
        if self._live:
            self._draw()

    def _draw(self) -> None:
        if self._silent:
            return
        self._drawn = time.monotonic()
        elapsed, made = self._drawn - self._started, self._done - self._done_at_start
        filled = 24 * self._done // self._total if self._total else 24
        line = f"{printable(self._label)} [{'#' * filled:-<24}] "
        line += f"{self._done // self._scale}/{self._total // self._scale} {self._unit}".rstrip()
        if self._done >= self._total:
            line += f" in {_duration(elapsed)}"
        elif made > 0:
            line += f", {_duration(elapsed * (self._total - self._done) / made)} left"
        if self._live:
            line = f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K"
        print(line, end="" if self._live else "\n", file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"
