"""learn: the exercises, at a terminal or from a worksheet, resuming where the learner stopped."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from ..course.assignment import Assignment
from ..course.learn import dialogue, worksheet
from ..course.learn.course import ABOUT_THE_ID, Course, chosen_assignment, enrolled, saved_work
from ..course.wording import folded
from ..course.work import MAX_BYTES, Work, checked_id
from ..lab.progress_files import ProgressFiles
from ..lab.read_episode import read_episode
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..plumbing.files import replacing
from ..plumbing.parsing import read_text
from ..report.table import Table
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--id", help="your id, as your instructor knows it; asked for once")
    parser.add_argument("--name", help="your name, for the gradebook")
    options.add(parser, "assignment", "out")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "exercise", nargs="?", metavar="EXERCISE", help="do only this one, by name or number"
    )
    action.add_argument(
        "--read", type=int, metavar="N", help="print episode N, stopping at each prediction"
    )
    action.add_argument("--list", action="store_true", help="list the exercises and what is done")
    action.add_argument("--hint", metavar="EXERCISE", help="print an exercise's next hint")
    action.add_argument("--worksheet", action="store_true", help="write the questions to a file")
    action.add_argument("--answers", metavar="FILE", type=Path, help="take a filled-in worksheet")


def main(args: argparse.Namespace) -> int:
    folder = args.out / "course"
    assignment = chosen_assignment(folder, args.assignment)
    filled = read_text(args.answers, MAX_BYTES) if args.answers else ""
    sheet = worksheet.parse_sheet(filled, str(args.answers), assignment)
    if args.list:
        return _list(folder, assignment)
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` the arrow keys.
    if args.read is not None:
        with suppress(dialogue.Stop):
            read_episode(args.read, ProgressFiles(folder, assignment))
        return 0
    course = _open(args, folder, assignment, sheet)
    if args.hint:
        say(folded(course.hint(course.assignment.find(args.hint))))
        return 0
    if args.worksheet:
        return _write_worksheet(course)
    chosen = [course.assignment.find(args.exercise)] if args.exercise else course.remaining()
    if args.answers:
        for result in worksheet.take(course, sheet):
            say(result)
    elif chosen:
        with suppress(dialogue.Stop):
            dialogue.converse(course, chosen)
    say(f"\n{course.standing()}")
    if any(not each.optional for each in course.remaining()):
        say("Run `learn` again to carry on; `learn --list` shows what is left.")
    say(f"{assignment.deadline} The file to hand in is {course.submission}".lstrip())
    return 0


def _open(
    args: argparse.Namespace, folder: Path, assignment: Assignment, sheet: worksheet.Worksheet
) -> Course:
    ids = {
        checked_id(typed) for typed in (args.id, sheet.texts.get("learner")) if typed is not None
    }
    if len(ids) > 1:
        raise InputError(f"{args.answers} is for another learner than --id names")
    work = Work(ids.pop()) if ids else saved_work(folder) or _ask_who(args.name)
    name = args.name or sheet.texts.get("name") or work.name
    return enrolled(folder, assignment, work.learner, name, sheet.format)


def _ask_who(name: str | None) -> Work:
    say(folded(ABOUT_THE_ID))
    try:
        typed = ""
        while not typed:
            typed = dialogue.read_line("Id: ")
        return Work(checked_id(typed), name or dialogue.read_line("Name (optional): "))
    except dialogue.Stop:
        raise InputError(
            "no id was given. With no terminal, start with `learn --id ID --worksheet`"
        ) from None


def _write_worksheet(course: Course) -> int:
    path = course.folder / "worksheet.txt"
    if path.exists():
        raise InputError(f"{path} may hold your answers: move it away to get a new one")
    with replacing(path) as file:
        file.write(worksheet.blank(course))
    say(f"Fill in {path}, then run `learn --answers` with that file.")
    return 0


def _list(folder: Path, assignment: Assignment) -> int:
    course = Course(saved_work(folder) or Work(""), folder, assignment)
    rows = [
        [str(number), each.name, each.title, str(each.episode or ""), course.state(each)]
        for number, each in enumerate(course.exercises, start=1)
    ]
    say(Table(["", "exercise", "title", "episode", "state"], rows, 5).terminal())
    say(f"\n{course.standing()}")
    return 0
