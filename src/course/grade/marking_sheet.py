"""marking.csv. Grading again keeps every mark and comment, and every column that was added."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...plumbing.errors import InputError
from ...plumbing.inputs import own_files
from ...plumbing.ledger import adopt
from ...plumbing.parsing import letters
from ...plumbing.spreadsheet import Returned, cell, write_csv
from ..assignment import Assignment
from ..assignment_file import MAX_MARKS
from .marking import Item, read_points
from .sheets import cell_at, check_saved_as_csv, read_csv

_COLUMNS = ("exercise", "learner", "answer", "context", "mark", "out_of", "comment", "key")
_FILLED_BY_US = ("exercise", "learner", "answer", "context", "out_of")
_KEY = re.compile(r"v1-[0-9a-f]{16}")
_SUPERSEDED = "Not counted: this answer is no longer among the graded submissions."


def _is_heading(text: str) -> bool:
    return len(text) < 20 and letters(text) in _COLUMNS


class MarkingSheet:
    def __init__(self, path: Path, assignment: Assignment):
        self._path = path
        self._most = {each.name: each.marks for each in assignment.exercises}
        check_saved_as_csv(path)
        with own_files():
            saved = read_csv(path, _is_heading).rows if path.exists() else None
        rows = [list(_COLUMNS)] if saved is None else saved
        wanted = {letters(name) for name in _COLUMNS}
        top = next((at for at, row in enumerate(rows) if wanted <= {*map(letters, row)}), None)
        if top is None:
            raise InputError(f"{path} must keep its columns: {', '.join(_COLUMNS)}")
        self._header = rows[top]
        self._at = {name: [*map(letters, self._header)].index(letters(name)) for name in _COLUMNS}
        self._width = max(map(len, rows[top:]))
        self._rows: dict[str, list[str]] = {}  # By key.
        self._has_loose_text = any(any(row) for row in rows[:top])
        self.entered: dict[str, Item] = {}  # The rows on which the instructor has written.
        for number, row in enumerate(rows[top + 1 :], start=top + 2):
            if any(row) and row != self._header:
                self._take(row, f"{path}, row {number}")

    def _take(self, row: list[str], where: str) -> None:
        exercise, learner, answer, _, mark, _, comment, key = (
            cell_at(row, at) for at in self._at.values()
        )
        if not _KEY.fullmatch(key) and any(map(_KEY.fullmatch, row)):
            raise InputError(
                f"{where}: its cells have moved from their columns: put quotes round a cell "
                "that holds a comma, or write a mark such as 1,5 as 1.5"
            )
        if not _KEY.fullmatch(key) or key in self.entered:
            if mark or comment:
                cause = (
                    "its key is used twice: keep one of the two rows"
                    if key in self.entered
                    else "it has a mark or a comment but no key: put quotes round a cell that "
                    "holds a line break, or delete a row of totals or notes"
                )
                raise InputError(f"{where}: {cause}")
            self._has_loose_text = True
            return
        self._has_loose_text |= key in self._rows
        self._rows[key] = row
        added = (text for at, text in enumerate(row) if at not in self._at.values())
        if mark or comment or any(added):
            most = self._most.get(exercise, MAX_MARKS)
            points = read_points(mark, most, where) if mark else None
            comment = re.sub(r"^'(?=[=+@-])", "", comment)
            self.entered[key] = Item(
                exercise, learner, answer, _SUPERSEDED, points, most, comment, key
            )

    def write(self, items: Iterable[Item]) -> None:
        """One exercise at a time, which is the fair way to mark. Superseded marks come last."""
        order = {name: at for at, name in enumerate(self._most)}
        current: dict[str, Item] = {}
        for item in sorted(items, key=lambda each: (order.get(each.exercise, -1), each.learner)):
            # Two learners who hand in one file share its rows.
            first = current.get(item.key)
            current[item.key] = (
                replace(item, learner=f"{first.learner}, {item.learner}") if first else item
            )
        listed = current | {key: item for key, item in self.entered.items() if key not in current}
        if self._is_carried_by(listed):
            adopt(self._path)
        write_csv(self._path, [self._padded(self._header), *map(self._row, listed.values())])

    def _is_carried_by(self, listed: dict[str, Item]) -> bool:
        """Whether the new sheet says all that this one does. If not, an edited one is kept."""
        return not self._has_loose_text and all(
            key in listed
            and cell_at(row, self._at[name]).split() == cell(getattr(listed[key], name)).split()
            for key, row in self._rows.items()
            for name in _FILLED_BY_US
        )

    def _row(self, item: Item) -> list[object]:
        row = self._padded(self._rows.get(item.key, []))
        for name, at in self._at.items():
            row[at] = getattr(item, name)
        return row

    def _padded(self, row: list[str]) -> list[object]:
        return [*map(Returned, row), *[""] * (self._width - len(row))]
