"""An evaluation for someone who is new here: the finding, one table, and what to try next."""

import shlex
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from ..analysis.scoring import OUTCOMES
from ..analysis.selection import ScoredRun
from ..plumbing.paths import PROGRAM
from .figures import Entry, meanings
from .headline import headline
from .table import Table, fraction, number, paragraph
from .terminal import blocks, caveats, lines, provenance

_WORDS = (
    "Readable is strict JSON, and valid is what fits the schema. A loud failure is one that a "
    "program can see. A silent one is valid and wrong."
)


def plain_text(scored: ScoredRun, evaluation: Mapping[str, Entry], folder: Path) -> str:
    entries = list(evaluation.values())
    return blocks(
        paragraph(headline(scored, entries).removesuffix(".") + "."),
        _table(entries).terminal(),
        lines(meanings(entries)),
        lines(map(paragraph, [_WORDS, *provenance(scored), *caveats(scored, entries)])),
        _next(scored, entries, folder),
    )


def _table(entries: Sequence[Entry]) -> Table:
    outcomes = OUTCOMES if any(entry["labelled"] for entry in entries) else ("loud",)
    rows = [
        [
            entry["mode"] + ", so far" * (not entry["complete"]),
            *(fraction(entry["counts"][name]) for name in ("parseable", "valid")),
            *(number(entry["outcomes"][name]) for name in outcomes),
        ]
        for entry in entries
    ]
    return Table(["mode", "readable", "valid", *outcomes], rows)


def _next(scored: ScoredRun, entries: Sequence[Entry], folder: Path) -> str:
    failures = ((o, e["mode"]) for o in ("silent", "loud") for e in entries if e["outcomes"][o])
    outcome, mode = next(failures, (None, None))
    responses = scored.modes[mode] if mode else chain.from_iterable(scored.modes.values())
    if not (first := next((each for each in responses if outcome in (None, each.outcome)), None)):
        return ""
    what = f"a {first.outcome} failure" if first.outcome in ("silent", "loud") else "one answer"
    where = [] if folder == Path("outputs") else ["--out", str(folder)]
    where += ["--modes", first.row.mode] * (len(scored.modes) > 1)
    # After `--`, an id that starts with a hyphen is not taken for an option.
    last = ["--", first.row.id] if first.row.id.startswith("-") else [first.row.id]
    return lines(
        [
            f"Next, look at {what}:  {PROGRAM} {shlex.join(['show', *where, *last])}",
            "For intervals, times, fields and families, add --details.",
        ]
    )
