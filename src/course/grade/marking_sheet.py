"""marking.csv. Grading again keeps every mark and comment, and every column that was added.

A row belongs to one learner's one answer: its `key` stands for the text, and `learner` for whose.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...plumbing.console import printable
from ...plumbing.errors import InputError
from ...plumbing.ledger import adopt
from ...plumbing.parsing import letters
from ...plumbing.spreadsheet import UsersCell, cell, write_csv
from ..assignment import Assignment
from ..assignment_file import MAX_MARKS
from .grading import Mark
from .learners import Learner
from .points import read_points
from .roster import plain_id
from .spreadsheets import cell_at, read_own

_NEEDED = ("exercise", "learner", "answer", "context", "mark", "out_of", "comment", "key")
_COLUMNS = ("exercise", "question", "rubric", *_NEEDED[1:])
_KEY = re.compile(r"v1-[0-9a-f]{16}")
_SUPERSEDED = "Not counted: this answer is no longer among the graded submissions."
_MAX_CELL = 30_000  # Characters. Excel holds 32,767.


class _Row(NamedTuple):
    cells: list[str]
    points: float | None = None
    comment: str = ""
    is_filled_in: bool = False


class MarkingSheet:
    def __init__(self, path: Path, assignment: Assignment):
        self._path = path
        self._most = {name: each.marks for name, each in assignment.in_any_format.items()}
        sheet, top, _ = read_own(path, _COLUMNS, needed=_NEEDED)
        self._header = sheet.rows[top] + [""] * (
            max(map(len, sheet.rows[top:])) - len(sheet.rows[top])
        )
        names = [letters(heading) for heading in self._header]
        self._header += [name for name in _COLUMNS if letters(name) not in names]
        self._at = {name: [*map(letters, self._header)].index(letters(name)) for name in _COLUMNS}
        self._rows: dict[str, dict[str, _Row]] = defaultdict(dict)  # By key, then by learner.
        self._says_more = any(map(any, sheet.rows[:top]))  # Than the next sheet will.
        self._answers: list[tuple[str, Mark, _Row]] = []  # With whose each is.
        for number, row in enumerate(sheet.rows[top + 1 :], start=top + 2):
            if any(row) and row != sheet.rows[top]:
                self._take(row, f"{path}, row {number}")

    @property
    def has_marks(self) -> bool:
        return any(row.is_filled_in for rows in self._rows.values() for row in rows.values())

    def _take(self, cells: list[str], where: str) -> None:
        exercise, learner, mark, comment, key = (
            cell_at(cells, self._at[name])
            for name in ("exercise", "learner", "mark", "comment", "key")
        )
        if not _KEY.fullmatch(key):
            if any(map(_KEY.fullmatch, cells)):
                raise InputError(
                    f"{where}: its cells have moved from their columns: put quotes round a cell "
                    "that holds a comma, or write a mark such as 1,5 as 1.5"
                )
            if mark or comment:
                raise InputError(
                    f"{where}: it has a mark or a comment but no key: put quotes round a cell that "
                    "holds a line break, or delete a row of totals or notes"
                )
            self._says_more = True
            return
        earlier = self._rows[key].get(plain_id(learner))
        if earlier and earlier.is_filled_in and (mark or comment):
            raise InputError(f"{where}: its learner and key are there twice: keep one of the rows")
        self._says_more |= earlier is not None
        if not (earlier and earlier.is_filled_in):
            added = any(text for at, text in enumerate(cells) if at not in self._at.values())
            points = read_points(mark, self._most.get(exercise, MAX_MARKS), where) if mark else None
            comment = re.sub(r"^'(?=[=+@-])", "", comment)
            row = _Row(cells, points, comment, bool(mark or comment or added))
            self._rows[key][plain_id(learner)] = row

    def enter_marks(self, learners: Sequence[Learner]) -> None:
        """Give each answer the mark and the comment of its own row."""
        present = {plain_id(each.group or each.id) for each in learners if each.files}
        holders: dict[str, dict[str, list[tuple[Learner, Mark]]]] = defaultdict(dict)
        for learner in learners:
            for mark in learner.graded.by_hand if learner.graded else ():
                holders[mark.key].setdefault(learner.group or learner.id, []).append(
                    (learner, mark)
                )
        for key, owners in holders.items():
            rows = self._claim(key, list(owners), present)
            for owner, marks in owners.items():
                row = rows.get(owner, _Row([]))
                for learner, mark in marks:
                    mark.comment = row.comment
                    if mark.exercise.name not in learner.decided:
                        mark.points = row.points
                if row.is_filled_in or any(each.status != "excused" for each, _ in marks):
                    self._answers.append((owner, marks[0][1], row))

    def _claim(self, key: str, owners: list[str], present: set[str]) -> dict[str, _Row]:
        """Each owner's row. What is left under `key` afterwards is nobody's."""
        rows = self._rows[key]
        found = {owner: rows.pop(plain_id(owner)) for owner in owners if plain_id(owner) in rows}
        without = [owner for owner in owners if owner not in found]
        unknown = [name for name in rows if name not in present]
        for name in unknown:
            sharers = [owner for owner in without if plain_id(owner) in name.split(", ")]
            if sharers:
                # An older sheet had one row for all who wrote this. Its comment may be for any.
                found |= dict.fromkeys(sharers, _Row([], rows[name].points))
            elif len(unknown) == len(without) == 1:  # The learner's id has been corrected.
                found[without[0]] = rows.pop(name)
        return found

    def write(self) -> None:
        """One exercise at a time, which is the fair way to mark. Superseded marks come last."""
        order = {name: at for at, name in enumerate(self._most)}
        rows = [
            self._renewed(
                row,
                exercise=mark.exercise.name,
                question=mark.exercise.ask,
                rubric=mark.exercise.rubric,
                learner=owner,
                answer=_cell_text(mark.answer or ""),
                context=_cell_text(mark.remark),
                out_of=mark.exercise.marks,
                key=mark.key,
            )
            for owner, mark, row in sorted(
                self._answers, key=lambda e: (order[e[1].exercise.name], e[0])
            )
        ]
        unclaimed = [row for some in self._rows.values() for row in some.values()]
        rows += [self._renewed(row, context=_SUPERSEDED) for row in unclaimed if row.is_filled_in]
        if not self._says_more and all(row.is_filled_in for row in unclaimed):
            adopt(self._path)  # Otherwise, a sheet that was edited is kept.
        write_csv(self._path, [[*map(UsersCell, self._header)], *rows])

    def _renewed(self, row: _Row, **ours: object) -> list[object]:
        """The instructor's row with our cells filled in. It notes if that wrote over anything."""
        cells: list[object] = [
            *map(UsersCell, row.cells),
            *[""] * (len(self._header) - len(row.cells)),
        ]
        for name, value in ours.items():
            was = cell_at(row.cells, self._at[name])
            self._says_more |= was not in ("", value) and was.split() != cell(value).split()
            cells[self._at[name]] = value
        cells[self._at["mark"]], cells[self._at["comment"]] = row.points, row.comment
        return cells


def _cell_text(text: str) -> str:
    """A learner's text as a spreadsheet can hold it, and as we can read it back."""
    return printable(text.expandtabs(4).replace("\r\n", "\n"))[:_MAX_CELL]
