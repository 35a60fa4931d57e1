"""The files of `extract` and `verify`: a row for each document, as JSONL and as a spreadsheet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..evidence import PASSING, RULE_VERSION
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing
from ..plumbing.spreadsheet import write_csv
from ..schema.fields import ANY_ITEM, fields_of
from ..structure import decode
from ..tasks.task import Task

VERDICT_FORMAT = 2
VERDICTS = ("accept", "review", "failed")
CHECKED = "checked"  # The verdict of a document that a person has finished.
JUDGED = ("values", "verdict", "fields", "doubts", "error")  # A corrected row has these in `model`.
VERIFIED = "verified.jsonl"
_OWN_COLUMNS = ("id", "verdict", "why")


def write_jsonl(path: Path, results: Iterable[dict[str, Any]]) -> None:
    """A result that names no version of the rule is by the current one."""
    with replacing(path) as file:
        for row in results:
            version = row.get("rule_version", RULE_VERSION)
            file.write(json_line(row | {"rule_version": version, "format": VERDICT_FORMAT}) + "\n")


def write_table(
    path: Path, task: Task, results: Iterable[dict[str, Any]], *, with_model: bool = False
) -> None:
    """`with_model` adds columns for what a person has decided, and what the model had said."""
    write_csv(path, _table(task, results, with_model))


def read_results(
    path: Path, *, with_text: bool = False, corrected: bool = False
) -> Iterator[dict[str, Any]]:
    """The model's own rows, or with `corrected`, the rows as a person has left them."""
    seen = set()
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if not (text := line.decode("utf-8-sig").strip()):
                    continue
                row = decode(text)
                result = checked(_uncorrected(row), with_text=with_text)
                if result["id"] in seen:
                    raise ValueError(f"the id {result['id']!r} comes twice")
            except ValueError as error:
                remedy = "run extract or verify again to rewrite it"
                raise InputError(f"{path}, line {number}: {error}; {remedy}") from None
            seen.add(result["id"])
            yield row if corrected else result


def _uncorrected(row: Any) -> Any:
    if not (isinstance(row, dict) and isinstance(row.get("model"), dict)):
        return row
    model = row["model"]
    kept = (key for key in row if key in model or key not in (*JUDGED, "model"))
    return {key: row[key] for key in kept} | model


def checked(row: Any, *, with_text: bool = False) -> dict[str, Any]:
    """A saved result in today's format. Raises ValueError if it is none."""
    if not isinstance(row, dict):
        raise ValueError("a row must be a JSON object")
    if (version := row.get("format", 1)) not in (1, VERDICT_FORMAT):
        raise ValueError(f"this row has format {version!r}, from another version of extractlab")
    checks, doubts = row.get("fields"), row.get("doubts", [])
    sound = {
        "id": isinstance(row.get("id"), str),
        "values": "values" in row,
        "verdict": row.get("verdict") in VERDICTS,
        "fields": isinstance(checks, dict) and all(map(_is_check, checks.values())),
        "doubts": isinstance(doubts, list) and all(isinstance(doubt, str) for doubt in doubts),
        "error": isinstance(row.get("error"), str | None),
        "text": not with_text or isinstance(row.get("text"), str),
        "rule_version": version == 1 or isinstance(row.get("rule_version"), int),
    }
    if damaged := [key for key, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"`{damaged[0]}` is missing or damaged")
    if version == 1:
        row["rule_version"] = 1
    for check in row["fields"].values():
        check.setdefault("passed", check["reason"] in PASSING)
        check.setdefault("confidence", None)
    return row


def _is_check(check: Any) -> bool:
    match check:
        case {"reason": str(), "evidence": None | {"start": int(), "end": int()}}:
            return True
    return False


def summary(results: Iterable[dict[str, Any]]) -> str:
    """How many documents got each verdict, and the commonest causes of doubt."""
    verdicts, doubts = Counter[str](), Counter[str]()
    for result in results:
        verdicts[result["verdict"]] += 1
        doubts.update(causes(result))
    names = (*VERDICTS, CHECKED) if verdicts[CHECKED] else VERDICTS
    lines = ["  ".join(f"{name} {verdicts[name]}/{verdicts.total()}" for name in names)]
    lines += [f"{n:>6}  {cause}" for cause, n in doubts.most_common(8)]
    if any(cause.endswith(": ambiguous") for cause in doubts):
        lines.append("--locale, such as en-GB or de, settles an ambiguous date or amount.")
    return "\n".join(lines)


def _table(
    task: Task, results: Iterable[dict[str, Any]], with_model: bool
) -> Iterator[list[object]]:
    # A list goes whole into one cell, so the columns do not depend on the documents.
    above_lists = (takewhile(ANY_ITEM.__ne__, field.keys) for field in fields_of(task.schema))
    columns = {".".join(keys): keys for keys in map(tuple, above_lists)}
    names = [f"values.{path}" if path in _OWN_COLUMNS else path or "values" for path in columns]
    header = ["id", "verdict", *names, "why", *(f"{path or 'values'} evidence" for path in columns)]
    review = ["by a person", "model's verdict", *(f"model's {name}" for name in names)]
    yield [*header, *(review if with_model else ())]
    for result in results:
        spans = (result["fields"].get(path, {}).get("evidence") for path in columns)
        yield [
            result["id"],
            result["verdict"],
            *(_at(result["values"], keys) for keys in columns.values()),
            "; ".join(causes(result)),
            *(span["text"] if span else None for span in spans),
            *(_review_cells(result, columns.values()) if with_model else ()),
        ]


def _review_cells(result: dict[str, Any], columns: Iterable[tuple[str, ...]]) -> list[object]:
    model, checks = result.get("model", result), result["fields"].items()
    decided = (f"{path or 'values'}: {check['reason']}" for path, check in checks if "by" in check)
    return ["; ".join(decided), model["verdict"], *(_at(model["values"], keys) for keys in columns)]


def causes(result: Mapping[str, Any]) -> list[str]:
    checks = result["fields"].items()
    doubted = [f"{path}: {check['reason']}" for path, check in checks if not check["passed"]]
    return [*doubted, *result.get("doubts", ()), *filter(None, [result.get("error")])]


def urgency(result: Mapping[str, Any]) -> float:
    """A queue starts with the highest: by verdict, and within a verdict by the number of causes."""
    count = len(causes(result))
    return VERDICTS.index(result["verdict"]) + count / (count + 1)


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if isinstance(value, list):
            value = {str(n): member for n, member in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    return value
