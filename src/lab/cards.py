"""Each exercise as a form. `Course` decides what it asks and what an answer is worth."""

import hashlib
from collections.abc import Sequence
from itertools import groupby
from textwrap import dedent

from ..course.capstone import ChanceQuestion
from ..course.exercises.questions import Form
from ..course.experiment import Conclusion
from ..course.fixed_questions import MultipleChoice
from ..course.kinds import Edit, Exercise, Prediction
from ..course.learn.course import ABOUT_THE_ID, ONE_TRY, Course
from ..plumbing.errors import InputError
from ..report.page.markup import Content, el, with_code
from .episodes import episodes
from .forms import button, choice, hidden, line, result, text_box
from .markdown import inline, table, terminal_text

_STATES = {"wrong": "not right", "failing": "not passing yet"}
_NO_MODEL = (
    "To measure your own prompts, start the lab with `--model smollm2-135m` or `--endpoint URL`."
)


def prose(text: str) -> Content:
    """The course's plain text, in which an indented line is data and keeps its layout."""
    parts: list[Content] = []
    for paragraph in text.split("\n\n"):
        for is_data, lines in groupby(paragraph.splitlines(), lambda each: each.startswith(" ")):
            if is_data:
                parts.append(terminal_text(dedent("\n".join(lines))))
            else:
                parts += [el("p", with_code(each)) for each in lines if each]
    return parts


def enrolment() -> Content:
    return el(
        "form.card",
        el("h3", "Before the exercises"),
        el("p", ABOUT_THE_ID),
        line("id", "Id"),
        line("name", "Name (optional)"),
        el("div.controls", button("Start")),
        result(),
        action="enrol",
    )


def fingerprint(course: Course, exercise: Exercise) -> str:
    """All that a card shows. A form sends it back, so that nothing is done on a stale view."""
    work = course.work
    shown = [work.learner, exercise.text(work), work.answers.get(exercise.name)]
    if isinstance(exercise, Edit):
        shown.append(course.source(exercise))
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


def _state(state: str) -> Content:
    return el("span.state", _STATES.get(state, state))


def _form(course: Course, exercise: Exercise, state: str, action: str, *body: Content) -> Content:
    heading = el("h3", el("small", course.place(exercise)), exercise.title or exercise.name)
    return el(
        f"form.card.exercise.{state.replace(' ', '-')}",
        el("div.heading", heading, _state(state)),
        hidden(exercise=exercise.name, seen=fingerprint(course, exercise)),
        body,
        action=action,
        id=exercise.name,
    )


def card(
    course: Course, exercise: Exercise, has_model: bool, told: str = "", typed: str | None = None
) -> Content:
    """`told` is the reply to what was just sent, and `typed` is a text that was not saved."""
    try:
        body, buttons = _body(course, exercise, has_model, typed)
    except InputError as error:  # A file that cannot be read costs only its own card.
        return el("div.card", el("h3", exercise.title), el("p.error", str(error)), id=exercise.name)
    work = course.work
    more_hints = work.hints.get(exercise.name, 0) < len(exercise.hints)
    if buttons and more_hints and not exercise.is_done(work):
        buttons.append(button("Hint", "hint"))
    if not told and exercise.is_final(work) and not isinstance(exercise, Edit):
        told = exercise.reply(work)
    if not told and course.state(exercise) == "failing":
        told = "The hand-in holds a version that does not pass. Check it to see why."
    below = (result(prose(told)), hints(course, exercise), el("div.controls", buttons))
    return _form(course, exercise, course.state(exercise), "answer", body, below)


def hints(course: Course, exercise: Exercise) -> Content:
    shown = exercise.hints[: course.work.hints.get(exercise.name, 0)]
    return el("ol.hints", [el("li", with_code(each)) for each in shown], aria_label="Hints")


