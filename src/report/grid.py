"""The main table: for each model and mode, how the answers came out and what they cost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..analysis.comparison import differences
from ..analysis.selection import ScoredRun
from ..tasks.modes import in_table_order, modes_of
from .figures import Entry, mode_name, points
from .table import UNKNOWN, Cell, Table, fraction, number

_OUTCOMES = ("correct", "silent", "loud")
_NOT_RUN = "not run"


@dataclass(frozen=True)
class ModelFigures:
    name: str
    entries: Sequence[Entry]
    unavailable: Mapping[str, str]  # Modes that the server could not give, and why.

    @staticmethod
    def of(name: str, scored: ScoredRun, evaluation: Mapping[str, Entry]) -> "ModelFigures":
        return ModelFigures(name, list(evaluation.values()), scored.unavailable)

    def not_run(self) -> list[str]:
        where = f" for {self.name}" if self.name else ""
        return [f"{mode} was not run{where}: {why}" for mode, why in self.unavailable.items()]


def grid(models: Sequence[ModelFigures], *, with_checks: bool = False) -> Table:
    """A row for each mode of each model. `with_checks` adds how many were readable and valid."""
    rows = []
    for model in models:
        by_mode = {entry["mode"]: _cells(entry, with_checks) for entry in model.entries}
        for mode in model.unavailable:
            by_mode[mode] = {"mode": mode, "readable" if with_checks else "n": _NOT_RUN}
        rows += [{"model": model.name} | by_mode[mode] for mode in in_table_order(by_mode)]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if not any(entry["labelled"] for model in models for entry in model.entries):
        columns = [column for column in columns if column not in ("correct", "silent")]
    if len(models) == 1:
        columns.remove("model")
    cells = [[row.get(column, "") for column in columns] for row in rows]
    return Table(columns, cells, text_columns=columns.index("mode") + 1)


def _cells(entry: Entry, with_checks: bool) -> dict[str, str]:
    mode, outcomes = entry["mode"], entry["outcomes"]
    shares = [(name, outcomes[name] / entry["n"]) for name in _OUTCOMES if outcomes[name]]
    cells: dict[str, str] = {"mode": Cell(mode_name(entry), bar=shares)}
    if with_checks:
        cells["readable"] = fraction(entry["counts"]["parseable"])
        cells["valid"] = fraction(entry["counts"]["valid"])
    else:
        cells["n"] = str(entry["n"])
    for name in _OUTCOMES:
        cells[name] = Cell(number(outcomes[name]), only=[f"{mode}.{name}"])
    read, written = entry["mean_prompt_tokens"], entry["mean_completion_tokens"]
    cells["calls"] = number(entry["calls"])
    cells["tokens"] = UNKNOWN if written is None else f"{number(read)}+{number(written)}"
    cells["ms"] = number(entry["mean_latency_ms"])
    if entry["answers_of"]:
        cells["tokens"] = cells["ms"] = f"as {entry['answers_of']}"
    test = entry["against"].get(entry["baseline"])
    if test:
        change = points(test["difference"], decimals=0) if test["difference"] else "0"
        cells[f"vs {entry['baseline']}"] = change if test["significant"] else f"~{change}"
    return cells


def grid_key(models: Sequence[ModelFigures]) -> list[str]:
    """What the grid's columns mean."""
    entries = [entry for model in models for entry in model.entries]
    key = (
        "A loud failure is one that a program can see. A silent one is valid and wrong. "
        "Calls are a total; tokens (read+written) and ms are means. A dash is not known."
    )
    if any(entry["against"] for entry in entries):
        key += (
            " The last column is the change in correct, in points, on the same documents; "
            "~ marks one that is within chance."
        )
    mended = {entry["mode"]: entry["answers_of"] for entry in entries if entry["answers_of"]}
    return [
        key,
        *(f"{mode} makes no call: it mends the answers of {of}." for mode, of in mended.items()),
    ]


def set_up_caveats(runs: Mapping[str, ScoredRun]) -> Iterator[str]:
    """Each model's run is its own, so a later command may have asked it something else."""
    (first_name, first), *others = runs.items()
    for name, other in others:
        causes = [each.part for each in differences(first, other) if each.cause]
        unlike = [part for part in causes if part not in ("model", "engine")]
        if unlike:
            yield (
                f"NOT COMPARABLE: the runs of {first_name} and {name} also differ in "
                f"{', '.join(unlike)}. Give one command with every model."
            )


def meanings(scored: ScoredRun) -> list[str]:
    """A line for each mode that the task describes: `free: the instruction alone.`"""
    known = modes_of(scored.task)
    described = [known[mode] for mode in scored.modes if mode in known and known[mode].about]
    return [f"{mode.name}: {mode.about}." for mode in described]


def compact_grid(
    models: Sequence[ModelFigures], modes: Sequence[str] = (), between: str = " / "
) -> Table:
    """A row for each mode and a column for each model. A cell is percentages: `72 / 28 / 0`."""
    if not modes:
        named = [entry["mode"] for model in models for entry in model.entries]
        named += [mode for model in models for mode in model.unavailable]
        modes = in_table_order(dict.fromkeys(named))
    sizes = [max(entry["labelled"] for entry in model.entries) for model in models]
    header = [f"{model.name} (n={size})" for model, size in zip(models, sizes, strict=True)]
    rows = []
    for mode in modes:
        cells = [_shares(each, mode, n, between) for each, n in zip(models, sizes, strict=True)]
        rows.append(["rules (no model)" if mode == "rules" else mode, *cells])
    return Table(["% " + between.join(_OUTCOMES), *header], rows)


def _shares(model: ModelFigures, mode: str, usual_size: int, between: str) -> str:
    entry = next((each for each in model.entries if each["mode"] == mode), None)
    if entry is None or not entry["labelled"]:
        return _NOT_RUN if mode in model.unavailable else UNKNOWN
    size, counts = entry["labelled"], entry["outcomes"]
    correct, silent = counts["correct"], counts["silent"]
    shares = [count / size for count in (correct, silent, size - correct - silent)]
    said = between.join(map(_whole_percent, shares))
    if size != usual_size:
        said += f" (n={size})"
    if entry["by_cues"]:
        said += f" ({entry['by_cues']} by cues)"
    if not entry["complete"]:
        said += ", so far"
    return Cell(said, bar=list(zip(_OUTCOMES, shares, strict=True)))


def _whole_percent(share: float) -> str:
    """Rounded, but never to 0 or 100 unless it is exactly that."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1" if share < 0.5 else ">99"
    return number(100 * share)
