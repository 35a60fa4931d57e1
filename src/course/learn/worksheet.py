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


class Worksheet(NamedTuple):
    """What is filled in, under an exercise's name or one of `_ABOUT`."""

    texts: dict[str, str]
    places: dict[str, str]
    format: int | None
    problems: list[str]  # The lines that could not be read, each with its place and why.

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
        text = course.text(exercise)
        if exercise.episode:
            text = f"Episode {exercise.episode}\n{text}"
        text = folded(f"{text}\n({form.how})" if form else text)
        comment = "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
        parts.append(comment if isinstance(exercise, Edit) else f"{comment}\n{exercise.name}: ")
    return "\n\n".join(parts) + "\n"


def parse_sheet(text: str, where: str, assignment: Assignment) -> Worksheet:
    """`exact: 1/4` gives the text `1/4` for `exact`. A line that is not read costs only itself."""
    entries: list[tuple[str, str, list[str]]] = []  # Each one's key, place and lines.
    problems = []
    current: list[str] | None = None
    work_format = None
    for number, line in enumerate(textwrap.dedent(text).split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        place = f"{where}, line {number}"
        try:
            key = _key(line, assignment, carries_on=current is not None)
        except InputError as error:
            problems.append(f"{place}: {error}")
            current = []  # What is indented below it belongs to no answer.
            continue
        if key:
            current = [re.split("[:=：]", line, maxsplit=1)[1].strip()]
            entries.append((key, place, current))
        elif current is not None:
            current.append(line.strip())
        if key == "format" and current:
            with located(place):
                work_format = _format(current[0])
            assignment = assignment.set_for(work_format)
    texts: dict[str, str] = {}
    places, disputed = {}, set()
    for key, place, lines in entries:
        typed = "\n".join(lines).strip()
        if typed and texts.setdefault(key, typed) != typed:
            problems.append(f"{place}: `{key}` has another answer above, so neither is taken")
            disputed.add(key)
        places[key] = place
    if "learner" in disputed:
        raise InputError(f"{places['learner']}: `learner` is given twice: keep one")
    texts = {key: typed for key, typed in texts.items() if key not in disputed}
    return Worksheet(texts, places, work_format, problems)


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
    if letters(name) in _ABOUT:
        return letters(name)
    return assignment.find(name).name


def take(course: Course, sheet: Worksheet) -> Iterator[str]:
    """Store the answers and check the files. Raises InputError last, for what was not read."""
    work, problems = course.work, list(sheet.problems)
    unread: set[str] = set()
    for exercise, typed in sheet.answers(course.assignment).items():
        try:
            stored = course.check(exercise, typed)
        except InputError as error:
            problems.append(f"{sheet.places[exercise.name]}: {error}")
            unread.add(exercise.name)
            continue
        if stored == work.answers.get(exercise.name):
            continue
        if exercise.needs in unread or course.obstacle(exercise):
            unread.add(exercise.name)
            told = "Not stored yet: the earlier steps come first."
        else:
            told = course.answer(exercise, typed)
        yield f"--- {exercise.name} ---\n{folded(told)}\n"
    for edit in course.assignment.of_kind(Edit):
        yield f"--- {edit.name}: {course.file(edit)} ---\n{course.check_file(edit)}\n"
    for each in course.exercises:
        if each.name == CONCLUSION and FORECAST in work.answers:
            yield f"--- the experiment ---\n{course.obstacle(each) or each.context(work)}"
    if problems:
        listed = "\n".join(problems)
        raise InputError(
            f"these lines could not be read. The other answers are stored, so mend these and "
            f"give the file again:\n{listed}"
        )
