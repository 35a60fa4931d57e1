"""The course with no terminal: questions written to a text file, and answers read back from it."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..tasks.reading import letters, read_text
from . import experiment
from .course import Course
from .syllabus import CONCLUSION, FORECAST, Exercise, exercises, find, of_kind
from .wording import folded
from .work import MAX_BYTES, WORK_FORMAT

_ENTRY = re.compile(r"([\w -]+?)\s*[:=：](.*)")
_ABOUT = ("format", "learner", "name")


class Entry(NamedTuple):
    line: int
    text: str


def blank(course: Course) -> str:
    parts = [
        "# Write each answer after its colon. Indent a line to carry an answer on.\n"
        "# Leave an answer empty to do it later. Only a prediction's first answer counts.\n"
        f"format: {WORK_FORMAT}\nlearner: {course.work.learner}\nname: {course.work.name}"
    ]
    for exercise in course.remaining():
        form = course.form(exercise)
        text = f"Episode {exercise.episode}\n{course.text(exercise)}"
        text = folded(f"{text}\n({form.how})" if form else text)
        comment = "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
        parts.append(comment if exercise.kind == "code" else f"{comment}\n{exercise.name}: ")
    return "\n\n".join(parts) + "\n"


def read_sheet(path: Path) -> dict[str, Entry]:
    """What is filled in, under an exercise's name or one of format, learner and name."""
    lines: dict[str, tuple[int, list[str]]] = {}
    current: list[str] | None = None
    for number, line in enumerate(textwrap.dedent(read_text(path, MAX_BYTES)).split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            if key := _key(line, carries_on=current is not None):
                if key in lines:
                    raise InputError(f"`{key}` is also answered on line {lines[key][0]}")
                lines[key] = (number, current := [re.split("[:=：]", line, maxsplit=1)[1].strip()])
            elif current is not None:
                current.append(line.strip())
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    entries = {key: Entry(at, "\n".join(parts).strip()) for key, (at, parts) in lines.items()}
    if "format" in entries and entries["format"].text != str(WORK_FORMAT):
        raise InputError(f"{path} is another version's worksheet: its questions may differ")
    return {key: entry for key, entry in entries.items() if entry.text}


def _key(line: str, carries_on: bool) -> str | None:
    """The name that `line` starts with. None for an indented line that carries an answer on."""
    found = _ENTRY.match(line.strip()[:200])
    name = found[1] if found else ""
    if line[0].isspace() and carries_on and name not in {each.name for each in exercises()}:
        return None
    if not found:
        raise InputError("write `exercise: answer`, or indent the line to carry an answer on")
    return letters(name) if letters(name) in _ABOUT else find(name).name


def take(course: Course, path: Path, sheet: dict[str, Entry]) -> Iterator[str]:
    """Store the answers and check the code. One unreadable answer stores nothing."""
    given = [each for each in exercises() if each.name in sheet and each.kind != "code"]
    for exercise in given:
        try:
            course.check(exercise, sheet[exercise.name].text)
        except InputError as error:
            where = f"{path}, line {sheet[exercise.name].line}"
            raise InputError(f"{where}: {error}. No answer was stored") from None
    for exercise in given:
        if result := _take_one(course, exercise, sheet[exercise.name].text):
            yield f"--- {exercise.name} ---\n{result}\n"
    for exercise in of_kind("code"):
        file = course.code_file(exercise)
        yield f"--- {exercise.name}: {file} ---\n{course.check_code(exercise)}\n"
    if FORECAST in course.work.answers:
        state = course.obstacle(find(CONCLUSION)) or experiment.account(course.work)
        yield f"--- the experiment ---\n{state}"


def _take_one(course: Course, exercise: Exercise, typed: str) -> str | None:
    earlier = course.work.answers.get(exercise.name)
    if typed == earlier:
        return None
    if course.is_final(exercise):
        return f"Your first answer stands: {earlier}"
    if course.obstacle(exercise):
        return "Not stored yet: the experiment's earlier steps come first."
    return folded(course.answer(exercise, typed))
