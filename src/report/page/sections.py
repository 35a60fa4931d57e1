"""The sections of a report, each made of the tables that the terminal prints too."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ...plumbing.paths import PROGRAM
from ...records import Manifest
from .. import figures
from ..figures import Entry
from ..table import Cell, Table
from .assembly import Section
from .filters import Filters
from .markup import Content, Html, badge, el, grid, name, stacked_bar, with_code

Link = Callable[[Content, Sequence[str]], Content]  # Makes a link to the documents of some filters.

_MOST_ROWS = 100  # A corpus may have a family for every document.
_MOST_DOUBTS = 6
_VERDICTS = {
    "accept": "no field is in doubt",
    "review": "something is in doubt",
    "failed": "no valid answer",
}


def table_html(table: Table, link: Link, style: str = "figures") -> Content:
    """The third rendering of a table, in which a Cell has its bar and its link."""
    if not table.rows:
        return None

    def drawn(cell: str, column: int) -> Content:
        content: Content = name(cell)
        if isinstance(cell, Cell) and cell.only:
            content = link(content, cell.only)
        if isinstance(cell, Cell) and cell.bar:
            content = [content, stacked_bar(cell.bar, cell.interval)]
        return el("td.words", content) if 0 < column < table.text_columns else content

    header = [
        badge(each) if each in ("correct", "silent", "loud") else each for each in table.header
    ]
    rows = [[drawn(cell, at) for at, cell in enumerate(row)] for row in table.rows[:_MOST_ROWS]]
    rest = len(table.rows) - len(rows)
    return [grid(style, header, rows), footnotes([f"And {rest:,} more."] if rest else [])]


def linker(filters: Filters) -> Link:
    return lambda content, keys: filters.link(content, *keys)


def footnotes(notes: Sequence[str]) -> Content:
    return [el("p.footnote", with_code(note)) for note in notes if note]


def details(filters: Filters, entries: Sequence[Entry]) -> Iterator[Section]:
    """Every section that these figures have something for."""

    def section(anchor: str, title: str, about: str, *tables: Table) -> Section:
        drawn = [table_html(table, linker(filters)) for table in tables if table.rows]
        return Section(anchor, title, drawn and [el("h2", title), el("p", about), drawn])

    yield section(
        "rates",
        "Rates",
        "Readable, valid and correct (exact) are different things. Whiskers are 95% intervals. "
        + figures.summary_note(entries),
        figures.summary(entries),
    )
    yield section(
        "pairs",
        "Pairs",
        "Each mode against the baseline, on the same documents. p is McNemar's exact test, raised "
        "to allow for the number of tests.",
        figures.pairs(entries),
        figures.first_moves(entries),
    )
    yield section(
        "fields",
        "Fields",
        "A rate here leads to the documents that went wrong. An unreadable answer has every "
        "field wrong.",
        figures.by_field(entries),
        figures.by_family(entries),
    )
    yield section(
        "kinds",
        "Errors",
        "A count leads to its documents, of which one may hold several wrong fields.",
        figures.loud_reasons(entries),
        figures.kinds(entries),
        figures.chosen_by(entries),
    )
    yield section(
        "acceptance",
        "Acceptance",
        "An answer is accepted when its own text leaves no field in doubt, and is flagged "
        "otherwise. No label is used for that. " + "".join(figures.version_note(entries)),
        figures.acceptance(entries),
    )
    yield section(
        "latency",
        "Calls",
        "How the calls ended, and the time around each on the run's machine.",
        figures.outcomes(entries),
    )


def stored_results(filters: Filters, reasons: Mapping[str, str], versions: set[int]) -> Content:
    """How many documents `extract` or `verify` gave each verdict, and why."""
    counts = filters.counts("verdict.")
    verdicts = [
        [
            Cell(verdict, bar=[(verdict, counts[verdict] / counts.total())]),
            meaning,
            Cell(f"{counts[verdict]:,}", only=[f"verdict.{verdict}"]),
        ]
        for verdict, meaning in _VERDICTS.items()
    ]
    doubts = []
    for doubt, count in filters.counts("doubt.").most_common(_MOST_DOUBTS):
        path, _, reason = doubt.rpartition(".")
        documents = Cell(f"{count:,}", only=[f"doubt.{doubt}"])
        doubts.append([f"{path}: {reason}", reasons.get(reason, ""), documents])
    tables = [
        Table(["verdict", "meaning", "n"], verdicts, 2),
        Table(["commonest doubts", "meaning", "n"], doubts, 2),
    ]
    note = (
        f"These are the stored results, by version {' and '.join(map(str, sorted(versions)))} of "
        "the checks. Accepted is not proof of being right. A person's corrections are not shown: "
        f"to make or see them, run `{PROGRAM} review --out FOLDER`"
    )
    drawn = (el("div", table_html(table, linker(filters))) for table in tables)
    return [el("div.split.even", drawn), footnotes([note])]


def manifest(made_by: Manifest | None) -> Section:
    if made_by is None:
        return Section("manifest", "Manifest", None)
    parts = asdict(made_by)
    groups = {key: part for key, part in parts.items() if isinstance(part, dict)}
    groups = {"run": {key: part for key, part in parts.items() if key not in groups}} | groups
    tables = []
    for title, group in groups.items():
        facts = list(_facts(group))
        if facts:
            tables.append(el("div", el("h3", title), grid("facts", [], facts)))
    return Section("manifest", "Manifest", [el("h2", "Manifest"), el("div.columns", tables)])


def _facts(parts: dict[str, Any], prefix: str = "") -> Iterator[list[Html]]:
    for key, value in parts.items():
        if isinstance(value, dict):
            yield from _facts(value, f"{prefix}{key} ")
        elif value not in (None, []):
            items = value if isinstance(value, list) else [value]
            words = (item if isinstance(item, str) else json.dumps(item) for item in items)
            yield [name(f"{prefix}{key}"), name(" ".join(words))]
