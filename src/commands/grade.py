"""grade: from a school's download to a gradebook, feedback, a marking sheet and the upload."""

import argparse
import math
from collections import Counter
from pathlib import Path

from ..course.assignment_file import read_with_answers
from ..course.grade import gradescope
from ..course.grade.class_page import write_class_page
from ..course.grade.classroom import Classroom, check_assignment, grade_class
from ..course.grade.decisions import Decisions
from ..course.grade.hand_ins import read_hand_ins
from ..course.grade.marking_sheet import MarkingSheet
from ..course.grade.results import missed, write_results
from ..course.grade.roster import Roster
from ..course.grade.upload import Unsettled, Upload
from ..plumbing.console import note, say
from ..plumbing.errors import InputError
from ..plumbing.files import sole_writer, write_json
from ..report.table import Table, paragraph
from . import options

_LISTED = 10


def _points(text: str) -> float:
    try:
        points = float(text.replace(",", "."))
    except ValueError:
        points = math.nan
    if not 0 < points <= 100_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of points")
    return points


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("hand_ins", metavar="HAND-INS", type=Path, help="a zip from Canvas or Moodle, or a folder")
    add(
        "--roster",
        metavar="FILE",
        type=Path,
        help="the school's export or a class list, as CSV or .xlsx",
    )
    add(
        "--id-column", metavar="NAME", help="the roster's column of ids (default: found by its ids)"
    )
    add(
        "--column",
        metavar="NAME",
        help="the roster's assignment that takes the marks, if it has several",
    )
    add(
        "--points",
        metavar="N",
        type=_points,
        help="what that is out of, if the roster does not say",
    )
    add(
        "--gradescope",
        action="store_true",
        help="grade one submission, and write only results.json",
    )
    options.add(parser, "assignment", "encoding", "out")


def main(args: argparse.Namespace) -> int:
    for option in ("id-column", "column", "points"):
        if getattr(args, option.replace("-", "_")) and not args.roster:
            raise InputError(f"--{option} is about the roster: give --roster too")
    assignment = read_with_answers(args.assignment)
    if args.gradescope:
        if args.roster:
            raise InputError("--gradescope grades one submission, and takes no --roster")
        write_json(args.out / "results.json", gradescope.results(args.hand_ins, assignment))
        say(f"Saved {args.out / 'results.json'}")
        return 0
    out = args.out / "grades"
    passed_over = [out, args.out / "assignment", *filter(None, [args.roster, args.assignment])]
    hand_ins = read_hand_ins(args.hand_ins, assignment, passed_over)
    if not hand_ins and not args.roster:
        raise InputError(f"{args.hand_ins} has no files in it")
    check_assignment(hand_ins, assignment)
    roster = upload = unsettled = None
    if args.roster:
        typed = {each.typed_id for each in hand_ins} - {""}
        roster = Roster(args.roster, typed, args.id_column, args.encoding)
        try:
            if roster.layout.system or args.column or args.points:
                upload = Upload(roster, assignment.title, args.column, args.points)
        except Unsettled as error:
            unsettled = f"upload.csv was not written: {error}"
    with sole_writer(out):
        sheet = MarkingSheet(out / "marking.csv", assignment)
        decisions = Decisions(out / "decisions.csv", assignment, roster)
        classroom = grade_class(hand_ins, assignment, roster, upload, decisions, sheet.entered)
        sheet.write(classroom.learners)
        decisions.create()
        about_upload = write_results(out, classroom, roster, upload)
        write_class_page(out / "class.html", classroom, unsettled or about_upload)
    _report(out, classroom)
    if unsettled:
        raise InputError(unsettled)
    if upload:
        say(paragraph(about_upload))
    elif roster:
        say(f"roster-marked.csv is the roster with marks, matched on {roster.id_column!r}.")
    return 0


def _report(out: Path, classroom: Classroom) -> None:
    counts = Counter({"graded": 0})
    counts.update(each.status for each in classroom.learners)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".")
    rows = []
    # Those who are only missing come last: there is least to say about them.
    for each in sorted(classroom.learners, key=lambda each: (not each.flags, not each.files)):
        flags = [] if each.is_checked else each.flags
        is_stranger = each.status == "graded" and not each.person and each.remarks
        if flags or is_stranger or each.status not in ("graded", "excused"):
            why = "; ".join(filter(None, [*flags, each.reason]))
            rows.append([each.id or each.files[0].file, each.status, why])
    if rows:
        say(f"\n{Table(['learner', 'status', 'to look into'], rows[:_LISTED], 3).terminal()}")
        if rows[_LISTED:]:
            say(f"... and {len(rows) - _LISTED} more")
    header, *by_exercise = ([*map(str, row)] for row in missed(classroom))
    if worst := [row for row in by_exercise[:3] if row[2] != "0"]:
        say(f"\nMissed most:\n{Table(header, worst).terminal()}")
    for notice in classroom.notices:
        note(paragraph(notice))
    say(f"\nThe results are in {out}. Open class.html first.")
    if waiting := classroom.left_to_mark().total():
        say(f"Answers to mark: {waiting}. Fill in marking.csv, then grade again for the totals.")
