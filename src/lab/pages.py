"""An episode as a web page, and the frame around every page: contents, progress and the way on.

A comment such as <!-- lab: steps amount --> puts that widget in the place of the next block.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from string import Template

from ..course.kinds import Exercise
from ..course.learn.course import Course
from ..report.page.markup import Content, el, joined
from .episodes import GuessPrompt, LessonPage, episodes, following, pages
from .forms import button, choice, hidden, line, result
from .markdown import Block, inline, rendered

ASSETS = Path(__file__).with_name("assets")
_EXERCISES = Block("heading", "## Exercises")
_TOOLS = {
    "progress": "Your progress",
    "play": "Playground",
    "report": "A report",
    "TROUBLESHOOTING": "Troubleshooting",
}

Widget = Callable[..., Content]


def _link(target: str) -> str | None:
    if target.startswith(("https://", "pictures/")):
        return target
    file, mark, section = target.partition("#")
    address = "" if file == "README.md" else file.removesuffix(".md")
    return f"./{address}{mark}{section}" if address in pages() else None


class PageWriter:
    def __init__(self, widgets: dict[str, Widget], guesses: dict[str, str]):
        self._widgets, self._guesses = widgets, guesses

    def page(self, page: LessonPage) -> Content:
        """What follows a prediction often gives it away, so lab.css holds that back too."""
        end = page.parts.index(_EXERCISES) if _EXERCISES in page.parts else len(page.parts)
        reading = el("div.reading", self._written(page.parts[:end]))
        return reading, self._written(page.parts[end:]), _way_on(page) if page.number else None

    def _written(self, parts: Sequence[Block | GuessPrompt]) -> Iterator[Content]:
        rest = iter(parts)
        for part in rest:
            if isinstance(part, GuessPrompt):
                yield self.prediction(part)
            elif part.source.startswith("<!-- lab:"):
                name, *arguments = part.source.split()[2:-1]
                next(rest)
                yield self._widgets[name](*arguments)
            elif not part.source.startswith("Next: "):
                yield rendered(part, _link)

    def prediction(self, prompt: GuessPrompt) -> Content:
        """The answer is not even sent until there is a guess."""
        question = [rendered(block, _link) for block in prompt.question]
        guess = self._guesses.get(prompt.key)
        if guess:
            state = {True: "right", False: "wrong", None: "done"}[prompt.is_right(guess)]
            said = el(
                "p.said", "You said: ", el("b", guess), el("span.verdict", prompt.verdict(guess))
            )
            card = el(f"div.card.predict.{state}", question, said)
            return el("div.predicted", card, self._written(prompt.answer))
        entry = line("typed", "Your guess, as a number")
        if prompt.choices:
            entry = choice("typed", "Your guess", prompt.choices)
        return el(
            "form.card.predict",
            question,
            hidden(key=prompt.key),
            entry,
            el("div.controls", button("Commit, and see")),
            el("small", "The episode goes on once you have guessed. A guess earns no marks."),
            result(),
            action="guess",
        )


def _way_on(episode: LessonPage) -> Content:
    after = following(episode)
    if after is None or after.optional != episode.optional:
        return el("p.onward", el("a.button.main", "See your progress →", href="progress"))
    return el(
        "p.onward", el("a.button.main", "Next: ", inline(after.title), " →", href=after.address)
    )


class Navigation:
    """Where a learner is in the course, and where to go next."""

    def __init__(self, course: Course, guesses: dict[str, str]):
        self._course, self._guesses = course, guesses

    def _exercises(self, episode: LessonPage) -> list[Exercise]:
        """Those that finish it. In an optional episode, the optional ones do."""
        own = [each for each in self._course.exercises if each.episode == episode.number]
        required = [each for each in own if not each.optional]
        return own if episode.optional and not required else required

    def _is_read(self, episode: LessonPage) -> bool:
        return all(prompt.key in self._guesses for prompt in episode.prompts)

    def _is_finished(self, episode: LessonPage) -> bool:
        exercises = self._exercises(episode)
        if not exercises:
            return self._is_read(episode)
        return all(each.is_done(self._course.work) for each in exercises)

    def _next_address(self) -> str | None:
        """The first core episode that is unfinished. An assignment leads only to its own."""
        left = [each for each in self._course.remaining() if not each.optional]
        for episode in episodes():
            to_do = [each for each in left if each.episode == episode.number]
            if to_do:
                anchor = f"#{to_do[0].name}" if self._is_read(episode) else ""
                return episode.address + anchor
            is_set = not (episode.optional or self._course.assignment.title)
            if left and is_set and not self._is_finished(episode):
                return episode.address
        return f"progress#{left[0].name}" if left else None

    def start_button(self) -> Content:
        address = self._next_address()
        if address is None:
            return el("p.notice.right", el("b", "You have finished the course."))
        page = pages().get(address.partition("#")[0])
        verb = "Continue" if self._guesses or self._course.work.answers else "Start"
        words = (f"{verb}: ", inline(page.title) if page else "your instructor's questions", " →")
        return el("p.onward", el("a.button.main", words, href=address))

    def bar(self) -> Content:
        course = self._course
        done = [each.is_done(course.work) for each in course.exercises if not each.optional]
        words = f"{sum(done)} of {len(done)} exercises"
        meter = el("progress", value=sum(done), max=len(done), aria_hidden="true")
        return el("a", meter, el("span", words), href="progress", id="bar")

    def contents(self, here: str) -> Content:
        def link(address: str, words: str, finished: bool = False) -> Content:
            current = {"aria_current": "page"} if address == here else {}
            tick = el("span.finished", "✓", role="img", aria_label="done") if finished else None
            return el("a", inline(words), tick, href=address or "./", **current)

        def listed(optional: bool) -> Content:
            chosen = [each for each in episodes() if each.optional == optional]
            return [link(each.address, each.title, self._is_finished(each)) for each in chosen]

        return el(
            "div",
            link("", "Start here"),
            el("b", "The core"),
            listed(optional=False),
            el("b", "Optional"),
            listed(optional=True),
            el("b", "At any time"),
            [link(address, words) for address, words in _TOOLS.items()],
            id="contents",
            role="navigation",
            aria_label="Contents",
        )

    def framed(self, here: str, title: str, content: Content) -> str:
        frame = Template((ASSETS / "page.html").read_text(encoding="utf-8"))
        parts = {"title": title, "contents": self.contents(here), "bar": self.bar()}
        parts = {name: joined(part) for name, part in parts.items()}
        return frame.substitute(parts, content=joined(content))
