"""A class list, plain or exported from a school's system: who is on it, and a copy with marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from ...documents.cell_formats import UnusableCell
from ...documents.cells import cell_words
from ...documents.delimited import split_row
from ...plumbing.errors import InputError
from ...plumbing.parsing import letters
from ...plumbing.spreadsheet import UsersCell, cell
from ...plumbing.textfile import UTF8
from ..work import learner_id
from .exports import (
    WORKSHEET,
    RosterLayout,
    is_heading,
    is_test_student,
    lateness,
    plain,
    recognised,
)
from .senders import MOODLE, Sender
from .spreadsheets import Spreadsheet, cell_at, read_table

PREFIX = "extractlab_"


@dataclass(frozen=True)
class Person:
    id: str
    name: str  # Empty on a plain list.
    rows: list[int]
    ids: frozenset[str]  # Every id that the list has for them.
    number: str = ""  # What the names in a download call them.
    is_test_student: bool = False


class Roster:
    def __init__(
        self, path: Path, submitted: Collection[str], id_column: str | None, encoding: str = UTF8
    ):
        """With no `id_column`, the ids are in the column that holds the most submitted ones."""
        self.path = path
        self.sheet, self.layout = _exported(path, encoding) or _plain(
            path, submitted, id_column, encoding
        )
        self.headings = self.sheet.rows[self.layout.header]
        self._column = self._typed_column(submitted, id_column)
        self.id_column = cell_at(self.headings, self._column)
        self._check_rows()
        self.people = self._people()
        self._by_id = _unique((each, p) for p in self.people for each in p.ids)
        self._by_id |= {person.id: person for person in self.people}
        self.by_number = _unique((each.number, each) for each in self.people)

    def find(self, typed: str) -> Person | None:
        """Ids must match exactly: a near miss is often a classmate."""
        return self._by_id.get(plain_id(typed))

    def named(self, name: str) -> Person | None:
        return self._by_name.get(letters(name))

    def groups(self, senders: Collection[Sender]) -> dict[str, list[Person]]:
        """Each sender's members, if this is a Moodle group assignment. Otherwise nothing.

        The number in its names is a group's, which may by chance be a participant's too. Headings
        are in the teacher's language, so the groups' column is the one that has those names.
        """
        if self.layout.system != WORKSHEET:
            return {}
        names = {each.name for each in senders if each.system == MOODLE}
        for column in range(1 + len(self.layout.name_columns), self.layout.targets[0].column):
            members = defaultdict(list)
            for person in self.people:
                members[_as_in_a_file_name(cell_at(self.row(person), column))].append(person)
            found = {name: members[_as_in_a_file_name(name)] for name in names}
            if 2 * sum(map(bool, found.values())) > len(names):
                return found
        return {}

    def sender(self, sender: Sender) -> Person | None:
        if not (sender.number and self.by_number):
            return self.named(sender.name)
        if (sender.system == MOODLE) != (self.layout.system == WORKSHEET):
            return None  # The numbers of one system mean nothing in the other.
        person = self.by_number.get(sender.number)
        if person and sender.system == MOODLE:
            # The name must agree too, or be the word before the number, as in blind marking.
            names = (person.name, cell_at(self.row(person), 0))
            if not any(_is_same_name(sender.name, each) for each in names):
                return None
        return person

    def row(self, person: Person) -> list[str]:
        return self.sheet.rows[person.rows[0]]

    def lateness(self, person: Person, due: datetime | None) -> timedelta | None:
        return lateness(self.layout, self.headings, self.row(person), due)

    @cached_property
    def _by_name(self) -> dict[str, Person]:
        """A name is in one cell or in two neighbours, either way round."""

        def spellings(row: list[str]) -> set[str]:
            parts = [part for text in row[:12] for part in map(letters, text.split(",", 1)) if part]
            return {*parts, *(each for a, b in pairwise(parts) for each in (a + b, b + a))}

        return _unique((name, each) for each in self.people for name in spellings(self.row(each)))

    def _typed_column(self, submitted: Collection[str], name: str | None) -> int:
        if name:
            names = [letters(heading) for heading in self.headings]
            if letters(name) not in names:
                raise InputError(f"{self.path} has no column named {name!r}")
            return names.index(letters(name))
        rows = [self.sheet.rows[at] for at in self.layout.students]
        return max(
            self.layout.id_columns or [0],
            key=lambda column: sum(plain_id(cell_at(row, column)) in submitted for row in rows),
        )

    def _people(self) -> list[Person]:
        layout, people = self.layout, dict[str, Person]()
        for at in layout.students:
            row = self.sheet.rows[at]
            cells = (cell_at(row, column) for column in (self._column, *layout.id_columns))
            ids = [*filter(None, map(plain_id, cells))]
            if not ids or ids[0] == plain_id(self.id_column):
                continue
            ids += [each.partition("@")[0] for each in ids if layout.system]
            name = " ".join(cell_at(row, column) for column in layout.name_columns)
            is_test = is_test_student(layout, row)
            new = Person(ids[0], name, [], frozenset(ids), layout.number(row), is_test)
            person = people.setdefault(new.id, new)
            if person.number != new.number:
                raise InputError(
                    f"{self.sheet.places[at]}: two learners have the id {new.id!r}; "
                    "choose another column with --id-column"
                )
            person.rows.append(at)
        return list(people.values())

    def _check_rows(self) -> None:
        """A row that a comma or a line break has split would give a mark to the wrong name."""
        width = len(self.headings)
        below = list(zip(self.sheet.places, self.sheet.rows, strict=True))[self.layout.header + 1 :]
        # Rows that all end in a delimiter are whole, and so is a note that stops short of the ids.
        widest = max(width, min((len(row) for _, row in below if any(row[1:])), default=0))
        for where, row in below:
            if len(row) > widest or any(row[width:]):
                raise split_row(where, len(row), width, self.sheet.delimiter)
            learner = row[self._column] if self._column < len(row) else ""
            if isinstance(learner, UnusableCell):
                raise InputError(f"{where}: the id {learner} {learner.cause}")
        # In a list of full rows, two short ones that add up to one were one.
        if 2 * sum(len(row) >= width for _, row in below) >= len(below) - 1:
            for (where, row), (_, rest) in pairwise(below):
                if len(row) < width and len(rest) < width and len(row + rest) == width + 1:
                    raise split_row(where, len(row), width, self.sheet.delimiter)

    def write(self, path: Path, names: Sequence[str], marks: Mapping[str, Sequence[object]]) -> int:
        """Add a column for each of `names`. Returns how many formulas were made plain text."""
        rows = [[cell(UsersCell(text)) for text in row] for row in self.sheet.rows]
        changed = sum(
            new != old
            for pair in zip(rows, self.sheet.rows, strict=True)
            for new, old in zip(*pair, strict=True)
        )
        header, width = rows[self.layout.header], max(map(len, rows[self.layout.header :]))
        header += [""] * (width - len(header))
        header += [PREFIX + name for name in names if PREFIX + name not in header]
        for row in filter(None, rows[self.layout.header + 1 :]):
            row += [""] * (len(header) - len(row))
        for person in self.people:
            for name, value in zip(names, marks.get(person.id, ()), strict=False):
                for at in person.rows:
                    rows[at][header.index(PREFIX + name)] = cell(value)
        self.sheet._replace(rows=rows).write(path)
        return changed


def plain_id(text: str) -> str:
    """An id as a cell may hold it, behind an apostrophe or in quotes."""
    return learner_id(text).strip("'\"")


def _as_in_a_file_name(group: str) -> str:
    """What Moodle leaves of a group's name: `R&D_1` gives `rd 1`."""
    return learner_id(re.sub(r"[&<>\"`|':\\/*?]", "", group).replace("_", " "))


