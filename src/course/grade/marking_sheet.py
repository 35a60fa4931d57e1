"""marking.csv. Grading again keeps every mark and comment, and every column that was added."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ...plumbing.errors import InputError
from ...plumbing.ledger import adopt
from ...plumbing.spreadsheet import Returned, cell, write_csv
from ..assignment import Assignment
from ..assignment_file import MAX_MARKS
from .grading import Mark
from .learners import Learner
from .points import read_points
from .sheets import cell_at, read_own

_COLUMNS = ("exercise", "learner", "answer", "context", "mark", "out_of", "comment", "key")
_KEY = re.compile(r"v1-[0-9a-f]{16}")
_SUPERSEDED = "Not counted: this answer is no longer among the graded submissions."


class MarkingSheet:
    def __init__(self, path: Path, assignment: Assignment):
        self._path = path
        self._most = {each.name: each.marks for each in assignment.exercises}
        sheet, top, self._at = read_own(path, _COLUMNS, needed=_COLUMNS)
        self._header, self._width = sheet.rows[top], max(map(len, sheet.rows[top:]))
        self._rows: dict[str, list[str]] = {}  # By key.
        self.entered: dict[str, tuple[float | None, str]] = {}  # Where the instructor has written.
        self._says_more = any(map(any, sheet.rows[:top]))  # Than the next sheet will.
        for number, row in enumerate(sheet.rows[top + 1 :], start=top + 2):
            if any(row) and row != self._header:
                self._take(row, f"{path}, row {number}")

    def _take(self, row: list[str], where: str) -> None:
        exercise, mark, comment, key = (
            cell_at(row, self._at[name]) for name in ("exercise", "mark", "comment", "key")
        )
        has_key = _KEY.fullmatch(key)
        if not has_key and any(map(_KEY.fullmatch, row)):
            raise InputError(
                f"{where}: its cells have moved from their columns: put quotes round a cell "
                "that holds a comma, or write a mark such as 1,5 as 1.5"
            )
        if (mark or comment) and not has_key:
            raise InputError(
                f"{where}: it has a mark or a comment but no key: put quotes round a cell that "
                "holds a line break, or delete a row of totals or notes"
            )
        if (mark or comment) and key in self.entered:
            raise InputError(f"{where}: its key is used twice: keep one of the two rows")
        self._says_more |= not has_key or key in self._rows
        if has_key and key not in self.entered:
            self._rows[key] = row
            if mark or comment or any(t for at, t in enumerate(row) if at not in self._at.values()):
                most = self._most.get(exercise, MAX_MARKS)
                points = read_points(mark, most, where) if mark else None
                self.entered[key] = points, re.sub(r"^'(?=[=+@-])", "", comment)

    def write(self, learners: Iterable[Learner]) -> None:
        """One exercise at a time, which is the fair way to mark. Superseded marks come last."""
        marks: dict[str, Mark] = {}
        owners = defaultdict(list)  # Two learners who hand in one file share its rows.
        for learner in learners:
            if learner.graded and learner.status != "excused":
                for mark in learner.graded.by_hand:
                    marks[mark.key] = mark
                    owners[mark.key].append(learner.id)
        order = {name: at for at, name in enumerate(self._most)}
        rows = {
            key: self._row(
                key,
                exercise=mark.exercise.name,
                learner=", ".join(owners[key]),
                answer=mark.answer,
                context=mark.remark,
                out_of=mark.exercise.marks,
            )
            for key, mark in sorted(marks.items(), key=lambda p: order.get(p[1].exercise.name, -1))
        }
        rows |= {
            key: self._row(key, context=_SUPERSEDED) for key in self.entered if key not in rows
        }
        if not self._says_more and self._rows.keys() <= rows.keys():
            adopt(self._path)  # Otherwise, a sheet that was edited is kept.
        write_csv(self._path, [self._padded(self._header), *rows.values()])

    def _row(self, key: str, **ours: object) -> list[object]:
        """The instructor's row with our cells renewed. It notes if that wrote over anything."""
        if old := self._rows.get(key, []):
            pairs = ((cell_at(old, self._at[name]), cell(value)) for name, value in ours.items())
            self._says_more |= any(was != now and was.split() != now.split() for was, now in pairs)
        row, (points, comment) = self._padded(old), self.entered.get(key, (None, ""))
        for name, value in (ours | {"mark": points, "comment": comment, "key": key}).items():
            row[self._at[name]] = value
        return row

    def _padded(self, row: list[str]) -> list[object]:
        return [*map(Returned, row), *[""] * (self._width - len(row))]
