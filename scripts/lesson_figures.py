"""The figures and right guesses in the lesson's prose that come from the recordings."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from src.analysis.pairs import pair_up
from src.analysis.scoring import Scored, Scorer
from src.documents.sample import sample
from src.lab import safeguards
from src.plumbing.paths import RECORDED
from src.records import read_run
from src.tasks.task import Task

SMALL, GRANITE = "tickets", "tickets-granite-3.3-2b"


@cache
def scored(recording: str) -> dict[str, dict[str, Scored]]:
    """By mode, and then by id."""
    run = read_run(RECORDED / recording)
    scorer = Scorer(Task.from_json(run.task))
    return {
        mode: {id: scorer.score(row) for id, row in rows.items()}
        for mode, rows in run.by_mode.items()
    }


@cache
def outcomes(recording: str, mode: str, limit: int | None = None) -> Counter[str | None]:
    documents = sample(list(read_run(RECORDED / recording).documents.values()), limit)
    return Counter(scored(recording)[mode][each.id].outcome for each in documents)


def sentences() -> dict[int, dict[str, tuple[object, ...]]]:
    """By episode: a piece of its text with {} for each figure, and the figures."""
    small, repaired = outcomes(SMALL, "constrained"), outcomes(SMALL, "repaired")
    retried, described = (scored(SMALL)[mode].values() for mode in ("retried", "described"))
    grammar, both = (
        {id: each.outcome for id, each in scored(SMALL)[mode].items()}
        for mode in ("constrained", "described-constrained")
    )
    pair = pair_up("grammar", grammar, "both", both)
    granite = [outcomes(GRANITE, mode)["correct"] for mode in ("free", "constrained")]
    disagreed = Counter(each.scored.outcome for each in safeguards.answers() if not each.agreed)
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
        10: {
            "Repair makes {} answers correct and {} silent": (
                repaired["correct"],
                repaired["silent"],
            ),
            "After {} calls, {} failures are still loud": (
                sum(1 + len(each.row.attempts or ()) for each in retried),
                outcomes(SMALL, "retried")["loud"],
            ),
            "is for, and {} times it copies": (
                sum('"properties"' in (each.row.raw or "") for each in described),
            ),
            "and turns {} of them into silent": (small["silent"],),
            "gains {} tickets and loses {}, which": (pair.gained, pair.lost),
            "takes it from {} correct answer in 100 to {}.": tuple(granite),
            "at all, {} answers are correct, against {} with": _granite_prompt_and_grammar(),
            "it stops {} wrong answers and {} right": (disagreed["silent"], disagreed["correct"]),
        },
    }


def _granite_prompt_and_grammar() -> tuple[int, int]:
    """The correct answers of each, in the sample that the episode shows."""
    prompt, grammar = (outcomes(GRANITE, mode, limit=40) for mode in ("described", "constrained"))
    return prompt["correct"], grammar["correct"]


def right_guesses() -> list[str]:
    """For each prediction of episode 10, the choice that the recordings bear out."""
    repaired, retried = outcomes(SMALL, "repaired"), outcomes(SMALL, "retried")["correct"]
    some = "some" if repaired["silent"] else "none"
    shares = {0: "Hardly any", 25: "About a quarter", 75: "Most"}
    fates = {"loud": "stay loud", "correct": "become correct", "silent": "become silent"}
    commonest = [outcomes(SMALL, mode).most_common(1)[0][0] for mode in ("json", "described")]
    prompt, grammar = _granite_prompt_and_grammar()
    worse, as_good = "It does far worse, as for the small model", "It does about as well, or better"
    return [
        f"Some become correct, and {some} silent",
        shares[min(shares, key=lambda share: abs(share - retried))],
        *(f"Most {fates[outcome]}" for outcome in commonest),
        as_good if prompt >= 0.9 * grammar else worse,
    ]


def with_figures(page: Path, text: str) -> str:
    """`text` with today's figures. A piece that is not there just once raises LookupError."""
    episode = int(page.name[:2])
    if episode == 10:
        guesses = iter(right_guesses())
        text = re.sub("<!-- right: .* -->", lambda _: f"<!-- right: {next(guesses)} -->", text)
    for template, figures in sentences().get(episode, {}).items():
        pattern = re.escape(template).replace(r"\{\}", "([0-9]+)").replace(r"\ ", r"\s+")
        matches = list(re.finditer(pattern, text))
        if len(matches) != 1:
            raise LookupError(f"{page.name} must say just once: {template}")
        found = matches[0]
        for group, figure in reversed(list(enumerate(figures, start=1))):
            text = text[: found.start(group)] + str(figure) + text[found.end(group) :]
    return text
