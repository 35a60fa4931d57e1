"""negatives: test the checker before the model. Each bad answer must fail for its own flaw."""

import argparse
from typing import Any

from ..plumbing.console import say
from ..plumbing.files import write_json
from ..schema.validator import violations
from ..structure import SCHEMA, decode, valid
from . import options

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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out")


def main(args: argparse.Namespace) -> int:
    cases = [{"name": name, "raw": raw} | _examine(raw) for name, raw in CASES.items()]
    # A checker that refuses everything must not pass.
    control = {"raw": GOOD} | _examine(GOOD)
    passed = not control["refused"] and all(case["reason"] == case["name"] for case in cases)
    write_json(args.out / "negatives.json", {"passed": passed, "cases": cases, "control": control})
    for case in cases:
        outcome = f"refused by {case['by']}: {case['detail']}" if case["refused"] else "ACCEPTED"
        say(f"{case['name']:<20} {outcome}")
    say(f"{'a good answer':<20} {'REFUSED' if control['refused'] else 'accepted'}")
    say("The checker passed." if passed else "The checker FAILED.")
    return 0 if passed else 1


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
