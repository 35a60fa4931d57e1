"""A forgiving JSON reader, for mode `repaired`. Scoring never uses it.

It reads what a model writes when it is nearly JSON: fences and prose around the value, other
quotes or none, comments, missing and trailing commas, Python's constants, and an early end.
"""

import json
import re
from typing import Any

from ..plumbing.parsing import MAX_NESTING
from ..structure import decode

_CLOSING_QUOTE = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "\\": "\\", "/": "/"}
_BLANKS = re.compile(r"(?:\s+|//[^\n]*|#[^\n]*|/\*.*?(?:\*/|\Z))*+", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)
_BARE_KEY = re.compile(r"[^:,{}\[\]\n]*")
_BARE_ITEM = re.compile(r'(?:(?!\s(?://|/\*|#|"))[^,{}\[\]\n`])*+')
# In an object, a comma between two digits is part of the value, as in 13,314.79.
_BARE_VALUE = re.compile(r'(?:(?!\s(?://|/\*|#|"))[^,{}\[\]\n`]|(?<=\d),(?=\d))*+')
# What may follow the quote that ends a string. Any other quote is part of the text.
_AFTER_STRING = re.compile(r"""[ \t]*(?:[,:}\]\r\n`]|//|/\*|#|\Z|["'][^"'\n]{0,80}["']\s*:)""")
_NEXT_ITEM = re.compile(r"""[ \t]+["']""")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)


def read_leniently(text: str, opening: str = "{") -> Any:
    """The first object in `text`, or with `opening` "[" the first list. None if it has none.

    >>> read_leniently("Sure! ```json\\n{montant: 12, 'priorite': None,")
    {'montant': 12, 'priorite': None}
    """
    before, fence, fenced = text.partition("```")
    if fence and opening in fenced and not before.lstrip().startswith(opening):
        text = fenced  # Prose before a fence may have brackets of its own.
    if opening not in text:
        return None
    try:
        return _Reader(text, text.index(opening)).value(_BARE_VALUE, depth=0)
    except RecursionError:
        return None


def number_in(text: str) -> int | float | None:
    """The finite number that is the whole of `text`, if it is one."""
    if not _NUMBER.fullmatch(text):
        return None
    try:
        if text.lstrip("+-").isdecimal():
            return int(text)
        return float(decode(repr(float(text))))
    except ValueError:
        return None


class _Reader:
    def __init__(self, text: str, start: int):
        self._text, self._at = text, start

    def value(self, bare: re.Pattern[str], depth: int) -> Any:
        if depth > MAX_NESTING:
            raise RecursionError
        first = self._peek()
        if first == "{":
            return self._object(depth + 1)
        if first == "[":
            return self._list(depth + 1)
        if first in _CLOSING_QUOTE:
            return self._string(in_list=bare is _BARE_ITEM)
        word = self._take(bare).strip()
        if word.lower() in _CONSTANTS:
            return _CONSTANTS[word.lower()]
        # As json_repair does: $12.50 is 12.5, and 6 541,86 ends at its space and so is 6.
        number = number_in(word.lstrip("$€£¥").partition(" ")[0])
        return word.removesuffix('"') if number is None else number

    def _object(self, depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        self._at += 1
        while self._has_more():
            if self._peek() in "{[":  # A value that has no key.
                self.value(_BARE_VALUE, depth)
                continue
            if self._peek() in _CLOSING_QUOTE:
                key = self._string(in_list=True)
            else:
                key = self._take(_BARE_KEY).strip().strip("\"'")
            if self._peek() == ":":
                self._at += 1
            elif self._peek() in ("", ",", "}", "]", "`"):
                continue  # A key that has no value.
            found[key] = self.value(_BARE_VALUE, depth)
        return found

    def _list(self, depth: int) -> list[Any]:
        found = []
        self._at += 1
        while self._has_more():
            item = self.value(_BARE_ITEM, depth)
            if item not in ("...", "…"):
                found.append(item)
        return found

    def _has_more(self) -> bool:
        """Step to the next member of an object or list, or else past its end."""
        while self._peek() == ",":
            self._at += 1
        if self._peek() in ("}", "]"):
            self._at += 1
            return False
        return self._peek() not in ("", "`")

    def _string(self, in_list: bool) -> str:
        text, closing = self._text, _CLOSING_QUOTE[self._text[self._at]]
        start = end = self._at + 1
        while end < len(text):
            if text[end] == "\\":
                end += 1
            elif text[end] == closing and (
                _AFTER_STRING.match(text, end + 1) or (in_list and _NEXT_ITEM.match(text, end + 1))
            ):
                break
            end += 1
        self._at = end + 1
        return _ESCAPE.sub(_unescaped, text[start:end])

    def _peek(self) -> str:
        """The next character that is no blank or comment. It is empty at the end."""
        self._take(_BLANKS)
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self._at)
        taken = found[0] if found else ""
        self._at += len(taken)
        return taken


def _unescaped(escape: re.Match[str]) -> str:
    if len(escape[0]) > 2:
        return str(json.loads(f'"{escape[0]}"'))
    letter = escape[0][1]
    return letter if letter in _CLOSING_QUOTE else _ESCAPES.get(letter, escape[0])