def _is_same_name(one: str, other: str) -> bool:
    """One may have more words than the other, or have them in another order."""
    return any(
        all(letters(word) in letters(longer) for word in shorter.split())
        for shorter, longer in ((one, other), (other, one))
    )


def _unique(pairs: Iterable[tuple[str, Person]]) -> dict[str, Person]:
    """What two people share tells nobody apart."""
    holders = defaultdict(list)
    for key, person in pairs:
        holders[key].append(person)
    return {key: people[0] for key, people in holders.items() if key and len(people) == 1}


def _exported(path: Path, encoding: str) -> tuple[Spreadsheet, RosterLayout] | None:
    with suppress(InputError):  # Reading it as a plain list will say what is wrong.
        sheet = read_table(path, is_heading, encoding)
        layout = recognised(sheet.rows)
        if layout:
            return sheet, layout
    return None


def _plain(
    path: Path, submitted: Collection[str], id_column: str | None, encoding: str
) -> tuple[Spreadsheet, RosterLayout]:
    def is_known(text: str) -> bool:
        return letters(text) == letters(id_column) if id_column else plain_id(text) in submitted

    sheet = read_table(path, is_known, encoding)
    rows = sheet.rows
    hits = [(at, n) for at, row in enumerate(rows) for n, text in enumerate(row) if is_known(text)]
    if not hits:
        sought = f"a column named {id_column!r}" if id_column else "any submission's id"
        raise InputError(f"{path} does not have {sought}: name the ids' column with --id-column")
    top, column = hits[0] if id_column else _above(path, rows, hits)
    # Rows such as `Total` or `Average: 7` at its foot are nobody.
    end = len(rows)
    while end > top + 1:
        row = rows[end - 1]
        text = plain_id(cell_at(row, column))
        if text in submitted or (text and not _sums_up(text) and not _sums_up(row[0])):
            break
        end -= 1
    return sheet, plain(rows, top, end, column)


def _above(path: Path, rows: list[list[str]], hits: list[tuple[int, int]]) -> tuple[int, int]:
    """The row and column of the heading over the cells that hold submitted ids."""
    (column, most), *others = Counter(column for _, column in hits).most_common()
    found = {at for at, each in hits if each == column}
    for rival, count in others:
        if count == most and found != {at for at, each in hits if each == rival}:
            raise InputError(f"{path}: two columns could hold the ids; give --id-column")
    # A title may stand above the header, which is the first of the fullest rows.
    above = [at for at in range(min(found)) if cell_at(rows[at], column)]
    if not above:
        raise InputError(f"{path} has no header: add a first row that names the columns")
    return max(above, key=lambda at: sum(map(bool, rows[at]))), column


def _sums_up(text: str) -> bool:
    word = re.sub(r"[\s:=][\s:=0-9.,]*$", "", text[:50])
    return letters(word) in map(letters, cell_words("summary"))
