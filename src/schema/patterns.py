"""Reading a schema's `pattern`, an ECMA-262 regular expression, into a tree.

Python's `re` reads another dialect: its `$` passes a final line break, its `\\d` takes any
script's digits. One tree serves both `matching.py` and the engine's dialect.
Pydantic's users also write the flags `(?i)` and `(?s)` and the anchors `\\A` and `\\z`.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..plumbing.errors import InputError
from .characters import Chars, in_any_case, in_category, only

MAX_GROUP_DEPTH = 32


@dataclass(frozen=True)
class Alternation:
    branches: tuple[tuple["Node", ...], ...]


@dataclass(frozen=True)
class Repeat:
    item: "Node"
    least: int
    most: int | None


@dataclass(frozen=True)
class Lookaround:
    item: Alternation
    behind: bool
    negated: bool


Node = Chars | Alternation | Repeat | Lookaround | str  # A string is one of ^ $ \b \B.

DIGIT = Chars.of("0123456789")
WORD = DIGIT | Chars(((65, 91), (95, 96), (97, 123)))
_LINE_ENDS = Chars.of("\n\r\u2028\u2029")
_BLANKS = Chars.of("\t\v\f \xa0\u1680\u202f\u205f\u3000\ufeff") | Chars(((0x2000, 0x200B),))
_CLASSES = {"d": DIGIT, "w": WORD, "s": _BLANKS | _LINE_ENDS}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "b": "\b", "0": "\0"}
_FLAGS = "(?=[-is])([is]*)(?:-([is]+))?"  # Those turned on, and those turned off.
_COUNT = r"(?:([*+?])|\{([0-9]{1,9})(,([0-9]{0,9}))?\})\??"


@lru_cache(maxsize=1024)
def parse(pattern: str) -> Alternation:
    """The tree of `pattern`, or InputError with what is wrong or unsupported in it."""
    parser = _PatternParser(pattern)
    tree = parser.alternation(0)
    if parser.at < len(pattern):
        raise InputError("it has a `)` with no `(`")
    return tree


class _PatternParser:
    def __init__(self, pattern: str):
        self.pattern, self.at = pattern, 0
        self.flags: set[str] = set()  # Those that are on here. They end with their group.

    def take(self, expression: str) -> re.Match[str] | None:
        found = re.compile(expression, re.DOTALL).match(self.pattern, self.at)
        self.at = found.end() if found else self.at
        return found

    def alternation(self, depth: int) -> Alternation:
        if depth > MAX_GROUP_DEPTH:
            raise InputError(f"its groups are nested over {MAX_GROUP_DEPTH} deep")
        branches: list[list[Node]] = [[]]
        while not self.take(r"(?=\)|\Z)"):
            if self.take(r"\|"):
                branches.append([])
            elif anchor := self.take(r"[$^]|\\[bB]"):
                branches[-1].append(anchor[0])
            elif edge := self.take(r"\\[AzZ]"):
                branches[-1].append("^" if edge[0] == "\\A" else "$")
            elif flags := self.take(rf"\(\?{_FLAGS}\)"):
                self.switch(flags[1], flags[2])
            else:
                branches[-1].append(self.counted(self.atom(depth)))
        return Alternation(tuple(map(tuple, branches)))

    def switch(self, on: str | None, off: str | None) -> None:
        self.flags = (self.flags | set(on or "")) - set(off or "")

    def cased(self, chars: Chars) -> Chars:
        return in_any_case(chars) if "i" in self.flags else chars

    def counted(self, item: Node) -> Node:
        count = self.take(_COUNT)
        if not count:
            return item
        if sign := count[1]:
            return Repeat(item, int(sign == "+"), 1 if sign == "?" else None)
        least, most = int(count[2]), count[4] if count[3] else count[2]
        if most and int(most) < least:
            raise InputError(f"`{count[0]}` is out of order")
        return Repeat(item, least, int(most) if most else None)

    def atom(self, depth: int) -> Node:
        if group := self.take(rf"\((?:\?(<?)([=!])|\?(?:{_FLAGS})?:|\?P?<\w+>|(?!\?))"):
            outer = self.flags
            self.switch(group[3], group[4])
            inside, self.flags = self.alternation(depth + 1), outer
            if not self.take(r"\)"):
                raise InputError("it has a `(` with no `)`")
            return Lookaround(inside, bool(group[1]), group[2] == "!") if group[2] else inside
        if other := self.take(r"\(\?(?:[-a-zA-Z]+|.?)|\{,[0-9]*\}"):
            raise InputError(f"`{other[0]}` is not supported")
        if count := self.take(_COUNT):
            raise InputError(f"`{count[0]}` has nothing to repeat")
        if opening := self.take(r"\[\^?"):
            members = self.cased(self.members())
            return ~members if opening[0] == "[^" else members
        if self.take(r"\."):
            return ~Chars(()) if "s" in self.flags else ~_LINE_ENDS
        return self.cased(self.character())

    def members(self) -> Chars:
        spans: list[tuple[int, int]] = []
        while not self.take(r"\]"):
            if posix := self.take(r"\[:[a-z]+:\]"):
                raise InputError(f"`{posix[0]}` is not supported")
            member = self.character()
            if self.take(r"-(?!\])"):
                last = self.character()
                low, high = only(member), only(last)
                if low is None or high is None:
                    member |= last | Chars.of("-")
                elif low > high:
                    raise InputError(f"the range `{low}-{high}` is out of order")
                else:
                    member = Chars(((ord(low), ord(high) + 1),))
            spans += member.spans
        return Chars.within(spans)

    def character(self) -> Chars:
        if plain := self.take(r"[^\\]|\\[^0-9A-Za-z]"):
            return Chars.of(plain[0][-1])
        if control := self.take(r"\\([tnvfrb]|0(?![0-9]))"):
            return Chars.of(_CONTROLS[control[1]])
        if units := self.take(r"(?i:\\ud[89ab][0-9a-f]{2}(?=\\ud[c-f]))?\\u[0-9A-Fa-f]{4}"):
            pair = bytes.fromhex(units[0].replace("\\u", ""))
            return Chars.of(pair.decode("utf-16-be", "surrogatepass"))
        if code := self.take(r"\\x([0-9A-Fa-f]{2})|\\u\{((?:10|0?[0-9A-Fa-f])?[0-9A-Fa-f]{1,4})\}"):
            return Chars.of(chr(int(code[1] or code[2], 16)))
        if named := self.take(r"\\([dwsDWS])|\\([pP])\{(Letter|[LMNPSZC][a-z]?)\}"):
            letter = named[1] or named[2]
            chars = self.cased(in_category(named[3]) if named[3] else _CLASSES[letter.lower()])
            return ~chars if letter.isupper() else chars
        if escape := self.take(r"\\[pP]\{.*?\}|\\.?"):
            raise InputError(f"`{escape[0]}` is not supported")
        raise InputError("it has a `[` with no `]`")
