"""The first screen of a run: what happened, in a table and a picture."""

from collections.abc import Sequence

from ..figures import Entry, meanings, summary_note
from ..headline import lead_pair
from ..table import between, fraction, percent
from .filters import Filters
from .flow import flow
from .markup import Content, Html, bar, el, grid

# For each rate: its heading, what it asks, the filters for those that pass and fail, and a word
# for the latter.
_RATES = {
    "parseable": ("Readable", "strict JSON", "readable", "unreadable", "unreadable"),
    "valid": ("Valid", "fits the schema", "valid", "invalid", "invalid"),
    "exact": ("Correct", "all fields right", "correct", "inexact", "wrong"),
}


def finding(filters: Filters, entries: Sequence[Entry]) -> Html:
    lead = lead_pair(entries)
    labelled = any(entry["labelled"] for entry in entries)
    rates = [rate for rate in _RATES if labelled or rate != "exact"]
    header = [[el("b", _RATES[rate][0]), el("small", _RATES[rate][1])] for rate in rates]
    rows = [[_mode(entry), *(_rate(filters, entry, rate) for rate in rates)] for entry in entries]
    table = el(
        "div",
        el(
            "h3",
            "Readable, valid and correct are different things"
            if labelled
            else "What can be told without labels",
        ),
        grid("figures", ["Mode", *header], rows),
        el(
            "p.footnote",
            "Whiskers and ranges are 95% intervals. Select any figure to see its documents. ",
            el("small", summary_note(entries)),
            [el("small", line) for line in meanings(entries)],
        ),
    )
    picture = lead and el(
        "div",
        flow(filters, *lead),
        el(
            "p.footnote",
            "Loud: failed, cut short, unreadable or invalid.",
            el("small", "Silent: valid and wrong, so no parser notices."),
        ),
    )
    sentence = lead and el("p.lede", "Paired by document: ", lead[2]["sentence"])
    return el("div.split", sentence, table, picture)


def _mode(entry: Entry) -> Content:
    return [entry["mode"], None if entry["complete"] else el("small", "so far")]


def _rate(filters: Filters, entry: Entry, rate: str) -> Content:
    counts, (_, _, passed, failed, word) = entry["counts"][rate], _RATES[rate]
    if not counts["of"]:
        return el("span.quiet", "none")
    others = filters.way_to(word, f"{entry['mode']}.{failed}")
    star = "*" if rate == "valid" and entry["valid_by_construction"] else ""
    if not entry["complete"]:
        counted = filters.link(el("b", fraction(counts), star), f"{entry['mode']}.{passed}")
        return [counted, others]
    interval = entry["intervals"][rate]
    figure = [
        el("b", percent(entry[rate]), star),
        " ",
        el("span.quiet", fraction(counts)),
        bar(entry[rate], "correct" if rate == "exact" else "plain", interval),
    ]
    return [
        filters.link(figure, f"{entry['mode']}.{passed}"),
        el("small", between(interval)),
        others,
    ]
