"""`Mention`, the record that every finder returns: a printed value and what it may mean."""

from decimal import Decimal
from typing import Any, NamedTuple


class Mention(NamedTuple):
    """`text` is the document from `start` to `end`. More than one reading means ambiguous.

    Of the fields with defaults, the last describes dates, and the others numbers.
    """

    start: int
    end: int
    text: str
    readings: tuple[Any, ...]
    spelled: bool = False  # in words
    weak: bool = False  # a word that is usually no number: un, one, ein
    decimals: int = 0  # digits after the decimal mark, in the first reading
    percent: bool = False
    money: bool = False  # a currency stands before it, after it or inside it
    bare: tuple[Decimal, ...] = ()  # with no sign and no scale: 45 for "-$45k"
    signs: tuple[int, ...] = (1,)  # both where a mark may be a minus: "$61.20 CR"
    scales: tuple[int, ...] = (1,)  # holds 1 too where letters may be a unit: "1.2 MM"
    short_year: bool = False  # its year has two digits

    @property
    def ambiguous(self) -> bool:
        return len(self.readings) > 1
