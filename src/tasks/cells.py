"""A spreadsheet's cell as the value of a field. What could be read two ways is never guessed."""

import datetime
import re
import tomllib
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any

from ..errors import InputError
from ..paths import CONFIGS
from .fields import Field, alternatives
from .matching import matches
from .reading import parse_json, shown

_NUMBER = r"[+-]?(?:[0-9]{{0,30}}|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}}){{0,9}}{group}[0-9]{{3}})"
_NUMBER_WITH = {
    mark: re.compile(
        _NUMBER.format(group=f"[{other}'’ ]") + f"(?:[{mark}][0-9]{{1,30}})?(?<=[0-9])"
    )
    for mark, other in (".,", ",.")
}
# A spreadsheet may add midnight to a date.
_DATE = re.compile(r"([0-9]{1,4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,4})(?:[ T]00?:00(?::00)?)?")


def cell_value(cell: str, field: Field, locale: str | None) -> Any:
    """The value of a cell that is not empty. One that fits no type of `field` stays text."""
    word, dated = cell.casefold(), _takes_dates(field)
    if field.enum is not None:
        named = [each for each in field.enum if isinstance(each, str) and each.casefold() == word]
        if named:
            return named[0] if len(named) == 1 else cell
    any_text = "string" in field.types and field.enum is None and not dated
    if field.nullable and (word == "null" or (word in _words("null") and not any_text)):
        return None
    if field.types & {"array", "object"} and cell.startswith(("[", "{")):
        return parse_json(cell, "the cell")
    if field.types & {"integer", "number"} and (numbers := _numbers(cell, field)):
        return _settled(cell, numbers, _habit(locale, "decimal"))
    if "boolean" in field.types and (truth := truth_of(cell)) is not None:
        return truth
    if dated and (dates := _dates(cell)):
        return _settled(cell, dates, _habit(locale, "order"))
    return cell


def truth_of(cell: str) -> bool | None:
    word = cell.casefold()
    return True if word in _words("true") else False if word in _words("false") else None


def _settled(cell: str, readings: dict[str, Any], habit: str | None) -> Any:
    values = list(dict.fromkeys(readings.values()))
    if len(values) == 1:
        return values[0]
    if habit in readings:
        return readings[habit]
    raise InputError(
        f"{shown(cell)} could be {' or '.join(map(str, values))}: "
        "say which with --locale (such as en-US, en-GB or de-DE) or `locale` in the task file"
    )


def _numbers(cell: str, field: Field) -> dict[str, int | float]:
    """The cell's readings, by decimal mark."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    text = "".join(each for each in text if unicodedata.category(each) != "Sc").strip()
    text = re.sub(r"^\((.*)\)$|^- ", r"-\1", text)  # Accountants' ways to write a negative.
    readings: dict[str, int | float] = {}
    for mark, form in _NUMBER_WITH.items():
        if form.fullmatch(text):
            number = Decimal(re.sub(f"[^-0-9{mark}]", "", text).replace(mark, "."))
            readings[mark] = int(number) if number == int(number) else float(number)
    whole = {mark: number for mark, number in readings.items() if number % 1 == 0}
    return whole if whole and "number" not in field.types else readings


def _takes_dates(field: Field) -> bool:
    return any(
        option.get("format") == "date" or _is_date_pattern(option.get("pattern", ""))
        for option in alternatives(field.schema)
    )


@cache
def _is_date_pattern(pattern: str) -> bool:
    others = ("31/01/2024", "01-31-2024", "2024/01/31", "2024-01-311")
    return matches("2024-01-31", pattern) and not any(matches(each, pattern) for each in others)


def _dates(cell: str) -> dict[str, str]:
    """The cell's readings, by the order of day, month and year."""
    readings: dict[str, str] = {}
    if found := _DATE.fullmatch(cell):
        for order in ("dmy", "mdy", "ymd"):
            part = dict(zip(order, found.group(1, 3, 4), strict=True))
            with suppress(ValueError):
                if len(part["y"]) == 4:
                    readings[order] = str(datetime.date(*(int(part[key]) for key in "ymd")))
    return readings


@cache
def _habit(locale: str | None, topic: str) -> str | None:
    """What a tag's region, or else its language, says about `decimal` or `order`."""
    language, *rest = re.split("[-_.]", (locale or "").strip().lower())
    tables = _config("languages/world/locales.toml")
    places = [*(("regions", each.upper()) for each in rest), ("languages", language)]
    for kind, code in places:
        for habit, codes in tables[kind][topic].items():
            if code in codes.split():
                return str(habit)
    return None


@cache
def _words(meaning: str) -> frozenset[str]:
    return frozenset(_config("cells.toml")[meaning].split())


@cache
def _config(name: str) -> dict[str, Any]:
    return tomllib.loads((CONFIGS / name).read_text("utf-8"))
