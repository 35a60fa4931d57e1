"""The figures and right guesses in the lesson's prose that come from the recordings."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from src.analysis.scoring import Scorer
from src.plumbing.paths import RECORDED
from src.records import read_run
from src.tasks.task import Task


@cache
def outcomes(recording: str, mode: str) -> Counter[str | None]:
    run = read_run(RECORDED / recording)
    scorer = Scorer(Task.from_json(run.task))
    return Counter(scorer.score(row).outcome for row in run.by_mode[mode].values())


def sentences() -> dict[int, dict[str, tuple[object, ...]]]:
    """By episode: a piece of its text with {} for each figure, and the figures."""
    small = outcomes("tickets", "constrained")
    return {
        1: {
            "all its answers are valid, and {} are correct": (small["correct"],),
            "also {} silent failures": (small["silent"],),
        },
        6: {
            "got {} of 100 in constrained mode": (small["correct"],),
            "The total of {}% describes": (small["correct"],),
        },
        7: {"In free mode, {} of its 150": (outcomes("invoices-gpt2-large", "free")["loud"],)},
    }


def with_figures(page: Path, text: str) -> str:
    """`text` with today's figures. A piece that is not there just once raises LookupError."""
    for template, figures in sentences().get(int(page.name[:2]), {}).items():
        pattern = re.escape(template).replace(r"\{\}", "([^\n]+?)").replace(r"\ ", r"\s+")
        matches = list(re.finditer(pattern, text))
        if len(matches) != 1:
            raise LookupError(f"{page.name} must say just once: {template}")
        found = matches[0]
        for group, figure in reversed(list(enumerate(figures, start=1))):
            text = text[: found.start(group)] + str(figure) + text[found.end(group) :]
    return text
