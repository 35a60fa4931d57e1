"""What the lab's server answers. A POST comes from a form, and gets HTML to show in its place."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..course import experiment
from ..course.kinds import Edit, Exercise, Prediction
from ..course.learn.course import Course
from ..plumbing.errors import InputError
from ..report.page.markup import Content, el, joined
from ..runs.identity import Job
from ..web import Request, Response, Route, asset
from . import cards, checker, report, safeguards
from .pages import ASSETS, PICTURES, Widget, Writer, framed, pages, predictions
from .playground import Playground
from .progress_files import ProgressFiles
from .scenes import scene_named, scenes
from .stepper import scene_stepper

_BASE_STYLE = ASSETS.parents[1] / "report" / "page" / "assets" / "base.css"
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

Reply = dict[str, Any]


class Lab:
    def __init__(self, desk: ProgressFiles, playground: Playground):
        self._desk, self._playground = desk, playground

    def routes(self) -> dict[str, Route]:
        gets: dict[str, Route] = {
            **{address: partial(self._episode, address) for address in pages()},
            **{f"pictures/{path.name}": _picture(asset(path)) for path in PICTURES.glob("*.svg")},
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
            "answer": self._answer,
            "hint": self._hint,
            "practise": partial(self._practice, answered=False),
            "practice": partial(self._practice, answered=True),
            "experiment": self._experiment,
        }
        routes = {f"GET /{name}": route for name, route in gets.items()}
        return routes | {f"POST /{name}": route for name, route in posts.items()}

    def _writer(self) -> Writer:
        widgets: dict[str, Widget] = {
            "steps": lambda name: scene_stepper(scene_named(name)),
            "checker": checker.widget,
            "report": report.widget,
            "threshold": safeguards.widget,
            "playground": self._playground.widget,
            "exercises": lambda episode: self._exercises(int(episode)),
            "nothing": lambda: None,
        }
        return Writer(widgets, self._desk.guesses())

    def _episode(self, address: str, _: Request) -> Response:
        page = pages()[address]
        return self._framed(address, page.title, self._writer().page(page))

    def _framed(self, address: str, title: str, content: Content) -> Response:
        return Response(framed(address, title, content, cards.finished(self._desk.course())))

    def _play(self, _: Request) -> Response:
        content = (
            el("h1", "Playground"),
            self._playground.widget(),
            checker.widget(),
            el("h2", "Recordings, token by token"),
            el("p", "The episodes explain each of these, and ask you to predict it first."),
            [el("details", el("summary", e.title), scene_stepper(e)) for e in scenes().values()],
        )
        return self._framed("play", "Playground", content)

    def _progress(self, _: Request) -> Response:
        course = self._desk.course()
        own = [self._card(course, each) for each in course.exercises if not each.episode]
        content = (cards.progress(course), own) if course.work.learner else cards.enrolment()
        return self._framed("progress", "Your progress", (el("h1", "Your progress"), content))

    def _exercises(self, episode: int) -> Content:
        course = self._desk.course()
        if not (chosen := [each for each in course.exercises if each.episode == episode]):
            return el("p.quiet", "Your course has no exercises for this episode.")
        if not course.work.learner:
            return cards.enrolment()
        early = el("p.notice.early", "Finish the episode first. It teaches what these ask.")
        return early, [self._card(course, each) for each in chosen]

    def _card(self, course: Course, exercise: Exercise, told: str = "") -> Content:
        return cards.card(course, exercise, self._playground.modes, told)

    def _guess(self, request: Request) -> Reply:
        if not (prediction := predictions().get(request.get("key", str))):
            raise InputError("there is no such question: reload this page")
        self._desk.guess(prediction.key, request.get("typed", str, ""))
        return {"form": joined(self._writer().prediction(prediction))}

    def _enrol(self, request: Request) -> Reply:
        self._desk.enrol(request.get("id", str), request.get("name", str))
        return {"reload": True}

    def _answer(self, request: Request) -> Reply:
        typed = request.get("typed", str, "")
        if not typed.strip():
            raise InputError("give an answer first")
        with self._desk.writing() as course:
            exercise = course.assignment.find(request.get("exercise", str))
            if obstacle := course.obstacle(exercise):
                raise InputError(obstacle)
            typed = typed if isinstance(exercise, Edit) else typed.strip()
            return self._cards(course, exercise, course.answer(exercise, typed))

    def _cards(self, course: Course, exercise: Exercise, told: str = "") -> Reply:
        """The exercise as it now stands. A step of the experiment changes the other steps too."""
        steps = [each for each in course.exercises if each.needs or each.name == experiment.REWORD]
        others = [each for each in steps if each != exercise] if exercise in steps else []
        return {
            "form": joined(self._card(course, exercise, told)),
            "others": {each.name: joined(self._card(course, each)) for each in others},
        }

    def _hint(self, request: Request) -> Reply:
        with self._desk.writing() as course:
            exercise = course.assignment.find(request.get("exercise", str))
            course.hint(exercise)
            return {"form": joined(self._card(course, exercise)), "keep": True}

    def _practice(self, request: Request, answered: bool) -> Reply:
        course, variation = self._desk.course(), request.get("variation", str)
        exercise = course.assignment.find(request.get("exercise", str))
        # Variation 0 is the one that counts, and practice must not give its answer away.
        is_other = variation.isascii() and variation.isdecimal() and int(variation[:9]) > 0
        if not (is_other and isinstance(exercise, Prediction) and exercise.is_done(course.work)):
            raise InputError("practice comes after your first answer")
        typed, number = request.get("typed", str, "") if answered else None, int(variation[:9])
        if typed is not None:
            course.check(exercise, typed)
        return {"form": joined(cards.practice(course, exercise, number, typed))}

    def _experiment(self, request: Request) -> Reply:
        mode = request.get("mode", str)
        if mode not in experiment.MODES or mode not in self._playground.modes:
            raise InputError(f"this lab cannot run the mode {mode[:20]!r}")
        with self._desk.writing() as course:
            conclusion = course.assignment.find(experiment.CONCLUSION)
            if earlier := course.awaited(conclusion):
                raise InputError(f"this comes after `{earlier}`")
            for side, documents in experiment.pairs(course.work).items():
                job = Job(checker.tickets(), f"{side}.jsonl", documents, [mode])
                self._playground.generate(job, course.folder / side)
            course.obstacle(conclusion)  # Collects the two rows.
            return self._cards(course, conclusion)


def _as_result(route: Callable[[Request], Content]) -> Route:
    return lambda request: {"result": joined(route(request))}


def _picture(route: Callable[[Request], Response]) -> Route:
    return lambda request: route(request)._replace(policy=_PICTURE_POLICY)