def _body(
    course: Course, exercise: Exercise, has_model: bool, typed: str | None
) -> tuple[Content, list[Content]]:
    """What the card shows, and its buttons."""
    work = course.work
    earlier = course.awaited(exercise)
    if earlier and not exercise.is_final(work):
        return el("p.quiet", f"This opens after “{earlier.title}”."), []
    runs = _run_buttons(course, exercise, has_model)
    if isinstance(exercise, Conclusion) and not work.rows:
        return el("p", "Now run the old wording and yours, each beside a control."), runs
    if isinstance(exercise, ChanceQuestion) and not (work.capstone or exercise.is_done(work)):
        return prose(
            "Now measure both prompts on your documents." if has_model else _NO_MODEL
        ), runs
    asked, saved = prose(exercise.text(work)), work.answers.get(exercise.name, "")
    if exercise.is_final(work):
        again = [_another(1)] if isinstance(exercise, Prediction) else []
        return (asked, terminal_text(saved) if isinstance(exercise, Edit) else _given(saved)), again
    if isinstance(exercise, Edit):
        return (asked, _editor(course, exercise, typed)), [button("Save and check")]
    form = exercise.form(work)
    if form is None:
        box = text_box("typed", "A few sentences of your own", typed or saved, 4, prose=True)
        return (asked, box), [button("Save"), *runs]
    entry = _entry(form, typed or saved)
    if isinstance(exercise, MultipleChoice):
        asked, entry = prose(exercise.ask), _entry(form, meanings=exercise.lettered(work))
    one_try = el("small", "One try: your first answer counts.")
    return (asked, entry, one_try if isinstance(exercise, ONE_TRY) else None), [
        button("Answer"),
        *runs,
    ]


def _run_buttons(course: Course, exercise: Exercise, has_model: bool) -> list[Content]:
    """For a step that needs a run: each run that would give it rows, or better rows."""
    offers = {}
    if isinstance(exercise, Conclusion):
        modes = [each for each in exercise.modes_left(course.work) if has_model or each == "rules"]
        offers = {each: f"Run both in mode {each}" for each in modes}
    elif isinstance(exercise, ChanceQuestion):
        run = course.work.capstone
        if has_model and (not run or run["recorded"]):
            offers["model"] = "Run both prompts"
        if not run:
            offers["recorded"] = "Use the recorded answers"
    return [button(words, "measure", name="how", value=how) for how, words in offers.items()]


def _editor(course: Course, exercise: Edit, typed: str | None) -> Content:
    source, path = course.source(exercise), course.folder / exercise.starter.name
    text = source if typed is None else typed
    box = text_box("typed", el("code", str(path)), text, max(8, text.count("\n") + 3))
    if source == course.handed_in(exercise):
        return box
    unchecked = "This file has changed since it was last checked. The hand-in does not hold it yet."
    return box, el("p.notice", unchecked)


def _entry(form: Form, saved: str = "", meanings: dict[str, str] | None = None) -> Content:
    if not form.choices:
        return line("typed", f"Type {form.how}", saved or form.start)
    legend = "Tick each one that fits" if form.several else "Choose one"
    return choice("typed", legend, form.choices, several=form.several, meanings=meanings)


def _given(answer: str) -> Content:
    return el("p", "Your answer: ", el("b", with_code(answer)))


def _another(variation: int) -> Content:
    return button("Practise on another", "practise", name="variation", value=variation)


def practice(course: Course, exercise: Prediction, variation: int, typed: str | None) -> Content:
    """A question like the one that counted. Nothing is saved."""
    question = exercise.question(course.work, variation)
    if typed is None:
        body: Content = (hidden(variation=variation), _entry(question.form), result())
        state, onward = "practice", button("Answer")
    else:
        body = (_given(typed), result(prose(question.explain(typed))))
        state, onward = "right" if question.is_right(typed) else "wrong", _another(variation + 1)
    unmarked = el("p.quiet", "This is practice, and is not marked.")
    content = (unmarked, prose(question.text), body, el("div.controls", onward))
    return _form(course, exercise, state, "practice", content)


def progress(course: Course) -> Content:
    """The page that lists every exercise, and names the file to hand in."""
    by_number = {each.number: each for each in episodes()}

    def row(exercise: Exercise) -> Sequence[Content]:
        page, state = by_number.get(exercise.episode), course.state(exercise)
        address = f"{page.address if page else 'progress'}#{exercise.name}"
        link = el("a", exercise.title or exercise.name, href=address)
        badge = el(f"span.{state.replace(' ', '-')}", _state(state))
        return (link, el("small", inline(page.title)) if page else None), badge

    def listed(heading: str, optional: bool) -> Content:
        rows = [row(each) for each in course.exercises if each.optional == optional]
        return (el("h2", heading), table(("Exercise", "State"), rows)) if rows else None

    file, deadline = el("code", str(course.submission)), course.assignment.deadline
    return (
        el("p", el("b", course.assignment.title)) if course.assignment.title else None,
        el("p", course.standing()),
        el("p", "The file to hand in is ", file, f". It is always up to date. {deadline}".rstrip()),
        listed("To finish the course", optional=False),
        listed("Optional", optional=True),
    )
