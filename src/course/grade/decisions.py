"""decisions.csv: what the instructor has ruled. `grade` makes it once, and then only reads it."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path

from ...plumbing.errors import InputError
from ...plumbing.files import write_json
from ...plumbing.inputs import own_files
from ...plumbing.parsing import letters, parse_json, read_text, suggestion
from ...plumbing.spreadsheet import write_csv
from ...values.dates import find_dates
from ..assignment import Assignment
from ..work import MAX_BYTES
from .points import read_points
from .roster import Roster, plain_id
from .sheets import cell_at, read_own

_COLUMNS = ("learner", "decision", "value", "note")  # Format 1.
KINDS = ("id", "file", "mark", "late", "extension", "excused", "checked")
ID, FILE, MARK, LATE, EXTENSION, EXCUSED, CHECKED = KINDS


@dataclass
class Decision:
    where: str
    learner: str
    kind: str  # One of KINDS, or an exercise's name.
    text: str
    number: float = 0  # Marks or days.
    is_used: bool = False


class Decisions:
    def __init__(self, path: Path, assignment: Assignment, roster: Roster | None):
        self._path, self._assignment, self._roster = path, assignment, roster
        self._kinds = {
            letters(name): name
            for name in (*(each.name for each in assignment.exercises if each.marks), *KINDS)
        }
        self._record = path.with_name("assignment.json")
        self._all = self._read()
        self._corrected = self._by_kind([d for d in self._all if d.kind == ID], plain_id)
        self._about = self._by_kind([d for d in self._all if d.kind != ID], self._person)

    def create(self) -> None:
        """The empty sheet if there is none, and the record of which assignment it is about."""
        if not self._path.exists():
            write_csv(self._path, [_COLUMNS])
        write_json(self._record, {"format": 1, "title": self._assignment.title})

    def corrected_id(self, typed_id_or_file: str) -> str | None:
        decision = self._corrected.get(plain_id(typed_id_or_file), {}).get(ID)
        if not decision:
            return None
        decision.is_used = True
        return self._listed(decision.text)

    def about(self, learner: str) -> dict[str, Decision]:
        """By kind."""
        decided = self._about.get(learner, {})
        for decision in decided.values():
            decision.is_used = True
        return decided

    def unused(self) -> list[str]:
        whose = {ID: "no file, nor the id in one with no known sender"}
        return [
            f"{each.where}: `{each.kind}` was not applied, since {each.learner!r} is "
            + whose.get(each.kind, "nobody's id")
            for each in self._all
            if not each.is_used
        ]

    def _listed(self, typed: str) -> str:
        person = self._roster and self._roster.find(typed)
        return person.id if person else plain_id(typed)

    def _person(self, typed: str) -> str:
        """A learner whose id was corrected may go by either."""
        correction = self._corrected.get(plain_id(typed), {}).get(ID)
        is_listed = self._roster and self._roster.find(typed)
        return self._listed(correction.text if correction and not is_listed else typed)

    def _by_kind(
        self, decisions: list[Decision], who: Callable[[str], str]
    ) -> dict[str, dict[str, Decision]]:
        grouped: dict[str, dict[str, Decision]] = defaultdict(dict)
        for each in decisions:
            if (first := grouped[who(each.learner)].setdefault(each.kind, each)) is not each:
                raise InputError(
                    f"{each.where}: `{each.kind}` is decided twice for {each.learner!r}, "
                    f"here and on {first.where.rpartition(', ')[2]}: keep one"
                )
        return grouped

    def _read(self) -> list[Decision]:
        sheet, top, columns = read_own(self._path, _COLUMNS, needed=_COLUMNS[:3])
        decisions: list[Decision] = []
        for where, row in zip(sheet.places[top + 1 :], sheet.rows[top + 1 :], strict=True):
            learner, kind, text = cells = [cell_at(row, at) for at in columns.values()]
            if not any(cells) or learner.startswith("#") or [*map(letters, cells)] == [*columns]:
                continue
            if not decisions:
                self._check_assignment()
            number = f"{text},{cell_at(row, columns['value'] + 1)}"
            if sheet.delimiter == "," and re.fullmatch("[0-9]+,[0-9]{1,2}", number):
                fix = number.replace(",", ".")
                raise InputError(f"{where}: if {number} is one number, write {fix}")
            decisions.append(self._decision(where, learner, kind, text))
        return decisions

    def _check_assignment(self) -> None:
        """Last week's zero or excuse must not be applied to this week's work."""
        if not self._record.exists():
            return
        with own_files():
            record = parse_json(read_text(self._record, MAX_BYTES), str(self._record))
        title = record.get("title") if isinstance(record, dict) else None
        if title != self._assignment.title:
            was, now = (
                repr(t) if t else "the whole course" for t in (title, self._assignment.title)
            )
            raise InputError(
                f"{self._path} holds your decisions about {was}, and this is {now}: choose "
                f"another --out. If they are about this one too, delete {self._record}"
            )

    def _decision(self, where: str, learner: str, typed_kind: str, text: str) -> Decision:
        if not (kind := self._kinds.get(letters(typed_kind))):
            hint = suggestion(typed_kind, [*KINDS, *self._kinds.values()])
            raise InputError(f"{where}: no decision {typed_kind[:40]!r}; {hint}")
        if not learner or not (text or kind in (EXTENSION, EXCUSED, CHECKED)):
            raise InputError(f"{where}: `{kind}` needs a {'value' if learner else 'learner'}")
        decision = Decision(where, learner, kind, text)
        if kind in (EXCUSED, CHECKED) and letters(text) not in ("", "yes", "y", "true", "x", "1"):
            raise InputError(f"{where}: `{kind}` takes no value; delete the row to undo it")
        if kind == ID and self._roster and not self._roster.find(text):
            raise InputError(f"{where}: {text!r} is not on the roster")
        if kind in (LATE, EXTENSION):
            decision.number = self._days(text, where) if text else math.inf
        elif kind == MARK:
            decision.number = read_points(text, self._assignment.out_of, where)
        elif kind not in KINDS:
            decision.number = read_points(text, self._assignment.find(kind).marks, where)
        return decision

    def _days(self, text: str, where: str) -> float:
        """A number of days, or the days from the due date to the end of a later date."""
        if found := re.fullmatch(r"(?i)([0-9]{1,3})(?:[.,]00?)?(?: ?days?)?", text):
            return int(found[1])
        # A spreadsheet saves a date in its own way, whatever was typed.
        days = [day for each in find_dates(text[:40]) if each.text == text for day in each.readings]
        if len(days) != 1:
            doubt = "could be either of two days" if days else "is no date"
            raise InputError(
                f"{where}: {text[:20]!r} {doubt}; write a whole number of days, "
                "or a date such as 2027-03-05"
            )
        if not (due := self._assignment.due):
            raise InputError(f"{where}: the assignment has no `due`, so write a number of days")
        end = datetime.combine(days[0], time(23, 59, 59), due.tzinfo)
        return max((end - due) / timedelta(days=1), 0)
