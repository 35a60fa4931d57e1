"""What the columns of a Canvas or Moodle export mean, told from its header and its first cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ...plumbing.parsing import letters
from ...values.dates import find_dates
from ...values.times import find_times
from .spreadsheets import cell_at

CANVAS, WORKSHEET, GRADEBOOK = "Canvas gradebook", "Moodle grading worksheet", "Moodle gradebook"

_BRACKETED = re.compile(r"(?P<title>.*\S) ?\((?P<inside>[^()]+)\)")
_PARTICIPANT = re.compile(r"\D+([0-9]+)")
_POINTS = re.compile(r"[0-9][0-9.,\s]*")
_NOT_A_STUDENT = re.compile(r"(?i)muted|manual posting.*|")
_CANVAS_IDS = ("sisloginid", "sisuserid", "id", "integrationid")
_LATE_BY = re.compile(r"((?:[0-9]+ (?:year|day|hour|min|sec)s? )+)late\b")
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}

_Rows = Sequence[list[str]]


@dataclass(frozen=True)
class MarkColumn:
    """A column that can take the marks."""

    column: int
    title: str
    points: str = ""  # As the export spells it. Empty where it does not say.
    feedback: int | None = None


@dataclass(frozen=True)
class RosterLayout:
    system: str  # Empty for a plain list.
    header: int
    students: Sequence[int]  # Rows.
    id_columns: Sequence[int]  # What a learner may have typed. The first is the usual one.
    name_columns: Sequence[int]
    targets: Sequence[MarkColumn]
    number_column: int | None = None  # The number that the download's names carry.
    time_column: int | None = None  # When the work was handed in.
    written_back: Sequence[int] = ()  # The columns that the system's importer takes unasked.

    def number(self, row: list[str]) -> str:
        if self.number_column is None:
            return ""
        # `Participant 501`, and `501.0` from a program that has read the sheet as numbers.
        return re.sub(r"^\D+|[.,]0+$", "", cell_at(row, self.number_column))


def is_test_student(layout: RosterLayout, row: list[str]) -> bool:
    """Canvas's Student View has a row of its own. In any language, its login is a long digest."""
    name = letters("".join(cell_at(row, column) for column in layout.name_columns))
    has_digest = any(re.fullmatch("[0-9a-f]{40}", cell_at(row, at)) for at in layout.id_columns)
    return layout.system == CANVAS and (name in ("studenttest", "teststudent") or has_digest)


def is_heading(text: str) -> bool:
    """Whether a school's export could have this cell in its header."""
    return letters(text) in ("id", "section") or bool(_bracketed(text))


def recognised(rows: _Rows) -> RosterLayout | None:
    top = next((at for at, row in enumerate(rows) if any(map(is_heading, row))), None)
    if top is None:
        return None
    below = [at for at in range(top + 1, len(rows)) if any(rows[at]) and rows[at] != rows[top]]
    return _canvas(rows, top, below) or _worksheet(rows, top, below) or _gradebook(rows, top, below)


def points_of(spelled: str) -> float | None:
    """As Canvas reads a number: its last point or comma is the decimal mark."""
    if not _POINTS.fullmatch(spelled) or len(spelled) > 20:
        return None
    *whole, last = re.split("[.,]", "".join(spelled.split()))
    return float(f"{''.join(whole)}.{last}" if whole else last)


def _bracketed(text: str) -> re.Match[str] | None:
    return _BRACKETED.fullmatch(text.strip()) if len(text) < 300 else None


def _inside(heading: str) -> str:
    """`Lab 1 (4711)` gives `4711`."""
    found = _bracketed(heading)
    return found["inside"] if found else ""


def _title(heading: str) -> str:
    found = _bracketed(heading)
    return found["title"] if found else heading.strip()


def plain(rows: _Rows, top: int, end: int, ids: int) -> RosterLayout:
    """Any list, whose other columns could mean anything."""
    targets = [MarkColumn(at, heading) for at, heading in enumerate(rows[top]) if at != ids]
    return RosterLayout("", top, range(top + 1, end), [ids], [], targets)


