"""What `grade` leaves in its folder: the gradebook, the feedback, the roster and the pages."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ...plumbing.console import note, printable
from ...plumbing.errors import InputError
from ...plumbing.files import replacing
from ...plumbing.inputs import refuse_input
from ...plumbing.ledger import Ledger
from ...plumbing.spreadsheet import write_csv
from ..work import file_stem
from .class_page import work_page, write_class_page, write_work_page
from .classroom import Classroom
from .grading import Graded, feedback
from .learners import Learner
from .points import tidy
from .roster import Roster
from .spreadsheets import cell_at, read_own
from .upload import Upload

_ABOUT = ("learner", "name", "status", "reason", "file")
_TOTALS = ("predictions", "marked", "to_mark", "total", "out_of")
_MORE = ("code_reported", "hints", "days_late", "penalty")


def refuse_inputs(out: Path) -> None:
    """Before anything is written, rather than half way."""
    for name in ("gradebook", "marking", "missed", "roster-marked", "upload"):
        refuse_input(out / f"{name}.csv")


def write_results(
    out: Path, classroom: Classroom, roster: Roster | None, upload: Upload | None, unclear: str
) -> str:
    """Returns what there is to say about upload.csv. `unclear` is why there can be none."""
    texts = {}
    for learner, graded in classroom.counted.items():
        unread = learner.chosen.unread if learner.chosen else ()
        notes = [*classroom.regrades, *(f"Could not be read: {each}" for each in unread)]
        texts[learner] = feedback(graded, learner.title, notes)
    write_csv(out / "gradebook.csv", _gradebook(classroom))
    write_csv(out / "missed.csv", missed(classroom))
    if roster:
        _write_roster(out / "roster-marked.csv", roster, classroom)
    about_upload = (
        upload.write(out / "upload.csv", classroom.learners, texts) if upload else unclear
    )
    write_class_page(out / "class.html", classroom, about_upload)
    written = set()
    # The ledger stays outside feedback/, which is handed out.
    with Ledger(out) as ledger:
        for learner in classroom.learners:
            if learner in texts:
                path = out / "feedback" / f"feedback-{file_stem(learner.id)}.txt"
                with replacing(path, ledger=ledger, sync=False) as file:
                    file.write(texts[learner])
                written.add(path)
            if learner.graded and learner.chosen:
                write_work_page(out, learner, learner.graded, ledger)
                written.add(out / work_page(learner))
        earlier = {*out.glob("feedback/feedback-*.txt"), *out.glob("work/work-*.html")} - written
        _remove(earlier if upload else earlier | {*out.glob("upload.csv")}, ledger)
    return about_upload


def _remove(earlier: Collection[Path], ledger: Ledger) -> None:
    """What an earlier grading wrote would pass for this one's."""
    unknown = sorted(path for path in earlier if path not in ledger)
    if unknown:
        note(f"Left, though not from this grading: {len(unknown)}, such as {unknown[0]}.")
    for path in earlier:
        if path in ledger:
            ledger.remove(path)


def check_nobody_is_lost(out: Path, classroom: Classroom) -> None:
    """For a folder that has a gradebook, but not the hand-ins from which it was made."""
    sheet, top, at = read_own(out / "gradebook.csv", _ABOUT, needed=("learner", "status", "file"))
    now = {each.id for each in classroom.learners if each.files}
    files = {each.file for learner in classroom.learners for each in learner.files}
    for row in sheet.rows[top + 1 :]:
        learner, status, file = (cell_at(row, column).lstrip("'") for column in at.values())
        if status == "graded" and file and file not in files and learner not in now:
            raise InputError(
                f"{out} has marks for {learner}, whose work is not in this download. Grade the "
                "earlier download again and then this one, or give --fresh to keep only this one"
            )


def missed(classroom: Classroom) -> Iterator[Sequence[object]]:
    yield ("exercise", "episode", "wrong", "right", "unanswered", "hinted")
    for each in classroom.most_missed:
        counts = (each.count(False), each.count(True), each.count(None), each.hinted)
        yield (each.exercise.name, each.exercise.episode or "", *counts)


def _totals(graded: Graded) -> tuple[float | None, ...]:
    by_rule = sum(mark.points or 0 for mark in graded.automatic)
    by_hand, out_of = graded.earned - by_rule, graded.assignment.out_of
    return tidy(by_rule), tidy(by_hand), len(graded.waiting), graded.total, tidy(out_of)


def _gradebook(classroom: Classroom) -> Iterator[Sequence[object]]:
    """A row for each learner, and one for each file that was not graded."""
    names = [each.exercise.name for each in classroom.by_exercise if not each.exercise.by_hand]
    header = [*_ABOUT, *_TOTALS, *_MORE, "flags", *names]
    yield header
    for learner in classroom.learners:
        about = {
            "learner": learner.id,
            "name": learner.name,
            "flags": printable("; ".join(learner.flags)),
        }
        rows = [] if learner.status in ("broken", "duplicate") else [_row(learner)]
        for hand_in, why in learner.set_aside.items():
            rows.append({"status": hand_in.fault, "reason": printable(why), "file": hand_in.label})
        yield from ([*map((row | about).get, header)] for row in rows)


def _row(learner: Learner) -> dict[str, object]:
    """Where nothing was graded the marks are empty, since a zero is the instructor's decision."""
    file = learner.chosen and learner.chosen.label
    row: dict[str, object] = {"status": learner.status, "reason": learner.reason, "file": file}
    graded = learner.graded
    if graded:
        hints = sum(min(count, 99) for count in graded.work.hints.values())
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
    count = roster.write(path, ("status", *_TOTALS), marks)
    if count:
        note(f"Roster cells that would run as formulas, now behind an apostrophe: {count}.")
