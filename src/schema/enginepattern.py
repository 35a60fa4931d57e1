"""Rewrites a regular expression into the few forms that llama.cpp enforces soundly.

The engine applies a pattern to the JSON text between the quotes, not to the string's value.
Left as written, `.` could close the string, and `\\d` turns the whole grammar off.
"""

import re

from .characters import Chars, only
from .patterns import Alternation, Node, Repeat, parse

MAX_COUNT = 1_999  # One more, and the grammar fails to parse.
MAX_SPANS = 64  # The engine tries a class's ranges one by one, for every token.

_NEVER_BARE = Chars(((0, 0x20),)) | Chars.of('"\\')
_JSON_ESCAPES = {'"': '"', "\\": "\\", "\n": "n", "\r": "r", "\t": "t"}


class _BeyondEngine(Exception):
    pass


def engine_pattern(pattern: str) -> str | None:
    """What to send in place of `pattern`; None where the engine has nothing equivalent."""
    try:
        inside = _unanchored(_unanchored(parse(pattern), "^"), "$")
        return f"^{_written(inside, bare=True)}$"
    except _BeyondEngine:
        return None


def _unanchored(alternation: Alternation, anchor: str) -> Alternation:
    """`alternation` without the anchor that every branch must have at that end."""
    way = 1 if anchor == "^" else -1
    branches = []
    for branch in alternation.branches:
        edge, *rest = branch[::way] or ("",)
        if isinstance(edge, Alternation):
            rest.insert(0, _unanchored(edge, anchor))
        elif edge != anchor:
            raise _BeyondEngine
        branches.append(tuple(rest[::way]))
    return Alternation(tuple(branches))


def _written(node: Node, bare: bool = False) -> str:
    if isinstance(node, Chars):
        return _in_json(node)
    if isinstance(node, Alternation):
        text = "|".join("".join(map(_written, branch)) for branch in node.branches)
        return text if bare and len(node.branches) == 1 else f"({text})"
    if not isinstance(node, Repeat) or max(node.least, node.most or 0) > MAX_COUNT:
        raise _BeyondEngine
    if node.most is None and _can_be_empty(node.item):
        raise _BeyondEngine  # The engine can take this for left recursion.
    return "" if node.most == 0 else _written(node.item) + _count(node.least, node.most)


def _count(least: int, most: int | None) -> str:
    spelled = f"{{{least}}}" if least == most else f"{{{least},{most or ''}}}"
    return {"{0,}": "*", "{1,}": "+", "{0,1}": "?"}.get(spelled, spelled)


def _can_be_empty(node: Node) -> bool:
    if isinstance(node, Alternation):
        return any(all(map(_can_be_empty, branch)) for branch in node.branches)
    if isinstance(node, Repeat):
        return node.least == 0 or _can_be_empty(node.item)
    return not isinstance(node, Chars)


def _in_json(chars: Chars) -> str:
    """One of `chars` as JSON spells it. Rare control characters are not offered."""
    bare = ~(~chars | _NEVER_BARE)
    escaped = Chars.of("".join(letter for each, letter in _JSON_ESCAPES.items() if each in chars))
    forms = [_class(bare)] if bare.spans else []
    if escaped.spans:
        forms.append(_class(Chars.of("\\")) + _class(escaped))
        return f"({'|'.join(forms)})"
    if not forms:
        raise _BeyondEngine
    return forms[0]


def _class(chars: Chars) -> str:
    one = only(chars)
    if one and re.fullmatch("[0-9A-Za-z _:/@,-]", one):
        return one
    if len(chars.spans) > MAX_SPANS:
        raise _BeyondEngine
    negated = "\U0010ffff" in chars
    members = "".join(
        _member(start) + (f"-{_member(end - 1)}" if end - start > 1 else "")
        for start, end in (~chars if negated else chars).spans
    )
    return f"[^{members}]" if negated else f"[{members}]"


def _member(code: int) -> str:
    if code > 0xFFFF or (chr(code).isprintable() and chr(code) not in '"[\\]^-'):
        return chr(code)
    return f"\\x{code:02X}" if code < 0x100 else f"\\u{code:04X}"
