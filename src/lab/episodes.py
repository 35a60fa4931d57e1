"""Reading lesson/ as pages, in the order of the course. The lab and the terminal both show them.

A paragraph that starts with **Predict.** asks for a guess. A list of choices may follow it, and
then comes <details> with the answer, which starts with a comment such as <!-- right: 8/12 -->.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..course.numbers import read_number, same_number
from ..plumbing.paths import INSTALLED, LESSON, PROGRAM, ROOT
from ..plumbing.system import command_line
from .markdown import Block, blocks

_BUNDLED = re.compile(r'(?<=[ "])(?:data|lesson)/[\w./-]+')


class GuessPrompt(NamedTuple):
    question: list[Block]
    choices: list[str]  # With none, the guess is a number.
    right: str
    answer: list[Block]

    @property
    def key(self) -> str:
        return hashlib.sha256(" ".join(self.question[0].source.split()).encode()).hexdigest()[:12]

    def is_right(self, guess: str) -> bool | None:
        """None for a guess that is neither a choice nor a number, and so cannot be judged."""
        if self.choices:
            return guess == self.right if guess in self.choices else None
        return None if read_number(guess) is None else same_number(guess, self.right)

    def verdict(self, guess: str) -> str:
        answer = f"The answer is: {self.right}"
        return {True: "Right.", False: f"Not quite. {answer}", None: answer}[self.is_right(guess)]


class LessonPage(NamedTuple):
    address: str
    number: int  # 0 for a page that is no episode.
    title: str
    optional: bool
    parts: list[Block | GuessPrompt]

    @property
    def prompts(self) -> list[GuessPrompt]:
        return [part for part in self.parts if isinstance(part, GuessPrompt)]


@cache
def episodes() -> list[LessonPage]:
    """The core, and then the optional ones."""
    found = [_read(path, path.stem) for path in LESSON.glob("[0-9]*.md")]
    return sorted(found, key=lambda each: (each.optional, each.number))


@cache
def pages() -> dict[str, LessonPage]:
    """By address. The solutions and the instructor's notes are not among them."""
    start = _read(LESSON / "README.md", "")
    troubleshooting = _read(LESSON / "TROUBLESHOOTING.md", "TROUBLESHOOTING")
    return {each.address: each for each in (start, *episodes(), troubleshooting)}


def following(episode: LessonPage) -> LessonPage | None:
    later = episodes()[episodes().index(episode) + 1 :]
    return later[0] if later else None


def guess_prompts() -> dict[str, GuessPrompt]:
    return {prompt.key: prompt for page in episodes() for prompt in page.prompts}


def _read(path: Path, address: str) -> LessonPage:
    text = path.read_text(encoding="utf-8").replace("python3 -m src.cli", PROGRAM)
    found = blocks(as_installed(text) if INSTALLED else text)
    number = int(address[:2]) if address[:2].isdigit() else 0
    title, optional = found[0].source.removeprefix("# "), found[1].source.startswith("Optional")
    return LessonPage(address, number, title, optional, list(_parts(iter(found))))


def as_installed(text: str) -> str:
    """The lesson's imports and paths, as they are typed where there is no checkout."""

    def in_shell(line: re.Match[str]) -> str:
        return _BUNDLED.sub(lambda path: command_line([ROOT / path[0]]), line[0])

    def in_python(line: re.Match[str]) -> str:
        imported = line[0].replace(">>> from src.", f">>> from {ROOT.name}.")
        return _BUNDLED.sub(lambda path: (ROOT / path[0]).as_posix(), imported)

    return re.sub(r"(?m)^>>> .*", in_python, re.sub(r"(?m)^\$ .*", in_shell, text))


def _parts(found: Iterator[Block]) -> Iterator[Block | GuessPrompt]:
    for block in found:
        if not block.source.startswith("**Predict.**"):
            yield block
            continue
        question = [block]
        while question[-1].kind != "hidden":
            question.append(next(found))
        comment, *answer = blocks(question.pop().inner)
        choices = question.pop().items if question[-1].kind == "list" else []
        right = comment.source.removeprefix("<!-- right: ").removesuffix(" -->")
        yield GuessPrompt(question, [each.replace("`", "") for each in choices], right, answer)
