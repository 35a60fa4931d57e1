"""What a workbook's number shows under its format: 7 as 007, and 45376 as 2024-03-25."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# The formats that a workbook names only by number (ECMA-376, 18.8.30). Of a date or a time,
# only the kind matters here. 27 to 36 and 50 to 58 are East Asian, and 71 to 81 are Thai.
_DATES = (*range(14, 18), 22, *range(27, 32), 36, *range(50, 59), *range(71, 75), 77, 81)
_TIMES = (*range(18, 22), *range(32, 36), 45, 46, 47, 75, 76, 78, 79, 80)
BUILT_IN = {"1": "0", "2": "0.00", "4": "0.00", "9": "0%", "10": "0.00%"}
BUILT_IN |= {str(number): "yyyy-mm-dd" for number in _DATES}
BUILT_IN |= {str(number): "h:mm" for number in _TIMES}

_PRECISION = Context(prec=15)  # A spreadsheet's own. It hides the binary dust in 0.1 + 0.2.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.IGNORECASE | re.DOTALL)
_LONGEST_CODE = 255
_DIGITS = ("0", "#", "?")


class Number(str):
    """A number as its cell shows it. `value` is the number itself, which no locale can change."""

    value: int | float

    def __new__(cls, shown: str, value: Decimal) -> "Number":
        number = super().__new__(cls, shown)
        number.value = int(value) if value == int(value) else float(value)
        return number


class Fault(str):
    """A cell with no value that can be used, such as #N/A. It matters only if it is needed."""

    cause: str

    def __new__(cls, shown: str, cause: str) -> "Fault":
        fault = super().__new__(cls, shown)
        fault.cause = cause
        return fault


@lru_cache(maxsize=4096)  # A column of dates or prices repeats its values.
def shown_number(stored: str, code: str, from_1904: bool) -> str:
    """Dates are written year first and thousands are not grouped, whatever the format says."""
    number, tokens = _PRECISION.create_decimal(repr(float(stored))), _first_section(code)
    kinds = {token.lower() for token in tokens}
    if abs(number) >= 10**15:
        return Fault(stored, "is longer than the 15 digits that a number keeps: enter it as text")
    if kinds & {"y", "d", "m", "h", "s", "[h]", "[hh]"}:
        has_day = bool(kinds & {"y", "d"}) or not kinds & {"h", "s", "[h]", "[hh]"}
        return _moment(number, has_day, from_1904)
    if "%" in kinds:
        return f"{_plain(number * 100)}%"  # Left as text: a label could mean 20 or 0.2.
    if number < 0 or kinds & {"e+", "e-", "/"} or kinds.isdisjoint(_DIGITS):
        return Number(_plain(number), number)
    return Number(_filled(tokens, number), number)


@lru_cache(maxsize=256)
def _first_section(code: str) -> list[str]:
    """The part of a format that is for positive numbers."""
    tokens = _TOKEN.findall(code[:_LONGEST_CODE])
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _moment(days: Decimal, has_day: bool, from_1904: bool) -> str:
    seconds = round(days * 86_400)
    if not has_day and days >= 0:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}".removesuffix(":00")
    # The 1900 system counts a 29 February 1900, and programs disagree about the days before it.
    start, first = (datetime(1904, 1, 1), 0) if from_1904 else (datetime(1899, 12, 30), 61)
    if not first <= days < (datetime.max - start).days + 1 - Decimal("0.0001"):
        return Fault(_plain(days), "is formatted as a date but is none: enter it as text")
    return str(start + timedelta(seconds=seconds)).removesuffix(" 00:00:00")


def _filled(tokens: list[str], number: Decimal) -> str:
    """`"INV-"0000` makes INV-0042 of 42. Digits go into their places from the point outwards."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    places = [token for token in after if token in _DIGITS]
    rounded = number.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, Context(prec=300))
    if rounded != number or not set(before) & set(_DIGITS):
        return _plain(number)  # To round it would make 1.5 and 2.4 the same id.
    whole, _, fraction = _plain(number).partition(".")
    digits, room = list(whole.lstrip("0")), sum(token in _DIGITS for token in before)
    pieces = []
    for token in reversed(before):
        if token not in _DIGITS:
            pieces.append(_literal(token))
            continue
        room -= 1
        pieces.append(digits.pop() if digits else "0" if token == "0" else "")
        if not room:
            pieces.append("".join(digits))
    fraction = fraction.ljust(places.count("0"), "0")
    tail = "".join(_literal(token) for token in after if token not in _DIGITS)
    shown = "".join(reversed(pieces)) + (f".{fraction}" if fraction else "") + tail
    return shown.strip() or "0"


def _literal(token: str) -> str:
    if currency := re.match(r"\[\$([^-\]]*)", token):
        return currency[1]
    if token[0] in "[_*,":  # A colour, padding, or the mark of thousands.
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')
