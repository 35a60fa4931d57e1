"""What `grade` leaves in its folder: the gradebook, the feedback, the roster and the class page."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...plumbing.console import note
from ...plumbing.files import replacing
from ...plumbing.ledger import Ledger
from ...plumbing.spreadsheet import write_csv
from ..work import file_stem
from .classroom import Classroom
from .grading import Graded, feedback
from .learners import Learner
from .points import tidy
from .roster import Roster
from .upload import Upload

_ABOUT = ("learner", "name", "status", "reason", "file")
_TOTALS = ("predictions", "marked", "to_mark", "total", "out_of")
_MORE = ("code_reported", "hints", "days_late", "penalty")


def write_results(
    out: Path, classroom: Classroom, roster: Roster | None, upload: Upload | None
) -> str:
    """Returns what there is to say about upload.csv."""
    texts = {each: feedback(g, each.name, each.id) for each, g in classroom.counted.items()}
    write_csv(out / "gradebook.csv", _gradebook(classroom))
    write_csv(out / "missed.csv", missed(classroom))
    _write_feedback(out / "feedback", texts)
    if roster:
        _write_roster(out / "roster-marked.csv", roster, classroom)
    path = out / "upload.csv"
    if upload:
        return upload.write(path, classroom.learners, texts)
    # An earlier one would pass for this grading's.
    with Ledger(out) as ledger:
        if path in ledger:
            ledger.remove(path)
    return ""


def missed(classroom: Classroom) -> Iterator[Sequence[object]]:
    yield ("exercise", "episode", "wrong", "right", "unanswered", "hinted")
    for exercise, *counts, _ in classroom.most_missed:
        yield (exercise.name, exercise.episode or "", *counts)


def _totals(graded: Graded) -> tuple[float | None, ...]:
    by_rule = sum(mark.points or 0 for mark in graded.automatic)
    by_hand, out_of = graded.earned - by_rule, graded.assignment.out_of
    return tidy(by_rule), tidy(by_hand), len(graded.waiting), graded.total, tidy(out_of)


def _gradebook(classroom: Classroom) -> Iterator[Sequence[object]]:
    """A row for each learner, and one for each file that was not graded."""
    order = {each.name: at for at, each in enumerate(classroom.assignment.exercises)}
    names = [row.exercise.name for row in classroom.most_missed]
    names.sort(key=lambda name: order.get(name, len(order)))
    yield (header := [*_ABOUT, *_TOTALS, *_MORE, "flags", *names])
    for learner in classroom.learners:
        about = {"learner": learner.id, "name": learner.name, "flags": "; ".join(learner.flags)}
        rows = [] if learner.status in ("broken", "duplicate") else [_row(learner)]
        for hand_in, why in learner.set_aside.items():
            rows.append({"status": hand_in.fault, "reason": why, "file": hand_in.file})
        yield from ([*map((row | about).get, header)] for row in rows)


def _row(learner: Learner) -> dict[str, object]:
    """Where nothing was graded the marks are empty, since a zero is the instructor's decision."""
    file = learner.chosen and learner.chosen.file
    row: dict[str, object] = {"status": learner.status, "reason": learner.reason, "file": file}
    if graded := learner.graded:
        hints = sum(graded.work.hints.values())
        row |= zip(_TOTALS, _totals(graded), strict=True)
        row |= zip(
            _MORE, (graded.reported_code, hints, graded.days_late, graded.penalty), strict=True
        )
        row |= {m.exercise.name: int(m.is_right) for m in graded.marks if m.is_right is not None}
    return row


def _write_roster(path: Path, roster: Roster, classroom: Classroom) -> None:
    totals = {learner: _totals(graded) for learner, graded in classroom.counted.items()}
    blank = [None] * len(_TOTALS)
    marks = {each.id: (each.status, *totals.get(each, blank)) for each in classroom.learners}
    if count := roster.write(path, ("status", *_TOTALS), marks):
        note(f"Roster cells that would run as formulas, now behind an apostrophe: {count}.")


def _write_feedback(folder: Path, texts: Mapping[Learner, str]) -> None:
    folder.mkdir(exist_ok=True)
    paths = {folder / f"feedback-{file_stem(each.id)}.txt": text for each, text in texts.items()}
    # The ledger stays outside the folder, which is handed out.
    with Ledger(folder.parent) as ledger:
        for path, text in paths.items():
            with replacing(path, ledger=ledger, sync=False) as file:
                file.write(text)
        others = sorted({*folder.glob("feedback-*.txt")} - paths.keys())
        if unknown := [path.name for path in others if path not in ledger]:
            note(
                f"Left in {folder}, though not from this grading: {len(unknown)}, "
                f"such as {unknown[0]}."
            )
        # Our earlier feedback would outlive a submission that has since been withdrawn.
        for path in others:
            if path in ledger:
                ledger.remove(path)
