"""Where each value lies in an answer's text, broken JSON included. Nothing here is scored."""

import re
from typing import NamedTuple

from ..structure import decode

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_KEY = re.compile(rf"({_STRING})\s*:", re.DOTALL)
# In an object a bare value runs on to the next key, so a copied `11,113.79` is seen whole.
_IN_OBJECT = re.compile(rf'{_STRING}|(?:[^,"{{}}\]\n]|,(?!\s*["}}]))++', re.DOTALL)
_IN_ARRAY = re.compile(rf'{_STRING}|[^,"{{}}\]\n]++', re.DOTALL)
# A `[` within a line of prose is punctuation, unless an object or a string follows it.
_OPENING = re.compile(r'\{|^[ \t]*+(?:```\w*+ ?)?\[|\[(?=\s*+["{])', re.MULTILINE)
_DEEPEST = 200  # Deeper than any schema. A runaway of brackets is not worth naming.


class Offsets(NamedTuple):
    start: int
    end: int


def opening(text: str) -> int:
    """Where the answer's first bracket stands, or else the end of `text`."""
    found = _OPENING.search(text)
    return found.end() - 1 if found else len(text)


def value_spans(text: str) -> dict[str, Offsets]:
    """The span of each leaf of the first object or list in `text`, quotes included, by path."""
    spans: dict[str, Offsets] = {}
    # The key or index being read in each open object or array. None: a key comes next.
    keys: list[str | int | None] = []
    at = opening(text)
    while at < len(text) and len(keys) <= _DEEPEST:
        mark, end = text[at], at + 1
        if mark in "{[":
            keys.append(None if mark == "{" else 0)
        elif mark in "}]":
            keys.pop()
            if not keys:
                break
        elif mark == ",":
            keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else None
        elif not isinstance(keys[-1], int) and (key := _KEY.match(text, at)):
            keys[-1], end = _name(key[1]), key.end()
        elif not mark.isspace():
            value = (_IN_ARRAY if isinstance(keys[-1], int) else _IN_OBJECT).match(text, at)
            end = value.end() if value else end
            if value and None not in keys:
                spans.setdefault(".".join(map(str, keys)), Offsets(at, at + len(value[0].rstrip())))
        at = end
    return spans


def _name(quoted: str) -> str:
    try:
        return str(decode(quoted))
    except ValueError:
        return quoted.strip('"')
