"""What `evaluate` prints: the finding and one table, or with --details every table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ..analysis.selection import ScoredRun
from ..plumbing.paths import PROGRAM
from ..plumbing.system import command_line
from . import figures
from .figures import Entry
from .finding import caveats, findings, headline
from .grid import ModelFigures, compact_grid, grid, grid_key, meanings, set_up_caveats
from .table import Table, paragraph

_MOST_ROWS = 30  # Of one breakdown. A corpus may have a family for every document.
_CHECKS = "Readable is strict JSON, and valid is what fits the schema."
_KEYS = "Exact is the share of answers that are correct, and field_accuracy that of right fields."
_NO_LABELS = "There are no labels, so nothing here says whether an answer is right."


def summary_text(scored: ScoredRun, evaluation: Mapping[str, Entry], folder: Path) -> str:
    """For someone who is new here: the finding, one table, and what to try next."""
    entries = list(evaluation.values())
    model = ModelFigures("", entries, scored.unavailable)
    notes = [
        _CHECKS,
        *grid_key([model]),
        *model.not_run(),
        *provenance(scored),
        *caveats(scored, entries),
    ]
    return blocks(
        lines(map(paragraph, [headline(entries), *findings(entries)])),
        grid([model], with_checks=True).terminal(),
        lines(map(paragraph, meanings(scored))),
        lines(map(paragraph, notes)),
        _next_step(scored, entries, folder),
    )


def models_text(runs: Mapping[str, ScoredRun], models: Sequence[ModelFigures]) -> str:
    """Each model's finding and table, and last the models side by side."""
    parts = []
    for model in models:
        finding = " ".join([headline(model.entries), *findings(model.entries)])
        scored = runs[model.name]
        notes = [*model.not_run(), *provenance(scored), *caveats(scored, model.entries)]
        parts.append(f"== {model.name}\n{paragraph(finding)}")
        parts += [grid([model]).terminal(), lines(map(paragraph, notes))]
    parts.append(lines(map(paragraph, [*grid_key(models), *set_up_caveats(runs)])))
    if any(entry["labelled"] for model in models for entry in model.entries):
        parts.append(compact_grid(models, between="/").terminal())
    return blocks(*parts)


def details_text(scored: ScoredRun, evaluation: Mapping[str, Entry]) -> str:
    """The details come first, so that the comparison is last on the screen."""
    entries = list(evaluation.values())
    tables = (
        figures.by_family,
        figures.by_field,
        figures.loud_reasons,
        figures.kinds,
        figures.chosen_by,
        figures.acceptance,
        figures.outcomes,
        figures.pairs,
        figures.first_moves,
    )
    sentences = [test["sentence"] for _, _, test in figures.tested_pairs(entries)]
    keys = _KEYS if any(entry["labelled"] for entry in entries) else _NO_LABELS
    absent = ModelFigures("", entries, scored.unavailable).not_run()
    notes = [
        *provenance(scored),
        *absent,
        *caveats(scored, entries),
        *figures.version_note(entries),
        keys,
    ]
    return blocks(
        *(_shortened(table(entries)) for table in tables),
        lines(map(paragraph, [*sentences, *findings(entries)])),
        lines(map(paragraph, notes)),
        lines([figures.summary(entries).terminal(), figures.summary_note(entries)]),
    )


def _next_step(scored: ScoredRun, entries: Sequence[Entry], folder: Path) -> str:
    """The command that shows a silent failure, else a loud one, else any answer."""
    firsts = [
        (f"a {outcome} failure", entry["mode"], entry["first"][outcome])
        for outcome in ("silent", "loud")
        for entry in entries
        if outcome in entry["first"]
    ]
    firsts += [("one answer", scored.baseline, id) for id in scored.modes[scored.baseline].ids[:1]]
    if not firsts:
        return ""
    what, mode, id = firsts[0]
    words = ["show"]
    if folder != Path("outputs"):
        words += ["--out", str(folder)]
    if len(scored.modes) > 1:
        words += ["--modes", mode]
    if id.startswith("-"):
        words.append("--")  # Or the id would be taken for an option.
    return (
        f"Next, look at {what}:  {PROGRAM} {command_line([*words, id])}\n"
        "For intervals, fields and families, add --details."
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
    untimed = sum(row.latency_ms is None for row in rows)
    if untimed:
        yield f"{untimed} of {len(rows)} rows have no `latency_ms` or `duration_ms`, so no time."
    if len({frozenset(each.ids) for each in scored.modes.values()}) > 1:
        yield "The modes do not have the same documents, so rows may be missing."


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
