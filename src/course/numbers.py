"""Reading a number that a learner typed, so that 25%, 0.25 and 1/4 are one answer."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

_FRACTION = re.compile(r"(-?[0-9]{1,15}) *(?:/|⁄|of|out of) *([1-9][0-9]{0,14})")
_DECIMAL = re.compile(r"([-+]?(?=[.,]?[0-9])[0-9]{0,15})(?:[.,]([0-9]{1,20}))? *(%|per ?cent)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")  # 1,250


@lru_cache(maxsize=1024)  # A class gives the same few answers.
def _plain(typed: str) -> str:
    """`“−0.5”.` gives `-0.5`. A whole number stays apart from the ½ behind it."""
    spaced = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞²³])", " ", typed[:100])
    text = unicodedata.normalize("NFKC", spaced).lower().replace("−", "-")
    return text.strip().rstrip(".").strip(" \"'“”`")


@lru_cache(maxsize=1024)
def read_number(typed: str) -> Fraction | None:
    """`25%`, `0,25`, `1/4` and `1 of 4` all give 1/4. What is no number, or could be two, None."""
    text = _plain(typed)
    fraction, decimal = _FRACTION.fullmatch(text), _DECIMAL.fullmatch(text)
    if fraction:
        return Fraction(int(fraction[1]), int(fraction[2]))
    if not decimal or _THOUSANDS_OR_DECIMALS.fullmatch(text):
        return None
    whole, decimals, percent = decimal.groups()
    number = Fraction(f"{whole}.{decimals or 0}")
    return number / 100 if percent else number


def read_share(typed: str) -> Fraction | None:
    """As `read_number`, but a bare `25` is no share: it may be a count, or lack its % sign."""
    number = read_number(typed)
    if number is None or (number > 1 and _DECIMAL.fullmatch(_plain(typed))):
        return None
    return number


def same_number(typed: str, right: str, tolerance: float = 0) -> bool:
    """A fraction may be rounded to two places or more: `57%` and `0.571` are both `4/7`."""
    said, wanted = read_number(typed), read_number(right)
    if said is None or wanted is None:
        return False
    allowed = Fraction(str(tolerance))
    decimal = _DECIMAL.fullmatch(_plain(typed))
    if decimal and _FRACTION.fullmatch(_plain(right)):
        places = len(decimal[2] or "") + (2 if decimal[3] else 0)
        if places >= 2:
            allowed = max(allowed, Fraction(1, 2 * 10**places))
    return abs(said - wanted) <= allowed
