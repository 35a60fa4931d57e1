"""One learner's marks and feedback. Every answer is judged again."""

import hashlib
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from ...plumbing.console import printable
from ...report.table import plural
from ..assignment import Assignment
from ..kinds import Code, Exercise, Prediction
from ..wording import folded
from ..work import Work
from .decisions import EXTENSION, LATE, MARK, Decision
from .points import tidy

Entered = Mapping[str, tuple[float | None, str]]  # By key: the instructor's points and comment.


@dataclass(slots=True)
class Mark:
    """What one exercise has earned, and why."""

    exercise: Exercise
    answer: str | None
    points: float | None = 0  # None waits for the instructor.
    remark: str = ""  # A wrong answer's review, or what a marker should see beside the answer.
    # For what is marked automatically:
    is_right: bool | None = None  # None: not answered.
    mistakes: Sequence[str] = ()
    truth: Hashable = None  # A prediction's right answer, as its form reads it.
    slip: Hashable = None  # The wrong answer that was given to it, read the same way.
    # For what is marked by hand:
    key: str = ""  # Ties the points to the very text that earned them.
    comment: str = ""


@dataclass(frozen=True)
class Graded:
    work: Work
    assignment: Assignment
    decided: Mapping[str, Decision]
    marks: list[Mark]
    reported_code: int  # Tasks whose reported results are right. Nothing shows that code gave them.
    days_late: int

    @cached_property
    def automatic(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.exercise.by_hand]

    @property
    def by_hand(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.key]

    @cached_property
    def waiting(self) -> list[str]:
        unmarked = [mark.exercise.name for mark in self.marks if mark.points is None]
        return [] if MARK in self.decided else unmarked

    @cached_property
    def earned(self) -> float:
        return sum(mark.points or 0 for mark in self.marks)

    @property
    def penalty(self) -> float:
        if not self.days_late or MARK in self.decided:
            return 0
        rule = self.assignment.late
        percent = rule.percent + rule.percent_per_day * self.days_late
        return tidy(min(self.assignment.out_of * percent / 100, self.earned))

    @property
    def so_far(self) -> float:
        override = self.decided.get(MARK)
        return tidy(override.number if override else max(self.earned - self.penalty, 0))

    @property
    def total(self) -> float | None:
        """There is none while anything waits for the instructor."""
        return None if self.waiting else self.so_far


def grade(
    work: Work,
    assignment: Assignment,
    decided: Mapping[str, Decision],
    entered: Entered,
    late_by: timedelta,
) -> Graded:
    assignment = assignment.set_for(work.format)
    marks = [
        _by_hand(each, work, entered) if each.by_hand else _automatic(each, work)
        for each in assignment.exercises
        if each.marks
    ]
    for mark in marks:
        if decision := decided.get(mark.exercise.name):
            mark.points = decision.number
    reported_code = sum(each.is_done(work) for each in assignment.of_kind(Code))
    return Graded(work, assignment, decided, marks, reported_code, _days_late(decided, late_by))


def _automatic(exercise: Exercise, work: Work) -> Mark:
    mark = Mark(exercise, answer := work.answers.get(exercise.name))
    mark.is_right = None if answer is None else exercise.is_right(work)
    if mark.is_right:
        mark.points = exercise.marks
    elif answer is not None:
        page = f" (see {exercise.page.name})" if exercise.page else ""
        mark.mistakes = exercise.mistakes(work)
        mark.remark = (
            f"--- {exercise.name}{page} ---\n\n{exercise.text(work)}\n"
            f"You answered: {answer}\n{exercise.reply(work)}"
        )
    if isinstance(exercise, Prediction):
        question = exercise.question(work)
        mark.truth = question.form.read(question.right)
        mark.slip = question.form.read(answer) if answer and not mark.is_right else None
    return mark


def _by_hand(exercise: Exercise, work: Work, entered: Entered) -> Mark:
    if not (answer := work.answers.get(exercise.name, "").strip()):
        return Mark(exercise, None)
    digest = hashlib.sha256(repr((work.learner, exercise.name, answer)).encode())
    points, comment = entered.get(key := f"v1-{digest.hexdigest()[:16]}", (None, ""))
    return Mark(exercise, answer, points, exercise.context(work), key=key, comment=comment)


def _days_late(decided: Mapping[str, Decision], late_by: timedelta) -> int:
    """A day that has begun counts."""
    stated, extension = decided.get(LATE), decided.get(EXTENSION)
    days = math.floor(stated.number) if stated else late_by / timedelta(days=1)
    return math.ceil(max(days - (extension.number if extension else 0), 0))


def feedback(graded: Graded, name: str, learner: str) -> str:
    """Flags are never in it."""
    assignment, automatic = graded.assignment, graded.automatic
    right = sum(bool(mark.is_right) for mark in automatic)
    lines = [f"Right at the first try: {right} of {len(automatic)}."]
    lines += [
        f"Your instructor gave {tidy(mark.points or 0)} for {mark.exercise.name}."
        for mark in graded.marks
        if mark.exercise.name in graded.decided
    ]
    if graded.penalty:
        days = f" by {plural(graded.days_late, 'day')}" if assignment.late.percent_per_day else ""
        lines.append(f"Handed in late{days}, which costs {graded.penalty}.")
    if graded.total is None:
        lines.append(f"Still to be marked: {len(graded.waiting)}.")
    else:
        by = ", as set by your instructor" * (MARK in graded.decided)
        lines.append(f"Total: {graded.total} of {tidy(assignment.out_of)}{by}.")
    parts = [f"Feedback for {name or learner} ({learner})", "\n".join(lines)]
    required = (each.name for each in assignment.exercises if not each.optional)
    if undone := [each for each in required if each not in graded.work.answers]:
        parts.append(f"Not answered: {', '.join(undone)}.")
    parts += (mark.remark for mark in automatic if mark.remark)
    for mark in graded.by_hand:
        out_of = mark.exercise.marks
        points = "not marked" if mark.points is None else f"{tidy(mark.points)} of {out_of}"
        said = (f"--- {mark.exercise.name}: {points} ---", mark.remark, mark.comment)
        parts.append("\n".join(filter(None, said)))
    return printable(folded("\n\n".join(parts))) + "\n"
