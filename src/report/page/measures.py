"""A run's remaining figures: pairs of modes, acceptance, latency and the manifest."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ...analysis.acceptance import acceptance
from ...analysis.scoring import OUTCOMES
from ...analysis.selection import ScoredRun
from ...records import Manifest
from ..figures import Entry, paired_table, tested_pairs
from ..table import between, fraction, number, percent
from .errors import shaded
from .filters import Filters
from .flow import move_keys
from .listing import TIMES, RunListing
from .markup import Content, Html, badge, bar, el, grid, joined, name

# For each rate: its heading, its denominator, its colour, and the filters for what it counts.
_ACCEPTANCE = {
    "accepted": ("Accepted", "of all answers", "correct", ("accepted",)),
    "wrong": ("Wrong", "of those accepted", "silent", ("accepted", "silent")),
    "silent_flagged": ("Caught", "of the silent errors", "plain", ("silent", "held")),
    "correct_flagged": ("Held back", "of the correct answers", "plain", ("correct", "held")),
}
# For each rate, what went wrong: a word for those documents, and their filters.
_AMISS = {
    "accepted": ("held back", "held"),
    "wrong": ("wrong", "accepted", "silent"),
    "silent_flagged": ("missed", "accepted", "silent"),
    "correct_flagged": ("held back", "correct", "held"),
}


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


def acceptance_against_error(listing: RunListing, scored: ScoredRun) -> Html | None:
    measured = {}
    for mode, accepted in listing.accepted.items():
        if judged := [r for r in scored.modes[mode] if r.row.id in accepted]:
            measured[mode] = acceptance(Counter((r.outcome, accepted[r.row.id]) for r in judged))
    if not measured:
        return None
    labelled = any(listing.filters.count(f"{mode}.labelled") for mode in measured)
    rates = list(_ACCEPTANCE) if labelled else ["accepted"]
    header = [[el("b", _ACCEPTANCE[r][0]), el("small", _ACCEPTANCE[r][1])] for r in rates]
    rows = [
        [mode, *(_share(listing.filters, mode, figures, r, scored.missing[mode]) for r in rates)]
        for mode, figures in measured.items()
    ]
    saved = f" The verdicts of {listing.columns[0]} are those that extract saved." * listing.queue
    return joined(
        el("h2", "Acceptance against error" if labelled else "Acceptance"),
        el(
            "p",
            "An answer is accepted when its own text leaves no field in doubt; no label is used. ",
            "The labels then show what that let through." if labelled else None,
            saved,
        ),
        grid("figures.spaced.roomy" if labelled else "figures.single", ["Mode", *header], rows),
    )


def _share(filters: Filters, mode: str, figures: Entry, rate: str, missing: int) -> Content:
    counts, (_, _, tone, states) = figures[rate], _ACCEPTANCE[rate]
    keys = [f"{mode}.{state}" for state in states]
    word, *amiss = _AMISS[rate]
    way = filters.way_to(word, *(f"{mode}.{state}" for state in amiss))
    if not counts["of"]:
        return el("span.quiet", "none to count")
    if missing:
        return [filters.link(el("b", fraction(counts)), *keys), el("small", "so far"), way]
    figure = [el("b", percent(counts["share"])), " ", el("span.quiet", fraction(counts))]
    bound = f"at most {percent(figures['wrong_upper_bound'])}, one-sided" * (rate == "wrong")
    return [
        filters.link([figure, bar(counts["share"], tone, counts["interval"])], *keys),
        el("small", between(counts["interval"])),
        el("small", bound),
        way,
    ]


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
