"""A run's two tables of rates: the finding on its first screen, and acceptance against error."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...analysis.scoring import OUTCOMES
from ...extraction.acceptance import acceptance
from ..figures import Entry, lead_pair, meanings, summary_note
from ..table import between, fraction, percent
from .filters import Filters
from .flow import flow
from .listing import Listing
from .markup import Content, bar, el, grid


class _Column(NamedTuple):
    heading: str
    about: str
    tone: str
    counted: str  # The filters that the counted documents fall under, with spaces between.
    amiss: str  # Likewise for the documents that went wrong.
    word: str  # For the latter, on their button.


_FINDING = {
    "parseable": _Column(
        "Readable", "strict JSON", "plain", "readable", "unreadable", "unreadable"
    ),
    "valid": _Column("Valid", "fits the schema", "plain", "valid", "invalid", "invalid"),
    "exact": _Column("Correct", "all fields right", "correct", "correct", "inexact", "wrong"),
}
_ACCEPTANCE = {
    "accepted": _Column("Accepted", "of all answers", "correct", "accepted", "held", "held back"),
    "wrong": _Column(
        "Wrong", "of those accepted", "silent", "accepted silent", "accepted silent", "wrong"
    ),
    "silent_flagged": _Column(
        "Caught", "of the silent errors", "plain", "silent held", "accepted silent", "missed"
    ),
    "correct_flagged": _Column(
        "Held back", "of the correct answers", "plain", "correct held", "correct held", "held back"
    ),
}


def finding(filters: Filters, entries: Sequence[Entry]) -> Content:
    labelled = any(entry["labelled"] for entry in entries)
    columns = {key: column for key, column in _FINDING.items() if labelled or key != "exact"}
    rows = []
    for entry in entries:
        rates = {
            key: entry["counts"][key] | {"interval": entry["intervals"][key]} for key in columns
        }
        rates["valid"]["star"] = "*" * entry["valid_by_construction"]
        rows.append((entry, rates))
    title = "Readable, valid and correct are different things"
    table = el(
        "div",
        el("h3", title if labelled else "What can be told without labels"),
        _table(filters, "figures", columns, rows),
        el(
            "p.footnote",
            "Whiskers and ranges are 95% intervals. Select any figure to see its documents. ",
            [el("small", line) for line in (summary_note(entries), *meanings(entries))],
        ),
    )
    if not (lead := lead_pair(entries)):
        return el("div.split", table)
    sentence = el("p.lede", "Paired by document: ", lead[2]["sentence"])
    return el("div.split", sentence, table, flow(filters, *lead))


def acceptance_against_error(listing: Listing, entries: Sequence[Entry]) -> Content:
    rows = []
    for entry in entries:
        mode = entry["mode"]
        seen = {
            (outcome, accepted): listing.filters.count(f"{mode}.{outcome or 'unscored'}", key)
            for outcome in (*OUTCOMES, None)
            for accepted, key in ((True, f"{mode}.accepted"), (False, f"{mode}.held"))
        }
        if any(seen.values()):
            rates = acceptance(Counter(seen))
            rates["wrong"]["bound"] = f"at most {percent(rates['wrong_upper_bound'])}, one-sided"
            rows.append((entry, rates))
    if not rows:
        return None
    how = "An answer is accepted when its own text leaves no field in doubt; no label is used. "
    saved = f"The verdicts of {listing.columns[0]} are those that extract saved." * listing.queue
    if not any(entry["labelled"] for entry, _ in rows):
        table = _table(
            listing.filters, "figures.single", {"accepted": _ACCEPTANCE["accepted"]}, rows
        )
        return [el("h2", "Acceptance"), el("p", how, saved), table]
    return [
        el("h2", "Acceptance against error"),
        el("p", how, "The labels then show what that let through. ", saved),
        _table(listing.filters, "figures.spaced.roomy", _ACCEPTANCE, rows),
    ]


def _table(
    filters: Filters,
    style: str,
    columns: Mapping[str, _Column],
    rows: Sequence[tuple[Entry, Entry]],
) -> Content:
    """Each row is a mode's entry, and its rates by the keys of the `columns`."""
    header = [[el("b", column.heading), el("small", column.about)] for column in columns.values()]
    body = [
        [
            [entry["mode"], None if entry["complete"] else el("small", "so far")],
            *(_cell(filters, entry, column, rates[key]) for key, column in columns.items()),
        ]
        for entry, rates in rows
    ]
    return grid(style, ["Mode", *header], body)


def _cell(filters: Filters, entry: Entry, column: _Column, rate: Entry) -> Content:
    if not rate["of"]:
        return el("span.quiet", "none to count")
    counted, amiss = (
        [f"{entry['mode']}.{state}" for state in states.split()]
        for states in (column.counted, column.amiss)
    )
    way = filters.way_to(column.word, *amiss)
    if not entry["complete"]:
        return [filters.link(el("b", fraction(rate), rate.get("star")), *counted), way]
    share = rate["hits"] / rate["of"]
    figure = [el("b", percent(share), rate.get("star")), " ", el("span.quiet", fraction(rate))]
    return [
        filters.link([figure, bar(share, column.tone, rate["interval"])], *counted),
        [el("small", line) for line in (between(rate["interval"]), rate.get("bound")) if line],
        way,
    ]
