"""Waiting out an overloaded server or a held lock, and never past the caller's deadline."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from threading import TIMEOUT_MAX
from time import monotonic

from .console import note
from .errors import WorkError
from .files import holding

CEILING_S = 600  # For one request. The model hub's window is half of this; a quota can last a day.
_A_WHILE_S = 30  # For a server that may be down, and not just busy.
_POLL_S = 0.02
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_DEADLINE: ContextVar[float | None] = ContextVar("deadline", default=None)
_QUEUE: dict[object, Path] = {}  # Our threads that hold or want a lock, the earliest first.


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Give this thread `seconds` for all its requests and waits together. None sets no limit."""
    token = _DEADLINE.set(_DEADLINE.get() if seconds is None else monotonic() + time_left(seconds))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def time_left(at_most: float = TIMEOUT_MAX) -> float:
    ends = _DEADLINE.get()
    return at_most if ends is None else max(0.0, min(at_most, ends - monotonic()))


@contextmanager
def holding_in_time(lock_file: Path) -> Iterator[None]:
    """Wait until no one else holds `lock_file`. Raises WorkError at this thread's deadline."""

    def give_up() -> None:
        raise BlockingIOError

    place = object()
    with ExitStack() as held:
        _QUEUE[place] = lock_file
        held.callback(_QUEUE.pop, place)
        while True:
            # In turn, or a thread that has just let go would take it again until others time out.
            if next(each for each, wanted in _QUEUE.copy().items() if wanted == lock_file) is place:
                with suppress(BlockingIOError):
                    held.enter_context(holding(lock_file, give_up))
                    break
            if not time_left():
                raise WorkError(f"timed out while another call had {lock_file.parent}")
            time.sleep(_POLL_S)
        yield


class Patience:
    """The waits of one request."""

    def __init__(self, who: str):
        self._who, self._waited, self._times = who, 0.0, 0

    def has_waited_a_while(self) -> bool:
        return self._waited >= _A_WHILE_S

    def wait(self, headers: Message, complaint: str) -> None:
        """Sleep as told. Raises WorkError if that would pass the ceiling or the deadline."""
        told = seconds_asked(headers)
        # The least wait doubles, so that a server that keeps saying "now" is not hammered.
        seconds = max(told or 0, min((1 if told is None else 0.05) * 2**self._times, 60))
        allowed = self._waited + time_left(CEILING_S - self._waited)
        if self._waited + seconds > allowed:
            raise WorkError(
                f"{self._who} is turning requests away ({complaint}), and another {seconds:.0f} s "
                f"would pass the {allowed:.0f} s that this request may wait. "
                f"What has arrived is saved, and the same command resumes."
            )
        if seconds >= 1:
            note(f"{self._who} is busy ({complaint[:200]}): waiting {seconds:.0f} s")
        time.sleep(seconds)
        self._waited, self._times = self._waited + seconds, self._times + 1


def seconds_asked(headers: Message) -> float | None:
    """How long a response says to wait: `Retry-After: 7` gives 7.0."""
    milliseconds = headers.get("Retry-After-Ms", "").strip()
    after = headers.get("Retry-After", "").strip()
    if re.fullmatch(_NUMBER, milliseconds):
        return float(milliseconds) / 1000
    if re.fullmatch(_NUMBER, after):
        return float(after)
    then = _moment(after)
    if then is not None:
        # By the server's own clock, since ours may differ.
        return max(0.0, then - (_moment(headers.get("Date", "")) or time.time()))
    window = re.search(rf";\s*t=({_NUMBER})", headers.get("RateLimit", ""))
    return float(window[1]) if window else None


def _moment(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
