"""The tables that a marker in the docs can name, each computed from bundled recordings."""

from collections.abc import Callable, Sequence
from functools import cache

from ..analysis.evaluation import evaluate
from ..plumbing.errors import InputError
from ..records import MODES
from ..report import figures
from ..report.figures import Entry
from ..report.table import Table
from ..report.terminal import blocks
from . import beside
from .published import invoice_set_up, published, r4_set_up, recorded, recordings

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
_OF_STUDIES: dict[str, Callable[[], Table]] = {
    "r4": lambda: beside.r4_figures(recordings("r4")),
    "r4-setup": lambda: beside.set_up(r4_set_up(recordings("r4").values())),
    "invoice-setup": lambda: beside.set_up(invoice_set_up(recordings("invoices").values())),
    "invoice-results": lambda: beside.invoice_results(recordings("invoices")),
    "invoice-cost": lambda: beside.invoice_cost(recordings("invoices")),
}


def named_table(words: Sequence[str]) -> str:
    """The Markdown for `<!-- table: NAME ARGS -->`."""
    name, *arguments = words
    if name in _OF_RECORDINGS:
        return _of_recordings(name, arguments)
    if name == "invoice-claims":
        names = arguments or published("invoices")["recordings"][:2]
        return blocks(*(beside.invoice_claims(recorded(each)).markdown() for each in names))
    if name not in _OF_STUDIES:
        known = ", ".join([*_OF_RECORDINGS, *_OF_STUDIES, "invoice-claims"])
        raise InputError(f"no table named {name!r}; there are {known}")
    if arguments:
        raise InputError(f"the table {name} takes no arguments")
    return _OF_STUDIES[name]().markdown()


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
