"""A class list from a school's system: who is on it, and a copy with the marks added."""

import codecs
import csv
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ..errors import InputError
from ..files import replacing
from ..spreadsheet import Returned, cell
from ..tasks.reading import letters
from .sheets import cell_at, read_csv
from .work import learner_id

PREFIX = "extractlab_"


class Roster:
    def __init__(self, path: Path, submitted: Collection[str], id_column: str | None):
        """With no `id_column`, the ids are in the column that holds the most submitted ones."""

        def is_known(text: str) -> bool:
            return letters(text) == letters(id_column) if id_column else _id(text) in submitted

        self._rows, self._delimiter = read_csv(path, is_known)
        original = path.read_bytes()
        self._encoding = "utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"
        self._line_end = "\r\n" if b"\r\n" in original else "\n"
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
        with replacing(path, encoding=self._encoding) as file:
            csv.writer(file, delimiter=self._delimiter, lineterminator=self._line_end).writerows(
                rows
            )
        return changed


def _id(text: str) -> str:
    return learner_id(text).strip("'\"")
