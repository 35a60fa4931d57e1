"""The first screen of a review queue: how much needs a person, and why."""

from collections import Counter

from ...evidence import REASONS
from ...plumbing.paths import PROGRAM
from ..table import plural
from .filters import Filters
from .listing import Listing
from .markup import Content, Html, badge, bar, el, grid, name

_MOST_CAUSES = 6
_VERDICTS = {
    "failed": "no valid answer",
    "review": "something is in doubt",
    "accept": "no field is in doubt",
}


def queue_headline(listing: Listing) -> str:
    waiting = listing.verdicts.total() - listing.verdicts["accept"]
    verb = "needs" if waiting == 1 else "need"
    return f"{waiting:,} of {plural(listing.verdicts.total(), 'document')} {verb} a second look"


def queue_summary(listing: Listing) -> Html:
    filters = listing.filters

    def tile(verdict: str, meaning: str) -> Html:
        count = filters.count(key := f"verdict.{verdict}")
        length = bar(count / (listing.verdicts.total() or 1), verdict)
        figure = [badge(verdict), el("b", f"{count:,}"), length, el("small", meaning)]
        return el("div", filters.link(figure, key))

    verdicts = el(
        "div",
        el("div.verdicts", (tile(*verdict) for verdict in _VERDICTS.items())),
        el(
            "p.footnote", "A verdict rests on the text alone: accepted is not proof of being right."
        ),
        el(
            "p.footnote",
            "This page shows the values as they were judged, and none of a person's corrections. "
            "To confirm or correct values, or to see what has been done, run ",
            el("code", f"{PROGRAM} review --out FOLDER"),
            " on the folder of these results.",
        ),
    )
    return el("div.split.even", verdicts, _causes(filters, listing.causes))


def _causes(filters: Filters, causes: Counter[tuple[str, str]]) -> Html | None:
    rows: list[list[Content]] = [
        [
            filters.link([name(path), f": {reason}"], f"doubt.{path}.{reason}"),
            f"{count:,}",
            el("small", REASONS.get(reason)),
        ]
        for (path, reason), count in causes.most_common(_MOST_CAUSES)
    ]
    if held := filters.count("doubt"):
        rows.append([filters.link("the calibrated rule", "doubt"), f"{held:,}", None])
    return grid("causes", ["Commonest doubts", "Count", ""], rows) if rows else None
