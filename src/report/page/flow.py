"""The picture of where one mode's outcomes went in another, with the loud failures picked out."""

from collections.abc import Iterator, Mapping
from itertools import product

from ...analysis.scoring import OUTCOMES
from ..figures import Entry, move_filters
from ..table import plural
from .filters import Filters
from .markup import Html, badge, el

_WIDTH, _HEIGHT, _TOP, _GAP, _NODE = 440, 260, 34, 18, 10
_LEFT, _RIGHT = 96, _WIDTH - 96 - _NODE
_SIGNS = {"correct": "✓", "loud": "!", "silent": "✕"}


def flow(filters: Filters, first: str, second: str, test: Entry) -> Html:
    moves, scale = test["moves"], (_HEIGHT - _TOP - 2 * _GAP - 8) / test["n"]
    before: dict[str, int] = {a: sum(moves[a].values()) for a in OUTCOMES}
    after: dict[str, int] = {b: sum(moves[a][b] for a in OUTCOMES) for b in OUTCOMES}
    leaving, arriving, ribbons = _tops(before, scale), _tops(after, scale), []
    for a, b in product(OUTCOMES, OUTCOMES):
        height = moves[a][b] * scale
        if height:
            shape = el("path", d=_ribbon(leaving[a], arriving[b], max(height, 0.8)))
            said = f"{moves[a][b]:,} {a} in {first} and {b} in {second}"
            link = filters.link([el("title", said), shape], *move_filters(first, a, second, b))
            ribbons.append(el(f"g.{b}.followed" if a == "loud" else "g", link))
            leaving[a], arriving[b] = leaving[a] + height, arriving[b] + height
    picture = el(
        "svg.flow",
        ribbons,
        _column(filters, first, second, before, scale, _LEFT),
        _column(filters, second, first, after, scale, _RIGHT),
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="group",
        aria_label=f"How documents moved from {first} to {second}",
    )
    heading = [el("h3", f"How documents moved; {first} had no loud failure")]
    if before["loud"]:
        outcomes = (
            filters.link(badge(b, f"{n:,} {b}"), *move_filters(first, "loud", second, b))
            for b, n in moves["loud"].items()
        )
        heading = [
            el("h3", f"Where the {plural(before['loud'], 'loud failure')} went"),
            el("p.became", outcomes),
        ]
    return el("div", heading, picture, el("p.sentence", test["sentence"]))


def _tops(counts: Mapping[str, int], scale: float) -> dict[str, float]:
    tops, top = {}, float(_TOP + 4)
    for outcome, count in counts.items():
        tops[outcome], top = top, top + count * scale + _GAP
    return tops


def _column(
    filters: Filters, mode: str, other: str, counts: Mapping[str, int], scale: float, x: int
) -> Iterator[Html]:
    anchor, beside = ("end", x - 7) if x == _LEFT else ("start", x + _NODE + 7)
    yield el("text", mode, x=x + _NODE / 2, y=_TOP - 14, text_anchor="middle")
    for outcome, top in _tops(counts, scale).items():
        height, label = counts[outcome] * scale, f"{_SIGNS[outcome]} {counts[outcome]:,} {outcome}"
        node = [
            el("rect.node", x=x, y=f"{top:.1f}", width=_NODE, height=f"{max(height, 1):.1f}"),
            el("text", label, x=beside, y=f"{top + height / 2 + 4:.1f}", text_anchor=anchor),
        ]
        yield el(f"g.{outcome}", filters.link(node, f"{mode}.{outcome}", f"{other}.labelled"))


def _ribbon(start: float, end: float, height: float) -> str:
    left, middle = _LEFT + _NODE, _WIDTH / 2
    return (
        f"M{left} {start:.1f}C{middle} {start:.1f} {middle} {end:.1f} {_RIGHT} {end:.1f}"
        f"v{height:.1f}C{middle} {end + height:.1f} {middle} {start + height:.1f} "
        f"{left} {start + height:.1f}z"
    )
