"""Schemas to repair: the answers that each must accept and refuse, and trying one on them."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from ...schema.schemafile import schema_from
from ...schema.validator import violations
from .dice import Dice
from .questions import Script, typed_json

_CATEGORIES = ("livraison", "compte", "retour", "contrat", "garantie", "commande", "autre")


class SchemaCase(NamedTuple):
    about: str  # In words that are the same for every learner.
    wanted: str  # "accept" or "refuse"
    answer: str
    rule: str


def ticket_schema(dice: Dice, script: Script) -> list[SchemaCase]:
    new, unknown, *_ = dice.shuffled(_CATEGORIES)
    return _cases(script, new=new, unknown=unknown, **dice.ticket().values())


def date_schema(dice: Dice, script: Script) -> list[SchemaCase]:
    return _cases(script, year=dice.pick([2021, 2022, 2023, 2025]))


def _cases(script: Script, **values: Any) -> list[SchemaCase]:
    return [SchemaCase(*row) for row in script.filled(**values).rows]


@lru_cache(maxsize=64)  # Those who repair it alike hand in the same text.
def _schema(source: str) -> dict[str, Any]:
    return schema_from(typed_json(source, "the schema"), "the schema")


def failures(source: str, cases: list[SchemaCase]) -> list[tuple[SchemaCase, str]]:
    """The cases that it gets wrong, and what it did. Raises InputError if it is no schema."""
    tried = ((case, violations(_schema(source), json.loads(case.answer))) for case in cases)
    return [
        (case, f"refused ({broken[0]})" if broken else "accepted")
        for case, broken in tried
        if case.wanted != ("refuse" if broken else "accept")
    ]
