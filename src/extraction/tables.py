"""The results as CSV files: one with a row for each document, and one for each list of objects.

Beside extracted.jsonl they are extracted.csv and, for a list called `lines`, extracted.lines.csv.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ..plumbing.ledger import Ledger
from ..plumbing.spreadsheet import write_csv
from ..schema.fields import ANY_ITEM, all_fields, children, fields_of
from ..tasks.task import Task
from .results import causes, doubted, doubts_in_words, in_words, just_written

Keys = tuple[str, ...]
Results = Iterable[dict[str, Any]]
_OWN_COLUMNS = ("id", "verdict", "why")


def write_tables(results: Path, task: Task, *, with_model: bool = False) -> None:
    """`with_model` adds columns for what a person has decided, and what the model had said."""
    rows = document_table(task, just_written(results), with_model)
    write_csv(results.with_suffix(".csv"), rows)
    item_files = item_tables(results, task)
    for path, item in item_files.items():
        write_csv(path, _item_table(task, item, just_written(results)))
    for path in set(results.parent.glob(f"{results.stem}.*.csv")) - item_files.keys():
        with Ledger(results.parent) as ledger:
            if path in ledger:  # An earlier schema had this list.
                ledger.remove(path)


def item_tables(results: Path, task: Task) -> dict[Path, Keys]:
    """The file for each list of objects, with the keys of that list's items."""
    files: dict[Path, Keys] = {}
    for field in all_fields(task.schema):
        if field.keys[-1] == ANY_ITEM and "object" in field.types and children(field):
            words = re.findall(r"[\w-]+", field.path.lower())
            name = ".".join(words)[:60] or "items"
            names = (name if number == 1 else f"{name}-{number}" for number in count(1))
            paths = (results.with_suffix(f".{each}.csv") for each in names)
            files[next(path for path in paths if path not in files)] = field.keys
    return files


def document_table(task: Task, results: Results, with_model: bool = False) -> Iterator[list[Any]]:
    columns = _columns(task, ())
    names = _names(columns, _OWN_COLUMNS)
    header = ["id", "verdict", *names, "why", *(f"{path or 'values'} evidence" for path in columns)]
    header += ["reason codes", "read by"]
    if with_model:
        header += ["by a person", "model's verdict", *(f"model's {name}" for name in names)]
    yield header
    for result in results:
        row = [result["id"], result["verdict"]]
        row += (_at(result["values"], keys) for keys in columns.values())
        row.append(" ".join(in_words(result)))
        row += (_evidence(result, path) for path in columns)
        row += ["; ".join(causes(result)), result.get("mode")]
        if with_model:
            model, checks = result.get("model", result), result["fields"].items()
            decided = (
                f"{p or 'values'}: {check['reason']}" for p, check in checks if "by" in check
            )
            row += ["; ".join(decided), model["verdict"]]
            row += (_at(model["values"], keys) for keys in columns.values())
        yield row


def _item_table(task: Task, item: Keys, results: Results) -> Iterator[list[Any]]:
    columns = _columns(task, item)
    names = _names(columns, (*_OWN_COLUMNS, "item number"))
    yield ["id", "item number", "verdict", *names, "why", *(f"{path} evidence" for path in columns)]
    for result in results:
        doubts = doubted(result)
        for keys, value in _items(result["values"], item):
            # In a list within a list, the second item of the first is "1 > 2".
            positions = (key for key, step in zip(keys, item, strict=True) if step == ANY_ITEM)
            number = " > ".join(str(int(position) + 1) for position in positions)
            start = ".".join(keys) + "."
            own = {p.removeprefix(start): doubts[p] for p in doubts if p.startswith(start)}
            why = " ".join(doubts_in_words(own))
            cells = (_at(value, inner) for inner in columns.values())
            evidence = (_evidence(result, start + path) for path in columns)
            yield [result["id"], number, result["verdict"], *cells, why, *evidence]


def _columns(task: Task, outer: Keys) -> dict[str, Keys]:
    """The fields within `outer`. A list goes whole into one cell, so the columns are fixed."""
    inside = (f.keys[len(outer) :] for f in fields_of(task.schema) if f.keys[: len(outer)] == outer)
    above_lists = (tuple(takewhile(lambda key: key != ANY_ITEM, keys)) for keys in inside)
    return {".".join(keys): keys for keys in above_lists}


def _names(columns: Iterable[str], taken: Iterable[str]) -> list[str]:
    taken = {*taken, "reason codes", "read by"}
    return [f"values.{path}" if path in taken else path or "values" for path in columns]


def _items(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    """For the keys ("lines", "*"): (("lines", "0"), the first item), and so on."""
    if not keys:
        yield (), value
        return
    steps = [keys[0]]
    if keys[0] == ANY_ITEM:
        steps = [str(n) for n in range(len(value))] if isinstance(value, list) else []
    for step in steps:
        for inner, item in _items(_at(value, (step,)), keys[1:]):
            yield (step, *inner), item


def _evidence(result: dict[str, Any], path: str) -> str | None:
    span = result["fields"].get(path, {}).get("evidence")
    return span["text"] if span else None


def _at(value: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
