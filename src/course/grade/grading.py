"""One learner's marks and feedback. Every answer is judged again."""

import hashlib
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from ...plumbing.console import printable
from ...report.table import plural
from ..assignment import Assignment
from ..fixed_questions import MultipleChoice
from ..kinds import Code, Exercise, Prediction
from ..wording import folded
from ..work import Work
from .decisions import EXTENSION, LATE, MARK, Decision
from .points import tidy

UNREADABLE = "could not be read"
UNSCORABLE = "could not be scored"


@dataclass(slots=True)
class Mark:
    """What one exercise has earned, and why."""

    exercise: Exercise
    answer: str | None
    points: float | None = 0  # None waits for the instructor.
    remark: str = ""  # What a wrong answer is told, or what a marker should see beside the answer.
    fault: str = ""  # UNREADABLE or UNSCORABLE.
    # For what is marked automatically:
    question: str = ""  # As this learner was asked it.
    is_right: bool | None = None  # None: not answered.
    mistakes: Sequence[str] = ()
    truth: Hashable = None  # A prediction's right answer, as its form reads it.
    slip: Hashable = None  # The wrong answer that was given to it, read the same way.
    # For what is marked by hand:
    key: str = ""  # Ties the points to the very text that earned them.
    comment: str = ""

    @property
    def score(self) -> str:
        if self.points is None:
            return "not marked"
        return f"{tidy(self.points)} of {tidy(self.exercise.marks)}"


@dataclass(frozen=True)
class Graded:
    work: Work
    assignment: Assignment
    decided: Mapping[str, Decision]
    marks: list[Mark]
    reported_code: int  # Tasks whose reported results are right. Nothing shows that code gave them.
    days_late: int

    @property
    def automatic(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.exercise.by_hand]

    @property
    def by_hand(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.key]

    @property
    def waiting(self) -> list[str]:
        unmarked = [mark.exercise.name for mark in self.marks if mark.points is None]
        return [] if MARK in self.decided else unmarked

    @property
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
        if override:
            return tidy(min(override.number, self.assignment.out_of))
        return tidy(max(self.earned - self.penalty, 0))

    @property
    def total(self) -> float | None:
        """There is none while anything waits for the instructor."""
        return None if self.waiting else self.so_far


def grade(
    work: Work, assignment: Assignment, decided: Mapping[str, Decision], late_by: timedelta
) -> Graded:
    assignment = assignment.set_for(work.format)
    marks = [_mark(each, work) for each in assignment.exercises if each.marks]
    for mark in marks:
        if mark.exercise.name in decided:
            mark.points = min(decided[mark.exercise.name].number, mark.exercise.marks)
    reported_code = sum(each.is_done(work) for each in assignment.of_kind(Code))
    return Graded(work, assignment, decided, marks, reported_code, _days_late(decided, late_by))


def _mark(exercise: Exercise, work: Work) -> Mark:
    mark = Mark(exercise, work.answers.get(exercise.name, "").strip() or None)
    try:
        if not exercise.by_hand:
            _judge(mark, work)
        elif mark.answer:
            digest = hashlib.sha256(repr((work.learner, exercise.name, mark.answer)).encode())
            mark.key, mark.points = f"v1-{digest.hexdigest()[:16]}", None
            mark.remark = exercise.context(work)
    except Exception as error:  # Whatever a hand-in holds, it must not stop the class.
        mark.fault, mark.remark = UNSCORABLE, f"This {UNSCORABLE}: {str(error)[:200]}"
    return mark


def _judge(mark: Mark, work: Work) -> None:
    exercise, form = mark.exercise, mark.exercise.form(work)
    if form and isinstance(exercise, Prediction):
        mark.truth = form.read(exercise.question(work).right)
    mark.question = exercise.text(work)
    if mark.answer is None:
        return
    mark.is_right = False
    said = form.read(mark.answer) if form else mark.answer
    is_read = exercise.can_read(work) if isinstance(exercise, MultipleChoice) else said is not None
    if form and not is_read:
        mark.fault, mark.mistakes = UNREADABLE, [UNREADABLE]
        mark.remark = f"That {UNREADABLE}. It should be {form.how}."
    elif exercise.is_right(work):
        mark.is_right, mark.points = True, exercise.marks
    else:
        mark.mistakes, mark.remark = exercise.mistakes(work), exercise.reply(work)
        if isinstance(exercise, Prediction):
            mark.slip = said
        elif not form:  # A file, whose own reply is only that it was saved.
            mark.remark = "\n".join(["What is wrong with it:", *(f"  {e}" for e in mark.mistakes)])


def _days_late(decided: Mapping[str, Decision], late_by: timedelta) -> int:
    """A day that has begun counts."""
    stated, extension = decided.get(LATE), decided.get(EXTENSION)
    days = math.floor(stated.number) if stated else late_by / timedelta(days=1)
    return math.ceil(max(days - (extension.number if extension else 0), 0))


def review(mark: Mark) -> str:
    """A missed question, what was answered, and why that is not right."""
    page = f" (see {mark.exercise.page.name})" if mark.exercise.page else ""
    heading = f"--- {mark.exercise.name}{page} ---"
    return f"{heading}\n\n{mark.question}\nYou answered: {mark.answer}\n{mark.remark}"


def feedback(graded: Graded, who: str, notes: Sequence[str]) -> str:
    """Flags are never in it."""
    assignment, automatic = graded.assignment, graded.automatic
    right = sum(bool(mark.is_right) for mark in automatic)
    lines = [f"Right: {right} of the {len(automatic)} that are marked automatically.", *notes]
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
        by = ", as set by your instructor" if MARK in graded.decided else ""
        lines.append(f"Total: {graded.total} of {tidy(assignment.out_of)}{by}.")
    parts = [f"Feedback for {who}", "\n".join(lines)]
    undone = [mark.exercise.name for mark in graded.marks if mark.answer is None]
    if undone:
        parts.append(f"Not answered: {', '.join(undone)}.")
    parts += (review(mark) for mark in automatic if mark.remark)
    for mark in graded.by_hand:
        said = (f"--- {mark.exercise.name}: {mark.score} ---", mark.remark, mark.comment)
        parts.append("\n".join(filter(None, said)))
    return printable(folded("\n\n".join(parts))) + "\n"
