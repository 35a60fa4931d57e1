"""An instructor's assignment, as a TOML file. lesson/INSTRUCTORS.md describes its keys."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from ..plumbing.console import printable
from ..plumbing.errors import InputError, located
from ..plumbing.parsing import Kind, check_keys, letters, read_text, shown, suggestion
from .assignment import Assignment, LateRule, whole_course
from .experiment import Step
from .kinds import Choice, Exercise, Written, episode_page
from .syllabus import exercise_from, exercises
from .work import MAX_ANSWER, MAX_BYTES, MAX_NAME

ASSIGNMENT_FORMAT = 1
MAX_MARKS = 1000
MAX_QUESTIONS = 100

_SECRETS = ("answer", "why")
# A question's name becomes a key of the worksheet, a column of the gradebook, and a decision.
_RESERVED = """format learner name assignment status reason file predictions marked to_mark total
    out_of code_reported hints days_late penalty flags id mark late extension excused checked"""


def _is_text(value: Any, longest: int = MAX_ANSWER) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= longest


def _list_of(
    fits: Callable[[Any], bool], least: int = 0, most: int = 1000
) -> Callable[[Any], bool]:
    return lambda value: (
        isinstance(value, list) and least <= len(value) <= most and all(map(fits, value))
    )


def _number(most: int) -> Kind:
    return (
        lambda value: type(value) in (int, float) and 0 <= value <= most,
        f"a number from 0 to {most}",
    )


_TEXT: Kind = (_is_text, "text in quotes")
_NAMES: Kind = (_list_of(_is_text), 'a list of names such as ["wrapped", "why-valid"]')
_TABLE: Kind = (lambda value: isinstance(value, dict), "a [table]")
_KEYS: dict[str, Kind] = {
    "format": (lambda value: type(value) is int and value > 0, "a whole number"),
    "title": (
        lambda value: _is_text(value, MAX_NAME) and printable(value.replace("\n", "\r")) == value,
        f"one line of at most {MAX_NAME} characters, in quotes",
    ),
    "episodes": (_list_of(lambda value: type(value) is int), "a list of numbers such as [1, 3, 7]"),
    "exercises": _NAMES,
    "without": _NAMES,
    "due": (
        lambda value: isinstance(value, date),
        "a date with no quotes, as in 2027-03-01 17:00:00",
    ),
    "late": _TABLE,
    "marks": _TABLE,
    "questions": (_TABLE[0], "[questions.NAME] tables"),
}
_LATE_KEYS = {"percent": _number(100), "percent_per_day": _number(100)}
_QUESTION_KEYS: dict[str, Kind] = {
    "ask": _TEXT,
    "marks": _number(MAX_MARKS),
    "episode": (
        lambda value: type(value) is int and bool(episode_page(value)),
        "an episode's number",
    ),
    "hints": (_list_of(_is_text), "a list of texts in quotes"),
    "choices": (_list_of(_is_text, 2, 26), "a list of 2 to 26 texts in quotes"),
    "answer": (_is_text, "the text of the right choice, in quotes"),
    "why": _TEXT,
}


def read_assignment(path: Path | None) -> Assignment:
    """With no `path`, the whole course."""
    if path is None:
        return whole_course()
    source = read_text(path, MAX_BYTES)
    try:
        table = tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not an assignment in TOML: {error}") from None
    with located(str(path)):
        return _assignment(table, source)


def read_with_answers(path: Path | None) -> Assignment:
    """The instructor's own file, not the learners' copy."""
    assignment = read_assignment(path)
    if unkeyed := [each.name for each in assignment.of_kind(Choice) if not each.answer]:
        raise InputError(
            f"{path}: [questions.{unkeyed[0]}] has no `answer`. "
            "Add it, or give your own file in place of the learners' copy"
        )
    return assignment


def learners_copy(assignment: Assignment) -> str:
    """The file with no answers, and with no comments, which may hold a rubric."""
    return "\n".join(_toml(tomllib.loads(assignment.source), "")) + "\n"


def _toml(table: dict[str, Any], path: str) -> Iterator[str]:
    inner = {key: value for key, value in table.items() if isinstance(value, dict)}
    for key, value in table.items():
        if key not in inner and not (path.startswith("questions.") and key in _SECRETS):
            text = str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False)
            yield f"{_key(key)} = " + text.replace("\x7f", r"\u007f")
    for key, value in inner.items():
        yield f"\n[{path}{_key(key)}]"
        yield from _toml(value, f"{path}{_key(key)}.")


def _key(name: str) -> str:
    return name if re.fullmatch(r"(?a)[\w-]+", name) else json.dumps(name, ensure_ascii=False)


def _assignment(table: dict[str, Any], source: str) -> Assignment:
    if type(version := table.get("format")) is int and version > ASSIGNMENT_FORMAT:
        raise InputError(f"it has format {version}: upgrade extractlab to read it")
    for name, value in table.items():
        if name not in _KEYS and isinstance(value, dict) and "ask" in value:
            raise InputError(f"[{name}] looks like a question: write [questions.{name}]")
    check_keys(table, _KEYS, ["title"])
    with located("[late]"):
        check_keys(late := table.get("late", {}), _LATE_KEYS, [], above=_KEYS)
    own = _own_questions(table.get("questions", {}))
    # An instructor's question follows its episode's exercises, or else comes last.
    listed = sorted([*_chosen(table), *own], key=lambda each: (not each.episode, each.episode))
    with located("[marks]"):
        listed = _with_marks(listed, table.get("marks", {}))
    if not any(each.marks for each in listed):
        raise InputError("nothing in it earns a mark: add `episodes`, `exercises` or a question")
    due = table.get("due")
    if type(due) is date:
        due = datetime.combine(due, time(23, 59, 59))
    return Assignment(tuple(listed), table["title"].strip(), due, LateRule(**late), source)


def _chosen(table: dict[str, Any]) -> list[Exercise]:
    course = {each.name: each for each in exercises()}
    episodes = sorted({each.episode for each in course.values()})
    if unknown := [number for number in table.get("episodes", []) if number not in episodes]:
        raise InputError(f"`episodes`: there are exercises for {shown(episodes)}, not {unknown[0]}")

    def named(key: str) -> set[str]:
        with located(f"`{key}`"):
            return {whole_course().find(name).name for name in table.get(key, [])}

    wanted = table.get("episodes", [] if "exercises" in table else episodes)
    names = {name for name, each in course.items() if each.episode in wanted} | named("exercises")
    names -= (left_out := named("without"))
    for each in reversed(course.values()):
        if each.name in names and each.needs:
            if each.needs in left_out:
                raise InputError(f"`without`: `{each.name}` needs `{each.needs}`; leave out both")
            names.add(each.needs)
    return [each for name, each in course.items() if name in names]


def _own_questions(tables: dict[str, Any]) -> list[Exercise]:
    if len(tables) > MAX_QUESTIONS:
        raise InputError(f"it has over {MAX_QUESTIONS} questions")
    taken = {letters(each) for each in (*_RESERVED.split(), *(each.name for each in exercises()))}
    questions = []
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise InputError("each question is a table with a name, such as [questions.my-first]")
        with located(f"[questions.{name}]"):
            if not re.fullmatch(r"[^\W\d_][\w-]{0,39}", name):
                raise InputError("a name is a letter, then up to 39 letters, digits or hyphens")
            if letters(name) in taken:
                raise InputError("that name is taken: choose another")
            taken.add(letters(name))
            questions.append(_own_question(name, table))
    return questions


def _own_question(name: str, table: dict[str, Any]) -> Exercise:
    check_keys(table, _QUESTION_KEYS, ["ask"], above=_KEYS)
    if "choices" not in table:
        if secret := next((key for key in _SECRETS if key in table), None):
            raise InputError(f"`{secret}` goes with `choices`; a written question has none")
        return exercise_from(name, table | {"kind": Written.kind})
    choices = [_one_line(choice) for choice in table["choices"]]
    if len(set(choices)) < len(choices):
        raise InputError("two of `choices` are the same")
    if (answer := _one_line(table.get("answer", ""))) and answer not in choices:
        raise InputError(f"`answer` must be the text of a choice; {suggestion(answer, choices)}")
    return exercise_from(name, table | {"kind": Choice.kind, "choices": choices, "answer": answer})


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _with_marks(listed: list[Exercise], marks: dict[str, Any]) -> list[Exercise]:
    kinds = {each.name: _number(MAX_MARKS) for each in listed if not isinstance(each, Step)}
    if unmarked := [each.name for each in exercises() if each.name in marks.keys() - kinds.keys()]:
        raise InputError(f"`{unmarked[0]}` is not among this assignment's marked exercises")
    check_keys(marks, kinds, [], above=_KEYS)
    return [replace(each, marks=marks.get(each.name, each.marks)) for each in listed]
