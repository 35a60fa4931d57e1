"""One learner's marks and feedback, and what the class missed. Every answer is judged again."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...console import printable
from ..assignment import Assignment
from ..kinds import Code, Exercise
from ..wording import folded
from ..work import Work
from .marking import Item, items_of, tidy

MARKS = ("predictions", "marked", "to_mark", "total", "out_of")


@dataclass(frozen=True)
class Graded:
    work: Work
    assignment: Assignment
    right: dict[str, bool | None]  # None: not answered.
    reviews: list[str]  # Of each wrong answer.
    items: list[Item]
    reported_code: int  # Tasks whose reported results are right. Nothing shows that code gave them.

    @property
    def marks(self) -> tuple[float | None, ...]:
        """In the order of MARKS. There is no total while anything waits for the instructor."""
        earned = tidy(sum(e.marks for e in self.assignment.exercises if self.right.get(e.name)))
        marked = tidy(sum(item.mark or 0 for item in self.items))
        waiting = sum(item.mark is None for item in self.items)
        total = None if waiting else tidy(earned + marked)
        return earned, marked, waiting, total, tidy(self.assignment.out_of)


def automatic(assignment: Assignment) -> list[Exercise]:
    return [each for each in assignment.exercises if each.marks and not each.by_hand]


def grade(work: Work, assignment: Assignment, entered: dict[str, Item]) -> Graded:
    assignment = assignment.set_for(work)
    right = {
        each.name: each.is_right(work) if each.name in work.answers else None
        for each in automatic(assignment)
    }
    reviews = [_review(each, work) for each in automatic(assignment) if right[each.name] is False]
    reported_code = sum(each.is_done(work) for each in assignment.of_kind(Code))
    items = items_of(work, assignment, entered)
    return Graded(work, assignment, right, reviews, items, reported_code)


def _review(exercise: Exercise, work: Work) -> str:
    page = f" (see {exercise.page.name})" if exercise.page else ""
    return (
        f"--- {exercise.name}{page} ---\n\n{exercise.text(work)}\n"
        f"You answered: {work.answers[exercise.name]}\n{exercise.reply(work)}"
    )


def feedback(graded: Graded) -> str:
    work = graded.work
    _, _, waiting, total, out_of = graded.marks
    right = sum(map(bool, graded.right.values()))
    parts = [
        f"Feedback for {work.name or work.learner} ({work.learner})",
        f"Predictions right at the first try: {right} of {len(graded.right)}.\n"
        + (f"Still to be marked: {waiting}." if waiting else f"Total: {total} of {out_of}."),
    ]
    if undone := [e.name for e in graded.assignment.exercises if e.name not in work.answers]:
        parts.append(f"Not answered: {', '.join(undone)}.")
    parts += graded.reviews
    for item in graded.items:
        mark = "not marked yet" if item.mark is None else f"{item.mark} of {item.out_of}"
        lines = (f"--- {item.exercise}: {mark} ---", item.context, item.comment)
        parts.append("\n".join(filter(None, lines)))
    return printable(folded("\n\n".join(parts))) + "\n"


def most_missed(
    everyone: Sequence[Graded], assignment: Assignment
) -> list[tuple[str, int, int, int, int, int]]:
    """Exercise, episode, then how many were wrong, right, gave no answer, and took a hint."""
    rows = []
    for exercise in automatic(assignment):
        verdicts = [graded.right.get(exercise.name) for graded in everyone]
        hinted = sum(bool(graded.work.hints.get(exercise.name)) for graded in everyone)
        wrong, right, blank = (verdicts.count(verdict) for verdict in (False, True, None))
        rows.append((exercise.name, exercise.episode, wrong, right, blank, hinted))
    return sorted(rows, key=lambda row: -row[2])
