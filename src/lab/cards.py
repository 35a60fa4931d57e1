"""Each exercise as a form. `Course` decides what it asks and what an answer is worth."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import dedent

from ..course.exercises.questions import Form
from ..course.experiment import MODES, Conclusion
from ..course.kinds import Edit, Exercise, Prediction
from ..course.learn.course import ABOUT_THE_ID, Course
from ..report.page.markup import Content, el, with_code
from .forms import button, choice, hidden, line, result, text_box
from .markdown import table


def prose(text: str) -> Content:
    """The course's plain text, in which an indented line is data and keeps its layout."""
    parts = groupby(text.split("\n"), key=lambda each: each.startswith(" ") if each else None)
    return [
        _data("\n".join(some)) if is_data else [el("p", with_code(e)) for e in some]
        for is_data, some in parts
        if is_data is not None
    ]


def _data(text: str) -> Content:
    """A box for each line, so that one that is too long for a phone can hang under its start."""
    return el("pre.wrapped.lines", [el("span", f"{each}\n") for each in dedent(text).split("\n")])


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


def _card(exercise: Exercise, state: str, action: str, *content: Content) -> Content:
    heading = el("h3", exercise.name, el("span.state", state))
    named = hidden(exercise=exercise.name)
    return el("form.card.exercise", heading, named, content, action=action, id=exercise.name)


def card(course: Course, exercise: Exercise, modes: Sequence[str], told: str = "") -> Content:
    shown = exercise.hints[: course.work.hints.get(exercise.name, 0)]
    hints = el("ol.hints", [el("li", with_code(each)) for each in shown], aria_label="Hints")
    body, buttons = _body(course, exercise, modes)
    if buttons and len(shown) < len(exercise.hints) and not exercise.is_done(course.work):
        buttons.append(button("Hint", "hint"))
    if not told and exercise.is_final(course.work):
        told = exercise.reply(course.work)
    below = (hints if shown else None, result(prose(told)), el("div.controls", buttons))
    return _card(exercise, course.state(exercise), "answer", body, below)


def _body(
    course: Course, exercise: Exercise, modes: Sequence[str]
) -> tuple[Content, list[Content]]:
    work = course.work
    if earlier := course.awaited(exercise):
        return el("p.quiet", with_code(f"This comes after `{earlier}`.")), []
    if isinstance(exercise, Conclusion) and not work.rows:
        runs = [
            button(f"Run both in mode {each}", "experiment", name="mode", value=each)
            for each in reversed(MODES)
            if each in modes
        ]
        return el("p", "Now run the old wording and yours, each beside a control."), runs
    asked, saved = prose(exercise.text(work)), work.answers.get(exercise.name, "")
    if exercise.is_final(work):
        return (asked, _given(saved)), [_another(1)] if isinstance(exercise, Prediction) else []
    if isinstance(exercise, Edit):
        source = course.source(exercise)
        path = course.folder / exercise.starter.name
        box = text_box("typed", el("code", str(path)), source, max(8, source.count("\n") + 3))
        return (asked, box), [button("Save and check")]
    if form := exercise.form(work):
        return (asked, _entry(form, saved)), [button("Answer")]
    box = text_box("typed", "A few sentences of your own", saved, rows=4, prose=True)
    return (asked, box), [button("Save")]


def _entry(form: Form, saved: str = "") -> Content:
    if not form.choices:
        return line("typed", f"Type {form.how}", saved or form.start)
    legend = "Tick each one that fits" if form.several else "Choose one"
    return choice("typed", legend, form.choices, several=form.several)


def _given(answer: str) -> Content:
    return el("p", "Your answer: ", el("b", answer))


def _another(variation: int) -> Content:
    return button("Practise on another", "practise", name="variation", value=variation)


def practice(course: Course, exercise: Prediction, variation: int, typed: str | None) -> Content:
    """A question like the one that counted. Nothing is saved."""
    question = exercise.question(course.work, variation)
    if typed is None:
        body: Content = (hidden(variation=variation), _entry(question.form), result())
        onward = button("Answer")
    else:
        body = (_given(typed), result(prose(question.explain(typed))))
        onward = _another(variation + 1)
    content = (prose(question.text), body, el("div.controls", onward))
    return _card(exercise, "practice, not marked", "practice", content)


def finished(course: Course) -> set[str]:
    """The episodes whose exercises are done. An optional one counts only where all are."""
    done = set()
    for page in {each.page for each in course.exercises if each.page}:
        own = [each for each in course.exercises if each.page == page]
        if all(each.is_done(course.work) for each in [e for e in own if not e.optional] or own):
            done.add(page.stem)
    return done


def progress(course: Course) -> Content:
    def row(exercise: Exercise) -> Sequence[Content]:
        page = exercise.page.stem if exercise.page else "progress"
        link = el("a", exercise.name, href=f"{page}#{exercise.name}")
        return str(exercise.episode or ""), link, course.state(exercise)

    file, deadline = el("code", str(course.submission)), course.assignment.deadline
    return (
        el("p", el("b", course.assignment.title)) if course.assignment.title else None,
        el("p", course.standing()),
        el("p", "The file to hand in is ", file, f". It is always up to date. {deadline}".rstrip()),
        table(("Episode", "Exercise", "State"), map(row, course.exercises)),
    )
