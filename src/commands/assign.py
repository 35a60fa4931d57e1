"""assign: check an assignment, and write the learners' copy and Gradescope's autograder."""

import argparse
import io
from pathlib import Path

from ..course.assignment_file import learners_copy, read_with_answers
from ..course.grade.gradescope import write_autograder
from ..course.grade.points import tidy
from ..plumbing.console import say
from ..plumbing.files import replacing
from ..report.table import Table
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        type=Path,
        help="the assignment (default: the whole course)",
    )
    options.add(parser, "out")


def main(args: argparse.Namespace) -> int:
    assignment, folder = read_with_answers(args.file), args.out / "assignment"
    rows = [
        [
            each.name,
            each.kind,
            "you" if each.by_hand else "grade",
            str(each.episode or ""),
            str(each.marks),
        ]
        for each in assignment.exercises
    ]
    say(Table(["exercise", "kind", "marked by", "episode", "marks"], rows, 3).terminal())
    say(f"\nOut of {tidy(assignment.out_of)}.")
    if assignment.source:
        path = folder / "assignment.toml"
        with replacing(path) as file:
            file.write(learners_copy(assignment))
        say(f"Give learners {path}, which has no answers and no rubrics in it.")
    bundle, path = io.BytesIO(), folder / "autograder.zip"
    write_autograder(bundle, assignment)
    # Latin-1 writes each character as the byte that it was read from.
    with replacing(path, encoding="latin-1") as file:
        file.write(bundle.getvalue().decode("latin-1"))
    say(f"For Gradescope, upload {path}, and keep it from learners.")
    return 0
