"""Where the errors are, and of what kind. Each cell counts the documents that it leads to."""

import math
from collections.abc import Mapping, Sequence

from ...analysis.kinds import KINDS
from ...analysis.scoring import LOUD
from ...analysis.tokens import CHOOSERS
from .filters import Filters
from .listing import RunListing
from .markup import Content, Html, bar, el, grid, joined, name

_MOST_FAMILIES, _MOST_FIELDS = 30, 24
_DEPTHS = 4  # Shades of a cell, as in the style sheet.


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


def kinds_of_error(listing: RunListing, modes: Sequence[str]) -> Html | None:
    groups: list[tuple[str, str, str, Mapping[str, str]]] = [
        ("Why an answer was loud", "loud", "loud", LOUD),
        ("What was wrong with a field", "kind", "silent", KINDS),
        ("Who chose a wrong value", "chosen", "plain", {str(k): v for k, v in CHOOSERS.items()}),
    ]
    tables = [table for group in groups if (table := _counts(listing, modes, *group))]
    if not tables:
        return None
    lede = "Documents with each kind. One with several wrong fields can count under several."
    return joined(el("h2", "Kinds of error"), el("p", lede), tables)


def _counts(
    listing: RunListing,
    modes: Sequence[str],
    title: str,
    group: str,
    tone: str,
    meanings: Mapping[str, str],
) -> Html | None:
    filters = listing.filters

    def cell(key: str) -> Content:
        count = filters.count(key)
        length = bar(count / len(listing.documents), tone) if count else None
        return filters.link([f"{count:,}", length], key)

    rows = [
        [meaning, *(cell(f"{mode}.{group}.{code}") for mode in modes)]
        for code, meaning in meanings.items()
        if any(filters.count(f"{mode}.{group}.{code}") for mode in modes)
    ]
    return grid("counts.spaced", [el("b", title), *modes], rows) if rows else None
