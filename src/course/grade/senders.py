"""Who sent each file, by the part of its name that Canvas or Moodle wrote.

The rest of a name is the learner's own. So a name is read from the left, and the kind of download
is decided once, for all of its files.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from os.path import commonprefix
from typing import NamedTuple

CANVAS, MOODLE = "Canvas", "Moodle"

# Neither system leaves a number between underscores in a person's name, so the first is theirs.
_NAME = r"(?P<name>(?:(?!_[0-9]+_).){0,255}?)"
_NUMBER = "[1-9][0-9]{0,19}"
_CANVAS = re.compile(
    rf"(?:{_NAME}_)??(?P<late>LATE_)?(?:(?<=_)(?P<number>{_NUMBER})|(?P<code>anon_[A-Za-z0-9]+))_"
    rf"(?:(?P<upload>{_NUMBER})_.+|(?:text|link)\.html)"
)
# The group of those who are in no group has no number.
_MOODLE = re.compile(rf"(?!(?:LATE_)?anon_){_NAME}(?:_(?P<number>{_NUMBER}))?_assignsubmission_")


class Sender(NamedTuple):
    system: str
    name: str
    number: str  # Canvas's id, or Moodle's number for a participant or a group. It may be hidden.
    late: bool | None = None  # Only Canvas puts this in a name.
    upload: int = 0  # Canvas numbers the uploads in order.

    @property
    def who(self) -> str:
        return f"{self.name[:60]} {self.number}".strip().casefold()


def named_sender(path: str) -> Sender | None:
    """`ownerada_LATE_101_9001_x.json` gives Ada's name, 101, late and 9001."""
    parts = path.split("/")
    for position, part in enumerate(parts, start=1):
        moodle = _MOODLE.match(part)
        if moodle:
            return Sender(MOODLE, moodle["name"], moodle["number"] or "")
        # Canvas makes no folders.
        is_file = position == len(parts) or part.lower().endswith(".zip")
        canvas = _CANVAS.fullmatch(part) if is_file else None
        if canvas:
            name, upload = canvas["code"] or canvas["name"], int(canvas["upload"] or 0)
            return Sender(CANVAS, name or "", canvas["number"] or "", bool(canvas["late"]), upload)
    return None


def senders(typed_ids: Mapping[str, str]) -> dict[str, Sender]:
    """By file, given the id in each. Empty for a download that no school's system has named."""
    named = {path: named_sender(path) for path in typed_ids}
    shared = commonprefix(list(typed_ids)).rfind("/") + 1
    # Each entry at the top has one vote, however many files a learner has put in it.
    ballots: dict[str, Counter[str]] = defaultdict(Counter)
    for path, sender in named.items():
        if sender or typed_ids[path]:
            ballots[path[shared:].split("/")[0]][sender.system if sender else ""] += 1
    votes = Counter(max(ballot, key=ballot.__getitem__) for ballot in ballots.values())
    system = max((CANVAS, MOODLE, ""), key=votes.__getitem__)
    found = {path: sender for path, sender in named.items() if sender and sender.system == system}
    return {} if system == CANVAS and not _could_be_canvas(found, typed_ids) else found


def _could_be_canvas(found: Mapping[str, Sender], typed_ids: Mapping[str, str]) -> bool:
    """`lab_2027_12_ada.json` looks like it. But there, a name, a number and an id go together."""
    if any(sender.late for sender in found.values()):
        return True
    ids: dict[tuple[str, str], set[str]] = defaultdict(set)
    for path, sender in found.items():
        ids[sender.name, sender.number] |= {typed_ids[path]} - {""}
    names = Counter(name for name, _ in ids if name)
    numbers = Counter(number for _, number in ids if number)
    people = sum(
        names[name] <= 1 and numbers[number] <= 1 and len(typed) <= 1
        for (name, number), typed in ids.items()
    )
    return 2 * people >= len(ids)