def _canvas(rows: _Rows, top: int, below: list[int]) -> RosterLayout | None:
    names = [letters(heading) for heading in rows[top]]
    leading = next((n for n in (1, 2) if names[n : n + 1] == ["id"]), 0)
    if names[:leading] not in (["student"], ["lastname", "firstname"]) or "section" not in names:
        return None
    points_row = next((at for at in below if letters(rows[at][0]) == "pointspossible"), None)
    points = rows[points_row] if points_row else []
    later = range(names.index("section") + 1, len(names))
    writable = [column for column in later if "read only" not in cell_at(points, column)]
    # Totals and custom columns have no number in brackets, and no points.
    targets = [
        MarkColumn(column, _title(rows[top][column]), cell_at(points, column))
        for column in writable
        if _inside(rows[top][column]).isdecimal() or points_of(cell_at(points, column)) is not None
    ]
    students = [
        at
        for at in below
        if at != points_row and not all(_NOT_A_STUDENT.fullmatch(c.strip()) for c in rows[at])
    ]
    ids = [names.index(name) for name in _CANVAS_IDS if name in names]
    return RosterLayout(
        CANVAS,
        top,
        students,
        ids,
        range(leading),
        targets,
        number_column=leading,
        written_back=writable,
    )


def _worksheet(rows: _Rows, top: int, below: list[int]) -> RosterLayout | None:
    """Its words are in the teacher's language. `Grade` is what `Last modified (grade)` names."""
    header, names = rows[top], [letters(heading) for heading in rows[top]]
    insides = [letters(_inside(heading)) for heading in header]
    pairs = [(names.index(n), at) for at, n in enumerate(insides) if n and n in names[:at]]
    students = [at for at in below if _PARTICIPANT.fullmatch(cell_at(rows[at], 0))]
    if not pairs or 2 * len(students) <= len(below):
        return None
    grade, modified = pairs[-1]
    feedback = modified + 1 if cell_at(header, modified + 1) else None
    # The maximum is the same in every row, which tells it from a column that was moved there.
    maxima = {cell_at(rows[at], grade + 1) for at in students}
    target = MarkColumn(grade, header[grade], maxima.pop() if len(maxima) == 1 else "", feedback)
    time = next((at for at in range(grade, modified) if _inside(header[at])), None)
    is_blind = len(header) > 1 and names[1].startswith("stat")
    return RosterLayout(
        WORKSHEET,
        top,
        students,
        _unique(rows, students, [*range(2, grade), 0]),
        [] if is_blind else [1],
        [target],
        number_column=0,
        time_column=time,
    )


def _gradebook(rows: _Rows, top: int, below: list[int]) -> RosterLayout | None:
    header = [heading.strip() for heading in rows[top]]
    marks = [at for at, heading in enumerate(header) if _inside(heading) == "Real"]
    ids = _unique(rows, below, range(2, marks[0])) if marks else []
    if not ids:
        return None
    targets = []
    for column in marks:
        title = _title(header[column])
        if not title.endswith(" total"):
            comments = f"{title} (Feedback)"
            feedback = header.index(comments) if comments in header else None
            targets.append(MarkColumn(column, title.split(": ", 1)[-1], feedback=feedback))
    return RosterLayout(GRADEBOOK, top, below, ids, (0, 1), targets)


def _unique(rows: _Rows, students: list[int], columns: Sequence[int]) -> list[int]:
    """Those that could be ids: one word a learner, or `Participant 501`, and none twice."""

    def fits(column: int) -> bool:
        cells = [cell_at(rows[at], column) for at in students if cell_at(rows[at], column)]
        are_words = column == 0 or not any(" " in cell for cell in cells)
        return are_words and 0 < len(cells) == len(set(cells))

    return list(filter(fits, columns))


def lateness(
    layout: RosterLayout, header: list[str], row: list[str], due: datetime | None
) -> timedelta | None:
    """From a worksheet's row. None where it cannot be told."""
    if layout.time_column is None:
        return None
    before_grade = list(zip(map(letters, header), row[: layout.targets[0].column], strict=False))
    status = next((cell for name, cell in before_grade if name.startswith(("stat", "estad"))), "")
    own_due = next((cell for name, cell in before_grade if name == "duedate"), "")
    # A date in the status is an extension that was granted in Moodle.
    due = _moment(status) or _moment(own_due) or (due and due.replace(tzinfo=None))
    handed_in = _moment(cell_at(row, layout.time_column))
    if due and handed_in:
        return max(handed_in - due, timedelta())
    found = _LATE_BY.search(status)
    if found:
        spans = re.findall(r"([0-9]{1,5}) ([a-z]+?)s? ", found[1])
        return timedelta(seconds=sum(int(count) * _SECONDS[unit] for count, unit in spans))
    return timedelta() if status.startswith("Submitted for grading") else None


def _moment(text: str) -> datetime | None:
    if not re.search("[0-9]{4}", text):
        return None
    dates, times = find_dates(text), find_times(text)
    if not dates or not times or dates[0].ambiguous:
        return None
    return datetime.combine(dates[0].readings[0], times[0].readings[0])
