"""upload.csv: the school's own export, with the marks in the assignment's column and no more."""

import html
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...plumbing.errors import InputError
from ...plumbing.parsing import letters, suggestion
from ...plumbing.spreadsheet import UsersCell, cell
from .decisions import EXCUSED
from .exports import CANVAS, WORKSHEET, MarkColumn, points_of
from .learners import Learner
from .points import tidy
from .roster import Roster
from .spreadsheets import cell_at

_NO_MARK = ("", "-", "N/A")  # Canvas gives N/A to a learner who was not set the assignment.
_START, _END = "[Feedback from extractlab]", "[End of the feedback from extractlab]"
# Moodle may export an earlier upload's comment with or without its tags.
_OUR_COMMENT = re.compile(f"(?s)(?:<pre>)?{re.escape(_START)}.*{re.escape(_END)}(?:</pre>)?")


class UnclearColumn(InputError):
    """The roster does not say where the marks go, or out of what. The rest can still be graded."""


class Upload:
    def __init__(self, roster: Roster, title: str, column: str | None, points: float | None):
        self._roster, self._system = roster, roster.layout.system
        self._target = _target(roster, title, column)
        self.heading = roster.headings[self._target.column].strip()
        stated = points_of(self._target.points)
        if points and stated is not None and points != stated:
            raise UnclearColumn(f"{self.heading!r} is out of {tidy(stated)}: leave out --points")
        if stated is None and self._system == WORKSHEET:
            raise UnclearColumn(
                f"the column after {self.heading!r} does not give one maximum grade. "
                "In Moodle, use points and not a scale, then download the worksheet again"
            )
        if stated == 0:
            raise UnclearColumn(
                f"{self.heading!r} is worth 0 points: give it some, and export again"
            )
        out_of = stated or points
        if not out_of:
            raise UnclearColumn(
                f"the roster does not say what {self.heading!r} is out of: give --points"
            )
        self.points = out_of

    def is_excused(self, learner: Learner) -> bool:
        """Canvas has excused them, or has neither set them this assignment nor had a file."""
        rows = learner.person.rows if learner.person and self._system == CANVAS else ()
        cells = (cell_at(self._roster.sheet.rows[at], self._target.column).upper() for at in rows)
        return any(text == "EX" or (text == "N/A" and not learner.files) for text in cells)

    def write(
        self, path: Path, learners: Sequence[Learner], feedback: Mapping[Learner, str]
    ) -> str:
        """Returns what it did, in words."""
        sheet, target = self._roster.sheet, self._target
        rows = [list(row) for row in sheet.rows]
        filled = replaced = kept = 0
        for learner in learners:
            mark = self._mark(learner)
            for row in (rows[at] for at in (learner.person.rows if learner.person else ())):
                if mark is None:
                    kept += 1
                    continue
                row += [""] * (len(self._roster.headings) - len(row))
                before, row[target.column] = cell_at(row, target.column), mark
                filled += 1
                replaced += before.upper() not in _NO_MARK and points_of(before) != points_of(mark)
                if target.feedback is not None and learner in feedback:
                    row[target.feedback] = _comment(row[target.feedback], feedback[learner])
        if self._system:
            # Both systems want the header first, and UTF-8; the worksheet's importer, commas.
            delimiter = ";" if sheet.delimiter == ";" and self._system == CANVAS else ","
            encoding = sheet.encoding if sheet.encoding == "utf-8-sig" else "utf-8"
            sheet = sheet._replace(delimiter=delimiter, encoding=encoding)
            rows = rows[self._roster.layout.header :]
        # Canvas would put these back as they were exported, over any mark that was given since.
        stale = {*self._roster.layout.written_back} - {target.column}
        safe = [
            [self._inert(at, text) for at, text in enumerate(row) if at not in stale]
            for row in rows
        ]
        sheet._replace(rows=safe).write(path)
        over = f" ({replaced:,} in place of another mark)" if replaced else ""
        return (
            f"upload.csv is the file to import. In {self.heading!r}, out of {tidy(self.points)}, "
            f"it fills {filled:,}{over} and leaves {kept:,} as exported."
        )

    def _inert(self, column: int, text: str) -> str:
        """No formula for a spreadsheet. A comment is HTML, where it can still read the same."""
        safe = cell(UsersCell(text))
        if safe != text and self._system and column == self._target.feedback:
            return f"&#{ord(text[0])};{text[1:]}"
        return safe

    def _mark(self, learner: Learner) -> str | None:
        """None leaves the cell as it was exported: to Canvas, a blank would delete a mark."""
        if EXCUSED in learner.decided and self._system == CANVAS:
            return "EX"
        graded = learner.graded
        if learner.status != "graded" or not graded or graded.total is None:
            return None
        scaled = graded.total / graded.assignment.out_of * self.points
        # Moodle skips a mark that rounding has taken over the maximum.
        hundredths = min(math.floor(scaled * 100 + 0.500001), math.floor(self.points * 100 + 1e-6))
        spelled = f"{hundredths / 100:.2f}".rstrip("0").rstrip(".")
        has_comma = re.search(r",[0-9]+$", self._target.points)
        return spelled.replace(".", ",") if has_comma else spelled


def _comment(exported: str, feedback: str) -> str:
    """Moodle takes a comment as HTML, and replaces the old one, so the teacher's own goes first."""
    own = _OUR_COMMENT.sub("", exported).strip()
    ours = f"<pre>{_START}\n{html.escape(feedback, quote=False)}{_END}</pre>"
    return f"{own}\n{ours}" if own else ours


def _target(roster: Roster, title: str, column: str | None) -> MarkColumn:
    headings, offered = roster.headings, list(roster.layout.targets)
    names = [headings[each.column].strip() for each in offered]
    wanted = letters(column or title or "extractlab")
    fitting = [
        each
        for each, name in zip(offered, names, strict=True)
        if wanted in (letters(name), letters(each.title)) or f"({column})" in name
    ]
    if not fitting and column:
        raise InputError(f"{roster.path} has no assignment {column!r}; {suggestion(column, names)}")
    if not fitting and len(offered) == 1 and _holds_other_marks(roster, offered[0]):
        raise UnclearColumn(
            f"the only column that could take the marks is {names[0]!r}, and it is not empty. "
            "If it is this assignment's, name it with --column. "
            "If not, create and publish the assignment, and export again"
        )
    fitting = fitting or offered
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        raise UnclearColumn(
            f"{roster.path} has no assignment: create and publish it, and export again"
        )
    rivals = ", ".join(repr(headings[each.column].strip()) for each in fitting)
    raise UnclearColumn(f"which assignment is this? Give --column with one of {rivals}")


def _holds_other_marks(roster: Roster, target: MarkColumn) -> bool:
    """An assignment that is not yet published is not exported, which may leave last week's."""
    if roster.layout.system == WORKSHEET:
        return False  # A worksheet belongs to one assignment.
    rows = (roster.sheet.rows[at] for person in roster.people for at in person.rows)
    return any(cell_at(row, target.column).upper() not in (*_NO_MARK, "EX") for row in rows)
