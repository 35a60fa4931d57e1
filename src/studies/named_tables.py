"""Computes, from bundled recordings, the tables that a marker in the docs can name."""

from collections.abc import Callable, Sequence
from functools import cache

from ..analysis.evaluation import evaluate
from ..analysis.explanation import Verdicts
from ..plumbing.errors import InputError
from ..report import figures
from ..report.figures import Entry
from ..report.grid import ModelFigures, compact_grid, grid
from ..report.table import Table
from ..report.terminal import blocks
from ..runs.seal import bundled_recordings
from ..tasks.task import Task
from .published import recorded, recordings
from .tables import invoice_results, r4_figures

Judge = Callable[[Task], Verdicts]

# NAME RECORDING... [MODE,MODE]
_OF_RECORDINGS: dict[str, Callable[[Sequence[Entry]], Table]] = {
    "summary": figures.summary,
    "outcomes": figures.outcomes,
    "fields": figures.by_field,
    "families": figures.by_family,
    "loud": figures.loud_reasons,
    "kinds": figures.kinds,
    "chosen": figures.chosen_by,
    "acceptance": figures.acceptance,
    "pairs": figures.pairs,
    "moves": figures.first_moves,
}
_OF_STUDIES: dict[str, Callable[[], Table]] = {
    "r4": lambda: r4_figures(recordings("r4")),
    "invoice-results": lambda: invoice_results(recordings("invoices")),
}


def named_table(words: Sequence[str], judge: Judge | None = None) -> str:
    """The Markdown for `<!-- table: NAME ARGS -->`. Only `acceptance` needs a `judge`."""
    name, *arguments = words
    if name == "acceptance" and judge is None:
        raise InputError("the table acceptance needs verdicts, and none were handed in")
    if name in _OF_RECORDINGS:
        return _of_recordings(name, arguments, judge if name == "acceptance" else None)
    if name in ("grid", "costs"):
        return _grid(name, arguments).markdown()
    if name not in _OF_STUDIES:
        known = ", ".join([*_OF_RECORDINGS, *_OF_STUDIES, "grid", "costs"])
        raise InputError(f"no table named {name!r}; there are {known}")
    if arguments:
        raise InputError(f"the table {name} takes no arguments")
    return _OF_STUDIES[name]().markdown()


def _recordings_and_modes(name: str, arguments: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    words = [word for argument in arguments for word in argument.split(",") if word]
    known = bundled_recordings()
    if not words or words[0] not in known:
        raise InputError(f"the table {name} starts with a recording: one of {', '.join(known)}")
    return [w for w in words if w in known], tuple(w for w in words if w not in known)


def _grid(name: str, arguments: Sequence[str]) -> Table:
    """Each recording goes by its model's name, unless two have the same. A number is a limit."""
    limit = next((int(word) for word in arguments if word.isdecimal()), None)
    names, modes = _recordings_and_modes(name, [word for word in arguments if not word.isdecimal()])
    runs = {each: recorded(each, limit=limit) for each in names}
    titles = [run.run.manifest and run.run.manifest.model.get("name") for run in runs.values()]
    if not all(titles) or len(set(titles)) < len(titles):
        titles = list(runs)
    models = []
    for title, (each, run) in zip(titles, runs.items(), strict=True):
        entries = [e for e in evaluate(run, None).values() if not modes or e["mode"] in modes]
        unavailable = {m: why for m, why in run.unavailable.items() if not modes or m in modes}
        if not entries:
            raise InputError(f"the recording {each} has none of these modes")
        models.append(ModelFigures(str(title), entries, unavailable))
    for mode in modes:
        if not any(mode in run.modes or mode in run.unavailable for run in runs.values()):
            raise InputError(f"{mode} is neither a recording nor a mode of these recordings")
    return compact_grid(models, modes) if name == "grid" else grid(models)


def _of_recordings(name: str, arguments: Sequence[str], judge: Judge | None) -> str:
    names, modes = _recordings_and_modes(name, arguments)
    entries = [_entries(each, modes, judge) for each in names]
    tables = [_OF_RECORDINGS[name](each) for each in entries]
    note = figures.summary_note([e for each in entries for e in each]) if name == "summary" else ""
    return blocks(_stacked(names, tables).markdown(), note and f"\\{note}")


def _stacked(names: Sequence[str], tables: Sequence[Table]) -> Table:
    first = tables[0]
    if len(tables) == 1:
        return first
    if any(table.header != first.header for table in tables):
        raise InputError("these recordings give different columns: name the modes that they share")
    rows = [[name, *row] for name, table in zip(names, tables, strict=True) for row in table.rows]
    return Table(["recording", *first.header], rows, first.text_columns + 1)


@cache
def _entries(name: str, modes: tuple[str, ...], judge: Judge | None) -> list[Entry]:
    scored = recorded(name, modes)
    return list(evaluate(scored, judge(scored.task) if judge else None).values())
