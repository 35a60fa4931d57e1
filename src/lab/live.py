"""One text of the learner's own, answered in each mode by the same code as a whole run."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis.scoring import Scored
from ..analysis.selection import score_run
from ..evidence import PASSING, REASONS
from ..extraction.acceptance import Judge
from ..plumbing.errors import InputError
from ..records import DERIVED_MODES, Document, Token, read_run
from ..report.document import second_reading
from ..runs.generate import generate_on
from ..runs.identity import Job
from ..runs.serving import Host
from ..tasks.task import Task
from .traces import probability, spelled

MAX_TEXT = 20_000


def checked_text(text: str) -> str:
    if not text.strip():
        raise InputError("the text is empty: type something for the model to read")
    if len(text) > MAX_TEXT:
        raise InputError(f"the text has over {MAX_TEXT:,} characters: `extract` takes long ones")
    return text


def answers(host: Host, task: Task, text: str, modes: Sequence[str], label: Any) -> list[Scored]:
    job = Job(task, "typed", [Document("typed", checked_text(text), label)], modes)
    with tempfile.TemporaryDirectory() as scratch:
        generate_on(host, job, Path(scratch))
        return [response for (response,) in score_run(read_run(Path(scratch))).modes.values()]


def remarks(task: Task, response: Scored) -> list[tuple[str, list[str]]]:
    """What the four checks leave out: each a heading, and the lines that go under it."""
    return [*second_reading(response.row), *_forced(task, response), *_verdict(task, response)]


def _forced(task: Task, response: Scored) -> list[tuple[str, list[str]]]:
    row = response.row
    if row.mode == "free" or row.mode in DERIVED_MODES or row.raw is None:
        return []
    if not (row.tokens and response.before_grammar) or task.temperature:
        return [("Forced tokens: this server's answer does not show them.", [])]
    forced = [
        f"{_place(row.tokens[:at])} the model "
        f"wanted {_odds(token.top, token.top_logprob)}, wrote {_odds(token.text, token.logprob)}"
        for at, token in enumerate(row.tokens)
        if token.top is not None
    ]
    fence = "The model opened a Markdown fence, and the server took it off."
    return [
        *([(fence, [])] if response.fenced and "```" not in row.raw else []),
        (f"Forced tokens: {len(forced)} of {len(row.tokens)}", forced),
    ]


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
