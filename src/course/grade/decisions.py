"""decisions.csv: what the instructor has ruled. `grade` makes it once, and then only reads it."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path

from ...plumbing.errors import InputError, located
from ...plumbing.files import write_json
from ...plumbing.inputs import own_files
from ...plumbing.parsing import letters, parse_json, read_text, suggestion
from ...plumbing.spreadsheet import write_csv
from ...values.dates import find_dates
from ..assignment import Assignment
from ..fixed_questions import FixedQuestion
from ..kinds import Exercise
from .points import read_points
from .roster import Roster, plain_id
from .spreadsheets import cell_at, read_own

_COLUMNS = ("learner", "decision", "value", "note")  # Format 1.
KINDS = ("id", "file", "mark", "late", "extension", "excused", "checked")
ID, FILE, MARK, LATE, EXTENSION, EXCUSED, CHECKED = KINDS
EVERYONE = "*"
_DROP, _ACCEPT = "drop", "accept "
_MAX_RECORD_BYTES = 64 << 20


@dataclass
class Decision:
    where: str
    learner: str
    kind: str  # One of KINDS, or an exercise's name.
    text: str
    row: str = ""  # All that its row says, the note included.
    number: float = 0  # Marks or days.
    is_used: bool = False


class Decisions:
    def __init__(self, path: Path, assignment: Assignment, roster: Roster | None):
        self._path, self._roster = path, roster
        self.assignment = assignment  # With what is dropped or accepted for the whole class.
        self.regrades: list[str] = []  # Those, in words for the learners.
        self._as_set = assignment
        self._record = path.with_name("assignment.json")
        self._title, self._seen = self._read_record()
        self._all: list[Decision] = []
        self._read()
        self._corrected = self._by_kind([d for d in self._all if d.kind == ID], plain_id)
        self._about = self._by_kind([d for d in self._all if d.kind != ID], self._person)

    def check_assignment(self) -> None:
        """Last week's zero, excuse or hand-in must not count for this week."""
        if self._title != self.assignment.title:
            was, now = (
                repr(t) if t else "the whole course" for t in (self._title, self.assignment.title)
            )
            raise InputError(
                f"{self._path.parent} holds your grading of {was}, and this is {now}: choose "
                f"another --out. If only the title has changed, delete {self._record}"
            )

    def save(self) -> None:
        """The empty sheet if there is none, and the record of what its rows are about."""
        if not self._path.exists():
            write_csv(self._path, [_COLUMNS])
        seen = {each.row: self._seen[each.row] for each in self._all if each.row in self._seen}
        write_json(self._record, {"format": 1, "title": self.assignment.title, "work": seen})

    def outdated(
        self, decided: Mapping[str, Decision], answers: Mapping[str, str]
    ) -> list[Decision]:
        """Those that judge a learner's work, and were first applied to other answers than these."""
        found = []
        for each in decided.values():
            if each.learner != EVERYONE and each.kind not in (LATE, EXTENSION, EXCUSED):
                judged = sorted(answers.items()) if each.kind in KINDS else answers.get(each.kind)
                digest = hashlib.sha256(repr(judged).encode()).hexdigest()[:16]
                if self._seen.setdefault(each.row, digest) != digest:
                    found.append(each)
        return found

    def corrected_id(self, typed_id_or_file: str) -> str | None:
        decision = self._corrected.get(plain_id(typed_id_or_file), {}).get(ID)
        if not decision:
            return None
        decision.is_used = True
        return self._listed(decision.text)

    def about(self, learner: str) -> dict[str, Decision]:
        """By kind. One about this learner outranks one about the whole class."""
        own = self._about.get(learner, {}) if learner != EVERYONE else {}
        for decision in own.values():
            decision.is_used = True
        return self._about.get(EVERYONE, {}) | own

    def unused(self) -> list[str]:
        notices = []
        for each in self._all:
            if not each.is_used and each.learner != EVERYONE:
                what = f"nobody's id (the whole class is {EVERYONE})"
                if each.kind == ID:
                    what = "no file, nor the id in one with no known sender"
                notices.append(
                    f"{each.where}: `{each.kind}` was not applied, since {each.learner!r} is {what}"
                )
        return notices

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
            first = grouped[who(each.learner)].setdefault(each.kind, each)
            if first is not each:
                raise InputError(
                    f"{each.where}: `{each.kind}` is decided twice for {each.learner!r}, "
                    f"here and on {first.where.rpartition(', ')[2]}: keep one"
                )
        return grouped

    def _read_record(self) -> tuple[object, dict[str, str]]:
        """The title that was last graded, and for each row a digest of the work it is about."""
        if not self._record.exists():
            return self.assignment.title, {}
        with own_files():
            record = parse_json(read_text(self._record, _MAX_RECORD_BYTES), str(self._record))
        if not isinstance(record, dict) or not isinstance(record.get("work", {}), dict):
            raise InputError(f"{self._record} is damaged: delete it")
        return record.get("title"), record.get("work", {})

    def _read(self) -> None:
        sheet, top, columns = read_own(self._path, _COLUMNS, needed=_COLUMNS[:3])
        marked = [name for name, each in self.assignment.in_any_format.items() if each.marks]
        kinds = {letters(name): name for name in (*KINDS, *marked)}
        for where, row in zip(sheet.places[top + 1 :], sheet.rows[top + 1 :], strict=True):
            cells = [cell_at(row, at) for at in columns.values()]
            learner, typed_kind, text = cells
            if not any(cells) or learner.startswith("#") or [*map(letters, cells)] == [*columns]:
                continue
            self.check_assignment()
            number = f"{text},{cell_at(row, columns['value'] + 1)}"
            if sheet.delimiter == "," and re.fullmatch("[0-9]+,[0-9]{1,2}", number):
                fix = number.replace(",", ".")
                raise InputError(f"{where}: if {number} is one number, write {fix}")
            if letters(typed_kind) not in kinds:
                hint = suggestion(typed_kind, kinds.values())
                raise InputError(f"{where}: no decision {typed_kind[:40]!r}; {hint}")
            said = ",".join(each.strip() for each in row if each.strip())
            decision = Decision(where, learner, kinds[letters(typed_kind)], text, said)
            is_regrade = text.lower() == _DROP or text.lower().startswith(_ACCEPT)
            if is_regrade and decision.kind not in KINDS:
                self._regrade(decision)
            else:
                self._all.append(self._checked(decision))

    def _regrade(self, decision: Decision) -> None:
        where, name = decision.where, decision.kind
        if decision.learner != EVERYONE:
            raise InputError(
                f"{where}: that is for the whole class, so write {EVERYONE} as learner"
            )
        if decision.text.lower() == _DROP:
            self.assignment = self.assignment.changed(name, partial(replace, marks=0))
            self.regrades.append(f"{name} was dropped for the whole class.")
            if not all(any(e.marks for e in some) for some in self.assignment.by_format.values()):
                raise InputError(f"{where}: without `{name}`, nothing earns a mark")
            return
        answer = decision.text[len(_ACCEPT) :].strip()

        def accepting(exercise: Exercise) -> Exercise:
            if not isinstance(exercise, FixedQuestion):
                raise InputError(f"{where}: `{name}` has no one answer: give marks, or `{_DROP}`")
            with located(where):
                return exercise.accepting(answer)

        self.assignment = self.assignment.changed(name, accepting)

    def _checked(self, decision: Decision) -> Decision:
        where, learner, kind, text = decision.where, decision.learner, decision.kind, decision.text
        if not learner or not (text or kind in (EXTENSION, EXCUSED, CHECKED)):
            raise InputError(f"{where}: `{kind}` needs a {'value' if learner else 'learner'}")
        if learner == EVERYONE and kind in KINDS and kind != EXTENSION:
            raise InputError(f"{where}: `{kind}` is decided for one learner at a time")
        if kind in (EXCUSED, CHECKED) and letters(text) not in ("", "yes", "y", "true", "x", "1"):
            raise InputError(f"{where}: `{kind}` takes no value; delete the row to undo it")
        if kind == ID and self._roster and not self._roster.find(text):
            raise InputError(f"{where}: {text!r} is not on the roster")
        if kind in (LATE, EXTENSION):
            decision.number = self._days(text, where) if text else math.inf
        elif kind == MARK:
            most = max(self._as_set.set_for(each).out_of for each in self._as_set.by_format)
            decision.number = read_points(text, most, where)
        elif kind not in KINDS:
            decision.number = read_points(text, self._as_set.in_any_format[kind].marks, where)
        return decision

    def _days(self, text: str, where: str) -> float:
        """A number of days, or the days from the due date to the end of a later date."""
        found = re.fullmatch(r"(?i)([0-9]{1,3})(?:[.,]00?)?(?: ?days?)?", text)
        if found:
            return int(found[1])
        # A spreadsheet saves a date in its own way, whatever was typed.
        days = [day for each in find_dates(text[:40]) if each.text == text for day in each.readings]
        if len(days) != 1:
            doubt = "could be either of two days" if days else "is no date"
            raise InputError(
                f"{where}: {text[:20]!r} {doubt}; write a whole number of days, "
                "or a date such as 2027-03-05"
            )
        due = self.assignment.due
        if not due:
            raise InputError(f"{where}: the assignment has no `due`, so write a number of days")
        end = datetime.combine(days[0], time(23, 59, 59), due.tzinfo)
        return max((end - due) / timedelta(days=1), 0)
