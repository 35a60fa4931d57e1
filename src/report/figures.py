"""The tables of an evaluation. The terminal and the docs show the same ones."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..analysis.kinds import KINDS
from ..analysis.scoring import OUTCOMES
from ..analysis.tokens import CHOOSERS
from .table import UNKNOWN, Table, between, counted, fraction, number, percent

Entry = Mapping[str, Any]  # One mode's part of evaluation.json.

TIMES = ("mean", "median", "p95")
MODE_MEANINGS = {
    "free": "the model writes what it likes",
    "forced": "a grammar holds the model to the schema, with null taken out",
    "constrained": "a grammar holds the model to the schema",
    "grounded": "the model reads twice, and code checks it against the text",
    "rules": "code alone reads the text, with no model",
}


def summary(entries: Sequence[Entry]) -> Table:
    """Readable, valid, exact: the comparison that a run is made for."""
    names = ["parseable", "valid"]
    labelled = any(entry["labelled"] for entry in entries)
    names += ["field_accuracy", "exact"] if labelled else []
    rows = []
    for entry in entries:
        cells = {name: _rate(entry, entry["counts"][name]) for name in names}
        cells["valid"] += "*" if entry["valid_by_construction"] else ""
        interval = entry["intervals"]["exact" if labelled else "valid"]
        rows.append([_name(entry), *cells.values(), between(entry["complete"] and interval)])
    return Table(["mode", "readable", *names[1:], f"95% interval of {names[-1]}"], rows)


def meanings(entries: Sequence[Entry]) -> list[str]:
    modes = [entry["mode"] for entry in entries]
    return [f"{mode}: {MODE_MEANINGS[mode]}." for mode in modes if mode in MODE_MEANINGS]


def summary_note(entries: Sequence[Entry]) -> str:
    if not any(entry["valid_by_construction"] for entry in entries):
        return ""
    return "* Valid by construction: code writes the JSON."


def outcomes(entries: Sequence[Entry]) -> Table:
    counts = ("errors", "truncated", "fenced", "retried")
    rows = [
        [
            _name(entry),
            *(number(entry["outcomes"][outcome]) for outcome in OUTCOMES),
            *(number(entry[count]) for count in counts),
            *(number(entry[f"{time}_latency_ms"]) for time in TIMES),
        ]
        for entry in entries
    ]
    return Table(["mode", *OUTCOMES, *counts, *(f"{time} ms" for time in TIMES)], rows)


def by_field(entries: Sequence[Entry]) -> Table:
    return _breakdown("right, by field", entries, "by_field", _rate)


def by_family(entries: Sequence[Entry]) -> Table:
    name = "exact" if any(entry["labelled"] for entry in entries) else "valid"
    title = f"{name}, by family"
    return _breakdown(title, entries, "by_family", lambda entry, part: _rate(entry, part[name]))


def kinds(entries: Sequence[Entry]) -> Table:
    return _tally("wrong fields, by kind", entries, "kinds", KINDS.items())


def chosen_by(entries: Sequence[Entry]) -> Table:
    """Only where a grammar and a model both had a say."""
    both = [entry for entry in entries if entry["mode"] not in ("free", "rules")]
    return _tally("wrong fields, by who chose", both, "chosen_by", CHOOSERS.items())


def acceptance(entries: Sequence[Entry]) -> Table:
    rows = [
        [
            _name(entry),
            *(_rate(entry, part[key]) for key in ("accepted", "wrong")),
            percent(part["wrong_upper_bound"] if entry["complete"] else None),
            *(_rate(entry, part[key]) for key in ("silent_flagged", "correct_flagged")),
        ]
        for entry in entries
        if (part := entry["acceptance"])
    ]
    header = ["accepted", "wrong of those", "95% bound", "silent flagged", "right flagged"]
    return Table(["by evidence", *header], rows)


def pairs(entries: Sequence[Entry]) -> Table:
    return paired_table([(f"{a} to {b}", figures) for a, b, figures in tested_pairs(entries)])


def tested_pairs(entries: Sequence[Entry]) -> list[tuple[str, str, Entry]]:
    """Each pair of modes once, from the earlier mode to the later."""
    return [
        (first["mode"], second["mode"], second["against"][first["mode"]])
        for index, first in enumerate(entries)
        for second in entries[index + 1 :]
        if first["mode"] in second["against"]
    ]


def paired_table(tests: Sequence[tuple[str, Entry]]) -> Table:
    rows = [
        [
            name,
            *(str(figures[count]) for count in ("n", "gained", "lost")),
            _points(figures["difference"]),
            " to ".join(map(_points, figures["interval"])),
            "<0.001" if figures["p_holm"] < 0.001 else f"{figures['p_holm']:.3f}",
            "yes" if figures["significant"] else "no",
        ]
        for name, figures in tests
    ]
    header = ["exact, paired", "n", "gained", "lost", "points", "95% interval", "Holm p"]
    return Table([*header, "beyond chance"], rows)


def lead_pair(entries: Sequence[Entry]) -> tuple[str, str, Entry] | None:
    """Free against constrained is the question that a run asks, where it has both."""
    tests = tested_pairs(entries)
    return min(tests, key=lambda test: test[:2] != ("free", "constrained"), default=None)


def first_moves(entries: Sequence[Entry]) -> Table:
    lead = lead_pair(entries)
    return moves(*lead) if lead else Table(["documents"], [])


def moves(first: str, second: str, figures: Entry) -> Table:
    rows = [
        [f"{before} in {first}", *(str(figures["moves"][before][after]) for after in OUTCOMES)]
        for before in OUTCOMES
    ]
    return Table(["documents", *(f"{after} in {second}" for after in OUTCOMES)], rows)


def _breakdown(
    title: str, entries: Sequence[Entry], key: str, cell: Callable[[Entry, Any], str]
) -> Table:
    parts = [entry[key] or {} for entry in entries]
    rows = [
        [name]
        + [cell(e, p[name]) if name in p else UNKNOWN for e, p in zip(entries, parts, strict=True)]
        for name in dict.fromkeys(name for part in parts for name in part)
    ]
    return Table([title, *map(_name, entries)], rows)


def _tally(
    title: str, entries: Sequence[Entry], key: str, names: Iterable[tuple[str, str]]
) -> Table:
    known = [entry for entry in entries if entry[key]]
    rows = [
        [name, *(str(entry[key][code]) for entry in known)]
        for code, name in names
        if any(entry[key][code] for entry in known)
    ]
    return Table([title, *map(_name, known)], rows)


def _name(entry: Entry) -> str:
    return f"{entry['mode']}{'' if entry['complete'] else ', so far'}"


def _rate(entry: Entry, rate: Entry | None) -> str:
    """An unfinished mode has counts so far, and no rates."""
    return counted(rate) if entry["complete"] else fraction(rate)


def _points(difference: float) -> str:
    return f"{difference * 100:+.1f}"
