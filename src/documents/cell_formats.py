"""What a workbook's number shows under its format: 7 as 007, and 45376 as 2024-03-25."""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# The formats that a workbook names only by number (ECMA-376, 18.8.30). Of a date or a time,
# only the kind matters here. 27 to 36 and 50 to 58 are East Asian, and 71 to 81 are Thai.
_DATES = (*range(14, 18), 22, *range(27, 32), 36, *range(50, 59), *range(71, 75), 77, 81)
_TIMES = (*range(18, 22), *range(32, 36), 45, 47, 75, 76, 78, 80)
BUILT_IN = {"1": "0", "2": "0.00", "4": "0.00", "9": "0%", "10": "0.00%", "46": "[h]", "79": "[h]"}
BUILT_IN |= {str(number): "yyyy-mm-dd" for number in _DATES}
BUILT_IN |= {str(number): "h:mm" for number in _TIMES}

_PRECISION = Context(prec=15)  # A spreadsheet's own. It hides the binary dust in 0.1 + 0.2.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.IGNORECASE | re.DOTALL)
_LONGEST_CODE = 255
_DIGITS = ("0", "#", "?")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")  # The mark of a duration.
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


class NumberCell(str):
    """A number as its cell shows it. `value` is the number itself, which no locale can change."""

    value: int | float

    def __new__(cls, shown: str, value: Decimal) -> "NumberCell":
        number = super().__new__(cls, shown)
        number.value = int(value) if value == int(value) else float(value)
        return number


class UnusableCell(str):
    """A cell with no value that can be used, such as #N/A. It matters only if it is needed."""

    cause: str

    def __new__(cls, shown: str, cause: str) -> "UnusableCell":
        fault = super().__new__(cls, shown)
        fault.cause = cause
        return fault


class StruckCell(str):
    """A cell that is struck out as a whole."""


@lru_cache(maxsize=4096)  # A column of dates or prices repeats its values.
def shown_number(stored: str, code: str, from_1904: bool) -> str:
    """Dates are written year first and thousands are not grouped, whatever the format says."""
    number = _PRECISION.create_decimal(repr(float(stored)))
    if abs(number) >= 10**15:
        return UnusableCell(
            stored, "is longer than the 15 digits that a number keeps: enter it as text"
        )
    tokens = next((each for each in _sections(code) if _applies(each, number)), [])
    kinds = {token.lower() for token in tokens}
    if any(map(_ELAPSED.fullmatch, kinds)) and number >= 0:
        return _duration(number)
    # In `0.00 DM` the letters are a currency's. In `ss.0` the digit is a tenth of a second.
    has_digits = re.search("[0#?]|general", re.sub(r"s\.0+", "s", _unquoted(tokens)))
    if kinds & {"y", "d", "m", "h", "s"} and not has_digits:
        is_time_of_day = kinds & {"h", "s"} and not kinds & {"y", "d"} and 0 <= number < 1
        return _duration(number) if is_time_of_day else _moment(number, from_1904)
    if "%" in kinds:
        return f"{_plain(number * 100)}%"  # Left as text: a label could mean 20 or 0.2.
    if number < 0 or kinds & {"e+", "e-", "/"} or kinds.isdisjoint(_DIGITS):
        return NumberCell(_plain(number), number)
    return NumberCell(_filled(tokens, number), number)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    """The tokens of each part of a format. With no conditions, the first is for numbers over 0."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST_CODE]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _applies(section: list[str], number: Decimal) -> bool:
    """Whether `number` meets the section's condition, such as [<=9999999], if it has one."""
    conditions = filter(None, map(_CONDITION.fullmatch, section))
    return all(_COMPARISONS[each[1]](number, Decimal(each[2])) for each in conditions)


def _unquoted(tokens: list[str]) -> str:
    return "".join(token for token in tokens if token[0] not in '"[\\_*').lower()


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _duration(days: Decimal) -> str:
    seconds = round(days * 86_400)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}".removesuffix(":00")


def _moment(days: Decimal, from_1904: bool) -> str:
    # The 1900 system counts a 29 February 1900, and programs disagree about the days before it.
    start, first = (datetime(1904, 1, 1), 0) if from_1904 else (datetime(1899, 12, 30), 61)
    if not first <= days < (datetime.max - start).days + 1 - Decimal("0.0001"):
        return UnusableCell(_plain(days), "is formatted as a date but is none: enter it as text")
    return str(start + timedelta(seconds=round(days * 86_400))).removesuffix(" 00:00:00")


def _filled(tokens: list[str], number: Decimal) -> str:
    """`"INV-"0000` makes INV-0042 of 42. Digits go into their places from the point outwards."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    places = [token for token in after if token in _DIGITS]
    # Each comma after the last digit, as in `0.0,,"M"`, divides by a thousand.
    commas = "".join(re.findall("[0#?](,+)(?![0#?,])", _unquoted(tokens)))
    scaled = number / 1000 ** len(commas)
    rounded = scaled.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, Context(prec=300))
    if rounded != scaled or not set(before) & set(_DIGITS):
        return _plain(number)  # To round it would make 1.5 and 2.4 the same id.
    whole, _, fraction = _plain(scaled).partition(".")
    digits, room = list(whole.lstrip("0")), sum(token in _DIGITS for token in before)
    pieces = []
    for token in reversed(before):
        if token not in _DIGITS:
            pieces.append(_literal(token))
            continue
        room -= 1
        padding = "0" if token == "0" else ""
        pieces.append(digits.pop() if digits else padding)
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
