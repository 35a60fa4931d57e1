"""The contract for a ticket, and the three checks an answer goes through.

Readable (`decode`), valid (`valid`) and correct (`score`) are different questions.
Nothing here knows about HTTP or a model, and nothing here repairs an answer.
"""

import json
import math
from typing import Any, TypedDict

SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "categorie": {"type": ["string", "null"], "enum": ["facturation", "technique", None]},
        "priorite": {"type": ["string", "null"], "enum": ["basse", "haute", None]},
        "montant": {"type": ["integer", "null"]},
    },
    "required": ["categorie", "priorite", "montant"],
    "additionalProperties": False,
}


class Score(TypedDict):
    parseable: bool
    valid: bool
    fields_correct: int


def decode(raw: str) -> Any:
    """The value that `raw` spells in strict JSON. Anything else raises ValueError."""
    try:
        return _STRICT.decode(raw)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def valid(obj: object) -> bool:
    """Whether `obj` keeps the contract. Written without SCHEMA, so each can check the other."""
    return (
        isinstance(obj, dict)
        and obj.keys() == {"categorie", "priorite", "montant"}
        and obj["categorie"] in ("facturation", "technique", None)
        and obj["priorite"] in ("basse", "haute", None)
        # Not isinstance: to Python, True is an int.
        and (obj["montant"] is None or type(obj["montant"]) is int)
    )


def score(raw: str | None, expected: dict[str, Any]) -> Score:
    """How far `raw` gets. A field counts when its key, type and value all match."""
    try:
        obj = decode(raw or "")
    except ValueError:
        return {"parseable": False, "valid": False, "fields_correct": 0}
    given = obj if isinstance(obj, dict) else {}
    correct = sum(
        key in given and type(given[key]) is type(value) and given[key] == value
        for key, value in expected.items()
    )
    return {"parseable": True, "valid": valid(obj), "fields_correct": correct}


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    obj: dict[str, Any] = {}
    for key, value in pairs:
        if key in obj:
            raise ValueError(f"duplicate key {key!r}")
        obj[key] = value
    return obj


def _finite(spelling: str) -> float:
    number = float(spelling)
    if not math.isfinite(number):
        raise ValueError(f"non-finite number {spelling[:20]}")
    return number


# Python's defaults keep the last of two equal keys, and accept NaN, Infinity and 1e999.
_STRICT = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_constant=_finite, parse_float=_finite
)
