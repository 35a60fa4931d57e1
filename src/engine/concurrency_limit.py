"""Sending fewer requests at once when together they overfill a server's context.

llama.cpp's slots share one context by default, and each advertises all of it. Nothing that the
server tells shows this, so the limit is learnt from its refusals.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..plumbing.console import note
from ..plumbing.waiting import time_left

OVERFILLED = "Context size has been exceeded"


class ConcurrencyLimit:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._limit, self._inside, self._most_inside = math.inf, 0, 0

    @contextmanager
    def turn(self) -> Iterator[float]:
        """Wait for room, or for this thread's deadline. Gives the limit that is then in force."""
        with self._changed:
            self._changed.wait_for(lambda: self._inside < self._limit, time_left())
            self._inside += 1
            self._most_inside = max(self._most_inside, self._inside)
            limit = self._limit
        try:
            yield limit
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    def halve(self, failed_under: float) -> bool:
        """Lower the limit after a request found no room. False if that request was alone."""
        with self._changed:
            half = min(failed_under, self._most_inside) // 2
            if 1 <= half < self._limit:
                self._limit = half
                note(f"The server's context is too small for so many at once: now {half:.0f}")
            return half >= 1
