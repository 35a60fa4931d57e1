"""A spreadsheet's cell as the value of a field. What could be read two ways is never guessed."""

import datetime
import re
import tomllib
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import parse_json, shown
from ..plumbing.paths import CONFIGS
from ..schema.fields import Field, alternatives
from ..schema.matching import matches
from ..values.locales import check_locale
from .cell_formats import Number

_NUMBER = r"[+-]?(?:[0-9]{{0,30}}|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}}){{0,9}}{group}[0-9]{{3}})"
_NUMBER_WITH = {
    mark: re.compile(
        _NUMBER.format(group=f"[{other}'’ ]") + f"(?:[{mark}][0-9]{{1,30}})?(?<=[0-9])"
    )
    for mark, other in (".,", ",.")
}
_SCIENTIFIC = re.compile("[+-]?[0-9](?:([.,])[0-9]{1,30})?[Ee][+-]?[0-9]{1,2}")
# A spreadsheet may add midnight to a date.
_DATE = re.compile(r"([0-9]{1,4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,4})(?:[ T]00?:00(?::00)?)?")
_NAMED_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


class CellReader:
    """Reads the label cells of one file."""

    def __init__(self, locale: str | None):
        self._locale, self._habits = locale, check_locale(locale)
        # By topic: a cell that the locale had to settle, and one that is written against it.
        self._settled: dict[str, str] = {}
        self._contrary: dict[str, str] = {}

    def value(self, cell: str, field: Field) -> Any:
        """The value of a cell that is not empty. One that fits no type of `field` stays text."""
        if isinstance(cell, Number) and field.types & {"integer", "number"}:
            return cell.value
        cell = str(cell)
        word, dated = cell.casefold(), _takes_dates(field)
        named = [v for v in field.enum or () if isinstance(v, str) and v.casefold() == word]
        if named:
            return named[0] if len(named) == 1 else cell
        any_text = "string" in field.types and field.enum is None and not dated
        if field.nullable and (word == "null" or (word in cell_words("null") and not any_text)):
            return None
        if field.types & {"array", "object"} and cell.startswith(("[", "{")):
            return parse_json(cell, "the cell")
        if field.types & {"integer", "number"} and (numbers := _numbers(cell)):
            whole = {mark: number for mark, number in numbers.items() if number % 1 == 0}
            only_whole = "number" not in field.types and not self._habits.decimal
            return self._one(cell, whole if whole and only_whole else numbers, "decimal")
        if "boolean" in field.types and (truth := truth_of(cell)) is not None:
            return truth
        if dated and (dates := _dates(cell)):
            return self._one(cell, dates, "order")
        return cell

    def _one(self, cell: str, readings: dict[str, Any], topic: str) -> Any:
        values, habit = list(dict.fromkeys(readings.values())), getattr(self._habits, topic)
        if len(values) > 1:
            if habit not in readings:
                raise InputError(
                    f"{shown(cell)} could be {' or '.join(map(str, values))}: say which with "
                    "--locale (such as en-US, en-GB or de-DE) or `locale` in the task file"
                )
            self._settled[topic], values = cell, [readings[habit]]
        elif readings.keys().isdisjoint([habit, "ymd"]):
            self._contrary[topic] = cell
        if topic in self._settled and topic in self._contrary:
            raise InputError(
                f"{shown(self._settled[topic])} can be read two ways, and the locale cannot "
                f"settle it, since {shown(self._contrary[topic])} is not written as in "
                f"{self._locale}: give the locale that this file was saved in"
            )
        return values[0]


def truth_of(cell: str) -> bool | None:
    word = cell.casefold()
    return True if word in cell_words("true") else False if word in cell_words("false") else None


def _numbers(cell: str) -> dict[str, int | float]:
    """The cell's readings, by decimal mark."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    text = "".join(each for each in text if unicodedata.category(each) != "Sc").strip()
    text = re.sub(r"^\((.*)\)$|^(.*)-$|^- ", r"-\1\2", text)  # Accountants' negatives.
    spelled = {
        mark: re.sub(f"[^-0-9{mark}]", "", text)
        for mark, form in _NUMBER_WITH.items()
        if form.fullmatch(text)
    }
    if scientific := _SCIENTIFIC.fullmatch(text):
        spelled = dict.fromkeys(scientific[1] or ".,", text)
    numbers = {mark: Decimal(each.replace(",", ".")) for mark, each in spelled.items()}
    return {
        mark: int(number) if number == int(number) else float(number)
        for mark, number in numbers.items()
        # 1.23457E+11 is what a narrow column made of a number whose last digits are now lost.
        if int(number.as_tuple().exponent) <= 0
    }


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
    elif re.search("[A-Za-z]", cell):
        for form in _NAMED_MONTH:
            with suppress(ValueError):
                day = datetime.datetime.strptime(re.sub("[-,.]", " ", cell), form).date()
                readings["ymd"] = str(day)  # As unambiguous as year first.
    return readings


@cache
def cell_words(meaning: str) -> frozenset[str]:
    return frozenset(tomllib.loads((CONFIGS / "cells.toml").read_text("utf-8"))[meaning].split())
