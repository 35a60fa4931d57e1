"""The tables of an evaluation. The terminal, the docs and the page all show these."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..analysis.kinds import KINDS
from ..analysis.scoring import LOUD, OUTCOMES
from ..analysis.tokens import CHOOSERS
from .table import UNKNOWN, Cell, Table, between, counted, fraction, number, percent

Entry = Mapping[str, Any]  # One mode's part of evaluation.json.

ONLY_FORM = "right values, wrong form"


def summary(entries: Sequence[Entry]) -> Table:
    """Readable, valid, exact: the comparison that a run is made for."""
    labelled = any(entry["labelled"] for entry in entries)
    # By figure, the filter of the documents that it counts.
    columns: dict[str, str | None] = {"parseable": "readable", "valid": "valid"}
    if labelled:
        columns |= {"field_accuracy": None, "exact": "correct"}
    last = list(columns)[-1]
    rows = []
    for entry in entries:
        cells = []
        for name, state in columns.items():
            rate = entry["counts"][name] | {"interval": entry["intervals"][name]}
            star = "*" if name == "valid" and entry["valid_by_construction"] else ""
            cells.append(_rate(entry, rate, [f"{entry['mode']}.{state}"] if state else [], star))
        interval = entry["intervals"][last] if entry["complete"] else None
        rows.append([mode_name(entry), *cells, between(interval)])
    return Table(["mode", "readable", *list(columns)[1:], f"95% interval of {last}"], rows)


def summary_note(entries: Sequence[Entry]) -> str:
    if not any(entry["valid_by_construction"] for entry in entries):
        return ""
    return "* Valid by construction: code writes the JSON."


def outcomes(entries: Sequence[Entry]) -> Table:
    counts = {"errors": "errors", "truncated": "truncated", "fenced": "fenced", "retried": "resent"}
    times = ("mean", "median", "p95")
    rows = [
        [
            mode_name(entry),
            *(_count(entry["outcomes"][name], f"{entry['mode']}.{name}") for name in OUTCOMES),
            *(number(entry[count]) for count in counts),
            *(number(entry[f"{time}_latency_ms"]) for time in times),
        ]
        for entry in entries
    ]
    return Table(["mode", *OUTCOMES, *counts.values(), *(f"{time} ms" for time in times)], rows)


def by_field(entries: Sequence[Entry]) -> Table:
    def cell(entry: Entry, path: str, rate: Entry) -> str:
        return _rate(entry, rate, [f"{entry['mode']}.wrong.{path}"])

    return _breakdown("right, by field", entries, "by_field", cell)


def by_family(entries: Sequence[Entry]) -> Table:
    labelled = any(entry["labelled"] for entry in entries)
    name, failed = ("exact", "inexact") if labelled else ("valid", "invalid")

    def cell(entry: Entry, family: str, rates: Entry) -> str:
        return _rate(entry, rates[name], [f"family.{family}", f"{entry['mode']}.{failed}"])

    return _breakdown(f"{name}, by family", entries, "by_family", cell)


def loud_reasons(entries: Sequence[Entry]) -> Table:
    table = _tally("loud failures, by cause", entries, "loud_reasons", LOUD)
    if not any(entry["only_form"] for entry in entries):
        return table
    counts = [_count(entry["only_form"], f"{entry['mode']}.only_form") for entry in entries]
    return Table(table.header, [*table.rows, [f"of all those: {ONLY_FORM}", *counts]])


def kinds(entries: Sequence[Entry]) -> Table:
    return _tally("wrong fields, by kind", entries, "kinds", KINDS)


def chosen_by(entries: Sequence[Entry]) -> Table:
    """Only where the answer is not simply "the model"."""
    mixed = [
        entry
        for entry in entries
        if any(count for by, count in (entry["chosen_by"] or {}).items() if by != "model")
    ]
    return _tally("wrong fields, by who chose", mixed, "chosen_by", CHOOSERS)


def acceptance(entries: Sequence[Entry]) -> Table:
    judged = [entry for entry in entries if entry["acceptance"]]
    labelled = any(entry["labelled"] for entry in judged)
    rows = []
    for entry in judged:
        mode, part = entry["mode"], entry["acceptance"]
        accepted, held = f"{mode}.accepted", f"{mode}.held"
        row = [mode_name(entry), _rate(entry, part["accepted"], [accepted])]
        if labelled:
            row += [
                _rate(entry, part["wrong"], [accepted, f"{mode}.silent"]),
                percent(part["wrong_upper_bound"] if entry["complete"] else None),
                _rate(entry, part["silent_flagged"], [held, f"{mode}.silent"]),
                _rate(entry, part["correct_flagged"], [held, f"{mode}.correct"]),
            ]
        rows.append(row)
    header = ["by evidence", "accepted"]
    if labelled:
        header += ["wrong of those", "95% bound", "silent flagged", "right flagged"]
    return Table(header, rows)


def version_note(entries: Sequence[Entry]) -> list[str]:
    """Names the version of the checks behind the acceptance figures, if there are any."""
    parts = [entry["acceptance"] for entry in entries if entry["acceptance"]]
    versions = sorted({version for part in parts for version in part["rule_versions"]})
    if not versions:
        return []
    return [f"Verdicts are by version {' and '.join(map(str, versions))} of the checks."]


def pairs(entries: Sequence[Entry]) -> Table:
    return paired_table([(f"{a} to {b}", test) for a, b, test in tested_pairs(entries)])


def tested_pairs(entries: Sequence[Entry]) -> list[tuple[str, str, Entry]]:
    """The baseline, each other mode, and the test between them."""
    return [
        (entry["baseline"], entry["mode"], entry["against"][entry["baseline"]])
        for entry in entries
        if entry["baseline"] in entry["against"]
    ]


def paired_table(tests: Sequence[tuple[str, Entry]]) -> Table:
    rows = [
        [
            name,
            *(str(test[count]) for count in ("n", "gained", "lost")),
            points(test["difference"]),
            " to ".join(map(points, test["interval"])),
            "<0.001" if test["p_holm"] < 0.001 else f"{test['p_holm']:.3f}",
            "yes" if test["significant"] else "no",
        ]
        for name, test in tests
    ]
    header = ["exact, paired", "n", "gained", "lost", "points", "95% interval", "p"]
    return Table([*header, "beyond chance"], rows)


def lead_pair(entries: Sequence[Entry]) -> tuple[str, str, Entry] | None:
    """What the grammar does is the question that a run asks, where it has `constrained`."""
    return min(tested_pairs(entries), key=lambda test: test[1] != "constrained", default=None)


def first_moves(entries: Sequence[Entry]) -> Table:
    lead = lead_pair(entries)
    return moves(*lead) if lead else Table(["documents"], [])


def moves(first: str, second: str, test: Entry) -> Table:
    rows = []
    for before in OUTCOMES:
        cells = [
            _count(test["moves"][before][after], *move_filters(first, before, second, after))
            for after in OUTCOMES
        ]
        rows.append([f"{before} in {first}", *cells])
    return Table(["documents", *(f"{after} in {second}" for after in OUTCOMES)], rows)


def move_filters(first: str, before: str, second: str, after: str) -> list[str]:
    keys = [f"{first}.{before}", f"{second}.{after}"]
    # Only labelled documents are paired, and a loud failure needs no label.
    return [*keys, f"{first}.labelled"] if before == after == "loud" else keys


def mode_name(entry: Entry) -> str:
    name = f"{entry['mode']} + cues" if entry["by_cues"] else entry["mode"]
    return name if entry["complete"] else f"{name}, so far"


def points(difference: float, decimals: int = 1) -> str:
    return f"{difference * 100:+.{decimals}f}"


def _breakdown(
    title: str, entries: Sequence[Entry], key: str, cell: Callable[[Entry, str, Any], str]
) -> Table:
    rows = []
    for name in dict.fromkeys(name for entry in entries for name in entry[key]):
        cells = [cell(e, name, e[key][name]) if name in e[key] else UNKNOWN for e in entries]
        rows.append([name, *cells])
    return Table([title, *map(mode_name, entries)], rows)


def _tally(title: str, entries: Sequence[Entry], key: str, names: Mapping[Any, str]) -> Table:
    known = [entry for entry in entries if entry[key]]
    rows = [
        [name, *(_count(entry[key][code], f"{entry['mode']}.{key}.{code}") for entry in known)]
        for code, name in names.items()
        if any(entry[key][code] for entry in known)
    ]
    return Table([title, *map(mode_name, known)], rows)


def _count(count: int | None, *only: str) -> str:
    return Cell(number(count), only=only)


def _rate(entry: Entry, rate: Entry, only: Sequence[str], star: str = "") -> str:
    """An unfinished mode has counts so far, and no rates."""
    if not (entry["complete"] and rate["of"]):
        return Cell(fraction(rate) + star, only=only)
    bar = [("plain", rate["hits"] / rate["of"])]
    return Cell(counted(rate) + star, only=only, bar=bar, interval=rate["interval"])
