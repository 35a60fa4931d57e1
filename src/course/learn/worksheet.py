"""The course with no terminal: questions written to a text file, and answers read back from it."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ...plumbing.errors import InputError, located
from ...plumbing.parsing import letters
from ..assignment import Assignment
from ..experiment import CONCLUSION, FORECAST
from ..kinds import Edit, Exercise
from ..wording import folded
from ..work import WORK_FORMAT
from .course import Course

_ENTRY = re.compile(r"([\w -]+?)\s*[:=：](.*)")
_ABOUT = ("format", "learner", "name", "assignment")


class Sheet(NamedTuple):
    """What is filled in, under an exercise's name or one of `_ABOUT`."""

    texts: dict[str, str]
    places: dict[str, str]
    format: int | None

    def answers(self, assignment: Assignment) -> dict[Exercise, str]:
        """In the course's order. A file to edit is never answered here."""
        return {
            each: self.texts[each.name]
            for each in assignment.exercises
            if each.name in self.texts and not isinstance(each, Edit)
        }


def blank(course: Course) -> str:
    work = course.work
    title = f"\nassignment: {work.assignment}" if work.assignment else ""
    parts = [
        "# Write each answer after its colon. Indent a line to carry an answer on.\n"
        "# Leave an answer empty to do it later. Only a prediction's first answer counts.\n"
        f"format: {work.format}\nlearner: {work.learner}\nname: {work.name}{title}"
    ]
    for exercise in course.remaining():
        form = exercise.form(work)
        text = f"Episode {exercise.episode}\n" * bool(exercise.episode) + course.text(exercise)
        text = folded(f"{text}\n({form.how})" if form else text)
        comment = "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
        parts.append(comment if isinstance(exercise, Edit) else f"{comment}\n{exercise.name}: ")
    return "\n\n".join(parts) + "\n"


def parse_sheet(text: str, where: str, assignment: Assignment) -> Sheet:
    lines: dict[str, tuple[int, list[str]]] = {}
    current: list[str] | None = None
    work_format = None
    for number, line in enumerate(textwrap.dedent(text).split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        with located(f"{where}, line {number}"):
            if key := _key(line, assignment, carries_on=current is not None):
                if key in lines:
                    raise InputError(f"`{key}` is also answered on line {lines[key][0]}")
                lines[key] = (number, current := [re.split("[:=：]", line, maxsplit=1)[1].strip()])
            elif current is not None:
                current.append(line.strip())
            if key == "format" and current:
                work_format = _format(current[0])
                assignment = assignment.set_for(work_format)
    texts = {key: "\n".join(parts).strip() for key, (_, parts) in lines.items() if any(parts)}
    places = {key: f"{where}, line {number}" for key, (number, _) in lines.items()}
    return Sheet(texts, places, work_format)


def _format(typed: str) -> int:
    if typed not in map(str, range(1, WORK_FORMAT + 1)):
        raise InputError("this is another version's worksheet, and its questions may differ")
    return int(typed)


def _key(line: str, assignment: Assignment, carries_on: bool) -> str | None:
    """The name that `line` starts with. None for an indented line that carries an answer on."""
    found = _ENTRY.match(line.strip()[:200])
    name = found[1] if found else ""
    if line[0].isspace() and carries_on and all(e.name != name for e in assignment.exercises):
        return None
    if not found:
        raise InputError("write `exercise: answer`, or indent the line to carry an answer on")
    return letters(name) if letters(name) in _ABOUT else assignment.find(name).name


def take(course: Course, sheet: Sheet) -> Iterator[str]:
    """Store the answers and check the files. One unreadable answer stores nothing."""
    work, answers = course.work, sheet.answers(course.assignment)
    for exercise, typed in answers.items():
        try:
            course.check(exercise, typed)
        except InputError as error:
            place = sheet.places[exercise.name]
            raise InputError(f"{place}: {error}. No answer was stored") from None
    for exercise, typed in answers.items():
        if course.check(exercise, typed) != work.answers.get(exercise.name):
            wait = "Not stored yet: the experiment's earlier steps come first."
            told = wait if course.obstacle(exercise) else course.answer(exercise, typed)
            yield f"--- {exercise.name} ---\n{folded(told)}\n"
    for edit in course.assignment.of_kind(Edit):
        yield f"--- {edit.name}: {course.file(edit)} ---\n{course.check_file(edit)}\n"
    for each in course.exercises:
        if each.name == CONCLUSION and FORECAST in work.answers:
            yield f"--- the experiment ---\n{course.obstacle(each) or each.context(work)}"
