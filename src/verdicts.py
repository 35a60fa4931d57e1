"""The files of `extract` and `verify`: a row for each document, as JSONL and as a spreadsheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from .evidence.reasons import PASSING
from .files import json_line, replacing
from .spreadsheet import write_csv
from .tasks.fields import ANY_ITEM, fields_of
from .tasks.task import Task

VERDICT_FORMAT = 1
VERDICTS = ("accept", "review", "failed")
_OWN_COLUMNS = ("id", "verdict", "why")


def write_jsonl(path: Path, results: Sequence[dict[str, Any]]) -> None:
    with replacing(path) as file:
        file.writelines(json_line(row | {"format": VERDICT_FORMAT}) + "\n" for row in results)


def write_table(path: Path, task: Task, results: Sequence[dict[str, Any]]) -> None:
    write_csv(path, _table(task, results))


def summary(results: Sequence[dict[str, Any]]) -> str:
    """How many documents got each verdict, and the commonest causes of doubt."""
    verdicts = Counter(result["verdict"] for result in results)
    lines = ["  ".join(f"{verdict} {verdicts[verdict]}/{len(results)}" for verdict in VERDICTS)]
    causes = Counter(cause for result in results for cause in _causes(result))
    lines += [f"{n:>6}  {cause}" for cause, n in causes.most_common(8)]
    if any(cause.endswith(": ambiguous") for cause in causes):
        lines.append("--locale, such as en-GB or de, settles an ambiguous date or amount.")
    return "\n".join(lines)


def _table(task: Task, results: Sequence[dict[str, Any]]) -> Iterator[list[object]]:
    # A list goes whole into one cell, so the columns do not depend on the documents.
    above_lists = (takewhile(ANY_ITEM.__ne__, field.keys) for field in fields_of(task.schema))
    columns = {".".join(keys): keys for keys in map(tuple, above_lists)}
    names = [f"values.{path}" if path in _OWN_COLUMNS else path or "values" for path in columns]
    yield ["id", "verdict", *names, "why", *(f"{path or 'values'} evidence" for path in columns)]
    for result in results:
        spans = (result["fields"].get(path, {}).get("evidence") for path in columns)
        yield [
            result["id"],
            result["verdict"],
            *(_at(result["values"], keys) for keys in columns.values()),
            "; ".join(_causes(result)),
            *(span["text"] if span else None for span in spans),
        ]


def _causes(result: dict[str, Any]) -> list[str]:
    checks = result["fields"].items()
    causes = [
        f"{path}: {check['reason']}" for path, check in checks if check["reason"] not in PASSING
    ]
    return [*causes, *result.get("doubts", ()), *filter(None, [result.get("error")])]


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if isinstance(value, list):
            value = {str(n): member for n, member in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    return value
