"""The course with no terminal: questions written to a text file, and answers read back from it."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...plumbing.errors import InputError
from ...plumbing.parsing import letters, read_text
from .. import experiment
from ..assignment import Assignment
from ..kinds import Edit, Exercise
from ..wording import folded
from ..work import MAX_BYTES, WORK_FORMAT, Work
from .course import Course

_ENTRY = re.compile(r"([\w -]+?)\s*[:=：](.*)")
_ABOUT = ("format", "learner", "name", "assignment")


class Entry(NamedTuple):
    line: int
    text: str


def blank(course: Course) -> str:
    work = course.work
    parts = [
        "# Write each answer after its colon. Indent a line to carry an answer on.\n"
        "# Leave an answer empty to do it later. Only a prediction's first answer counts.\n"
        f"format: {work.format}\nlearner: {work.learner}\nname: {work.name}"
        + f"\nassignment: {work.assignment}"
        * bool(work.assignment)
    ]
    for exercise in course.remaining():
        form = exercise.form(work)
        text = f"Episode {exercise.episode}\n" * bool(exercise.episode) + course.text(exercise)
        text = folded(f"{text}\n({form.how})" if form else text)
        comment = "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
        parts.append(comment if isinstance(exercise, Edit) else f"{comment}\n{exercise.name}: ")
    return "\n\n".join(parts) + "\n"


def read_sheet(path: Path, assignment: Assignment) -> dict[str, Entry]:
    return parse_sheet(read_text(path, MAX_BYTES), str(path), assignment)


def parse_sheet(text: str, where: str, assignment: Assignment) -> dict[str, Entry]:
    """What is filled in, under an exercise's name or one of `_ABOUT`."""
    lines: dict[str, tuple[int, list[str]]] = {}
    current: list[str] | None = None
    for number, line in enumerate(textwrap.dedent(text).split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            if key := _key(line, assignment, carries_on=current is not None):
                if key in lines:
                    raise InputError(f"`{key}` is also answered on line {lines[key][0]}")
                lines[key] = (number, current := [re.split("[:=：]", line, maxsplit=1)[1].strip()])
            elif current is not None:
                current.append(line.strip())
            if key == "format" and current:
                assignment = assignment.set_for(Work("", format=_format(current[0])))
        except InputError as error:
            raise InputError(f"{where}, line {number}: {error}") from None
    entries = {key: Entry(at, "\n".join(parts).strip()) for key, (at, parts) in lines.items()}
    return {key: entry for key, entry in entries.items() if entry.text}


def _format(typed: str) -> int:
    if typed not in map(str, range(1, WORK_FORMAT + 1)):
        raise InputError("this is another version's worksheet, and its questions may differ")
    return int(typed)


def _key(line: str, assignment: Assignment, carries_on: bool) -> str | None:
    """The name that `line` starts with. None for an indented line that carries an answer on."""
    found = _ENTRY.match(line.strip()[:200])
    name = found[1] if found else ""
    if (
        line[0].isspace()
        and carries_on
        and name not in {each.name for each in assignment.exercises}
    ):
        return None
    if not found:
        raise InputError("write `exercise: answer`, or indent the line to carry an answer on")
    return letters(name) if letters(name) in _ABOUT else assignment.find(name).name


def take(course: Course, path: Path, sheet: dict[str, Entry]) -> Iterator[str]:
    """Store the answers and check the files. One unreadable answer stores nothing."""
    given = [each for each in course.exercises if each.name in sheet and not isinstance(each, Edit)]
    for exercise in given:
        try:
            course.check(exercise, sheet[exercise.name].text)
        except InputError as error:
            where = f"{path}, line {sheet[exercise.name].line}"
            raise InputError(f"{where}: {error}. No answer was stored") from None
    for exercise in given:
        if result := _take_one(course, exercise, sheet[exercise.name].text):
            yield f"--- {exercise.name} ---\n{result}\n"
    for exercise in (each for each in course.exercises if isinstance(each, Edit)):
        file = course.file(exercise)
        yield f"--- {exercise.name}: {file} ---\n{course.check_file(exercise)}\n"
    conclusion = next((e for e in course.exercises if e.name == experiment.CONCLUSION), None)
    if conclusion and experiment.FORECAST in course.work.answers:
        state = course.obstacle(conclusion) or experiment.account(course.work)
        yield f"--- the experiment ---\n{state}"


def _take_one(course: Course, exercise: Exercise, typed: str) -> str | None:
    if course.check(exercise, typed) == course.work.answers.get(exercise.name):
        return None
    if course.obstacle(exercise):
        return "Not stored yet: the experiment's earlier steps come first."
    return folded(course.answer(exercise, typed))
