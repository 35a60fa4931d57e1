"""The sheet on which an instructor marks explanations and code. Grading again keeps every mark."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..inputs import own_files
from ..spreadsheet import write_csv
from ..tasks.reading import letters
from . import coding, experiment
from .sheets import cell_at, read_csv
from .syllabus import CONCLUSION, Exercise, of_kind
from .work import Work

_COLUMNS = ("exercise", "learner", "answer", "context", "mark", "out_of", "comment", "key")
_SUPERSEDED = "Not counted: this answer is no longer among the graded submissions."


@dataclass(frozen=True)
class Item:
    exercise: str
    learner: str
    answer: str
    context: str
    mark: float | None
    out_of: int
    comment: str
    key: str  # Ties a mark to the very text that earned it, however the sheet is sorted.


def items_of(work: Work, entered: dict[str, Item]) -> list[Item]:
    items = []
    for exercise in of_kind("code", "written"):
        if answer := work.answers.get(exercise.name, "").strip():
            context = _context(work, exercise)
            digest = hashlib.sha256(repr((work.learner, exercise.name, answer)).encode())
            key = f"v1-{digest.hexdigest()[:16]}"
            earlier = entered.get(key)
            mark, comment = (earlier.mark, earlier.comment) if earlier else (None, "")
            items.append(
                Item(
                    exercise.name, work.learner, answer, context, mark, exercise.marks, comment, key
                )
            )
    return items


def _context(work: Work, exercise: Exercise) -> str:
    if exercise.kind != "code":
        return experiment.account(work) if exercise.name == CONCLUSION else ""
    cases = exercise.cases(work.learner)
    failed = coding.failures(exercise.function, cases, work.results.get(exercise.name, []))
    right = len(cases) - len(failed)
    return (
        f"Not run here. Of the results that the learner reports, {right} of {len(cases)} are right."
    )


def read_marks(path: Path) -> dict[str, Item]:
    """The rows on which the instructor has written something, by key."""
    if not path.exists():
        return {}
    with own_files():
        rows = read_csv(path, lambda text: letters(text) in _COLUMNS).rows
    wanted = [letters(name) for name in _COLUMNS]
    header = next((at for at, row in enumerate(rows) if {*wanted} <= {*map(letters, row)}), None)
    if header is None:
        raise InputError(f"{path} must keep its columns: {', '.join(_COLUMNS)}")
    columns = [[*map(letters, rows[header])].index(name) for name in wanted]
    entered = {}
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        exercise, learner, answer, _, mark, _, comment, key = (cell_at(row, at) for at in columns)
        if (mark or comment) and row != rows[header]:
            most = next((e.marks for e in of_kind("code", "written") if e.name == exercise), 0)
            if not key or key in entered:
                raise InputError(f"{path}, row {number}: its key is missing or is used twice")
            points = _points(mark, most, f"{path}, row {number}") if mark else None
            comment = re.sub(r"^'(?=[=+@-])", "", comment)
            entered[key] = Item(exercise, learner, answer, _SUPERSEDED, points, most, comment, key)
    return entered


def _points(typed: str, most: int, where: str) -> float:
    if re.fullmatch(r"[0-9]{1,3}([.,][0-9]{1,3})?|[.,][0-9]{1,2}", typed):
        points = float(typed.replace(",", "."))
        if points <= most:
            return tidy(points)
    raise InputError(f"{where}: the mark {typed[:20]!r} is not a number from 0 to {most}")


def tidy(points: float) -> float:
    """2 rather than 2.0, and no binary dust after a sum."""
    return int(points) if points == int(points) else round(points, 3)


def write_sheet(path: Path, items: Iterable[Item], entered: dict[str, Item]) -> None:
    """One exercise at a time, which is the fair way to mark. Superseded marks stay at the end."""
    order = {exercise.name: at for at, exercise in enumerate(of_kind("code", "written"))}
    current = {i.key: i for i in sorted(items, key=lambda i: (order[i.exercise], i.learner))}
    old = [item for key, item in entered.items() if key not in current]
    write_csv(path, [_COLUMNS, *(vars(item).values() for item in (*current.values(), *old))])
