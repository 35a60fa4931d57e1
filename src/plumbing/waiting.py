"""Waiting out HTTP 429, "too many requests", for as long as the server says and no longer."""

import re
import time
from email.message import Message
from email.utils import mktime_tz, parsedate_tz

from .console import note
from .errors import WorkError

CEILING_S = 600  # For one request. The model hub's window is half of this; a quota can last a day.
_NUMBER = r"\d{1,12}(?:\.\d+)?"


class Patience:
    """The waits of one request."""

    def __init__(self, who: str):
        self._who, self._waited, self._times = who, 0.0, 0

    def wait(self, headers: Message, complaint: str) -> None:
        """Sleep as told. Raises WorkError if that would pass the ceiling."""
        told = seconds_asked(headers)
        # The least wait doubles, so that a server that keeps saying "now" is not hammered.
        seconds = max(told or 0, min((1 if told is None else 0.05) * 2**self._times, 60))
        if self._waited + seconds > CEILING_S:
            raise WorkError(
                f"{self._who} is limiting requests ({complaint}), and another {seconds:.0f} s "
                f"would pass the {CEILING_S} s that one request may wait. "
                f"What has arrived is saved, and the same command resumes."
            )
        if seconds >= 1:
            note(f"{self._who} is limiting requests: waiting {seconds:.0f} s")
        time.sleep(seconds)
        self._waited, self._times = self._waited + seconds, self._times + 1


def seconds_asked(headers: Message) -> float | None:
    if re.fullmatch(_NUMBER, milliseconds := headers.get("Retry-After-Ms", "").strip()):
        return float(milliseconds) / 1000
    if re.fullmatch(_NUMBER, after := headers.get("Retry-After", "").strip()):
        return float(after)
    if (then := _moment(after)) is not None:
        # By the server's own clock, since ours may differ.
        return max(0.0, then - (_moment(headers.get("Date", "")) or time.time()))
    window = re.search(rf";\s*t=({_NUMBER})", headers.get("RateLimit", ""))
    return float(window[1]) if window else None


def _moment(date: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(date)) else None
    except (ValueError, OverflowError):
        return None
