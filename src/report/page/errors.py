"""Where the errors are, and of what kind."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...analysis.kinds import KINDS
from ...analysis.scoring import LOUD
from ...analysis.tokens import CHOOSERS
from ..figures import Entry
from .filters import Filters
from .listing import RunListing
from .markup import Content, Html, bar, el, grid, joined, name

_MOST_FAMILIES, _MOST_FIELDS = 30, 24
_DEPTHS = 4  # Shades of a cell, as in the style sheet.
# For each tally of an evaluation: its heading, its filters' prefix, its colour, and its rows.
_TALLIES: dict[str, tuple[str, str, str, Mapping[Any, str]]] = {
    "loud_reasons": ("Loud answers, by cause", "loud", "loud", LOUD),
    "kinds": ("Wrong fields, by kind", "kind", "silent", KINDS),
    "chosen_by": ("Wrong values, by who chose them", "chosen", "plain", CHOOSERS),
}


def field_by_family(listing: RunListing, modes: Sequence[str]) -> Html | None:
    filters = listing.filters
    modes = [mode for mode in modes if filters.count(f"{mode}.labelled")]
    wrong = {
        path: sum(filters.count(f"{mode}.wrong.{path}") for mode in modes)
        for path in listing.fields
        if any(filters.count(f"{mode}.has.{path}") for mode in modes)
    }
    if not wrong:
        return None
    fields, families = _largest(wrong, _MOST_FIELDS), _largest(listing.families, _MOST_FAMILIES)
    tables = (el("div", el("h3", mode), _heat(filters, mode, fields, families)) for mode in modes)
    cuts = [
        f"The {len(shown)} {what}, of {len(every):,}."
        for shown, every, what in (
            (families, listing.families, "largest families"),
            (fields, wrong, "fields that are most often wrong"),
        )
        if len(shown) < len(every)
    ]
    return joined(
        el("h2", "Field by family"),
        el(
            "p",
            "Documents in which the field is wrong. An unreadable answer has every field wrong.",
        ),
        el("div.multiples.wide" if len(fields) > 3 else "div.multiples", tables),
        el("p.footnote", " ".join(cuts)) if cuts else None,
    )


def _largest(counts: Mapping[str, int], most: int) -> list[str]:
    """The keys with the highest counts, in their own order."""
    kept = set(sorted(counts, key=lambda key: -counts[key])[:most])
    return [key for key in counts if key in kept]


def _heat(filters: Filters, mode: str, fields: Sequence[str], families: Sequence[str]) -> Html:
    def cells(*within: str) -> list[Html]:
        return [
            shaded(filters, filters.count(f"{mode}.has.{f}", *within), *within, f"{mode}.wrong.{f}")
            for f in fields
        ]

    rows = [[filters.link(name(f), f"family.{f}"), *cells(f"family.{f}")] for f in families]
    return grid("heat", ["Family", *map(name, fields)], [*rows, [el("b", "All"), *cells()]])


def shaded(filters: Filters, of: int, *keys: str, tone: str = "silent", bare: bool = False) -> Html:
    """A cell that counts these documents, darker as they near `of`."""
    count = filters.count(*keys)
    figure = f"{count:,}" if bare else f"{count}/{of}" if of else "-"
    depth = math.ceil(_DEPTHS * count / of) if of else 0
    return el(f"td.{tone}.depth-{depth}", filters.link(figure, *keys))


def kinds_of_error(filters: Filters, entries: Sequence[Entry]) -> Html | None:
    tables = [table for key in _TALLIES if (table := _tally(filters, entries, key))]
    if not tables:
        return None
    lede = "A count leads to its documents, of which one may hold several wrong fields."
    return joined(el("h2", "Kinds of error"), el("p", lede), tables)


def _tally(filters: Filters, entries: Sequence[Entry], key: str) -> Html | None:
    title, group, tone, meanings = _TALLIES[key]
    counts = {entry["mode"]: entry[key] for entry in entries if entry[key]}
    most = max((n for tally in counts.values() for n in tally.values()), default=0)

    def cell(mode: str, code: str) -> Content:
        if mode not in counts:
            return "-"
        count = counts[mode][code]
        length = bar(count / most, tone) if count else None
        return filters.link([f"{count:,}", length], f"{mode}.{group}.{code}")

    modes = [entry["mode"] for entry in entries]
    rows = [
        [meaning, *(cell(mode, code) for mode in modes)]
        for code, meaning in meanings.items()
        if any(tally[code] for tally in counts.values())
    ]
    return grid("counts.spaced", [el("b", title), *modes], rows) if rows else None
