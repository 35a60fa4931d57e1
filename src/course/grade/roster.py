"""A class list, plain or exported from a school's system: who is on it, and a copy with marks."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from ...documents.cell_formats import Fault
from ...documents.cells import cell_words
from ...documents.delimited import split_row
from ...plumbing.errors import InputError
from ...plumbing.files import replacing
from ...plumbing.parsing import letters
from ...plumbing.spreadsheet import Returned, cell
from ...plumbing.textfile import UTF8
from ..work import learner_id
from .schools import Export, is_heading, recognised
from .sheets import Sheet, cell_at, read_table

PREFIX = "extractlab_"


@dataclass(frozen=True)
class Person:
    id: str
    name: str  # Empty on a plain list, whose columns could mean anything.
    rows: tuple[int, ...]
    ids: frozenset[str]  # Every id that the list has for them.
    number: str = ""  # What the names in a download call them.


class Roster:
    def __init__(
        self, path: Path, submitted: Collection[str], id_column: str | None, encoding: str = UTF8
    ):
        """With no `id_column`, the ids are in the column that holds the most submitted ones."""
        self.path = path
        self.export: Export | None = None
        with suppress(InputError):  # Reading it as a plain list will say what is wrong.
            self.sheet = read_table(path, is_heading, encoding)
            self.export = recognised(self.sheet.rows)
        if self.export:
            self.header, students = self.export.header, self.export.students
            self._column = self._typed_column(self.export, submitted, id_column)
        else:
            self.sheet, self.header, self._column = _plain(path, submitted, id_column, encoding)
            students = range(self.header + 1, self._foot(submitted))
        self._check_rows()
        self.people = self._people(students)
        self._by_id = _unique((each, p) for p in self.people for each in p.ids)
        self._by_id |= {person.id: person for person in self.people}
        self.by_number = _unique((each.number, each) for each in self.people)

    @property
    def headings(self) -> list[str]:
        return self.sheet.rows[self.header]

    @property
    def id_column(self) -> str:
        return cell_at(self.headings, self._column)

    def find(self, typed: str) -> Person | None:
        """Ids must match exactly: a near miss is often a classmate."""
        return self._by_id.get(plain_id(typed))

    def named(self, name: str) -> Person | None:
        return self._by_name.get(letters(name))

    @cached_property
    def _by_name(self) -> dict[str, Person]:
        """A name is in one cell or in two neighbours, either way round."""

        def spellings(row: list[str]) -> set[str]:
            parts = [part for text in row[:12] for part in map(letters, text.split(",", 1)) if part]
            return {*parts, *(each for a, b in pairwise(parts) for each in (a + b, b + a))}

        rows = self.sheet.rows
        return _unique((name, p) for p in self.people for name in spellings(rows[p.rows[0]]))

    def _foot(self, submitted: Collection[str]) -> int:
        """Where a plain list ends. Rows such as `Total` or `Average: 7` below it are nobody."""
        end = len(self.sheet.rows)
        while end > self.header + 1:
            row = self.sheet.rows[end - 1]
            text = plain_id(cell_at(row, self._column))
            if text in submitted or (text and not any(map(_sums_up, (text, row[0])))):
                break
            end -= 1
        return end

    def _typed_column(self, export: Export, submitted: Collection[str], name: str | None) -> int:
        if name:
            if letters(name) not in (names := [*map(letters, self.headings)]):
                raise InputError(f"{self.path} has no column named {name!r}")
            return names.index(letters(name))
        rows = [self.sheet.rows[at] for at in export.students]
        return max(
            export.id_columns or [0],
            key=lambda column: sum(plain_id(cell_at(row, column)) in submitted for row in rows),
        )

    def _people(self, students: Iterable[int]) -> list[Person]:
        export, places = self.export, defaultdict(list)
        columns = [self._column, *(export.id_columns if export else ())]

        def ids(at: int) -> list[str]:
            row = self.sheet.rows[at]
            return [each for column in columns if (each := plain_id(cell_at(row, column)))]

        for at in students:
            if (found := ids(at)) and found[0] != plain_id(self.id_column):
                places[found[0]].append(at)
        people = []
        for learner, rows in places.items():
            row, known = self.sheet.rows[rows[0]], ids(rows[0])
            if not export:
                people.append(Person(learner, "", tuple(rows), frozenset(known)))
                continue
            if len({export.number(self.sheet.rows[at]) for at in rows}) > 1:
                raise InputError(
                    f"{self.sheet.places[rows[1]]}: two learners have the id {learner!r}; "
                    "choose another column with --id-column"
                )
            name = " ".join(cell_at(row, column) for column in export.name_columns)
            known += [each.partition("@")[0] for each in known]
            people.append(Person(learner, name, tuple(rows), frozenset(known), export.number(row)))
        return people

    def _check_rows(self) -> None:
        """A row that a comma or a line break has split would give a mark to the wrong name."""
        width = len(self.headings)
        below = list(zip(self.sheet.places, self.sheet.rows, strict=True))[self.header + 1 :]
        # Rows that all end in a delimiter are whole, and so is a note that stops short of the ids.
        widest = max(width, min((len(row) for _, row in below if any(row[1:])), default=0))
        for where, row in below:
            if len(row) > widest or any(row[width:]):
                raise split_row(where, len(row), width, self.sheet.delimiter)
            if row[self._column :] and isinstance(learner := row[self._column], Fault):
                raise InputError(f"{where}: the id {learner} {learner.cause}")
        # In a list of full rows, two short ones that add up to one were one.
        if 2 * sum(len(row) >= width for _, row in below) >= len(below) - 1:
            for (where, row), (_, rest) in pairwise(below):
                if len(row) < width and len(rest) < width and len(row + rest) == width + 1:
                    raise split_row(where, len(row), width, self.sheet.delimiter)

    def write(self, path: Path, names: Sequence[str], marks: Mapping[str, Sequence[object]]) -> int:
        """Add a column for each of `names`. Returns how many formulas were made plain text."""
        rows = [[cell(Returned(text)) for text in row] for row in self.sheet.rows]
        changed = sum(
            new != old
            for pair in zip(rows, self.sheet.rows, strict=True)
            for new, old in zip(*pair, strict=True)
        )
        header, width = rows[self.header], max(map(len, rows[self.header :]))
        header += [""] * (width - len(header))
        header += [PREFIX + name for name in names if PREFIX + name not in header]
        for row in filter(None, rows[self.header + 1 :]):
            row += [""] * (len(header) - len(row))
        for person in self.people:
            for name, value in zip(names, marks.get(person.id, ()), strict=False):
                for at in person.rows:
                    rows[at][header.index(PREFIX + name)] = cell(value)
        write_rows(path, self.sheet._replace(rows=rows))
        return changed


def _sums_up(text: str) -> bool:
    word = re.sub(r"[\s:=][\s:=0-9.,]*$", "", text[:50])
    return letters(word) in map(letters, cell_words("summary"))


def write_rows(path: Path, sheet: Sheet) -> None:
    with replacing(path, encoding=sheet.encoding) as file:
        writer = csv.writer(file, delimiter=sheet.delimiter, lineterminator=sheet.line_end)
        writer.writerows(sheet.rows)


def plain_id(text: str) -> str:
    """An id as a cell may hold it, behind an apostrophe or in quotes."""
    return learner_id(text).strip("'\"")


def _unique(pairs: Iterable[tuple[str, Person]]) -> dict[str, Person]:
    """What two people share tells nobody apart."""
    holders = defaultdict(list)
    for key, person in pairs:
        holders[key].append(person)
    return {key: people[0] for key, people in holders.items() if key and len(people) == 1}


def _plain(
    path: Path, submitted: Collection[str], id_column: str | None, encoding: str
) -> tuple[Sheet, int, int]:
    """The sheet, its header's row and the ids' column."""

    def is_known(text: str) -> bool:
        return letters(text) == letters(id_column) if id_column else plain_id(text) in submitted

    sheet = read_table(path, is_known, encoding)
    rows = sheet.rows
    hits = [(at, n) for at, row in enumerate(rows) for n, text in enumerate(row) if is_known(text)]
    if not hits:
        sought = f"a column named {id_column!r}" if id_column else "any submission's id"
        raise InputError(f"{path} does not have {sought}: name the ids' column with --id-column")
    if id_column:
        return sheet, *hits[0]
    (column, most), *others = Counter(column for _, column in hits).most_common()
    found = {at for at, each in hits if each == column}
    for rival, count in others:
        if count == most and found != {at for at, each in hits if each == rival}:
            raise InputError(f"{path}: two columns could hold the ids; give --id-column")
    # A title may stand above the header, which is the first of the fullest rows.
    above = [at for at in range(min(found)) if cell_at(rows[at], column)]
    if not above:
        raise InputError(f"{path} has no header: add a first row that names the columns")
    return sheet, max(above, key=lambda at: sum(map(bool, rows[at]))), column
