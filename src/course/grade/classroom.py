"""A whole class, graded: the steps in their order, and the counts that the outputs share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from ...plumbing.errors import InputError
from ...report.table import plural
from ..assignment import Assignment
from ..kinds import Exercise
from .copying import flag_copying
from .decisions import LATE, MARK, Decisions
from .grading import Graded, Mark
from .hand_ins import HandIn
from .learners import Learner, match_learners
from .marking_sheet import MarkingSheet
from .roster import Roster
from .upload import Upload


@dataclass(frozen=True)
class ExerciseResults:
    exercise: Exercise
    marks: dict[Learner, Mark]

    def count(self, is_right: bool | None) -> int:
        return sum(mark.is_right is is_right for mark in self.marks.values())

    @property
    def hinted(self) -> int:
        works = (each.work for each in self.marks if each.work)
        return sum(bool(work.hints.get(self.exercise.name)) for work in works)


@dataclass(frozen=True)
class Classroom:
    assignment: Assignment
    learners: list[Learner]
    notices: list[str]  # About the grading as a whole.
    regrades: list[str]

    @cached_property
    def counted(self) -> dict[Learner, Graded]:
        """The held and the excused have marks too, which go nowhere."""
        return {e: e.graded for e in self.learners if e.graded and e.status == "graded"}

    def left_to_mark(self) -> Counter[str]:
        return Counter(name for each in self.counted.values() for name in each.waiting)

    @cached_property
    def by_exercise(self) -> list[ExerciseResults]:
        """In the assignment's order, for every exercise that somebody was set."""
        marks: dict[str, dict[Learner, Mark]] = defaultdict(dict)
        for learner, graded in self.counted.items():
            for mark in graded.marks if learner.work else ():
                marks[mark.exercise.name][learner] = mark
        every = self.assignment.in_any_format.items()
        return [ExerciseResults(exercise, marks[name]) for name, exercise in every if name in marks]

    @cached_property
    def most_missed(self) -> list[ExerciseResults]:
        automatic = [each for each in self.by_exercise if not each.exercise.by_hand]
        return sorted(automatic, key=lambda each: -each.count(False))


def check_assignment(hand_ins: Sequence[HandIn], assignment: Assignment) -> None:
    """Marks out of the whole course would be wrong for a class that was set a part of it."""
    titles = Counter(each.work.assignment for each in hand_ins if each.work)
    for title, count in titles.most_common(1):
        if title and not assignment.title and 2 * count > titles.total():
            raise InputError(f"this class did the assignment {title!r}: give it with --assignment")


def grade_class(
    hand_ins: Sequence[HandIn],
    roster: Roster | None,
    upload: Upload | None,
    decisions: Decisions,
    marking: MarkingSheet,
) -> Classroom:
    assignment, untimed = decisions.assignment, 0
    learners = match_learners(hand_ins, roster, decisions)
    for learner in learners:
        learner.excused_by_school = bool(upload and upload.is_excused(learner))
        if not learner.chosen and MARK not in learner.decided:
            continue
        late_by = _lateness(learner, roster, assignment)
        if late_by is None and learner.chosen and LATE not in learner.decided:
            untimed += 1
        graded = learner.grade(assignment, late_by or timedelta())
        if graded.days_late:
            learner.remarks.append(_late_remark(learner, graded))
        learner.outdated = decisions.outdated(learner.decided, graded.work.answers)
        for each in learner.outdated:
            learner.flags.append(f"you decided `{each.kind}` before this work came in")
    marking.enter_marks(learners)
    flag_copying({each: each.graded for each in learners if each.graded and each.work})
    notices = decisions.unused()
    if untimed and (assignment.late.percent or assignment.late.percent_per_day):
        notices.append(
            f"For {plural(untimed, 'learner')} nothing says when the work came in, so it counts as "
            "on time. Record `late` in decisions.csv for any that was not."
        )
    return Classroom(assignment, learners, notices, decisions.regrades)


def _lateness(learner: Learner, roster: Roster | None, assignment: Assignment) -> timedelta | None:
    if learner.chosen and learner.chosen.is_late is not None:
        return timedelta(days=1 if learner.chosen.is_late else 0)  # Canvas does not say how late.
    return roster.lateness(learner.person, assignment.due) if roster and learner.person else None


def _late_remark(learner: Learner, graded: Graded) -> str:
    cost = f", which costs {graded.penalty}" if graded.penalty else ""
    if LATE in learner.decided or not (learner.chosen and learner.chosen.is_late):
        return f"{plural(graded.days_late, 'day')} late{cost}"
    if graded.assignment.late.percent_per_day:
        return f"late{cost}; counted as one day, since Canvas does not say how many"
    return f"late{cost}"
