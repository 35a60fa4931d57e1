"""Answers side by side, token by token: as data for stepper.js, and as text for a terminal."""

import json
from collections.abc import Sequence
from typing import Any

from ..analysis.scoring import Scorer
from ..report.document import answer_text, quoted
from ..report.page.markup import Content, el
from ..report.table import Table, paragraph
from ..report.terminal import blocks, lines
from ..tasks.modes import bundled_modes
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from .checker import verdict
from .scenes import Scene
from .traces import TokenCandidate, Trace, spelled

_MEANINGS = {name: mode.about for name, mode in bundled_modes().items()}
_MEANINGS["hand-written"] = "a grammar of our own, with a mistake in it"
_IN_A_TERMINAL = 3


def _start(trace: Trace, at: str) -> int:
    """The first step that comes after the text `at`."""
    return next((n for n in range(len(trace.steps)) if at in trace.before(n)), 0)


def stepper(
    title: str,
    source: str,
    text: str,
    task: Task,
    label: Any,
    traces: Sequence[Trace],
    at: str = "",
) -> Content:
    def side(trace: Trace) -> Content:
        data = {"start": _start(trace, at), "steps": trace.steps}
        ending = verdict(task, Scorer(task).score(trace.row(label)))
        grammar = el("pre", trace.grammar, tabindex=0)
        return el(
            "div.side",
            el("h4", trace.mode, el("small", _MEANINGS[trace.mode])),
            el("div.tokens", el("div")),
            el("table.candidates"),
            el("p.told", role="status"),
            el(
                "details",
                el("summary", "How it ends"),
                el("pre.wrapped", trace.raw.strip()),
                ending,
            ),
            el("details", el("summary", "Its grammar"), grammar) if trace.grammar else None,
            data_trace=json.dumps(data, separators=(",", ":")),
        )

    controls = (
        el("button", "← Back", type="button", data_move="back"),
        el("button.main", "Next token →", type="button", data_move="next"),
        el("button", "Next overruled", type="button", data_move="overruled"),
    )
    return el(
        "section.card.stepper",
        el("h3", title, el("small", source)),
        el("pre.wrapped", text),
        el("div.controls", controls),
        el("div.sides", map(side, traces)),
        el(
            "small",
            "␣ is a space, and ↵ a line break. Underlined text overruled the model.",
        ),
        aria_label=title,
    )


def scene_stepper(scene: Scene) -> Content:
    source = f"A recording of {scene.model}. It reads:"
    task = load_task(scene.task)
    return stepper(scene.title, source, scene.text, task, scene.expected, scene.traces(), scene.at)


def scene_text(scene: Scene) -> str:
    task = load_task(scene.task)
    parts = [
        lines([f"{scene.title}. A recording of {scene.model}, which read:", quoted(scene.text)])
    ]
    for trace in scene.traces():
        response = Scorer(task).score(trace.row(scene.expected))
        start = _start(trace, scene.at)
        rows = [_row(trace, number) for number in range(start, start + scene.steps)]
        table = Table(["text so far", "likeliest next tokens", "written"], rows, 3).terminal()
        parts += [answer_text(task, response, _MEANINGS[trace.mode]), table]
    return blocks(
        *parts, paragraph("Each token stands between « and ». ✗ marks one that was struck out.")
    )


def _row(trace: Trace, number: int) -> list[str]:
    step = trace.steps[number]
    offered = "  ".join(map(_spelled, step.candidates[:_IN_A_TERMINAL]))
    so_far = " ".join(trace.before(number).split())[-20:]
    overruled = ", overruled" if step.overruled else ""
    return [so_far, offered, _spelled(step.candidates[step.taken]) + overruled]


def _spelled(each: TokenCandidate) -> str:
    token = spelled(each.text, each.probability)
    return f"✗{token}" if each.allowed is False else token
