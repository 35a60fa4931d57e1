"""The gradebook's rows: one for each learner, and one for each file that was not graded."""

from collections.abc import Sequence

from .classroom import Classroom
from .grading import MARKS
from .learners import Learner

ROSTER_COLUMNS = ("status", *MARKS)
MISSED_COLUMNS = ("exercise", "episode", "wrong", "right", "unanswered", "hinted")
_ABOUT = ("learner", "name", "status", "reason", "file")
_MORE = ("code_reported", "hints", "days_late", "penalty", "flags")


def reason(learner: Learner) -> str:
    """Why the learner has no mark, or what is unusual about it."""
    if learner.status == "missing":
        return "nothing was handed in under this id"
    if learner.status in ("broken", "duplicate"):
        return next(each.reason for each in learner.set_aside if each.status == learner.status)
    held = ["no mark goes out until you record `checked` or a `mark` in decisions.csv"]
    return "; ".join(held * (learner.status == "held") + learner.remarks)


def gradebook(classroom: Classroom) -> list[Sequence[object]]:
    """Where nothing was graded the marks are empty, since a zero is the instructor's decision."""
    names = [row.exercise.name for row in classroom.most_missed()]
    order = {each.name: at for at, each in enumerate(classroom.assignment.exercises)}
    names.sort(key=lambda name: order.get(name, len(order)))
    header = [*_ABOUT, *MARKS, *_MORE, *names]
    rows = []
    for learner in classroom.learners:
        about = {"learner": learner.id, "name": learner.name, "flags": "; ".join(learner.flags)}
        if learner.status not in ("broken", "duplicate"):
            row: dict[str, object] = {**about, "status": learner.status, "reason": reason(learner)}
            row["file"] = learner.chosen and learner.chosen.file
            if graded := classroom.graded.get(learner.id):
                counts = (graded.reported_code, sum(graded.work.hints.values()), graded.days_late)
                row |= zip((*MARKS, *_MORE), (*graded.marks, *counts, graded.penalty), strict=False)
                row |= {
                    name: int(right) for name, right in graded.right.items() if right is not None
                }
            rows.append(row)
        for hand_in, status, why in learner.set_aside:
            rows.append({**about, "status": status, "reason": why, "file": hand_in.file})
    return [header, *([row.get(name) for name in header] for row in rows)]


def missed(classroom: Classroom) -> list[Sequence[object]]:
    return [
        (row.exercise.name, row.exercise.episode or "", *row[1:5])
        for row in classroom.most_missed()
    ]


def roster_marks(classroom: Classroom) -> dict[str, Sequence[object]]:
    """ROSTER_COLUMNS for each id."""
    marks: dict[str, Sequence[object]] = {
        each.id: (each.status, *[None] * len(MARKS)) for each in classroom.learners
    }
    return marks | {each.learner.id: ("graded", *each.marks) for each in classroom.counted()}
