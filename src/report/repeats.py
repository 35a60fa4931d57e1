"""What `resend` prints: how many answers came back identical, and where the others part."""

import math
from collections.abc import Sequence

from ..analysis.intervals import upper_bound
from ..analysis.repeats import Parting
from ..records import Row, Token
from .table import Table, counted, paragraph, percent, spelled
from .terminal import blocks

Repeat = tuple[Row, Row, Parting | None]  # The saved row, today's, and where they part.

_HOW_TO_READ = (
    "A percentage is the probability that the model gave that token. Another CPU or engine build "
    "can turn a near tie. It does not explain a token that was almost certain."
)


def repeats_text(repeats: Sequence[Repeat], documents: int) -> str:
    """`documents` is how many the sample was drawn from."""
    counts = []
    for mode in dict.fromkeys(saved.mode for saved, _, _ in repeats):
        same = [parting is None for saved, _, parting in repeats if saved.mode == mode]
        counts.append([mode, counted({"hits": sum(same), "of": len(same)})])
    rows = [
        [saved.id, saved.mode, at.place, _quoted(at.after), _piece(at.saved), _piece(at.now)]
        for saved, _, at in repeats
        if at
    ]
    header = ["document", "mode", "first differs at", "after", "saved", "now"]
    return blocks(
        Table(header, rows, len(header)).terminal() if rows else "",
        Table(["mode", "identical"], counts).terminal(),
        paragraph(_HOW_TO_READ if rows else _bound(repeats, documents)),
    )


def _bound(repeats: Sequence[Repeat], documents: int) -> str:
    said = f"All {len(repeats)} answers came back identical, so this model does write them."
    sampled = len({saved.id for saved, _, _ in repeats})
    if sampled == documents:
        return said
    return (
        f"{said} If the sample was drawn after the run was saved, then with 95% confidence at most "
        f"{percent(upper_bound(0, sampled))} of the documents have an answer that would differ."
    )


def _piece(token: Token) -> str:
    chance = "" if token.logprob is None else f" {percent(math.exp(min(token.logprob, 0)))}"
    return (_quoted(token.text) if token.text else "(the end)") + chance


def _quoted(text: str) -> str:
    return spelled(text) if text else ""
