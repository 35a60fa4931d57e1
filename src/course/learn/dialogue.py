"""The course at a terminal: one exercise after another, until the learner stops."""

from collections.abc import Sequence
from itertools import count

from ...plumbing.console import printable, say
from ...plumbing.errors import InputError
from ...plumbing.paths import INSTALLED, ROOT
from ..kinds import Edit, Exercise, Prediction
from ..wording import folded
from .course import ONE_TRY, Course


class Stop(Exception):
    """The learner has typed `quit`, or the input has ended."""


class _Skip(Exception):
    pass


def read_line(prompt: str) -> str:
    try:
        line = input(prompt)
    except EOFError:
        say()
        raise Stop from None
    except KeyboardInterrupt:
        say()  # What is printed next would otherwise follow the prompt.
        raise
    except UnicodeDecodeError:
        raise InputError("that line is not UTF-8 text, and was not stored") from None
    return printable(line.expandtabs()).strip()


def converse(course: Course, chosen: Sequence[Exercise]) -> None:
    say("At any prompt: `hint`, `skip` or `quit`. Each answer is saved as you give it.")
    episode = None
    for exercise in chosen:
        if exercise.page and exercise.episode != episode:
            episode = exercise.episode
            page = exercise.page if INSTALLED else exercise.page.relative_to(ROOT)
            say(f"\n=== Read {page} first, or run `learn --read {episode}` ===")
        title = f"{exercise.title} ({exercise.name})" if exercise.title else exercise.name
        say(f"\n--- {course.place(exercise)}: {title} ---\n")
        try:
            _take(course, exercise)
        except _Skip:
            say("Skipped. It comes back next time.")


def _take(course: Course, exercise: Exercise) -> None:
    obstacle = course.obstacle(exercise)
    if obstacle:
        say(obstacle)
        return
    if exercise.is_final(course.work):
        say(f"Your first answer stands: {course.work.answers[exercise.name]}")
        _practise(course, exercise)
        return
    say(folded(course.text(exercise)))
    if isinstance(exercise, Edit):
        _edit(course, exercise)
    elif exercise.form(course.work):
        _answer(course, exercise)
    else:
        _write(course, exercise)


def _ask(course: Course, exercise: Exercise, prompt: str = "> ") -> str:
    line = read_line(prompt)
    while line.lower() in ("hint", "help", "?"):
        say(folded(course.hint(exercise)))
        line = read_line(prompt)
    word = line.lower()
    if word == "skip":
        raise _Skip
    form = exercise.form(course.work)
    # In a long list of choices, q is one of them.
    if word in ("quit", "exit", "q") and not (form and word in form.choices):
        raise Stop
    return line


def _line(course: Course, exercise: Exercise) -> str:
    """Ask until what is typed is in the exercise's form."""
    form = exercise.form(course.work)
    if form:
        say(f"({form.how})")
    while True:
        try:
            typed = _ask(course, exercise)
            if typed:
                course.check(exercise, typed)
                return typed
        except InputError as error:
            say(f"Not counted: {error}.")


def _answer(course: Course, exercise: Exercise) -> None:
    if isinstance(exercise, ONE_TRY):
        say("One try: your first answer counts.")
    say(folded(course.answer(exercise, _line(course, exercise))))
    missed = not exercise.is_right(course.work)
    if isinstance(exercise, Prediction) and _pause(course, exercise, offer_more=missed):
        _practise(course, exercise)


def _pause(course: Course, exercise: Exercise, offer_more: bool = False) -> bool:
    """Leave the explanation on the screen. True if the learner wants more practice."""
    offer = ", or `again` for one like it" if offer_more else ""
    try:
        return _ask(course, exercise, f"\n[Enter to go on{offer}] ").lower() == "again"
    except _Skip:
        return False


def _practise(course: Course, exercise: Exercise) -> None:
    if not isinstance(exercise, Prediction):
        return
    for variation in count(1):
        question = exercise.question(course.work, variation)
        say(folded(f"\nPractice, which is not marked:\n\n{question.text}"))
        say(folded(question.explain(_line(course, exercise))))
        if not _pause(course, exercise, offer_more=True):
            return


def _write(course: Course, exercise: Exercise) -> None:
    known = course.work.answers.get(exercise.name)
    if known:
        say(f"\nYou wrote this, and `skip` keeps it:\n{known}\n")
    say("(a few sentences of your own; an empty line ends them)")
    lines: list[str] = []
    while True:
        try:
            line = _ask(course, exercise, "  " if lines else "> ")
            course.refresh()
            saved = course.work.answers.get(exercise.name)
            if line and saved != known:
                say(f"That line was not saved, because the lab has meanwhile saved this:\n{saved}")
                say("`skip` keeps that. To replace it, write your answer again.")
                known, lines = saved, []
            elif line:
                # Stored line by line, so that Ctrl-C in mid-paragraph loses nothing.
                reply = course.answer(exercise, "\n".join([*lines, line]))
                known = course.work.answers[exercise.name]
                lines.append(line)
            elif lines:
                break
        except InputError as error:
            say(f"That line was not counted: {error}.")
    say(reply)
    _pause(course, exercise)


def _edit(course: Course, exercise: Edit) -> None:
    while True:
        say(f"\n{course.check_file(exercise)}")
        if exercise.is_done(course.work):
            _pause(course, exercise)
            return
        _ask(course, exercise, "\n[save the file, then Enter to check it again] ")
