"""The files of `extract` and `verify`: a line of JSON for each document, with its verdict."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..evidence import PASSING, REASONS, RULE_VERSION
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, replacing
from ..structure import decode

VERDICT_FORMAT = 2
VERDICTS = ("accept", "review", "failed")
CHECKED = "checked"  # The verdict of a document that a person has finished.
JUDGED = ("values", "verdict", "fields", "doubts", "error")  # A corrected row has these in `model`.
VERIFIED = "verified.jsonl"
_MOST_NAMED = 5  # Fields, in one sentence. The reason codes name them all.


def write_jsonl(path: Path, results: Iterable[dict[str, Any]]) -> None:
    """A result that names no version of the checks is by the current one."""
    with replacing(path) as file:
        for row in results:
            version = row.get("rule_version", RULE_VERSION)
            file.write(json_line(row | {"rule_version": version, "format": VERDICT_FORMAT}) + "\n")


def just_written(path: Path) -> Iterator[dict[str, Any]]:
    """The rows as `write_jsonl` has just put them there, a person's values included."""
    with path.open("rb") as lines:
        yield from map(json.loads, lines)


def read_results(path: Path, *, with_text: bool = False) -> Iterator[dict[str, Any]]:
    """The model's own rows, from before any correction. InputError names a damaged line."""
    seen = set()
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                text = line.decode("utf-8-sig").strip()
                if not text:
                    continue
                row = decode(text)
                result = _checked(_uncorrected(row), with_text=with_text)
                if result["id"] in seen:
                    raise ValueError(f"the id {result['id']!r} comes twice")
            except ValueError as error:
                remedy = "run extract or verify again to rewrite it"
                raise InputError(f"{path}, line {number}: {error}; {remedy}") from None
            seen.add(result["id"])
            yield result


def _uncorrected(row: Any) -> Any:
    if not (isinstance(row, dict) and isinstance(row.get("model"), dict)):
        return row
    model = row["model"]
    kept = (key for key in row if key in model or key not in (*JUDGED, "model"))
    return {key: row[key] for key in kept} | model


def _checked(row: Any, *, with_text: bool = False) -> dict[str, Any]:
    """A saved result in today's format. Raises ValueError if it is none."""
    if not isinstance(row, dict):
        raise ValueError("a row must be a JSON object")
    version = row.get("format", 1)
    if version not in (1, VERDICT_FORMAT):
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
    damaged = [key for key, is_sound in sound.items() if not is_sound]
    if damaged:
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


def causes(result: Mapping[str, Any]) -> list[str]:
    """Why it is not accepted, by reason codes: ["lines.1.price: not_in_text"]."""
    return [f"{path}: {reason}" for path, reason in doubted(result).items()] + _general(result)


def in_words(result: Mapping[str, Any]) -> list[str]:
    """The same for a reader: ["lines, item 2, price: The text never states this value."]."""
    return doubts_in_words(doubted(result)) + _general(result)


def doubts_in_words(reasons: Mapping[str, str]) -> list[str]:
    """A sentence for each reason, after the fields that have it."""
    fields: dict[str, list[str]] = {}
    for path, reason in reasons.items():
        steps = (f"item {int(step) + 1}" if step.isdecimal() else step for step in path.split("."))
        fields.setdefault(reason, []).append(", ".join(steps) or "the list")
    sentences = []
    for reason, names in fields.items():
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        about = "; ".join(names[:_MOST_NAMED]) + more
        sentences.append(f"{about}: {REASONS.get(reason, 'Nobody has checked it yet.')}")
    return sentences


def doubted(result: Mapping[str, Any]) -> dict[str, str]:
    """The reason code of each field that did not pass."""
    checks = result["fields"].items()
    return {path: check["reason"] for path, check in checks if not check["passed"]}


def _general(result: Mapping[str, Any]) -> list[str]:
    return [*result.get("doubts", ()), *filter(None, [result.get("error")])]


def urgency(result: Mapping[str, Any]) -> float:
    """A queue starts with the highest: by verdict, and within a verdict by the number of causes."""
    count = len(causes(result))
    return VERDICTS.index(result["verdict"]) + count / (count + 1)
