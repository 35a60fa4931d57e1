"""The first screen of a review queue: how much needs a person, and why."""

from ...evidence import REASONS
from ...plumbing.paths import PROGRAM
from ..table import plural
from .filters import Filters
from .markup import Content, Html, badge, bar, el, grid, name

_MOST_CAUSES = 6
_VERDICTS = {
    "failed": "no valid answer",
    "review": "something is in doubt",
    "accept": "no field is in doubt",
}


def queue_headline(filters: Filters) -> str:
    verdicts = filters.counts("verdict.")
    waiting = verdicts.total() - verdicts["accept"]
    verb = "needs" if waiting == 1 else "need"
    return f"{waiting:,} of {plural(verdicts.total(), 'document')} {verb} a second look"


def queue_summary(filters: Filters) -> Html:
    counts, tiles = filters.counts("verdict."), []
    for verdict, meaning in _VERDICTS.items():
        length = bar(counts[verdict] / (counts.total() or 1), verdict)
        figure = [badge(verdict), el("b", f"{counts[verdict]:,}"), length, el("small", meaning)]
        tiles.append(el("div", filters.link(figure, f"verdict.{verdict}")))
    trust = "A verdict rests on the text alone: accepted is not proof of being right."
    work = el(
        "p.footnote",
        "This page shows the values as they were judged, and none of a person's corrections. "
        "To confirm or correct them, or to see what has been done, run this on their folder: ",
        el("code", f"{PROGRAM} review --out FOLDER"),
    )
    verdicts = el("div", el("div.verdicts", tiles), el("p.footnote", trust), work)
    return el("div.split.even", verdicts, _causes(filters))


def _causes(filters: Filters) -> Html | None:
    rows: list[list[Content]] = []
    for doubt, count in filters.counts("doubt.").most_common(_MOST_CAUSES):
        path, _, reason = doubt.rpartition(".")
        link = filters.link([name(path), f": {reason}"], f"doubt.{doubt}")
        rows.append([link, f"{count:,}", el("small", REASONS.get(reason))])
    if held := filters.count("doubt"):
        rows.append([filters.link("the calibrated rule", "doubt"), f"{held:,}", None])
    return grid("causes", ["Commonest doubts", "Documents", ""], rows) if rows else None
