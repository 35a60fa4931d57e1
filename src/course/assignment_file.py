"""An instructor's assignment, as a TOML file. lesson/INSTRUCTORS.md describes its keys."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..plumbing.console import printable
from ..plumbing.errors import InputError, located
from ..plumbing.parsing import Kind, check_keys, letters, read_text, shown, suggestion
from .assignment import WORK_FORMATS, Assignment, LateRule, whole_course
from .experiment import Step
from .fixed_questions import (
    FixedQuestion,
    MultipleChoice,
    NumberQuestion,
    SeveralChoices,
    TextQuestion,
)
from .kinds import Exercise, Written, episode_page
from .numbers import read_number
from .syllabus import catalogue, exercises
from .work import MAX_ANSWER, MAX_BYTES, MAX_NAME, WORK_FORMAT

ASSIGNMENT_FORMAT = 2  # Format 1 has only written questions, and those with one right choice.
MAX_MARKS = 1000
MAX_QUESTIONS = 100

_SECRETS = ("answer", "why", "rubric", "tolerance")  # Left out of the learners' copy.
# Each kind of question, and the keys that only some kinds have.
_KINDS: dict[str, tuple[type[Exercise], tuple[str, ...]]] = {
    Written.kind: (Written, ("rubric",)),
    MultipleChoice.kind: (MultipleChoice, ("choices", "answer", "why", "rubric")),
    SeveralChoices.kind: (SeveralChoices, ("choices", "answer", "why", "rubric")),
    NumberQuestion.kind: (NumberQuestion, ("answer", "why", "tolerance", "rubric")),
    TextQuestion.kind: (TextQuestion, ("answer", "why", "rubric")),
}
# A question's name becomes a key of the worksheet, a column of the gradebook, and a decision.
_RESERVED = """format learner name assignment status reason file predictions marked to_mark total
    out_of code_reported hints days_late penalty flags id mark late extension excused checked"""


def _is_text(value: Any, longest: int = MAX_ANSWER) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= longest


def _is_answer(value: Any) -> bool:
    return _is_text(value) or type(value) in (int, float)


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
    "kind": (lambda value: value in list(_KINDS), f"one of {', '.join(_KINDS)}, in quotes"),
    "marks": _number(MAX_MARKS),
    "episode": (
        lambda value: type(value) is int and bool(episode_page(value)),
        "an episode's number",
    ),
    "hints": (_list_of(_is_text), "a list of texts in quotes"),
    "choices": (_list_of(_is_text, 2, 26), "a list of 2 to 26 texts in quotes"),
    "answer": (
        lambda value: _is_answer(value) or _list_of(_is_answer, 1)(value),
        "a number, text in quotes, or a list of them",
    ),
    "tolerance": _number(10**15),
    "why": _TEXT,
    "rubric": (
        lambda value: _is_text(value) or _list_of(_is_text, 1)(value),
        "text in quotes, or a list of texts",
    ),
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
    unkeyed = [each.name for each in assignment.of_kind(FixedQuestion) if not each.answer]
    if unkeyed:
        raise InputError(
            f"{path}: [questions.{unkeyed[0]}] has no `answer`. "
            "Add it, or give your own file in place of the learners' copy"
        )
    return assignment


def learners_copy(assignment: Assignment) -> str:
    """The file with no answers and no rubrics, and with no comments, which may hold either."""
    table = tomllib.loads(assignment.source)
    for name, question in table.get("questions", {}).items():
        kind = _kind_of(question)
        for key in _SECRETS:
            question.pop(key, None)
        if _kind_of(question) != kind:  # Only the answer showed it.
            table["questions"][name]["kind"] = kind
            table["format"] = ASSIGNMENT_FORMAT
    return "\n".join(_toml(table, "")) + "\n"


def _toml(table: dict[str, Any], path: str) -> Iterator[str]:
    inner = {key: value for key, value in table.items() if isinstance(value, dict)}
    for key, value in table.items():
        if key not in inner:
            text = str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False)
            yield f"{_key(key)} = " + text.replace("\x7f", r"\u007f")
    for key, value in inner.items():
        yield f"\n[{path}{_key(key)}]"
        yield from _toml(value, f"{path}{_key(key)}.")


def _key(name: str) -> str:
    return name if re.fullmatch(r"(?a)[\w-]+", name) else json.dumps(name, ensure_ascii=False)


def _assignment(table: dict[str, Any], source: str) -> Assignment:
    version = table.get("format")
    if type(version) is int and version > ASSIGNMENT_FORMAT:
        raise InputError(f"it has format {version}: upgrade extractlab to read it")
    for name, value in table.items():
        if name not in _KEYS and isinstance(value, dict) and "ask" in value:
            raise InputError(f"[{name}] looks like a question: write [questions.{name}]")
    check_keys(table, _KEYS, ["title"])
    late = table.get("late", {})
    with located("[late]"):
        check_keys(late, _LATE_KEYS, [], above=_KEYS)
    own = _own_questions(table.get("questions", {}))
    by_format = {}
    for work_format in WORK_FORMATS:
        # An instructor's question follows its episode's exercises, or else comes last.
        listed = [*_chosen(table, work_format), *own]
        by_format[work_format] = tuple(sorted(listed, key=lambda e: (not e.episode, e.episode)))
    due = table.get("due")
    if type(due) is date:
        due = datetime.combine(due, time(23, 59, 59))
    assignment = Assignment(by_format, table["title"].strip(), due, LateRule(**late), source)
    with located("[marks]"):
        assignment = _with_marks(assignment, table.get("marks", {}))
    if not assignment.out_of:
        raise InputError("nothing in it earns a mark: add `episodes`, `exercises` or a question")
    return assignment


def _chosen(table: dict[str, Any], work_format: int) -> list[Exercise]:
    """The course's exercises that the file sets for work in this format."""
    course = {each.name: each for each in catalogue()}
    episodes = sorted({each.episode for each in course.values()})
    unknown = [number for number in table.get("episodes", []) if number not in episodes]
    if unknown:
        raise InputError(f"`episodes`: there are exercises for {shown(episodes)}, not {unknown[0]}")
    names, left_out = _named(table, "exercises"), _named(table, "without")
    if "episodes" in table or "exercises" in table:
        names |= {name for name in course if course[name].episode in table.get("episodes", [])}
    else:
        # Assignments came with format 2, and have always held older work to its exercises.
        course = {each.name: each for each in exercises(max(work_format, 2))}
        names = set(course)
    names -= left_out
    for each in reversed(course.values()):
        if each.name in names and each.needs:
            if each.needs in left_out:
                raise InputError(f"`without`: `{each.name}` needs `{each.needs}`; leave out both")
            names.add(each.needs)
    return [each for name, each in course.items() if name in names]


