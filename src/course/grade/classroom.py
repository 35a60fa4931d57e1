"""A whole class, graded: the steps in their order, and the counts that the outputs share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from ...plumbing.errors import InputError
from ..assignment import Assignment
from ..kinds import Exercise
from . import schools
from .copying import flag_copying
from .decisions import LATE, MARK, Decisions
from .grading import Graded, automatic, grade
from .hand_ins import HandIn
from .learners import Learner, sort_out
from .marking import Item
from .roster import Roster
from .upload import Upload


class Missed(NamedTuple):
    exercise: Exercise
    wrong: int
    right: int
    unanswered: int
    hinted: int
    mistakes: Counter[str]


@dataclass(frozen=True)
class Classroom:
    assignment: Assignment
    learners: list[Learner]
    graded: dict[str, Graded]  # By id. The held and the excused have marks too, which go nowhere.
    notices: list[str]  # About the grading as a whole.

    def counted(self) -> list[Graded]:
        return [each for each in self.graded.values() if each.learner.status == "graded"]

    def left_to_mark(self) -> Counter[str]:
        return Counter(name for each in self.counted() for name in each.waiting)

    def most_missed(self) -> list[Missed]:
        everyone = [each for each in self.counted() if each.learner.work]
        asked = [
            self.assignment,
            *{id(g.assignment.exercises): g.assignment for g in everyone}.values(),
        ]
        rows = []
        for name, exercise in {e.name: e for each in asked for e in automatic(each)}.items():
            verdicts = Counter(each.right[name] for each in everyone if name in each.right)
            hinted = sum(bool(each.work.hints.get(name)) for each in everyone)
            said = Counter(slip for each in everyone for slip in {*each.mistakes.get(name, ())})
            rows.append(
                Missed(exercise, verdicts[False], verdicts[True], verdicts[None], hinted, said)
            )
        return sorted(rows, key=lambda row: -row.wrong)


def check_assignment(hand_ins: Sequence[HandIn], assignment: Assignment) -> None:
    """Marks out of the whole course would be wrong for a class that was set a part of it."""
    titles = Counter(each.work.assignment for each in hand_ins if each.work)
    for title, count in titles.most_common(1):
        if title and not assignment.title and 2 * count > titles.total():
            raise InputError(f"this class did the assignment {title!r}: give it with --assignment")


def grade_class(
    hand_ins: Sequence[HandIn],
    assignment: Assignment,
    roster: Roster | None,
    upload: Upload | None,
    decisions: Decisions,
    entered: Mapping[str, Item],
) -> Classroom:
    learners = sort_out(hand_ins, roster, decisions)
    graded, untimed = {}, 0
    for learner in learners:
        learner.excused_by_school = bool(upload and upload.is_excused(learner))
        if learner.chosen or MARK in learner.decided:
            late_by = _lateness(learner, roster, assignment)
            untimed += late_by is None and bool(learner.chosen) and LATE not in learner.decided
            graded[learner.id] = grade(learner, assignment, entered, late_by or timedelta())
    for each in graded.values():
        if each.days_late:
            each.learner.remarks.append(_late_remark(each))
    flag_copying([each for each in graded.values() if each.learner.work], assignment)
    notices = decisions.unused()
    if untimed and (assignment.late.percent or assignment.late.percent_per_day):
        notices.append(
            f"For {untimed} learners nothing says when the work came in, so it counts as on time. "
            "Record `late` in decisions.csv for any that was not."
        )
    return Classroom(assignment, learners, graded, notices)


def _lateness(learner: Learner, roster: Roster | None, assignment: Assignment) -> timedelta | None:
    sender = learner.chosen and learner.chosen.sender
    if sender and sender.late is not None:
        return timedelta(seconds=sender.late)  # Canvas does not say how late.
    if roster and roster.export and learner.person:
        row = roster.sheet.rows[learner.person.rows[0]]
        return schools.lateness(roster.export, roster.headings, row, assignment.due)
    return None


def _late_remark(graded: Graded) -> str:
    learner = graded.learner
    sender = learner.chosen and learner.chosen.sender
    cost = f", which costs {graded.penalty}" * bool(graded.penalty)
    if not (sender and sender.late) or LATE in learner.decided:
        return f"{graded.days_late} day{'s' * (graded.days_late > 1)} late{cost}"
    guess = "; counted as one day, since Canvas does not say how many"
    return f"late{cost}" + guess * bool(graded.assignment.late.percent_per_day)
