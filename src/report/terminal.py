"""What `evaluate --details` prints: the details first, the comparison last on the screen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..analysis.selection import ScoredRun
from . import figures
from .figures import Entry
from .table import Table, paragraph

_MOST_ROWS = 30  # Of one breakdown. A corpus may have a family for every document.
_KEYS = "Exact is the share of answers that are correct, and field_accuracy that of right fields."
_NO_LABELS = "There are no labels, so nothing here says whether an answer is right."


def evaluation_text(scored: ScoredRun, evaluation: Mapping[str, Entry]) -> str:
    entries = list(evaluation.values())
    tests = figures.tested_pairs(entries)
    details = [
        figures.by_family(entries),
        figures.by_field(entries),
        figures.kinds(entries),
        figures.chosen_by(entries),
        figures.acceptance(entries),
        figures.outcomes(entries),
        figures.pairs(entries),
        # Every pair's moves would bury the rest; evaluation.json and the report have them.
        figures.first_moves(entries),
    ]
    keys = _KEYS if any(entry["labelled"] for entry in entries) else _NO_LABELS
    return blocks(
        *map(_shortened, details),
        "\n".join(paragraph(test["sentence"]) for _, _, test in tests),
        "\n".join(map(paragraph, [*provenance(scored), *caveats(scored, entries), keys])),
        lines([figures.summary(entries).terminal(), figures.summary_note(entries)]),
    )


def provenance(scored: ScoredRun) -> list[str]:
    """What made these rows, and whether they are all there."""
    manifest = scored.run.manifest
    if manifest is None:
        return origin(scored)
    unnamed = "none" if list(manifest.planned) == ["rules"] else "not known"
    said = [f"Task {manifest.task}, model {manifest.model.get('name') or unnamed}."]
    if manifest.recording:
        said[0] += f" This is the recording {manifest.recording!r}: no model ran just now."
    said += origin(scored)
    if not scored.complete:
        missing = ", ".join(f"{n} in {mode}" for mode, n in scored.missing.items() if n)
        said.append(f"UNFINISHED RUN. Rows missing: {missing}. Counts so far are not final.")
    return said


def origin(scored: ScoredRun) -> list[str]:
    """How far these rows can be trusted, and what is not known of them."""
    seal, run = scored.seal, scored.run
    if run.manifest is None:
        return list(_unknown(scored))
    held_to = "the project's list" if seal.recording else "their seal"
    said = {
        "intact": f"The files match {held_to}. That shows no change, not that a model ran.",
        "changed": f"The files do NOT match {held_to}.",
        "late": f"This run was sealed only when it was resumed, so an earlier change to the "
        f"{seal.unsealed_rows} rows that it had then would not show.",
        "none": "This run was saved with no seal, so a change to it would not show.",
    }
    return [said[seal.state]]


def _unknown(scored: ScoredRun) -> Iterator[str]:
    rows, texts = scored.run.rows, bool(scored.run.documents)
    yield (
        f"Rows with no manifest{'' if texts else ' and no texts'}, scored as the task "
        f"{scored.task.name}. Not known: the model, the engine, the requests, how many were "
        "sent, and whether the file has changed since."
    )
    if texts:
        yield "The texts are from --data, matched by id and label."
    else:
        yield "--data supplies the texts, for families, kinds of mistake and evidence."
    if untimed := sum(row.latency_ms is None for row in rows):
        yield f"{untimed} of {len(rows)} rows have no `latency_ms` or `duration_ms`, so no time."
    if len({frozenset(r.row.id for r in each) for each in scored.modes.values()}) > 1:
        yield "The modes do not have the same documents, so rows may be missing."


def caveats(scored: ScoredRun, entries: Sequence[Entry]) -> list[str]:
    rows, labelled = (sum(entry[key] for entry in entries) for key in ("n", "labelled"))
    said = []
    if 0 < labelled < rows:
        said.append(f"{rows - labelled} of {rows} rows have no label, and so no right or wrong.")
    constrained = [entry["mode"] for entry in entries if any((entry["chosen_by"] or {}).values())]
    if blind := [
        mode
        for mode in constrained
        if mode != "free" and not any(response.row.tokens for response in scored.modes[mode])
    ]:
        said.append(f"The server gave no token probabilities in {', '.join(blind)}.")
    if retried := sum(entry["retried"] for entry in entries):
        said.append(f"{retried} of {rows} rows needed a retry; the last attempt is the one scored.")
    return said


def _shortened(table: Table) -> str:
    if len(table.rows) <= _MOST_ROWS:
        return table.terminal() if table.rows else ""
    shown = Table(table.header, table.rows[:_MOST_ROWS], table.text_columns).terminal()
    return f"{shown}\n... and {len(table.rows) - _MOST_ROWS} more in evaluation.json"


def blocks(*parts: str) -> str:
    """The parts that are not empty, with a blank line between."""
    return "\n\n".join(filter(None, parts))


def lines(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))
