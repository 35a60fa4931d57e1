"""Where the errors are, and of what kind."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...analysis.kinds import KINDS
from ...analysis.scoring import LOUD
from ...analysis.tokens import CHOOSERS
from ..figures import Entry
from .filters import Filters
from .markup import Content, Html, bar, el, grid, joined, name

_MOST_FAMILIES, _MOST_FIELDS = 30, 24
_DEPTHS = 4  # Shades of a cell, as in the style sheet.
# By their filters' prefix: a heading, a colour, and the rows.
_TALLIES: dict[str, tuple[str, str, Mapping[Any, str]]] = {
    "loud": ("Loud answers, by cause", "loud", LOUD),
    "kind": ("Wrong fields, by kind", "silent", KINDS),
    "chosen": ("Wrong values, by who chose them", "plain", CHOOSERS),
}


def field_by_family(filters: Filters, entries: Sequence[Entry]) -> Html | None:
    wrong = {e["mode"]: filters.counts(f"{e['mode']}.wrong.") for e in entries if e["labelled"]}
    if not wrong:
        return None
    labelled = [path for entry in entries for path in entry["by_field"]]
    every_field = Counter(dict.fromkeys(labelled, 0))
    for counts in wrong.values():
        every_field.update(counts)
    every_family = filters.counts("family.")
    fields, families = _largest(every_field, _MOST_FIELDS), _largest(every_family, _MOST_FAMILIES)
    tables = (
        el("div", el("h3", mode), _heat(filters, mode, fields, families))
        for mode in wrong
        if wrong[mode]
    )
    faultless = ", ".join(mode for mode in wrong if not wrong[mode])
    cuts = [
        f"The {len(shown)} {what}, of {len(every):,}."
        for shown, every, what in (
            (families, every_family, "largest families"),
            (fields, every_field, "fields that are most often wrong"),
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
        faultless and el("p", f"No field is wrong in: {faultless}."),
        el("p.footnote", " ".join(cuts)) if cuts else None,
    )


def _largest(counts: Counter[str], most: int) -> list[str]:
    """The keys with the highest counts, in their own order."""
    kept = dict(counts.most_common(most))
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


def kinds_of_error(filters: Filters, modes: Sequence[str]) -> Html | None:
    tables = [table for group in _TALLIES if (table := _tally(filters, modes, group))]
    if not tables:
        return None
    lede = "A count leads to its documents, of which one may hold several wrong fields."
    return joined(el("h2", "Kinds of error"), el("p", lede), tables)


def _tally(filters: Filters, modes: Sequence[str], group: str) -> Html | None:
    title, tone, meanings = _TALLIES[group]
    keys = {meaning: [f"{m}.{group}.{code}" for m in modes] for code, meaning in meanings.items()}
    most = max(filters.occurrences[key] for row in keys.values() for key in row)

    def cell(key: str) -> Content:
        count = filters.occurrences[key]
        return filters.link([f"{count:,}", bar(count / most, tone) if count else None], key)

    rows = [
        [meaning, *map(cell, row)] for meaning, row in keys.items() if any(map(filters.count, row))
    ]
    return grid("counts.spaced", [el("b", title), *modes], rows) if rows else None
