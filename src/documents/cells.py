"""A spreadsheet's cell as the value of a field. What could be read two ways is never guessed."""

import re
import tomllib
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import parse_json, shown
from ..plumbing.paths import CONFIGS
from ..schema.fields import Field, alternatives
from ..schema.matching import matches
from ..values.date_shapes import date_shapes
from ..values.figures import figure_values
from ..values.folded_text import FoldedText, fold
from ..values.locales import check_locale
from .cell_formats import NumberCell

# Alone in a cell, these can be nothing else.
_NEGATIVE = re.compile(r"\((.*)\)|(.*[0-9])-|- ?(.*)")
_FIGURE = re.compile(r"[0-9.,' ]{0,60}[0-9]")
_SCIENTIFIC = re.compile("[0-9](?:([.,])[0-9]{1,30})?e[+-]?[0-9]{1,2}")
_MIDNIGHT = re.compile(r"[ T]00?:00(?::00)?\Z")  # A spreadsheet may add it to a date.
_LONGEST_DATE = 60
_CONVENTIONS = (".", ",", "dmy", "mdy")  # Year first, or a month by name, goes against no locale.


class CellReader:
    """Reads the label cells of one file."""

    def __init__(self, locale: str | None):
        self._locale, self._conventions = locale, check_locale(locale)
        # By topic: a cell that the locale had to settle, and one that is written against it.
        self._settled: dict[str, str] = {}
        self._contrary: dict[str, str] = {}

    def value(self, cell: str, field: Field) -> Any:
        """The value of a cell that is not empty. One that fits no type of `field` stays text."""
        if isinstance(cell, NumberCell) and field.types & {"integer", "number"}:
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
            if "number" not in field.types and not self._conventions.decimal:
                numbers = {mark: each for mark, each in numbers.items() if each % 1 == 0} or numbers
            return self._one(cell, numbers, "decimal")
        if "boolean" in field.types and truth_of(cell) is not None:
            return truth_of(cell)
        if dated and (dates := _dates(cell)):
            return self._one(cell, dates, "order")
        return cell

    def _one(self, cell: str, readings: dict[str, Any], topic: str) -> Any:
        values, convention = (
            list(dict.fromkeys(readings.values())),
            getattr(self._conventions, topic),
        )
        if len(values) > 1:
            if convention not in readings:
                raise InputError(
                    f"{shown(cell)} could be {' or '.join(map(str, values))}: say which with "
                    "--locale (such as en-US, en-GB or de-DE) or `locale` in the task file"
                )
            self._settled[topic], values = cell, [readings[convention]]
        elif convention not in readings and not readings.keys().isdisjoint(_CONVENTIONS):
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
    if word in cell_words("true"):
        return True
    return False if word in cell_words("false") else None


def _numbers(cell: str) -> dict[str, int | float]:
    """The cell's readings, by decimal mark."""
    text = "".join(each for each in fold(cell) if unicodedata.category(each) != "Sc").strip()
    negative = _NEGATIVE.fullmatch(text)
    text = "".join(negative.groups("")).strip() if negative else text.removeprefix("+")
    numbers = figure_values(text) if _FIGURE.fullmatch(text) else {}
    if scientific := _SCIENTIFIC.fullmatch(text):
        numbers = dict.fromkeys(scientific[1] or ".,", Decimal(text.replace(",", ".")))
    sign = -1 if negative else 1
    return {
        mark: sign * (int(number) if number == int(number) else float(number))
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


@lru_cache(maxsize=4096)
def _dates(cell: str) -> dict[str, str]:
    """The readings of a cell that is one date with its whole year, by the order of its parts."""
    page = FoldedText(_MIDNIGHT.sub("", cell))
    shapes = date_shapes(page) if len(cell) <= _LONGEST_DATE else []
    if len(shapes) != 1 or page.text[: shapes[0].start] + page.text[shapes[0].end :].rstrip("."):
        return {}
    return {order: str(day) for order, day in shapes[0].readings.items() if str(day.year) in cell}


@cache
def cell_words(meaning: str) -> frozenset[str]:
    return frozenset(tomllib.loads((CONFIGS / "cells.toml").read_text("utf-8"))[meaning].split())
