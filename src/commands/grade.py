"""grade: from a school's download to a gradebook, feedback, a marking sheet and the upload."""

import argparse
from collections import Counter
from pathlib import Path

from ..course.assignment import Assignment
from ..course.assignment_file import read_with_answers
from ..course.grade import gradescope
from ..course.grade.classroom import Classroom, check_assignment, grade_class
from ..course.grade.decisions import Decisions
from ..course.grade.exports import points_of
from ..course.grade.hand_ins import HandIn, KeptHandIns, read_hand_ins
from ..course.grade.marking_sheet import MarkingSheet
from ..course.grade.results import check_nobody_is_lost, missed, refuse_inputs, write_results
from ..course.grade.roster import Roster
from ..course.grade.upload import UnclearColumn, Upload
from ..plumbing.console import note, say
from ..plumbing.errors import InputError
from ..plumbing.files import sole_writer, write_json
from ..report.table import Table, paragraph, plural
from . import options

_LISTED = 10


def _points(text: str) -> float:
    points = points_of(text.strip())
    if not points or points > 100_000:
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
    add(
        "--fresh",
        action="store_true",
        help="forget earlier downloads; your marks and decisions stay",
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
    given = read_hand_ins(args.hand_ins, assignment, passed_over)
    if not given and not args.roster:
        raise InputError(f"{args.hand_ins} has no files in it")
    check_assignment(given, assignment)
    with sole_writer(out):
        _grade(args, given, assignment, out)
    return 0


def _grade(
    args: argparse.Namespace, given: list[HandIn], assignment: Assignment, out: Path
) -> None:
    kept = out / "hand-ins.json"
    hand_ins = KeptHandIns(kept, given, assignment, args.fresh)
    roster, upload, unclear = None, None, ""
    if args.roster:
        typed = {each.typed_id for each in hand_ins.all} - {""}
        roster = Roster(args.roster, typed, args.id_column, args.encoding)
        try:
            if roster.layout.system or args.column or args.points:
                upload = Upload(roster, assignment.title, args.column, args.points)
        except UnclearColumn as error:
            unclear = f"upload.csv was not written: {error}"
    refuse_inputs(out)
    marking = MarkingSheet(out / "marking.csv", assignment)
    decisions = Decisions(out / "decisions.csv", assignment, roster)
    if hand_ins.earlier or marking.has_marks:
        decisions.check_assignment()
    classroom = grade_class(hand_ins.all, roster, upload, decisions, marking)
    if not kept.exists() and not args.fresh:
        check_nobody_is_lost(out, classroom)
    if hand_ins.earlier:
        count = plural(len(hand_ins.earlier), "file")
        classroom.notices.append(
            f"This adds to {count} from earlier downloads. --fresh forgets them."
        )
    hand_ins.save()
    marking.write()
    decisions.save()
    about_upload = write_results(out, classroom, roster, upload, unclear)
    _report(out, classroom, roster is not None)
    if unclear:
        raise InputError(unclear)
    if upload:
        say(paragraph(about_upload))
    elif roster:
        say(f"roster-marked.csv is the roster with marks, matched on {roster.id_column!r}.")


def _report(out: Path, classroom: Classroom, has_roster: bool) -> None:
    counts = Counter({"graded": 0})
    counts.update(each.status for each in classroom.learners)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".")
    late = [each.id for each, graded in classroom.counted.items() if graded.days_late]
    if late:
        more = f" and {len(late) - _LISTED} more" if late[_LISTED:] else ""
        say(paragraph(f"Late: {', '.join(late[:_LISTED])}{more}."))
    rows = []
    # Those who are only missing come last: there is least to say about them.
    for each in sorted(classroom.learners, key=lambda each: (not each.flags, not each.files)):
        flags = [] if each.is_checked else each.flags
        is_stranger = has_roster and not each.person
        if flags or is_stranger or each.status not in ("graded", "excused"):
            why = "; ".join(flags) or each.reason
            rows.append([each.id or each.files[0].file, each.status, why])
    if rows:
        say(f"\n{Table(['learner', 'status', 'to look into'], rows[:_LISTED], 3).terminal()}")
        if rows[_LISTED:]:
            say(f"... and {len(rows) - _LISTED} more")
    header, *by_exercise = ([*map(str, row)] for row in missed(classroom))
    worst = [row for row in by_exercise[:3] if row[2] != "0"]
    if worst:
        say(f"\nMissed most:\n{Table(header, worst).terminal()}")
    for notice in classroom.notices:
        note(paragraph(notice))
    say(f"\nThe results are in {out}. Open class.html first.")
    if counts["held"]:
        say("A held mark goes out once you have decided about it in decisions.csv.")
    waiting = classroom.left_to_mark().total()
    if waiting:
        say(f"Answers to mark: {waiting}. Fill in marking.csv, then grade again for the totals.")
