"""One text of the learner's own, answered in each mode by the same code as a whole run."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..analysis.scoring import Scored, Scorer
from ..evidence import PASSING, REASONS
from ..extraction.acceptance import Judge
from ..extraction.modes import modes_named
from ..plumbing.errors import InputError
from ..records import Document, Token
from ..report.document import other_texts
from ..runs.answers import answerer
from ..runs.serving import Host
from ..tasks.modes import modes_of
from ..tasks.task import Task
from .traces import probability, spelled

MAX_TEXT = 20_000


def checked_text(text: str) -> str:
    if not text.strip():
        raise InputError("the text is empty: type something for the model to read")
    if len(text) > MAX_TEXT:
        raise InputError(f"the text has over {MAX_TEXT:,} characters: `extract` takes long ones")
    return text


class LiveAnswers(NamedTuple):
    responses: list[Scored]
    unavailable: list[str]  # A sentence for each mode that the server cannot give.


def answers(host: Host, task: Task, text: str, modes: Sequence[str], label: Any) -> LiveAnswers:
    document = Document("typed", checked_text(text), label)
    asked = answerer(host, task, modes_named(task, modes), [text])
    scorer = Scorer(task)
    return LiveAnswers(
        [scorer.score(row, document) for row in asked.answer(document)],
        [f"Mode {mode} cannot be run here: {why}" for mode, why in asked.unavailable.items()],
    )


def remarks(task: Task, response: Scored) -> list[tuple[str, list[str]]]:
    """What the four checks leave out: each a heading, and the lines that go under it."""
    texts = [(heading, [text]) for heading, text in other_texts(response.row)]
    return [*texts, *_overruled(task, response), *_verdict(task, response)]


def _overruled(task: Task, response: Scored) -> list[tuple[str, list[str]]]:
    row = response.row
    mode = modes_of(task)[row.mode]
    if mode.enforce == "nothing" or row.raw is None:
        return []
    if not row.tokens or mode.applied_to(task).temperature:
        return [("Overruled tokens: this server's answer does not show them.", [])]
    overruled = [
        f"{_place(row.tokens[:at])} the model "
        f"wanted {_odds(token.top, token.top_logprob)}, wrote {_odds(token.text, token.logprob)}"
        for at, token in enumerate(row.tokens)
        if token.top is not None
    ]
    found = [(f"Overruled tokens: {len(overruled)} of {len(row.tokens)}", overruled)]
    if response.fenced and "```" not in row.raw:
        found.append(("The model opened a Markdown fence, and the server took it off.", []))
    return found


def _place(before: Sequence[Token]) -> str:
    written = " ".join("".join(token.text for token in before).split())
    return f"after «{written[-16:]}»" if written else "at the start"


def _odds(text: str, logprob: float | None) -> str:
    return spelled(text, None if logprob is None else probability(logprob))


def _verdict(task: Task, response: Scored) -> list[tuple[str, list[str]]]:
    if response.loud or not response.document:
        return []
    judged = Judge(task).verdict(response.document.text, response.row)
    doubts = [
        f"{path}: {REASONS[check['reason']]}"
        for path, check in judged["fields"].items()
        if check["reason"] not in PASSING
    ]
    return [(f"Checked against the text, with no label: {judged['verdict']}", doubts)]
