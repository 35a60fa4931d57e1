"""A run's remaining figures: pairs of modes, latency and the manifest."""

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ...analysis.scoring import OUTCOMES
from ...records import Manifest
from ..figures import TIMES, Entry, paired_table, tested_pairs
from ..table import number
from .errors import shaded
from .filters import Filters
from .flow import move_keys
from .markup import Content, Html, badge, bar, el, grid, joined, name


def pairs(filters: Filters, entries: Sequence[Entry]) -> Html | None:
    if not (tests := tested_pairs(entries)):
        return None
    return joined(
        el("h2", "Mode against mode"),
        el(
            "p",
            "How each document's outcome moved. The difference in exact has Newcombe's paired "
            "interval; p is an exact McNemar test, Holm-corrected across these pairs.",
        ),
        el("div.multiples", (_pair(filters, *test) for test in tests)),
    )


def _pair(filters: Filters, first: str, second: str, test: Entry) -> Html:
    *_, points, interval, p_holm, _ = paired_table([("", test)]).rows[0]
    rows = [
        [
            badge(a),
            *(
                shaded(filters, test["n"], *move_keys(first, a, second, b), tone=b, bare=True)
                for b in OUTCOMES
            ),
        ]
        for a in OUTCOMES
    ]
    return el(
        "div",
        el("h3", f"{first} to {second}"),
        grid("heat", [f"{first} ↓  {second} →", *map(badge, OUTCOMES)], rows),
        el("p.footnote", el("b", f"{points} points"), f" ({interval}), p {p_holm}. "),
        el("p.sentence", test["sentence"]),
    )


def latency(filters: Filters, entries: Sequence[Entry]) -> Html | None:
    timed = [entry for entry in entries if entry["mean_latency_ms"] is not None]
    if not (longest := max((e[f"{time}_latency_ms"] for e in timed for time in TIMES), default=0)):
        return None

    def cell(entry: Entry, time: str) -> Html:
        took = entry[f"{time}_latency_ms"]
        figure = [el("b", number(took, 1 if took < 10 else 0)), " ms", bar(took / longest)]
        return filters.link(figure, f"{entry['mode']}.slow.{time}")

    rows = [[entry["mode"], *(cell(entry, time) for time in TIMES)] for entry in timed]
    return joined(
        el("h2", "Latency"),
        el("p", "Time around each call, on the run's machine. A figure leads to the slower calls."),
        grid("figures.spaced", ["Mode", *(el("b", time) for time in TIMES)], rows),
    )


def manifest(made_by: Manifest | None) -> Html | None:
    if made_by is None:
        return None
    parts = asdict(made_by)
    groups = {key: part for key, part in parts.items() if isinstance(part, dict)}
    groups = {"run": {key: part for key, part in parts.items() if key not in groups}} | groups
    tables = (
        el("div", el("h3", title), grid("facts", [], facts))
        for title, group in groups.items()
        if (facts := list(_facts(group)))
    )
    return joined(el("h2", "Manifest"), el("div.columns", tables))


def _facts(parts: dict[str, Any], prefix: str = "") -> Iterator[list[Content]]:
    for key, value in parts.items():
        if isinstance(value, dict):
            yield from _facts(value, f"{prefix}{key} ")
        elif value not in (None, []):
            yield [name(f"{prefix}{key}"), _fact(key, value)]


def _fact(key: str, value: Any) -> Content:
    if key == "command" and isinstance(value, list):
        return el("code", shlex.join(map(str, value)))
    if isinstance(value, list):
        return [el("div", _fact(key, item)) for item in value]
    return name(value if isinstance(value, str) else json.dumps(value))
