"""r4 tests its checker before any model: bad answers must fail, and a wrong one must be valid."""

import json
from typing import Any

from ..schema.validator import violations
from ..structure import SCHEMA, decode, valid

GOOD = '{"categorie": "facturation", "priorite": "basse", "montant": 1}'
# Each differs from GOOD in one way.
CASES = {
    "extra key": GOOD.replace("}", ', "devise": "EUR"}'),
    "wrong type": GOOD.replace("1", '"1"'),
    "forbidden value": GOOD.replace("basse", "moyenne"),
    "missing key": GOOD.replace(', "montant": 1', ""),
    "duplicate key": GOOD.replace("}", ', "montant": 2}'),
    "non-finite constant": GOOD.replace("1", "NaN"),
}
_FLAWS = {
    "additionalProperties": "extra key",
    "type": "wrong type",
    "enum": "forbidden value",
    "required": "missing key",
    "duplicate": "duplicate key",
    "non-finite": "non-finite constant",
}


def negatives() -> dict[str, Any]:
    """Each bad answer must be refused for its own flaw."""
    cases = [{"name": name, "raw": raw} | _examine(raw) for name, raw in CASES.items()]
    # A checker that refuses everything must not pass.
    control = {"raw": GOOD} | _examine(GOOD)
    passed = not control["refused"] and all(case["reason"] == case["name"] for case in cases)
    return {"passed": passed, "cases": cases, "control": control}


def valid_and_wrong(label: dict[str, Any]) -> str:
    return json.dumps(label | {"montant": 99999})


def _examine(raw: str) -> dict[str, Any]:
    try:
        obj = decode(raw)
    except ValueError as error:
        reason = _FLAWS.get(str(error).split()[0])
        return {"refused": True, "by": "decode", "reason": reason, "detail": str(error)}
    if valid(obj):
        return {"refused": False, "by": None, "reason": None, "detail": None}
    # `valid` only says no. The schema, checked apart, says why.
    why = next(iter(violations(SCHEMA, obj)), None)
    reason, detail = (_FLAWS.get(why.keyword), why.message) if why else (None, "no reason found")
    return {"refused": True, "by": "valid", "reason": reason, "detail": detail}
