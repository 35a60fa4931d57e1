"""grade: a folder of submissions to a gradebook, feedback and a marking sheet."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..console import note, say
from ..course.assignment_file import read_with_answers
from ..course.grade import gradebook
from ..course.grade.grading import Graded, feedback, grade, most_missed
from ..course.grade.marking_sheet import MarkingSheet
from ..course.grade.roster import Roster
from ..course.grade.submissions import Submission, read_folder
from ..course.work import file_stem
from ..errors import InputError
from ..files import replacing, sole_writer
from ..ledger import Ledger
from ..report.table import Table
from ..spreadsheet import write_csv
from . import options

_MISSED = ("exercise", "episode", "wrong", "right", "unanswered", "hinted")
_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="the files handed in")
    parser.add_argument("--roster", metavar="FILE", type=Path, help="a class list, as CSV or .xlsx")
    parser.add_argument(
        "--id-column", metavar="NAME", help="the roster's column of ids (default: found by its ids)"
    )
    options.add(parser, "assignment", "encoding", "out")


def main(args: argparse.Namespace) -> int:
    if args.id_column and not args.roster:
        raise InputError("--id-column names a column of the roster: give --roster too")
    assignment = read_with_answers(args.assignment)
    out = args.out / "grades"
    submissions = read_folder(args.folder, [out, *filter(None, [args.roster, args.assignment])])
    if not submissions and not args.roster:
        raise InputError(f"{args.folder} has no files in it")
    roster = None
    if args.roster:
        submitted = {s.learner for s in submissions} - {""}
        roster = Roster(args.roster, submitted, args.id_column, args.encoding)
        submissions = gradebook.against_roster(submissions, roster.learners())
    with sole_writer(out):
        sheet = MarkingSheet(out / "marking.csv", assignment)
        graded = {
            each.learner: grade(each.work, assignment, sheet.entered)
            for each in submissions
            if each.work
        }
        items = [item for result in graded.values() for item in result.items]
        missed = most_missed(list(graded.values()), assignment)
        sheet.write(items)
        write_csv(out / "gradebook.csv", gradebook.gradebook(submissions, graded, assignment))
        write_csv(out / "missed.csv", [_MISSED, *missed])
        _write_feedback(out / "feedback", graded)
        if roster:
            marks = gradebook.roster_marks(submissions, graded)
            if count := roster.write(out / "roster-marked.csv", gradebook.ROSTER_COLUMNS, marks):
                note(f"Roster cells that would run as formulas, now behind an apostrophe: {count}.")
    _report(submissions)
    if worst := [[str(value) for value in row] for row in missed[:5] if row[2]]:
        say(f"\nMissed most:\n{Table(_MISSED, worst).terminal()}")
    say(f"\nIn {out}: gradebook.csv, marking.csv, missed.csv and feedback/.")
    if roster:
        say(f"roster-marked.csv is the roster with marks, matched on {roster.id_column!r}.")
    if waiting := sum(item.mark is None for item in items):
        say(f"Answers to mark: {waiting}. Fill in marking.csv, then grade again for the totals.")
    return 0


def _write_feedback(folder: Path, graded: Mapping[str, Graded]) -> None:
    folder.mkdir(exist_ok=True)
    paths = {folder / f"feedback-{file_stem(learner)}.txt": r for learner, r in graded.items()}
    # The ledger stays outside the folder, which is handed out.
    with Ledger(folder.parent) as ledger:
        for path, result in paths.items():
            with replacing(path, ledger=ledger) as file:
                file.write(feedback(result))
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


def _report(submissions: Sequence[Submission]) -> None:
    counts = Counter({"graded": 0})
    counts.update(each.status for each in submissions)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".")
    if flagged := [[s.learner, s.file, s.status, s.reason] for s in submissions if s.reason]:
        say(f"\n{Table(['learner', 'file', 'status', 'reason'], flagged[:_LISTED], 4).terminal()}")
        if flagged[_LISTED:]:
            say(f"... and {len(flagged) - _LISTED} more in the gradebook")
