"""One learner's marks and feedback. Every answer is judged again."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from ...plumbing.console import printable
from ..assignment import Assignment
from ..kinds import Choice, Code, Exercise, Prediction
from ..wording import folded
from ..work import Work
from .decisions import EXTENSION, LATE, MARK
from .learners import Learner
from .marking import Item, items_of, tidy

MARKS = ("predictions", "marked", "to_mark", "total", "out_of")


@dataclass(frozen=True)
class Graded:
    learner: Learner
    work: Work
    assignment: Assignment
    right: dict[str, bool | None]  # For what is marked automatically. None: not answered.
    reviews: dict[str, str]  # Of each wrong answer, for the learner.
    mistakes: dict[str, list[str]]  # Of each wrong answer, for the class's count.
    key: dict[str, Hashable]  # The right answer to each of their predictions.
    wrong_answers: dict[str, Hashable]
    items: list[Item]
    reported_code: int  # Tasks whose reported results are right. Nothing shows that code gave them.
    days_late: int

    @cached_property
    def points(self) -> dict[str, float | None]:
        """By exercise. None waits for the instructor."""
        points: dict[str, float | None] = {
            each.name: each.marks if self.right.get(each.name) else 0
            for each in self.assignment.exercises
        }
        points |= {item.exercise: item.mark for item in self.items}
        decided = self.learner.decided
        return points | {name: decided[name].number for name in points.keys() & decided.keys()}

    @property
    def waiting(self) -> list[str]:
        if MARK in self.learner.decided:
            return []
        return [name for name, points in self.points.items() if points is None]

    @property
    def earned(self) -> float:
        return sum(points or 0 for points in self.points.values())

    @property
    def penalty(self) -> float:
        if not self.days_late or MARK in self.learner.decided:
            return 0
        rule = self.assignment.late
        percent = rule.percent + rule.percent_per_day * self.days_late
        return tidy(min(self.assignment.out_of * percent / 100, self.earned))

    @property
    def so_far(self) -> float:
        override = self.learner.decided.get(MARK)
        return tidy(override.number if override else max(self.earned - self.penalty, 0))

    @property
    def total(self) -> float | None:
        """There is none while anything waits for the instructor."""
        return None if self.waiting else self.so_far

    @property
    def marks(self) -> tuple[float | None, ...]:
        """In the order of MARKS."""
        by_rule = sum(self.points[name] or 0 for name in self.right)
        by_hand, out_of = self.earned - by_rule, self.assignment.out_of
        return tidy(by_rule), tidy(by_hand), len(self.waiting), self.total, tidy(out_of)


def automatic(assignment: Assignment) -> list[Exercise]:
    return [each for each in assignment.exercises if each.marks and not each.by_hand]


def grade(
    learner: Learner, assignment: Assignment, entered: Mapping[str, Item], late_by: timedelta
) -> Graded:
    work = learner.work or Work(learner.id)  # An instructor's mark needs no file.
    assignment = assignment.set_for(work.format)
    right = {
        each.name: each.is_right(work) if each.name in work.answers else None
        for each in automatic(assignment)
    }
    missed = [each for each in automatic(assignment) if right[each.name] is False]
    questions = {each.name: each.question(work) for each in assignment.of_kind(Prediction)}
    _flag_other_assignment(learner, work, assignment)
    return Graded(
        learner,
        work,
        assignment,
        right,
        reviews={each.name: _review(each, work) for each in missed},
        mistakes={each.name: each.mistakes(work) for each in missed},
        key={name: each.form.read(each.right) for name, each in questions.items()},
        wrong_answers={
            name: each.form.read(work.answers[name])
            for name, each in questions.items()
            if right.get(name) is False
        },
        items=items_of(learner.id, work, assignment, entered),
        reported_code=sum(each.is_done(work) for each in assignment.of_kind(Code)),
        days_late=_days_late(learner, late_by),
    )


def _days_late(learner: Learner, late_by: timedelta) -> int:
    """A day that has begun counts."""
    stated, extension = learner.decided.get(LATE), learner.decided.get(EXTENSION)
    days = math.floor(stated.number) if stated else late_by / timedelta(days=1)
    return math.ceil(max(days - (extension.number if extension else 0), 0))


def _flag_other_assignment(learner: Learner, work: Work, assignment: Assignment) -> None:
    if work.assignment and work.assignment != assignment.title:
        learner.flags.append(f"did the assignment {work.assignment!r}, which is not this one")
    for each in assignment.of_kind(Choice):
        if work.answers.get(each.name, each.answer) not in each.choices:
            learner.flags.append(f"chose an answer to {each.name} that is no longer a choice")


def _review(exercise: Exercise, work: Work) -> str:
    page = f" (see {exercise.page.name})" if exercise.page else ""
    return (
        f"--- {exercise.name}{page} ---\n\n{exercise.text(work)}\n"
        f"You answered: {work.answers[exercise.name]}\n{exercise.reply(work)}"
    )


def feedback(graded: Graded) -> str:
    """Flags are never in it."""
    learner, work, out_of = graded.learner, graded.work, tidy(graded.assignment.out_of)
    lines = [
        f"Right at the first try: {sum(map(bool, graded.right.values()))} of {len(graded.right)}."
    ]
    lines += [
        f"Your instructor gave {tidy(decision.number)} for {name}."
        for name, decision in learner.decided.items()
        if name in graded.points
    ]
    if graded.penalty:
        days = f" by {graded.days_late} day{'s' * (graded.days_late > 1)}"
        per_day = bool(graded.assignment.late.percent_per_day)
        lines.append(f"Handed in late{days * per_day}, which costs {graded.penalty}.")
    if graded.total is None:
        lines.append(f"Still to be marked: {len(graded.waiting)}.")
    else:
        by = ", as set by your instructor" * (MARK in learner.decided)
        lines.append(f"Total: {graded.total} of {out_of}{by}.")
    parts = [f"Feedback for {learner.name or learner.id} ({learner.id})", "\n".join(lines)]
    if undone := [e.name for e in graded.assignment.exercises if e.name not in work.answers]:
        parts.append(f"Not answered: {', '.join(undone)}.")
    parts += graded.reviews.values()
    for item in graded.items:
        points = graded.points[item.exercise]
        mark = "not marked" if points is None else f"{tidy(points)} of {item.out_of}"
        said = (f"--- {item.exercise}: {mark} ---", item.context, item.comment)
        parts.append("\n".join(filter(None, said)))
    return printable(folded("\n\n".join(parts))) + "\n"
