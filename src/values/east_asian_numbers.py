"""Reads Chinese, Japanese and Korean numbers, such as 3万5000, 1억 2천만 and 五百円."""

import re
from collections.abc import Iterator
from decimal import Decimal

from .currency_edges import currency_edges
from .folded_text import FoldedText
from .number_words import scaled


def _numerals(signs_by_value: dict[int, str]) -> dict[str, int]:
    return {sign: value for value, signs in signs_by_value.items() for sign in signs}


_DIGITS = _numerals({0: "零〇", 1: "一壹", 2: "二两兩贰", 3: "三叁", 4: "四肆"})
_DIGITS |= _numerals({5: "五伍", 6: "六陆", 7: "七柒", 8: "八捌", 9: "九玖"})
_SMALL = _numerals({10: "十拾십", 100: "百佰백", 1000: "千仟천"})
_LARGE = _numerals({10**4: "万萬만", 10**8: "億亿억", 10**12: "兆조"})
_FIGURE = r"[0-9]{1,12}+(?:,[0-9]{3}){0,3}+(?:\.[0-9]{1,6}+)?+"
_COUNT = rf"(?:{_FIGURE}|[{''.join(_DIGITS)}]{{1,2}}+)"
# The 千 of 千克 (kilogram) belongs to the unit, and the 百 of 百分 to "percent".
_SCALE = rf"[{''.join(_SMALL | _LARGE)}](?!(?<=千)[克米瓦卡]|(?<=百)分)"
_NUMBER = re.compile(
    rf"(?<![0-9제])(?<![0-9][.,])(?:{_COUNT}[ ]?{_SCALE}|[十拾])"
    rf"(?:(?:(?<=[만억조]) )?{_COUNT}?{_SCALE}){{0,12}}+"
    rf"(?P<rest>{_COUNT}|(?<=[만억]) {_FIGURE}(?= ?원))?"
)
_PIECE = re.compile(rf"{_FIGURE}|[^ ]")


def east_asian_numbers(doc: FoldedText) -> Iterator[tuple[int, int, tuple[Decimal, ...]]]:
    """The start, end and readings of each. One with no figure counts only as an amount of money."""
    if doc.folded.isascii():
        return
    edges = currency_edges(doc)
    for found in _NUMBER.finditer(doc.folded):
        if found[0][0].isdigit() or found.end() in edges.after or found.start() in edges.before:
            pieces = _PIECE.findall(found[0])
            readings = [_value(pieces)]
            ends_in_one_digit = len(found["rest"] or "") == 1
            size = (_SMALL | _LARGE)[pieces[-2]] if ends_in_one_digit else 0
            if size > 10:
                # In speech, 3万5 is 35,000.
                readings.insert(0, readings[0] + _value(pieces[-1:]) * (size // 10 - 1))
            yield *found.span(), tuple(readings)


def _value(pieces: list[str]) -> Decimal:
    total = group = count = Decimal(0)
    for piece in pieces:
        if piece in _SMALL:
            group, count = group + scaled(count or Decimal(1), _SMALL[piece]), Decimal(0)
        elif piece not in _LARGE:
            count = Decimal(_DIGITS.get(piece, piece.replace(",", "")))
        elif group + count:
            total += scaled(group + count, _LARGE[piece])
            group = count = Decimal(0)
        else:  # 3万亿
            total = scaled(total, _LARGE[piece])
    return total + group + count
