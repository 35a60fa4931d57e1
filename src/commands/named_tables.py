"""The tables that a marker in the docs can name, each computed from bundled recordings."""

from collections.abc import Callable, Sequence
from functools import cache

from ..analysis.evaluation import evaluate
from ..analysis.selection import ScoredRun
from ..plumbing.errors import InputError
from ..records import MODES
from ..report import figures
from ..report.figures import Entry
from ..report.table import Table
from ..report.terminal import blocks
from ..studies import beside
from ..studies.corpora import tickets
from ..studies.published import Aspect, invoice_set_up, published, r4_set_up
from ..tasks.taskfile import load_task
from .saved import open_run, recording, refuse_changed, refuse_unfinished, say_if_changed

# NAME RECORDING... [MODE,MODE]
_OF_RECORDINGS: dict[str, Callable[[Sequence[Entry]], Table]] = {
    "summary": figures.summary,
    "outcomes": figures.outcomes,
    "fields": figures.by_field,
    "families": figures.by_family,
    "kinds": figures.kinds,
    "chosen": figures.chosen_by,
    "acceptance": figures.acceptance,
    "pairs": figures.pairs,
    "moves": figures.first_moves,
}


def _of_studies() -> dict[str, Callable[[], Table]]:
    return {
        "r4": lambda: beside.r4_figures(r4_recordings()),
        "r4-setup": lambda: beside.set_up(r4_aspects(r4_recordings())),
        "invoice-setup": lambda: beside.set_up(invoice_aspects(invoice_recordings())),
        "invoice-results": lambda: beside.invoice_results(invoice_recordings()),
        "invoice-cost": lambda: beside.invoice_cost(invoice_recordings()),
    }


def named_table(words: Sequence[str]) -> str:
    """The Markdown for `<!-- table: NAME ARGS -->`."""
    name, *arguments = words
    if name in _OF_RECORDINGS:
        return _of_recordings(name, arguments)
    if name == "invoice-claims":
        names = arguments or published("invoices")["recordings"][:2]
        return blocks(*(beside.invoice_claims(recorded(each)).markdown() for each in names))
    if name not in (studies := _of_studies()):
        known = ", ".join([*_OF_RECORDINGS, *studies, "invoice-claims"])
        raise InputError(f"no table named {name!r}; there are {known}")
    if arguments:
        raise InputError(f"the table {name} takes no arguments")
    return studies[name]().markdown()


def _of_recordings(name: str, arguments: Sequence[str]) -> str:
    words = [word for argument in arguments for word in argument.split(",") if word]
    modes = tuple(word for word in words if word in MODES)
    if not (names := [word for word in words if word not in MODES]):
        raise InputError(f"the table {name} needs the name of a recording")
    entries = [_entries(each, modes) for each in names]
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
def _entries(name: str, modes: tuple[str, ...]) -> list[Entry]:
    return list(evaluate(recorded(name, modes)).values())


@cache
def recorded(name: str, modes: tuple[str, ...] = ()) -> ScoredRun:
    scored = open_run(folder := recording(name), modes=modes)
    say_if_changed(scored)
    refuse_changed(scored, folder)
    refuse_unfinished(scored, folder)
    return scored


def invoice_recordings() -> dict[str, ScoredRun]:
    return {name: recorded(name) for name in published("invoices")["recordings"]}


def r4_recordings() -> list[ScoredRun]:
    return [recorded(name) for name in published("r4")["recordings"]]


def r4_aspects(runs: Sequence[ScoredRun]) -> list[Aspect]:
    # From the generator: r4's own file may have been put in the place of the fixture.
    return r4_set_up(runs, load_task(published("r4")["task"]), tickets.generate())


def invoice_aspects(runs: dict[str, ScoredRun]) -> list[Aspect]:
    return invoice_set_up(list(runs.values()), load_task(published("invoices")["task"]))
