"""What the lab's server answers. A POST comes from a form, and gets HTML to show in its place."""

import threading
from collections.abc import Callable
from functools import partial
from textwrap import indent
from typing import Any

from ..course import capstone, experiment
from ..course.kinds import Edit, Exercise, Prediction
from ..course.learn.course import Course
from ..plumbing.errors import InputError, WorkError
from ..plumbing.paths import LESSON, RECORDED
from ..report.page.markup import Content, Html, el, joined
from ..tasks.taskfile import load_task
from ..web import PageRequest, PageResponse, Route, asset
from . import cards, checker, report, safeguards
from .episodes import guess_prompts, pages
from .pages import ASSETS, Navigation, PageWriter, Widget
from .playground import Playground
from .progress_files import ProgressFiles
from .scenes import scene_named, scenes
from .stepper import scene_stepper

_BASE_STYLE = ASSETS.parents[1] / "report" / "page" / "assets" / "base.css"
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

Reply = dict[
    str, Any
]  # The keys that lab.js acts on: form, result, hints, others, unsaved, reload.
Action = Callable[[Course, Exercise, PageRequest], Reply]


class Lab:
    def __init__(self, files: ProgressFiles, playground: Playground):
        self._files, self._playground = files, playground
        self._answering = threading.Lock()  # Two tabs must not both pass the check for staleness.

    def routes(self) -> dict[str, Route]:
        pictures = (LESSON / "pictures").glob("*.svg")
        gets: dict[str, Route] = {
            **{address: partial(self._episode, address) for address in pages()},
            **{f"pictures/{path.name}": _picture(asset(path)) for path in pictures},
            "play": self._play,
            "report": report.page,
            "progress": self._progress,
            "lab.css": asset(_BASE_STYLE, ASSETS / "lab.css"),
            "lab.js": asset(ASSETS / "stepper.js", ASSETS / "lab.js"),
        }
        posts: dict[str, Route] = {
            "check": _as_result(checker.check),
            "threshold": _as_result(safeguards.at_threshold),
            "run": _as_result(self._playground.run),
            "trace": _as_result(self._playground.trace),
            "guess": self._guess,
            "enrol": self._enrol,
            "hint": self._hint,
            "answer": self._answer_in_turn,
            "practise": partial(self._if_current, partial(self._practice, answered=False)),
            "practice": partial(self._if_current, partial(self._practice, answered=True)),
            "measure": partial(self._if_current, self._measure),
        }
        routes = {f"GET /{name}": route for name, route in gets.items()}
        return routes | {f"POST /{name}": route for name, route in posts.items()}

    def _navigation(self) -> Navigation:
        return Navigation(self._files.course(), self._files.guesses())

    def _writer(self) -> PageWriter:
        widgets: dict[str, Widget] = {
            "start": lambda: self._navigation().start_button(),
            "steps": lambda name: scene_stepper(scene_named(name)),
            "checker": checker.widget,
            "report": report.widget,
            "threshold": safeguards.widget,
            "playground": self._playground.widget,
            "exercises": lambda episode: self._exercises(int(episode)),
            "nothing": lambda: None,
        }
        return PageWriter(widgets, self._files.guesses())

    def _episode(self, address: str, _: PageRequest) -> PageResponse:
        page = pages()[address]
        content = joined(self._writer().page(page))
        return PageResponse(self._navigation().framed(address, page.title, content))

    def _play(self, _: PageRequest) -> PageResponse:
        content = (
            el("h1", "Playground"),
            self._playground.widget(),
            checker.widget(),
            el("h2", "Recordings, token by token"),
            el("p", "The episodes explain each of these, and ask you to predict it first."),
            [el("details", el("summary", e.title), scene_stepper(e)) for e in scenes().values()],
        )
        return PageResponse(self._navigation().framed("play", "Playground", content))

    def _progress(self, _: PageRequest) -> PageResponse:
        course, navigation = self._files.course(), self._navigation()
        own = [self._card(course, each) for each in course.exercises if not each.episode]
        listed = (cards.progress(course), own) if course.work.learner else cards.enrolment()
        content = (el("h1", "Your progress"), navigation.start_button(), listed)
        return PageResponse(navigation.framed("progress", "Your progress", content))

    def _exercises(self, episode: int) -> Content:
        course = self._files.course()
        chosen = [each for each in course.exercises if each.episode == episode]
        if not chosen:
            return el("p.quiet", "Your course has no exercises for this episode.")
        if not course.work.learner:
            return cards.enrolment()
        for each in chosen:
            if each.needs:
                course.obstacle(each)  # This takes in a run that was made in a terminal.
        early = el("p.notice.early", "Finish the episode first. It teaches what these ask.")
        required = [self._card(course, each) for each in chosen if not each.optional]
        optional = [self._card(course, each) for each in chosen if each.optional]
        if not (required and optional):
            return early, required, optional
        heading = el("summary", f"More practice, if you like ({len(optional)})")
        return early, required, el("details.more", heading, optional)

    def _card(
        self, course: Course, exercise: Exercise, told: str = "", typed: str | None = None
    ) -> Html:
        return joined(cards.card(course, exercise, bool(self._playground.model), told, typed))

    def _with_progress(self, form: Content, here: str, others: dict[str, Html]) -> Reply:
        navigation = self._navigation()
        frame = {"bar": joined(navigation.bar()), "contents": joined(navigation.contents(here))}
        return {"form": joined(form), "others": others | frame}

    def _guess(self, request: PageRequest) -> Reply:
        prompt = guess_prompts().get(request.get("key", str))
        if not prompt:
            raise InputError("there is no such question: reload this page")
        self._files.guess(prompt.key, request.get("typed", str, ""))
        here = next(address for address, page in pages().items() if prompt in page.prompts)
        return self._with_progress(self._writer().prediction(prompt), here, {})

    def _enrol(self, request: PageRequest) -> Reply:
        self._files.enrol(request.get("id", str), request.get("name", str))
        return {"reload": True}

    def _named(self, request: PageRequest) -> tuple[Course, Exercise]:
        course = self._files.course()
        if not course.work.learner:
            raise InputError("give your id first: copy what you typed, and reload this page")
        return course, course.assignment.find(request.get("exercise", str))

    def _if_current(self, action: Action, request: PageRequest) -> Reply:
        """Act only if the card shows what is saved. If not, show what is, and lose nothing."""
        course, exercise = self._named(request)
        if exercise.needs:
            course.obstacle(exercise)
        if request.get("seen", str) == cards.fingerprint(course, exercise):
            return action(course, exercise, request)
        told = "Nothing was saved, because this has changed since the page showed it."
        typed, saved = request.get("typed", str, ""), course.work.answers.get(exercise.name)
        if isinstance(exercise, Edit):
            saved = course.source(exercise)
        if saved and not exercise.is_final(course.work):
            told += f" It now holds:\n{indent(saved, '  ', lambda _: True)}\n"
            told += "Your text is still in the box. Save again to put it in the place of that."
        elif typed:
            told += f" You had typed:\n{indent(typed, '  ', lambda _: True)}"
        return self._updated(course, exercise, told, typed or None) | {"unsaved": True}

    def _updated(
        self, course: Course, exercise: Exercise, told: str, typed: str | None = None
    ) -> Reply:
        """The card as it now stands. A step of an experiment changes the other steps too."""
        episode = [each for each in course.exercises if each.episode == exercise.episode]
        needed = {each.needs for each in episode}
        steps = [each for each in episode if each.needs or each.name in needed]
        others = {each.name: self._card(course, each) for each in steps if each != exercise}
        here = exercise.page.stem if exercise.page else "progress"
        return self._with_progress(self._card(course, exercise, told, typed), here, others)

    def _answer_in_turn(self, request: PageRequest) -> Reply:
        with self._answering:
            return self._if_current(self._answer, request)

    def _answer(self, course: Course, exercise: Exercise, request: PageRequest) -> Reply:
        typed = request.get("typed", str, "")
        if not typed.strip():
            raise InputError("give an answer first")
        obstacle = course.obstacle(exercise)
        if obstacle:
            raise InputError(obstacle)
        told = course.answer(exercise, typed if isinstance(exercise, Edit) else typed.strip())
        return self._updated(course, exercise, told)

    def _hint(self, request: PageRequest) -> Reply:
        course, exercise = self._named(request)
        course.hint(exercise)
        more = course.work.hints.get(exercise.name, 0) < len(exercise.hints)
        return {"hints": joined(cards.hints(course, exercise)), "more": more}

    def _practice(
        self, course: Course, exercise: Exercise, request: PageRequest, answered: bool
    ) -> Reply:
        digits = request.get("variation", str)[:9]
        variation = int(digits) if digits.isdecimal() else 0
        # Variation 0 is the one that counts, and practice must not give its answer away.
        if not (variation and isinstance(exercise, Prediction) and exercise.is_done(course.work)):
            raise InputError("practice comes after your first answer")
        typed = None
        if answered:
            typed = course.check(exercise, request.get("typed", str, ""))
        return {"form": joined(cards.practice(course, exercise, variation, typed))}

    def _measure(self, course: Course, exercise: Exercise, request: PageRequest) -> Reply:
        how, earlier = request.get("how", str), course.awaited(exercise)
        if earlier:
            raise InputError(f"this comes after “{earlier.title}”")
        if isinstance(exercise, experiment.Conclusion) and how in experiment.MODES:
            self._run_rewording(course, exercise, how)
        elif isinstance(exercise, capstone.ChanceQuestion) and not exercise.is_done(course.work):
            self._run_capstone(course, recorded=how == "recorded")
        else:
            raise InputError("there is nothing to run here: reload this page")
        return self._updated(course, exercise, "", request.get("typed", str, "") or None)

    def _run_rewording(self, course: Course, conclusion: Exercise, mode: str) -> None:
        for side, documents in experiment.pairs(course.work).items():
            self._playground.generate(checker.tickets(), documents, [mode], course.folder / side)
        course.obstacle(conclusion)  # This takes in the two rows.
        if {row["mode"] for row in course.work.rows} != {mode} and mode != "rules":
            raise WorkError("a call failed or timed out, which is no result. Run it again")

    def _run_capstone(self, course: Course, recorded: bool) -> None:
        folder = RECORDED / capstone.RUN if recorded else course.folder / capstone.RUN
        for each in course.assignment.of_kind(capstone.CapstoneFile):
            course.file(each)
            if course.source(each) != course.handed_in(each):
                raise InputError(f"{each.starter.name} has changed: save and check it first")
        if not recorded:
            task = load_task(str(course.folder / capstone.FILES[capstone.PROMPTS]))
            modes = list(capstone.prompts(course.work.answers[capstone.PROMPTS]))
            self._playground.generate(task, capstone.documents(course.work), modes, folder)
        with course.changing() as work:
            work.capstone = capstone.collected(work, folder, recorded=recorded)


def _as_result(route: Callable[[PageRequest], Content]) -> Route:
    return lambda request: {"result": joined(route(request))}


def _picture(route: Callable[[PageRequest], PageResponse]) -> Route:
    return lambda request: route(request)._replace(policy=_PICTURE_POLICY)
