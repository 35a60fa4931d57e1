"""An episode in a terminal. As in the lab, each prediction waits for a guess."""

import re
from collections.abc import Sequence

from ..course.learn.dialogue import Stop, read_line
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..plumbing.paths import PROGRAM
from .markdown import Block
from .pages import Prediction, pages
from .progress_files import ProgressFiles


def recite(episode: int, desk: ProgressFiles) -> None:
    episodes = [page for address, page in pages().items() if address[:1].isdigit()]
    if not 1 <= episode <= len(episodes):
        raise InputError(f"the episodes are 1 to {len(episodes)}, so there is no {episode}")
    _say(episodes[episode - 1].parts, desk)
    if episode < len(episodes):
        say(f"To read on:  {PROGRAM} learn --read {episode + 1}")


def _say(parts: Sequence[Block | Prediction], desk: ProgressFiles) -> None:
    for part in parts:
        if isinstance(part, Prediction):
            _say(part.question, desk)
            _guess(part, desk)
            _say(part.answer, desk)
        elif part.kind == "fence":
            say(re.sub(r"(?m)^(?=.)", "    ", part.inner) + "\n")
        elif part.kind != "comment":
            text = re.sub(r"!\[(.*?)]\((.*?)\)", r"[Picture: \1 See lesson/\2]", part.source)
            say(re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", text).replace("**", "") + "\n")


def _guess(part: Prediction, desk: ProgressFiles) -> None:
    offered = {str(number): guess for number, guess in enumerate(part.guesses, start=1)}
    for number, guess in offered.items():
        say(f"  {number}) {guess}")
    if earlier := desk.guesses().get(part.key):
        say(f"You said: {earlier}")
        read_line("[Enter to go on] ")
    else:
        while not (typed := read_line("Your guess, or `quit`: ")):
            pass
        if typed.lower() == "quit":
            raise Stop
        desk.guess(part.key, offered.get(typed, typed).replace("`", ""))
    say()
