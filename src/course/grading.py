"""One learner's marks and feedback, and what the class missed. Every answer is judged again."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..console import printable
from .marking import Item, items_of, tidy
from .questions import Question
from .syllabus import exercises, find, of_kind
from .wording import folded
from .work import Work

MARKS = ("predictions", "marked", "to_mark", "total", "out_of")


@dataclass(frozen=True)
class Graded:
    work: Work
    questions: dict[str, Question]
    right: dict[str, bool | None]  # None: not answered.
    items: list[Item]
    reported_code: int  # Tasks whose reported results are right. Nothing shows that code gave them.

    @property
    def marks(self) -> tuple[float | None, ...]:
        """In the order of MARKS. There is no total while anything waits for the instructor."""
        predictions = sum(map(bool, self.right.values()))
        marked = tidy(sum(item.mark or 0 for item in self.items))
        waiting = sum(item.mark is None for item in self.items)
        out_of = len(self.right) + sum(exercise.marks for exercise in exercises())
        return predictions, marked, waiting, None if waiting else tidy(predictions + marked), out_of


def grade(work: Work, entered: dict[str, Item]) -> Graded:
    questions = {each.name: each.question(work.learner) for each in of_kind("prediction")}
    right = {
        name: question.is_right(work.answers[name]) if name in work.answers else None
        for name, question in questions.items()
    }
    reported_code = sum(each.passes(work.learner, work.results) for each in of_kind("code"))
    return Graded(work, questions, right, items_of(work, entered), reported_code)


def feedback(graded: Graded) -> str:
    work = graded.work
    predictions, _, waiting, total, out_of = graded.marks
    parts = [
        f"Feedback for {work.name or work.learner} ({work.learner})",
        f"Predictions right at the first try: {predictions} of {len(graded.right)}.\n"
        + (f"Still to be marked: {waiting}." if waiting else f"Total: {total} of {out_of}."),
    ]
    if undone := [each.name for each in exercises() if each.name not in work.answers]:
        parts.append(f"Not answered: {', '.join(undone)}.")
    for name, question in graded.questions.items():
        if graded.right[name] is False:
            typed = work.answers[name]
            parts.append(
                f"--- {name} (see {find(name).page.name}) ---\n\n{question.text}\n"
                f"You answered: {typed}\n{question.explain(typed)}"
            )
    for item in graded.items:
        mark = "not marked yet" if item.mark is None else f"{item.mark} of {item.out_of}"
        lines = (f"--- {item.exercise}: {mark} ---", item.context, item.comment)
        parts.append("\n".join(filter(None, lines)))
    return printable(folded("\n\n".join(parts))) + "\n"


def most_missed(everyone: Sequence[Graded]) -> list[tuple[str, int, int, int, int, int]]:
    """Exercise, episode, then how many were wrong, right, gave no answer, and took a hint."""
    rows = []
    for exercise in of_kind("prediction"):
        verdicts = [graded.right[exercise.name] for graded in everyone]
        hinted = sum(bool(graded.work.hints.get(exercise.name)) for graded in everyone)
        wrong, right, blank = (verdicts.count(verdict) for verdict in (False, True, None))
        rows.append((exercise.name, exercise.episode, wrong, right, blank, hinted))
    return sorted(rows, key=lambda row: -row[2])
