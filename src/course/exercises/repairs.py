"""Schemas to repair: the answers that each must accept and refuse, and trying one on them."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from ...plumbing.parsing import parse_json
from ...schema.schemafile import schema_from
from ...schema.validator import violations
from .dice import Dice

NEW_CATEGORIES = ("livraison", "compte", "retour", "contrat", "garantie", "commande", "autre")


class Case(NamedTuple):
    about: str  # In words that are the same for every learner.
    answer: dict[str, Any]
    accepted: bool
    rule: str


def ticket_schema(dice: Dice) -> list[Case]:
    new, *others = dice.shuffled(NEW_CATEGORIES)
    label = dice.ticket().label

    def case(about: str, accepted: bool, rule: str, **changes: Any) -> Case:
        return Case(about, label | changes, accepted, rule)

    listed = "`enum` lists every value that is allowed, and no other."
    required = "`required` names each key that must be there, even if its value may be null."
    return [
        case("billing", True, listed, categorie="facturation", priorite="basse"),
        case("a fault", True, listed, categorie="technique", priorite="haute"),
        case("the new category", True, listed, categorie=new),
        case("an unknown category", False, listed, categorie=others[0]),
        case("an unknown priority", False, listed, priorite="moyenne"),
        case("no category", True, "Null must be in `type` and in `enum`.", categorie=None),
        case("no priority", True, "Null must be in `type` and in `enum`.", priorite=None),
        case("no amount", True, 'A nullable field has "null" in its `type`.', montant=None),
        case("cents", False, 'A "number" may have decimals. An "integer" may not.', montant=12.5),
        case("a fourth key", False, "`additionalProperties` must be false.", devise="EUR"),
        *(
            Case(f"no key {key}", {k: v for k, v in label.items() if k != key}, False, required)
            for key in label
        ),
    ]


def date_schema(dice: Dice) -> list[Case]:
    year = dice.pick([2021, 2022, 2023, 2025])
    shape = "A date is written as YYYY-MM-DD, or else is null."
    calendar = 'A `pattern` sees only characters. "format": "date" asks the calendar.'
    century = "The calendar has a year 1004. A `pattern` can insist on how the year starts."
    dates = [
        ("a date", f"{year}-04-10", True, shape),
        ("no date", None, True, shape),
        ("a dotted date", f"10.04.{year}", False, shape),
        ("a twentieth month", f"{year}-20-22", False, calendar),
        ("29 February, in a leap year", "2024-02-29", True, calendar),
        ("29 February, in another", f"{year}-02-29", False, calendar),
        ("a year long past", "1004-04-20", False, century),
        ("a year far ahead", "2708-10-20", False, century),
    ]
    return [Case(about, {"due_date": date}, ok, rule) for about, date, ok, rule in dates]


def listed(cases: list[Case]) -> str:
    return "\n".join(
        f"  {'accept' if c.accepted else 'refuse'}  {json.dumps(c.answer)}" for c in cases
    )


@lru_cache(maxsize=16)
def read_schema(source: str) -> dict[str, Any]:
    return schema_from(parse_json(source, "the schema"), "the schema")


def failures(source: str, cases: list[Case]) -> list[tuple[Case, str]]:
    """The cases that it gets wrong, and what it did. Raises InputError if it is no schema."""
    tried = ((case, violations(read_schema(source), case.answer)) for case in cases)
    return [
        (case, f"refused ({broken[0]})" if broken else "accepted")
        for case, broken in tried
        if case.accepted == bool(broken)
    ]
