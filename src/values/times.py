"""Clock times. An hour that could be in either half of the day keeps both readings."""

import re
from datetime import time, timedelta
from functools import cache

from .clock_shapes import Clock, clock_shapes, words_by_meaning
from .folded_text import FoldedText, folded_text
from .languages import either, entries, languages_of, world
from .mentions import Mention

_LONGEST_PART = 24
_OFFSET = re.compile(
    r"""(?:z|[ ]?\(?(?:utc|gmt))(?![a-z0-9]|[ ]?[+-][ ]?[0-9])
    | (?P<lead>[ ]?\(?(?:(?:utc|gmt)[ ]?)?)(?P<sign>[+-])
      (?P<hours>[0-9]{1,2}?)(?::?(?P<minutes>[0-5][0-9]))?(?![0-9]|[.,:][0-9])""",
    re.VERBOSE,
)


def find_times(text: str) -> list[Mention]:
    """Every clock time in `text`, in order, with `datetime.time` readings, the printed first.

    "8 pm" reads as 20:00, and "8:30" as 08:30 or 20:30.
    """
    doc = folded_text(text)
    found, reached = [], 0
    for clock in clock_shapes(doc):
        start, end, part = _part_of_day(doc, clock, reached)
        if start < reached or not (part or clock.plain):
            continue
        found.append((start, end, clock, part))
        reached = end
    twelve_hours = any(part for *_, part in found)
    return [
        Mention(*doc.quote(start, end), _readings(clock, part, twelve_hours))
        for start, end, clock, part in found
    ]


def offset_after(doc: FoldedText, start: int, end: int) -> timedelta | None:
    """The distance from UTC that is printed right after the time at this span, if any is."""
    found = _OFFSET.match(doc.folded, end)
    if not found or not found["sign"]:
        return timedelta(0) if found else None
    is_named = bool(found["lead"].strip(" ("))
    is_stamp = doc.folded.count(":", start, end) == 2 or doc.folded[start - 1 : start] == "t"
    if not (is_named or is_stamp or (found["sign"] == "+" and found["minutes"])):
        return None  # 10:00-11:00 is a period, and 06:10+1 is the next day.
    size = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
    return size if found["sign"] == "+" else -size


def _readings(clock: Clock, part: str, twelve_hours: bool) -> tuple[time, ...]:
    """09:30 is on the 24-hour clock. So is 10:20, unless its document writes "pm" or the like."""
    as_printed = clock.padded or (clock.four_digits and not twelve_hours)
    hours = [clock.hour] if as_printed and not part else _hours(clock, part)
    return tuple(_shifted(clock, hour) for hour in hours)


def _part_of_day(doc: FoldedText, clock: Clock, reached: int) -> tuple[int, int, str]:
    """The span with the words that say which half of the day it is, and what they say."""
    after, before = _part_patterns()
    parts = words_by_meaning("parts")
    found = after.match(doc.folded, clock.end)
    if found and _is_part(doc, clock, found[1]):
        return clock.start, found.end(), parts[found[1].replace("-", " ")]
    found = before.search(doc.folded, max(reached, clock.start - _LONGEST_PART), clock.start)
    if found and clock.plain and found[1] not in ("am", "pm"):
        start = clock.start if found[1].isascii() else found.start()
        return start, clock.end, parts[found[1].replace("-", " ")]
    return clock.start, clock.end, ""


def _is_part(doc: FoldedText, clock: Clock, words: str) -> bool:
    if words == "am" and languages_of(doc) == {"de"}:  # "um 8 am Bahnhof"
        return False
    return clock.plain or words not in entries(world("times")["countable"])


def _hours(clock: Clock, part: str) -> list[int]:
    hour = clock.hour
    if clock.settled or not 0 < hour < 13:
        return [hour]
    early, late = hour % 12, hour % 12 + 12
    if hour == 12 and clock.minutes < 0 and part in ("morning", "afternoon"):
        return [late, early]  # The words may describe the twelve, or the minutes before it.
    if part == "night":
        return [early if early < 6 else late]
    if part == "evening" and hour == 12:
        return [early]
    if part:
        return [early if part == "morning" else late]
    return [hour, (hour + 12) % 24]


def _shifted(clock: Clock, hour: int) -> time:
    minutes = (hour * 60 + clock.minutes) % (24 * 60)
    return time(minutes // 60, minutes % 60, clock.seconds)


@cache
def _part_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    words = either(words_by_meaning("parts"))
    return (
        re.compile(rf" ?({words})(?![^\W\d])"),
        re.compile(rf"(?<![a-z.])({words})(?: at| around| um| a)? ?\Z"),
    )
