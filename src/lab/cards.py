"""Each exercise as a form. `Course` decides what it asks and what an answer is worth."""

from itertools import groupby
from textwrap import dedent

from ..course import experiment
from ..course.exercises.questions import Form
from ..course.kinds import Edit, Exercise, Prediction
from ..course.learn.course import Course
from ..report.page.markup import Content, el
from .forms import button, choice, hidden, line, result, text_box
from .markdown import inline


def prose(text: str) -> Content:
    """The course's plain text, in which an indented line is data and keeps its layout."""
    parts = groupby(text.split("\n"), key=lambda each: each.startswith(" ") if each else None)
    return [
        _data("\n".join(some)) if is_data else [el("p", _code(e)) for e in some]
        for is_data, some in parts
        if is_data is not None
    ]


def _data(text: str) -> Content:
    """A box for each line, so that one that is too long for a phone can hang under its start."""
    return el("pre.wrapped.lines", [el("span", f"{each}\n") for each in dedent(text).split("\n")])


def _code(text: str) -> Content:
    """Only backticks mean anything here: an instructor's question is not Markdown."""
    return [el("code", part) if odd % 2 else part for odd, part in enumerate(text.split("`"))]


def enrolment() -> Content:
    return el(
        "form.card",
        el("h3", "Before the exercises"),
        el(
            "p",
            "Your id chooses your questions. In a class, type the one that your instructor ",
            "asks for. On your own, any word will do.",
        ),
        line("id", "Id"),
        line("name", "Name (optional)"),
        el("div.controls", button("Start")),
        result(),
        action="enrol",
    )


def card(course: Course, exercise: Exercise, told: str = "", model: str | None = None) -> Content:
    state = "done" if exercise.is_done(course.work) else "optional" * exercise.optional
    shown = exercise.hints[: course.work.hints.get(exercise.name, 0)]
    hints = el("ol.hints", [el("li", _code(each)) for each in shown], aria_label="Hints")
    body, buttons = _body(course, exercise, model)
    if buttons and len(shown) < len(exercise.hints) and not exercise.is_done(course.work):
        buttons.append(button("Hint", "hint"))
    if not told and exercise.is_final(course.work):
        told = exercise.reply(course.work)
    return el(
        "form.card.exercise",
        el("h3", exercise.name, el("span.state", state)),
        hidden(exercise=exercise.name),
        body,
        hints if shown else None,
        result(prose(told)),
        el("div.controls", buttons),
        action="answer",
        id=exercise.name,
    )


def _body(course: Course, exercise: Exercise, model: str | None) -> tuple[Content, list[Content]]:
    work = course.work
    if earlier := course.awaited(exercise):
        return el("p.quiet", inline(f"This comes after `{earlier}`.")), []
    if exercise.name == experiment.CONCLUSION and not work.rows:
        modes = ["rules", *(["constrained"] if model else [])]
        runs = [
            button(f"Run both in mode {each}", "experiment", name="mode", value=each)
            for each in modes
        ]
        return el("p", "Now run the old wording and yours, each beside a control."), runs
    asked, saved = prose(exercise.text(work)), work.answers.get(exercise.name, "")
    if exercise.is_final(work):
        again = isinstance(exercise, Prediction)
        return (asked, el("p", "Your answer: ", el("b", saved))), [_another(1)] if again else []
    if isinstance(exercise, Edit):
        source = course.source(exercise)
        path = course.folder / exercise.starter.name
        box = text_box("typed", el("code", str(path)), source, max(8, source.count("\n") + 3))
        return (asked, box), [button("Save and check")]
    if form := exercise.form(work):
        return (asked, _entry(form, saved)), [button("Answer")]
    rows = (
        el("pre.wrapped", experiment.account(work))
        if exercise.name == experiment.CONCLUSION
        else None
    )
    if exercise.name == experiment.REWORD:
        box = line("typed", "Your wording", saved or experiment.ticket_of(work.learner).text)
    else:
        box = text_box("typed", "A few sentences of your own", saved, rows=4, prose=True)
    return (rows, asked, box), [button("Save")]


def _entry(form: Form, saved: str = "") -> Content:
    if not form.choices:
        return line("typed", f"Type {form.how}", saved)
    legend = "Tick each one that fits" if form.several else "Choose one"
    return choice("typed", legend, form.choices, several=form.several)


def _another(variation: int) -> Content:
    return button("Practise on another", "practise", name="variation", value=variation)


def practice(course: Course, exercise: Prediction, variation: int, typed: str | None) -> Content:
    """A question like the one that counted. Nothing is saved."""
    question = exercise.question(course.work, variation)
    asking = (hidden(variation=variation), _entry(question.form))
    return el(
        "form.card.exercise",
        el("h3", exercise.name, el("span.state", "practice, not marked")),
        hidden(exercise=exercise.name),
        prose(question.text),
        asking if typed is None else el("p", "Your answer: ", el("b", typed)),
        result(typed and prose(question.explain(typed))),
        el("div.controls", button("Answer") if typed is None else _another(variation + 1)),
        action="practice",
        id=exercise.name,
    )


def finished(course: Course) -> set[str]:
    """The episodes whose exercises are done. An optional one counts only where all are."""
    done = set()
    for page in {each.page for each in course.exercises if each.page}:
        own = [each for each in course.exercises if each.page == page]
        if all(each.is_done(course.work) for each in [e for e in own if not e.optional] or own):
            done.add(page.stem)
    return done


def progress(course: Course) -> Content:
    def row(exercise: Exercise) -> Content:
        page = exercise.page.stem if exercise.page else "progress"
        state = "done" if exercise.is_done(course.work) else "optional" * exercise.optional
        link = el("a", exercise.name, href=f"{page}#{exercise.name}")
        return el("tr", [el("td", cell) for cell in (str(exercise.episode or ""), link, state)])

    header = el("tr", [el("th", name, scope="col") for name in ("Episode", "Exercise", "State")])
    due = course.assignment.due
    return (
        el("p", el("b", course.assignment.title)) if course.assignment.title else None,
        el("p", course.standing()),
        el(
            "p",
            "The file to hand in is ",
            el("code", str(course.submission)),
            f", by {due:%Y-%m-%d %H:%M %Z}".rstrip() if due else "",
            ". It is always up to date.",
        ),
        el("table.grid", el("thead", header), el("tbody", map(row, course.exercises))),
    )