def _named(table: dict[str, Any], key: str) -> set[str]:
    every = Assignment({WORK_FORMAT: catalogue()})
    with located(f"`{key}`"):
        return {every.find(name).name for name in table.get(key, [])}


def _own_questions(tables: dict[str, Any]) -> list[Exercise]:
    if len(tables) > MAX_QUESTIONS:
        raise InputError(f"it has over {MAX_QUESTIONS} questions")
    taken = {letters(each) for each in (*_RESERVED.split(), *(each.name for each in catalogue()))}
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


def _kind_of(table: dict[str, Any]) -> str:
    """The question's `kind`, or else what its `choices` and its `answer` show."""
    answer = table.get("answer")
    if "kind" in table:
        return str(table["kind"])
    if "choices" in table:
        return SeveralChoices.kind if isinstance(answer, list) else MultipleChoice.kind
    if answer is None:
        return Written.kind
    given = answer if isinstance(answer, list) else [answer]
    is_number = all(not isinstance(e, str) or read_number(e) is not None for e in given)
    return NumberQuestion.kind if is_number else TextQuestion.kind


def _texts(value: Any) -> list[str]:
    """`0.25` gives `["0.25"]`, and `["a", "b"]` stays as it is."""
    values = value if isinstance(value, list) else [value]
    return [_one_line(each) if _is_text(each) else f"{Decimal(str(each)):f}" for each in values]


def _own_question(name: str, table: dict[str, Any]) -> Exercise:
    check_keys(table, _QUESTION_KEYS, ["ask"], above=_KEYS)
    kind = _kind_of(table)
    question, own_keys = _KINDS[kind]
    if strays := table.keys() - {"ask", "kind", "marks", "episode", "hints", *own_keys}:
        raise InputError(f"a question of the kind `{kind}` has no `{min(strays)}`")
    fields = {key: value for key, value in table.items() if key not in ("kind", "answer")}
    fields["hints"] = tuple(table.get("hints", ()))
    if isinstance(table.get("rubric"), list):
        fields["rubric"] = "\n".join(table["rubric"])
    answers = _texts(table.get("answer", []))
    if "choices" in own_keys:
        check_keys(table, _QUESTION_KEYS, ["choices"])
        fields["choices"] = _checked_choices(_texts(table["choices"]), answers)
    if question is NumberQuestion and None in map(read_number, answers):
        raise InputError('`answer` must be a number, such as 12, 0.25 or "1/3"')
    if question is SeveralChoices and len("\n".join(fields["choices"])) > MAX_ANSWER:
        raise InputError(f"its `choices` have over {MAX_ANSWER:,} characters in all")
    if question is SeveralChoices and answers:
        answers = ["\n".join(sorted(set(answers)))]
    if answers:
        fields |= {"answer": answers[0], "also_right": tuple(answers[1:])}
    return question(name=name, **fields)


def _checked_choices(choices: list[str], answers: list[str]) -> tuple[str, ...]:
    if len(set(choices)) < len(choices):
        raise InputError("two of `choices` are the same")
    for answer in answers:
        if answer not in choices:
            hint = suggestion(answer, choices)
            raise InputError(f"`answer` must be the text of a choice; {hint}")
    return tuple(choices)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _with_marks(assignment: Assignment, marks: dict[str, Any]) -> Assignment:
    markable = [each for each in assignment.in_any_format.values() if not isinstance(each, Step)]
    kinds = {each.name: _number(MAX_MARKS) for each in markable}
    unmarked = [each.name for each in catalogue() if each.name in marks.keys() - kinds.keys()]
    if unmarked:
        raise InputError(f"`{unmarked[0]}` is not among this assignment's marked exercises")
    check_keys(marks, kinds, [], above=_KEYS)
    for name in marks:
        assignment = assignment.changed(name, lambda each: replace(each, marks=marks[each.name]))
    return assignment
