"""Finds what looks like a time of day, such as "14:30", "14h30" or "quarter to 5"."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .currency_edges import currency_edges
from .date_shapes import dated
from .folded_text import FoldedText
from .languages import either, entries, world
from .number_word_tables import word_tables

_ALONE = r"(?<![0-9a-z])(?<![0-9][.,:/'])"
_ENDS = r"(?![0-9]|[.,:][0-9])"
_COLONS = re.compile(
    r"""(?:(?<=[0-9]t)|(?<![0-9+])(?<![0-9][.:]))(?<!gmt-)(?<!utc-)
    (?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])(?:[.,][0-9]{1,9}+)?)?
    (?![0-9]|:[0-9])""",
    re.VERBOSE,
)
_EAST_ASIAN = re.compile(
    r"""(?<![0-9.])(?P<hour>[0-9]{1,2})[ ]?[時时点點시](?![間间간])
    (?:[ ]?(?P<half>[半반])
      |[ ]?(?P<minute>[0-5]?[0-9])[分분](?:[ ]?(?P<second>[0-5]?[0-9])[秒초])?)?""",
    re.VERBOSE,
)
_ZONE = re.compile(r"-[01][0-9]:[0-5][0-9]")


class Clock(NamedTuple):
    start: int
    end: int
    hour: int
    minutes: int = 0  # negative in "quarter to 5"
    seconds: int = 0
    padded: bool = False  # 09:30
    settled: bool = False  # noon, or the time of an ISO stamp
    plain: bool = True  # False for a figure that is a time only with words such as "pm"
    four_digits: bool = False  # 10:20


def clock_shapes(doc: FoldedText) -> list[Clock]:
    """In order, the longest first. Shapes may overlap."""
    found = [*_with_colons(doc), *_east_asian(doc), *_with_words(doc), *_named(doc)]
    taken = dated(doc)
    possible = (each for each in found if each.hour <= 24 and each.start not in taken)
    return sorted(possible, key=lambda each: (each.start, -each.end))


def _with_colons(doc: FoldedText) -> Iterator[Clock]:
    position = 0
    while found := _COLONS.search(doc.folded, position):
        stamp = doc.folded[max(0, found.start() - 2) : found.start()]
        settled = stamp[:1].isdigit() and stamp[1:] == "t"
        yield _clock(found)._replace(settled=settled, four_digits=len(found["hour"]) == 2)
        zone = _ZONE.match(doc.folded, found.end()) if settled else None
        position = (zone or found).end()


def _east_asian(doc: FoldedText) -> Iterator[Clock]:
    for found in _EAST_ASIAN.finditer(doc.folded):
        yield _clock(found)._replace(minutes=30) if found["half"] else _clock(found)


def _clock(found: re.Match[str]) -> Clock:
    hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
    return Clock(*found.span(), hour, minute, second, padded=found["hour"][0] == "0")


def _with_words(doc: FoldedText) -> Iterator[Clock]:
    for found in _worded().finditer(doc.folded):
        if found.start() in currency_edges(doc).before:
            continue
        minutes = _count(found["minute"] or found["late_minute"] or found["spoken"] or "0")
        for kind in ("offsets", "late_offsets"):
            minutes += int(_meaning(kind, found[kind]))
        if found["directions"]:
            minutes += _count(found["count"]) * int(_meaning("directions", found["directions"]))
        plain = any(found[name] for name in ("lead", "unit", "offsets", "directions"))
        # "kl. 14.30" is quoted without its lead.
        start = found.end("lead") if found["lead"] else found.start()
        hour, padded = _count(found["hour"]), found["hour"][0] == "0"
        settled = found["hour"] in words_by_meaning("named")
        if -60 < minutes < 60:
            four_digits = len(found["hour"]) == 2 and bool(found["minute"] or found["late_minute"])
            yield Clock(start, found.end(), hour, minutes, 0, padded, settled, plain, four_digits)


def _named(doc: FoldedText) -> Iterator[Clock]:
    names = words_by_meaning("named")
    for start, word in doc.places(names):
        yield Clock(start, start + len(word), int(names[word]), settled=True)


def _meaning(kind: str, printed: str | None) -> str:
    return words_by_meaning(kind)[printed.replace("-", " ")] if printed else "0"


def _count(printed: str) -> int:
    return int(printed) if printed.isdigit() else _counts()[printed.replace("-", " ")]


@cache
def _counts() -> dict[str, int]:
    named = {word: int(hour) for word, hour in words_by_meaning("named").items()}
    return named | {
        word: count
        for each in word_tables()
        for word, count in each.small.items()
        if 0 < count < 60
    }


@cache
def words_by_meaning(kind: str) -> dict[str, str]:
    table = world("times")[kind]
    return {phrase: meaning for meaning in table for phrase in entries(table[meaning])}


@cache
def _worded() -> re.Pattern[str]:
    leads, units = (either(entries(world("times")[key])) for key in ("leads", "units"))
    count = either(_counts())
    hours = either([word for word, value in _counts().items() if value <= 24])
    minutes = either([word for word, value in _counts().items() if value >= 10])
    offsets, directions, late_offsets = (
        either(words_by_meaning(kind)) for kind in ("offsets", "directions", "late_offsets")
    )
    return re.compile(
        rf"""{_ALONE}(?=[0-9a-z])
        (?: (?P<lead>(?:{leads})\.?[ ]?)
          | (?P<offsets>{offsets})[ ]
          | (?P<count>[0-9]{{1,2}}|{count})[ ](?P<directions>{directions})[ ] )?
        (?P<hour>[0-9]{{1,2}}|(?:{hours})\b)
        (?:[.:](?P<minute>[0-5][0-9])|(?<=[a-z])[ -](?P<spoken>{minutes})\b)?{_ENDS}
        (?: [ ]?(?P<unit>{units})(?![a-z])
            (?(minute)|(?:[ ]?(?P<late_minute>[0-5][0-9]){_ENDS})?)
            (?:[ ](?P<late_offsets>{late_offsets})\b)? )?""",
        re.VERBOSE,
    )
