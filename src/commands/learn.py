"""learn: the exercises, at a terminal or from a worksheet, resuming where the learner stopped."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from ..console import printable, say
from ..course import dialogue, worksheet
from ..course.course import Course, saved_work
from ..course.syllabus import exercises, find
from ..course.wording import folded
from ..course.work import MAX_NAME, Work, checked_id
from ..errors import InputError
from ..files import replacing, sole_writer
from ..report.table import Table
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--id", help="your id, as your instructor knows it; asked for once")
    parser.add_argument("--name", help="your name, for the gradebook")
    options.add(parser, "out")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "exercise", nargs="?", metavar="EXERCISE", help="do only this one, by name or number"
    )
    action.add_argument("--list", action="store_true", help="list the exercises and what is done")
    action.add_argument("--hint", metavar="EXERCISE", help="print an exercise's next hint")
    action.add_argument("--worksheet", action="store_true", help="write the questions to a file")
    action.add_argument("--answers", metavar="FILE", type=Path, help="take a filled-in worksheet")


def main(args: argparse.Namespace) -> int:
    folder = args.out / "course"
    sheet = worksheet.read_sheet(args.answers) if args.answers else {}
    only = [find(args.exercise)] if args.exercise else []
    if args.list:
        return _list(folder)
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` the arrow keys.
    with sole_writer(folder):
        course = _open(args, folder, {key: entry.text for key, entry in sheet.items()})
        if args.hint:
            say(folded(course.hint(find(args.hint))))
            return 0
        if args.worksheet:
            return _write_worksheet(course)
        if args.answers:
            for result in worksheet.take(course, args.answers, sheet):
                say(result)
        elif chosen := only or course.remaining():
            with suppress(dialogue.Stop):
                dialogue.converse(course, chosen)
        say(f"\n{course.standing()}")
        if course.remaining():
            say("Run `learn` again to carry on; `learn --list` shows what is left.")
        say(f"The file to hand in is {course.submission}")
    return 0


def _open(args: argparse.Namespace, folder: Path, sheet: dict[str, str]) -> Course:
    ids = [checked_id(typed) for typed in (args.id, sheet.get("learner")) if typed is not None]
    if not (work := saved_work(folder, ids[0] if ids else None)):
        new = Work(ids[0]) if ids else _enrol(args.name)
        work = saved_work(folder, new.learner) or new
    if other := next((each for each in ids if each != work.learner), None):
        raise InputError(
            f"the work in {folder} is for {work.learner!r}, and {other!r} gets other questions: "
            "give each learner an --out of their own"
        )
    work.name = printable(args.name or sheet.get("name") or work.name)[:MAX_NAME]
    course = Course(work, folder)
    course.save()
    return course


def _enrol(name: str | None) -> Work:
    say("Your id chooses your questions. In a class, type the one that your instructor asks for.")
    try:
        while not (typed := dialogue.read_line("Id: ")):
            say("On your own, any word will do.")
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


def _list(folder: Path) -> int:
    course = Course(saved_work(folder) or Work(""), folder)
    rows = [
        [str(number), each.name, str(each.episode), each.kind, "done" * course.is_done(each)]
        for number, each in enumerate(exercises(), start=1)
    ]
    say(Table(["", "exercise", "episode", "kind", "state"], rows, 5).terminal())
    say(f"\n{course.standing()}")
    return 0
