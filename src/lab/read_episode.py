"""An episode in a terminal. As in the lab, each prediction waits for a guess."""

import re
import textwrap
from collections.abc import Sequence
from xml.etree import ElementTree

from ..course.learn.dialogue import Stop, read_line
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..plumbing.paths import LESSON, PROGRAM
from .episodes import GuessPrompt, episodes, following
from .markdown import Block
from .progress_files import ProgressFiles

_PICTURE = re.compile(r"!\[(?P<words>.*)]\((?P<path>.*)\)")


def read_episode(number: int, files: ProgressFiles) -> None:
    by_number = {each.number: each for each in episodes()}
    if number not in by_number:
        raise InputError(f"the episodes are 1 to {len(by_number)}, so there is no {number}")
    _say(by_number[number].parts, files)
    after = following(by_number[number])
    if after:
        say(f"To read on:  {PROGRAM} learn --read {after.number}")


def _say(parts: Sequence[Block | GuessPrompt], files: ProgressFiles) -> None:
    for part in parts:
        if isinstance(part, GuessPrompt):
            _say(part.question, files)
            _ask(part, files)
            _say(part.answer, files)
        elif part.kind != "comment":
            say(_as_text(part) + "\n")


def _as_text(block: Block) -> str:
    if block.kind == "fence":
        return _indented(block.inner)
    picture = _PICTURE.fullmatch(block.source)
    if picture:
        # Each picture's <desc> draws it again in characters.
        drawing = ElementTree.parse(LESSON / picture["path"]).findtext("{*}desc", "")
        return _indented(drawing.strip("\n")) + "\n\n" + picture["words"]
    return re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", block.source).replace("**", "")


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def _ask(prompt: GuessPrompt, files: ProgressFiles) -> None:
    offered = {str(number): each for number, each in enumerate(prompt.choices, start=1)}
    for number, each in offered.items():
        say(f"  {number}) {each}")
    if prompt.key in files.guesses():
        read_line("[You have guessed this one. Enter to go on] ")
    else:
        files.guess(prompt.key, _typed_guess(offered))
    guess = files.guesses()[prompt.key]
    say(f"You said: {guess}\n{prompt.verdict(guess)}\n")


def _typed_guess(offered: dict[str, str]) -> str:
    """Where there are choices, one of them, by its number or its words."""
    by_words = {each.lower(): each for each in offered.values()}
    while True:
        typed = read_line("Your guess, or `quit`: ")
        if typed.lower() == "quit":
            raise Stop
        guess = (offered | by_words).get(typed.lower()) if offered else typed
        if guess:
            return guess
        if offered:
            say(f"Type a number from 1 to {len(offered)}.")
