"""A class list from a school's system: who is on it, and a copy with the marks added."""

import csv
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from ...documents.cell_formats import Fault
from ...documents.delimited import split_row
from ...errors import InputError
from ...files import replacing
from ...spreadsheet import Returned, cell
from ...tasks.reading import letters
from ...textfile import UTF8
from ..work import learner_id
from .sheets import cell_at, read_table

PREFIX = "extractlab_"


class Roster:
    def __init__(
        self, path: Path, submitted: Collection[str], id_column: str | None, encoding: str = UTF8
    ):
        """With no `id_column`, the ids are in the column that holds the most submitted ones."""

        def is_known(text: str) -> bool:
            return letters(text) == letters(id_column) if id_column else _id(text) in submitted

        self._sheet = read_table(path, is_known, encoding)
        self._rows = self._sheet.rows
        hits = [
            (at, column)
            for at, row in enumerate(self._rows)
            for column, text in enumerate(row)
            if is_known(text)
        ]
        if not hits:
            sought = f"a column named {id_column!r}" if id_column else "any submission's id"
            raise InputError(
                f"{path} does not have {sought}: name the ids' column with --id-column"
            )
        self._header, self._column = hits[0] if id_column else self._locate(path, hits)
        self._check_rows()

    def _check_rows(self) -> None:
        """A row that a comma or a line break has split would give a mark to the wrong name."""
        width = len(self._rows[self._header])
        below = list(zip(self._sheet.places, self._rows, strict=True))[self._header + 1 :]
        # Rows that all end in a delimiter are whole, and so is a note that stops short of the ids.
        widest = max(width, min((len(row) for _, row in below if any(row[1:])), default=0))
        for where, row in below:
            if len(row) > widest or any(row[width:]):
                raise split_row(where, len(row), width, self._sheet.delimiter)
            if row[self._column :] and isinstance(learner := row[self._column], Fault):
                raise InputError(f"{where}: the id {learner} {learner.cause}")
        # In a list of full rows, two short ones that add up to one were one.
        if 2 * sum(len(row) >= width for _, row in below) >= len(below) - 1:
            for (where, row), (_, rest) in pairwise(below):
                if len(row) < width and len(rest) < width and len(row + rest) == width + 1:
                    raise split_row(where, len(row), width, self._sheet.delimiter)

    def _locate(self, path: Path, hits: Sequence[tuple[int, int]]) -> tuple[int, int]:
        (column, most), *others = Counter(column for _, column in hits).most_common()
        found = {at for at, each in hits if each == column}
        for rival, count in others:
            if count == most and found != {at for at, each in hits if each == rival}:
                raise InputError(f"{path}: two columns could hold the ids; give --id-column")
        # A title may stand above the header, which is the first of the fullest rows.
        above = [at for at in range(min(found)) if cell_at(self._rows[at], column)]
        if not above:
            raise InputError(f"{path} has no header: add a first row that names the columns")
        return max(above, key=lambda at: sum(map(bool, self._rows[at]))), column

    @property
    def id_column(self) -> str:
        return cell_at(self._rows[self._header], self._column)

    def learners(self) -> list[str]:
        ids = (_id(cell_at(row, self._column)) for row in self._rows[self._header + 1 :])
        return [each for each in dict.fromkeys(ids) if each and each != _id(self.id_column)]

    def write(self, path: Path, names: Sequence[str], marks: Mapping[str, Sequence[object]]) -> int:
        """Add a column for each of `names`. Returns how many formulas were made plain text."""
        rows = [[cell(Returned(text)) for text in row] for row in self._rows]
        changed = sum(
            new != old
            for pair in zip(rows, self._rows, strict=True)
            for new, old in zip(*pair, strict=True)
        )
        header, width = rows[self._header], max(map(len, rows[self._header :]))
        header += [""] * (width - len(header))
        header += [PREFIX + name for name in names if PREFIX + name not in header]
        for row in filter(None, rows[self._header + 1 :]):
            row += [""] * (len(header) - len(row))
            values = marks.get(_id(cell_at(row, self._column)), ())
            for name, value in zip(names, values, strict=False):
                row[header.index(PREFIX + name)] = cell(value)
        sheet = self._sheet
        with replacing(path, encoding=sheet.encoding) as file:
            csv.writer(file, delimiter=sheet.delimiter, lineterminator=sheet.line_end).writerows(
                rows
            )
        return changed


def _id(text: str) -> str:
    return learner_id(text).strip("'\"")
