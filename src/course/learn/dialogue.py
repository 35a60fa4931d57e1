"""The course at a terminal: one exercise after another, until the learner stops."""

from collections.abc import Callable, Sequence
from itertools import count

from ...plumbing.console import printable, say
from ...plumbing.errors import InputError
from ...plumbing.paths import INSTALLED, ROOT
from .. import experiment
from ..kinds import Edit, Exercise, Prediction, Written
from ..wording import folded
from .course import Course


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
        if exercise.episode != episode and (page := exercise.page):
            episode = exercise.episode
            page = page if INSTALLED else page.relative_to(ROOT)
            say(f"\n=== Episode {episode}: read {page} first, or run `learn --read {episode}` ===")
        number = course.exercises.index(exercise) + 1
        name = exercise.name + " (optional)" * exercise.optional
        say(f"\n--- {number} of {len(course.exercises)}: {name} ---\n")
        try:
            _take(course, exercise)
        except _Skip:
            say("Skipped. It comes back next time.")


def _take(course: Course, exercise: Exercise) -> None:
    if obstacle := course.obstacle(exercise):
        say(obstacle)
        return
    if exercise.name == experiment.CONCLUSION:
        say(f"{experiment.account(course.work)}\n")
    earlier = course.work.answers.get(exercise.name, "")
    if exercise.is_final(course.work):
        say(f"Your first answer stands: {earlier}")
        if isinstance(exercise, Prediction):
            _practise(course, exercise)
        return
    say(folded(course.text(exercise)))
    if isinstance(exercise, Edit):
        _edit(course, exercise)
    elif isinstance(exercise, Written):
        _write(course, exercise, earlier)
    else:
        _predict(course, exercise)


def _ask(course: Course, exercise: Exercise, prompt: str = "> ") -> str:
    actions: dict[str, type[Exception]] = {"skip": _Skip, "quit": Stop, "exit": Stop, "q": Stop}
    while (word := (line := read_line(prompt)).lower()) in ("hint", "help", "?"):
        say(folded(course.hint(exercise)))
    if word in actions:
        raise actions[word]
    return line


def _insist(course: Course, exercise: Exercise, read: Callable[[], str]) -> None:
    while True:
        try:
            if typed := read():
                say(folded(course.answer(exercise, typed)))
                return
        except InputError as error:
            say(f"Not counted: {error}.")


def _predict(course: Course, exercise: Exercise) -> None:
    if form := exercise.form(course.work):
        say(f"({form.how})")
    _insist(course, exercise, lambda: _ask(course, exercise))
    if isinstance(exercise, Prediction):
        one, another = (exercise.question(course.work, variation) for variation in (0, 1))
        missed = not exercise.is_right(course.work)
        if _pause(course, exercise, offer_more=missed and one.text != another.text):
            _practise(course, exercise)


def _pause(course: Course, exercise: Exercise, offer_more: bool = False) -> bool:
    """Leave the explanation on the screen. True if the learner wants more practice."""
    offer = ", or `again` for one like it" if offer_more else ""
    try:
        return _ask(course, exercise, f"\n[Enter to go on{offer}] ").lower() == "again"
    except _Skip:
        return False


def _practise(course: Course, exercise: Prediction) -> None:
    for variation in count(1):
        question = exercise.question(course.work, variation)
        say(folded(f"\nPractice, which is not marked:\n\n{question.text}"))
        while (
            question.form.read(typed := _ask(course, exercise, f"({question.form.how})\n> "))
            is None
        ):
            say("That is not an answer.")
        say(folded(question.explain(typed)))
        if not _pause(course, exercise, offer_more=True):
            return


def _write(course: Course, exercise: Exercise, earlier: str) -> None:
    if earlier:
        say(f"\nYou wrote this, and `skip` keeps it:\n{earlier}\n")
    say("(a few sentences of your own; an empty line ends them)")

    def paragraph() -> str:
        lines: list[str] = []
        while line := _ask(course, exercise, "  " if lines else "> "):
            # Stored line by line, so that Ctrl-C in mid-paragraph loses nothing.
            course.answer(exercise, "\n".join([*lines, line]))
            lines.append(line)
        return "\n".join(lines)

    _insist(course, exercise, paragraph)
    _pause(course, exercise)


def _edit(course: Course, exercise: Edit) -> None:
    while True:
        say(f"\n{course.check_file(exercise)}")
        if exercise.is_done(course.work):
            _pause(course, exercise)
            return
        _ask(course, exercise, "\n[save the file, then Enter to check it again] ")
