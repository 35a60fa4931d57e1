"""Reading back the verdicts that `extract` and `verify` saved."""

from pathlib import Path
from typing import Any

from ...errors import InputError
from ...structure import decode
from ...verdicts import VERDICT_FORMAT, VERDICTS
from .answers import Result


def read_results(path: Path, *, with_text: bool = False) -> list[Result]:
    results: dict[str, Result] = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if text := line.decode("utf-8-sig").strip():
                    result = _checked(decode(text), with_text)
                    if results.setdefault(result["id"], result) is not result:
                        raise ValueError(f"the id {result['id']!r} comes twice")
            except ValueError as error:
                remedy = "run extract or verify again to rewrite it"
                raise InputError(f"{path}, line {number}: {error}; {remedy}") from None
    return list(results.values())


def _checked(row: Any, with_text: bool) -> Result:
    if not isinstance(row, dict):
        raise ValueError("a row must be a JSON object")
    if (version := row.get("format", VERDICT_FORMAT)) != VERDICT_FORMAT:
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
    }
    if damaged := [key for key, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"`{damaged[0]}` is missing or damaged")
    return row


def _is_check(check: Any) -> bool:
    match check:
        case {"reason": str(), "evidence": None | {"start": int(), "end": int()}}:
            return True
    return False
