"""Currencies that are glued to a scale (TEUR), or named in a language with no file of its own."""

import re
from collections.abc import Iterator
from functools import cache

from .languages import either, entries, sizes, world
from .page import Page, fold

_HAN_AND_KOREAN_NUMERALS = "一二三四五六七八九十百千万萬億亿兆壹贰叁肆伍陆柒捌玖拾佰仟십백천만억조"


def world_currencies(page: Page) -> Iterator[tuple[int, int, str]]:
    """The start and end of each, and its codes or its family."""
    table = world("currencies")
    for start, word in page.places(page.words & _prefixed().keys()):
        code, end = _prefixed()[word], start + len(word)
        yield end - len(code), end, table["abbreviations"].get(code, code.upper())
    for found in _any_name().finditer(page.folded):
        if _amount_end().search(page.before(found.start())):
            meaning = next(meaning for meaning, name in _names() if name.fullmatch(found[0]))
            yield *found.span(), meaning


@cache
def _prefixed() -> dict[str, str]:
    codes = list(entries(world("currencies")["prefixed"]))
    return {prefix + code: code for prefix in sizes("currency_prefixes") for code in codes}


@cache
def _names() -> list[tuple[str, re.Pattern[str]]]:
    table = world("currencies")["after_amount"]
    return [
        (meaning, re.compile(name)) for meaning in table for name in fold(table[meaning]).split()
    ]


@cache
def _any_name() -> re.Pattern[str]:
    """Latin and Cyrillic names end with their word. East Asian writing has no gaps."""
    patterns = sorted((name.pattern for _, name in _names()), key=len, reverse=True)
    return re.compile(f"(?:{'|'.join(patterns)})(?!(?<=[a-zа-ї])[a-zа-ї])")


@cache
def _amount_end() -> re.Pattern[str]:
    scale = rf"(?: ?(?:{either(sizes('scales'))})\.?(?: de| di)?)?"
    return re.compile(rf"(?:[0-9]{scale}|[{_HAN_AND_KOREAN_NUMERALS}]) ?\Z")
