"""lesson/ as web pages. The text is written once, and two things in it come alive here.

**Predict.** A question, then perhaps a list of guesses, then <details> with the answer.
<!-- lab: steps amount -->  stands before a block that this widget takes the place of.
"""

import hashlib
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from ..plumbing.paths import INSTALLED, LESSON, PROGRAM, ROOT
from ..report.page.markup import Content, el, joined
from .forms import button, choice, hidden, line, result
from .markdown import Block, blocks, inline, rendered

ASSETS = Path(__file__).with_name("assets")
PICTURES = LESSON / "pictures"
_PREDICT = "**Predict.**"
_EXERCISES = Block("heading", "## Exercises")
_TOOLS = {
    "play": "Playground",
    "report": "A report",
    "progress": "Your progress",
    "TROUBLESHOOTING": "Troubleshooting",
}
_BUNDLED = re.compile(r'(?<=[ "])(?:data|lesson)/[\w./-]+')

Widget = Callable[..., Content]


class Prediction(NamedTuple):
    question: list[Block]
    guesses: list[str]
    answer: list[Block]

    @property
    def key(self) -> str:
        return hashlib.sha256(" ".join(self.question[0].source.split()).encode()).hexdigest()[:12]


class Page(NamedTuple):
    title: str
    optional: bool
    parts: list[Block | Prediction]


@cache
def pages() -> dict[str, Page]:
    """By address. The solutions and the instructor's notes are not served."""
    files = {"": LESSON / "README.md"} | {
        each.stem: each for each in sorted(LESSON.glob("[0-9]*.md"))
    }
    files["TROUBLESHOOTING"] = LESSON / "TROUBLESHOOTING.md"
    return {address: _page(path) for address, path in files.items()}


def _page(path: Path) -> Page:
    text = path.read_text(encoding="utf-8")
    found = blocks(as_installed(text) if INSTALLED else text)
    title = found[0].source.removeprefix("# ")
    return Page(title, found[1].source.startswith("Optional"), list(_parts(iter(found))))


def as_installed(text: str) -> str:
    """The lesson's commands, as they are typed where there is no checkout."""
    text = text.replace("python3 -m src.cli", PROGRAM)
    text = text.replace(">>> from src.", f">>> from {ROOT.name}.")

    def located(command: re.Match[str]) -> str:
        spelled = shlex.quote if command[1] == "$" else str
        return _BUNDLED.sub(lambda path: spelled(str(ROOT / path[0])), command[0])

    return re.sub(r"(?m)^(\$|>>>) .*", located, text)


def _parts(found: Iterator[Block]) -> Iterator[Block | Prediction]:
    for block in found:
        if not block.source.startswith(_PREDICT):
            yield block
            continue
        question = [block]
        while (block := next(found)).kind != "hidden":
            question.append(block)
        guesses = question.pop().items if question[-1].kind == "list" else []
        yield Prediction(question, guesses, blocks(block.inner))


def predictions() -> dict[str, Prediction]:
    every = (part for page in pages().values() for part in page.parts)
    return {part.key: part for part in every if isinstance(part, Prediction)}


def _link(target: str) -> str | None:
    if target.startswith(("https://", "pictures/")):
        return target
    address = target.removesuffix(".md")
    return "./" if address == "README" else address if address in pages() else None


class Writer:
    def __init__(self, widgets: dict[str, Widget], guesses: dict[str, str]):
        self._widgets, self._guesses = widgets, guesses

    def page(self, page: Page) -> Content:
        """What follows a prediction often gives it away, so lab.css holds that back too."""
        end = page.parts.index(_EXERCISES) if _EXERCISES in page.parts else len(page.parts)
        return el("div.reading", self.written(page.parts[:end])), self.written(page.parts[end:])

    def written(self, parts: Sequence[Block | Prediction]) -> Iterator[Content]:
        rest = iter(parts)
        for part in rest:
            if isinstance(part, Prediction):
                yield self.prediction(part)
            elif part.source.startswith("<!-- lab:"):
                name, *arguments = part.source.split()[2:-1]
                next(rest)
                yield self._widgets[name](*arguments)
            else:
                yield rendered(part, _link)

    def prediction(self, part: Prediction) -> Content:
        """The answer is not even sent until there is a guess."""
        question = [rendered(block, _link) for block in part.question]
        if guess := self._guesses.get(part.key):
            said = el("p.said", "You said: ", el("b", guess))
            return el(
                "div.predicted", el("div.card.predict", question, said), self.written(part.answer)
            )
        plain = [each.replace("`", "") for each in part.guesses]
        return el(
            "form.card.predict",
            question,
            hidden(key=part.key),
            choice("typed", "Your guess", plain) if plain else line("typed", "Your guess"),
            el("div.controls", button("Commit, and see")),
            el("small", "The episode goes on once you have guessed. A guess is never marked."),
            result(),
            action="guess",
        )


def framed(address: str, title: str, content: Content, finished: Collection[str]) -> str:
    def link(to: str, words: str) -> Content:
        current = {"aria_current": "page"} if to == address else {}
        tick = el("span.finished", "✓", role="img", aria_label="done") if to in finished else None
        return el("a", inline(words), tick, href=to or "./", **current)

    def episodes(optional: bool) -> Content:
        chosen = ((to, page) for to, page in pages().items() if to[:1].isdigit())
        return [link(to, page.title) for to, page in chosen if page.optional == optional]

    contents = (
        link("", "Start here"),
        episodes(optional=False),
        el("b", "Optional"),
        episodes(optional=True),
        el("b", "At any time"),
        [link(*each) for each in _TOOLS.items()],
    )
    frame = Template((ASSETS / "page.html").read_text(encoding="utf-8"))
    return frame.substitute(title=joined(title), contents=joined(contents), content=joined(content))
