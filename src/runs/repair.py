"""The usual repairs to an answer: read it leniently, then fit its keys and types to the schema.

A repair sees only the answer and the schema. It never makes up a value, so a missing key stays
missing, and it never translates, so `category` does not become `categorie`.
"""

from typing import Any

from ..plumbing.parsing import letters
from ..schema.fields import ANY_ITEM, Field, alternatives, children
from ..schema.validator import has_type
from ..structure import decode
from .lenient_json import number_in, read_leniently

_BOOLEANS = {"true": True, "false": False}


def repaired(raw: str, top: Field) -> Any:
    """The object or list that `raw` seems to mean, or None. `top` is `whole(schema)`.

    For a ticket, `Voici : {"Priorité": "Haute", "montant": "12", "id": 7` gives
    {"priorite": "haute", "montant": 12}.
    """
    try:
        value = decode(raw)
    except ValueError:
        value = None
    if not isinstance(value, dict | list):
        wants_list = "array" in top.types and "[" in raw
        value = read_leniently(raw, "[" if wants_list else "{")
    return None if value is None else _fitted(value, top)


def without_own_fields(value: Any, asked: Field, scored: Field) -> Any:
    """`value` without what a mode's schema asks for beyond the task's, such as its reasoning."""
    asked_parts, scored_parts = _parts(asked), _parts(scored)

    def part(key: str, item: Any) -> Any:
        name = key if key in scored_parts else ANY_ITEM
        if name in asked_parts and name in scored_parts:
            return without_own_fields(item, asked_parts[name], scored_parts[name])
        return item

    if isinstance(value, list):
        return [part(str(position), item) for position, item in enumerate(value)]
    if isinstance(value, dict):
        own = asked_parts.keys() - scored_parts.keys()
        return {key: part(key, item) for key, item in value.items() if key not in own}
    return value


def _parts(field: Field) -> dict[str, Field]:
    return {child.keys[-1]: child for child in children(field)}


def _fitted(value: Any, field: Field | None) -> Any:
    if field is None or value is None:
        return value
    if isinstance(value, list):
        return _fitted_list(value, field)
    if isinstance(value, dict):
        if "array" in field.types and "object" not in field.types:
            return _fitted_list([value], field)
        return _fitted_object(value, field)
    return _fitted_scalar(value, field)


def _fitted_list(items: list[Any], field: Field) -> Any:
    if "array" not in field.types:
        is_wrapped_object = len(items) == 1 and isinstance(items[0], dict)
        return _fitted(items[0], field) if is_wrapped_object else items
    parts = _parts(field)
    return [
        _fitted(item, parts.get(str(position), parts.get(ANY_ITEM)))
        for position, item in enumerate(items)
    ]


def _fitted_object(value: dict[str, Any], field: Field) -> dict[str, Any]:
    parts = _parts(field)
    by_letters = {letters(name): name for name in parts if letters(name)}
    is_closed = all(
        option.get("additionalProperties") is False and not option.get("patternProperties")
        for option in alternatives(field.schema)
    )
    fitted = {}
    for key, item in value.items():
        name = by_letters.get(letters(key), key)
        if key in parts or name in value:  # A key that is spelled right is never displaced.
            name = key
        if name in parts or not is_closed:
            fitted[name] = _fitted(item, parts.get(name))
    return fitted


def _fitted_scalar(value: str | float | bool, field: Field) -> Any:
    if not isinstance(value, str):
        return _fitted_number(value, field)
    if "string" in field.types and (field.enum is None or value in field.enum):
        return value
    word = value.strip().casefold()
    # Only case and blanks are let go, since A- and A+ are different choices.
    choices = [each for each in field.enum or () if str(each).casefold() == word]
    if len(choices) == 1:
        return choices[0]
    if field.nullable and word in ("null", "none"):
        return None
    if "boolean" in field.types and word in _BOOLEANS:
        return _BOOLEANS[word]
    number = number_in(word)
    if number is not None and has_type(number, field.types):
        return _fitted_number(number, field)
    return value


def _fitted_number(value: float | bool, field: Field) -> Any:
    if isinstance(value, float) and value.is_integer() and field.types == {"integer"}:
        return int(value)
    if type(value) is int and field.types == {"string"}:
        return str(value)
    return value
