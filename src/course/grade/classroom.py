"""A whole class, graded: the steps in their order, and the counts that the outputs share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from ...plumbing.errors import InputError
from ...report.table import plural
from ..assignment import Assignment
from ..kinds import Exercise
from .copying import flag_copying
from .decisions import LATE, MARK, Decisions
from .grading import Entered, Graded, Mark
from .hand_ins import HandIn
from .learners import Learner, sort_out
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
    notices: list[str]  # About the grading as a whole.

    @cached_property
    def counted(self) -> dict[Learner, Graded]:
        """The held and the excused have marks too, which go nowhere."""
        return {e: e.graded for e in self.learners if e.graded and e.status == "graded"}

    def left_to_mark(self) -> Counter[str]:
        return Counter(name for each in self.counted.values() for name in each.waiting)

    @cached_property
    def most_missed(self) -> list[Missed]:
        asked = {e.name: e for e in self.assignment.exercises if e.marks and not e.by_hand}
        everyone = [graded for learner, graded in self.counted.items() if learner.work]
        marks: dict[str, list[Mark]] = defaultdict(list)
        for mark in (mark for each in everyone for mark in each.automatic):
            asked.setdefault(mark.exercise.name, mark.exercise)  # Older work has others.
            marks[mark.exercise.name].append(mark)
        rows = []
        for name, exercise in asked.items():
            count = Counter(mark.is_right for mark in marks[name])
            hinted = sum(bool(each.work.hints.get(name)) for each in everyone)
            said = Counter(slip for mark in marks[name] for slip in {*mark.mistakes})
            rows.append(Missed(exercise, count[False], count[True], count[None], hinted, said))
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
    entered: Entered,
) -> Classroom:
    learners, untimed = sort_out(hand_ins, roster, decisions), 0
    for learner in learners:
        learner.excused_by_school = bool(upload and upload.is_excused(learner))
        if learner.chosen or MARK in learner.decided:
            late_by = _lateness(learner, roster, assignment)
            untimed += late_by is None and bool(learner.chosen) and LATE not in learner.decided
            graded = learner.grade(assignment, entered, late_by or timedelta())
            if graded.days_late:
                learner.remarks.append(_late_remark(learner, graded))
    flag_copying({each: each.graded for each in learners if each.graded and each.work})
    notices = decisions.unused()
    if untimed and (assignment.late.percent or assignment.late.percent_per_day):
        notices.append(
            f"For {plural(untimed, 'learner')} nothing says when the work came in, so it counts as "
            "on time. Record `late` in decisions.csv for any that was not."
        )
    return Classroom(assignment, learners, notices)


def _lateness(learner: Learner, roster: Roster | None, assignment: Assignment) -> timedelta | None:
    if learner.late_in_canvas is not None:
        return timedelta(seconds=learner.late_in_canvas)  # Canvas does not say how late.
    return roster.lateness(learner.person, assignment.due) if roster and learner.person else None


def _late_remark(learner: Learner, graded: Graded) -> str:
    cost = f", which costs {graded.penalty}" * bool(graded.penalty)
    if not learner.late_in_canvas or LATE in learner.decided:
        return f"{plural(graded.days_late, 'day')} late{cost}"
    guess = "; counted as one day, since Canvas does not say how many"
    return f"late{cost}" + guess * bool(graded.assignment.late.percent_per_day)
