"""The gradebook's rows: one for each file handed in, and one for each learner who sent none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..assignment import Assignment
from .grading import MARKS, Graded, automatic
from .submissions import Submission

ROSTER_COLUMNS = ("status", *MARKS)


def against_roster(submissions: Sequence[Submission], enrolled: Sequence[str]) -> list[Submission]:
    """Ids must match exactly: a near miss is often a classmate."""
    known, seen = set(enrolled), {each.learner for each in submissions}
    checked = [
        replace(each, reason="this id is not on the roster")
        if each.work and each.learner not in known
        else each
        for each in submissions
    ]
    absent = (learner for learner in enrolled if learner not in seen)
    return checked + [Submission("missing", each, reason="no file has this id") for each in absent]


def gradebook(
    submissions: Sequence[Submission], graded: Mapping[str, Graded], assignment: Assignment
) -> list[Sequence[object]]:
    """Where nothing was graded the marks are empty, since a zero is the instructor's decision."""
    header = ["learner", "name", "status", "reason", "file", *MARKS, "code_reported", "hints"]
    header += (names := [exercise.name for exercise in automatic(assignment)])
    rows: list[Sequence[object]] = [header]
    for each in sorted(submissions, key=lambda each: (not each.learner, each.learner, each.file)):
        row: list[object] = [each.learner, each.name, each.status, each.reason, each.file]
        if each.work:
            result = graded[each.learner]
            row += [*result.marks, result.reported_code, sum(each.work.hints.values())]
            row += [None if right is None else int(right) for right in map(result.right.get, names)]
        rows.append(row + [None] * (len(header) - len(row)))
    return rows


def roster_marks(
    submissions: Sequence[Submission], graded: Mapping[str, Graded]
) -> dict[str, Sequence[object]]:
    """ROSTER_COLUMNS for each id. A graded file outranks a broken or duplicate one."""
    marks: dict[str, Sequence[object]] = {
        each.learner: (each.status, *[None] * len(MARKS)) for each in submissions if each.learner
    }
    return marks | {learner: ("graded", *result.marks) for learner, result in graded.items()}
