"""Reading llama.cpp's grammars (GBNF), to say which tokens one would allow next.

>>> digits = Grammar('root ::= [0-9]+ ","').after("11")
>>> [token for token in ("3", ",", ",113", ".") if digits.allows(token)]
['3', ',']

As in the engine, a place in a text is a set of stacks: each is one way that the text could go on.
"""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass

_CHARACTER = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\.|."
_WORD = re.compile(
    r"""\s+ | \#.* | ( [\w-]+\s*::= | [\w-]+ | "(?:\\.|[^"\\])*" | \[(?:\\.|[^]\\])*] | \{[0-9, ]+} | \S )""",  # noqa: E501
    re.VERBOSE,
)
_RANGE = re.compile(f"({_CHARACTER})(?:-({_CHARACTER}))?", re.DOTALL)
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_DEEPEST = 5000


@dataclass(frozen=True)
class _OneOf:
    """One character."""

    ranges: tuple[tuple[str, str], ...]
    negated: bool = False

    def takes(self, character: str) -> bool:
        return any(low <= character <= high for low, high in self.ranges) != self.negated


@dataclass(frozen=True, eq=False)
class _Either:
    options: list["_Stack"]


@dataclass(frozen=True)
class _Repeat:
    part: "_Part"
    least: int
    most: int | None


_Part = _OneOf | _Either | _Repeat | str  # A string is the name of a rule.
_Stack = tuple[_Part, ...]


class Grammar:
    """A grammar, at some place in a text. One that cannot be read raises ValueError."""

    def __init__(self, source: str):
        words = [word for word in _WORD.findall(source) if word][::-1]
        self._rules: dict[str, _Either] = {}
        while words:
            head = words.pop()
            if not head.endswith("::="):
                raise ValueError(f"a rule starts with `name ::=`, not with {head}")
            self._rules[head.removesuffix("::=").strip()] = _either(words)
        self._stacks = self._opened([("root",)])

    def after(self, text: str) -> "Grammar":
        """The same grammar once `text` has been written."""
        moved = copy(self)
        for character in text:
            moved._stacks = self._opened(
                stack[1:]
                for stack in moved._stacks
                if stack and isinstance(stack[0], _OneOf) and stack[0].takes(character)
            )
        return moved

    def allows(self, token: str) -> bool:
        """Whether some valid answer goes on with the whole of `token`."""
        # To the engine, which is written in C++, a token that starts with NUL has no text.
        return not token.startswith("\0") and bool(self.after(token)._stacks)

    @property
    def complete(self) -> bool:
        """Whether the answer may end here."""
        return () in self._stacks

    def _opened(self, stacks: Iterable[_Stack]) -> set[_Stack]:
        """Unfold each stack until it starts with a character, or is empty."""
        waiting, seen = list(stacks), set()
        while waiting:
            stack = waiting.pop()
            if stack in seen:
                continue
            if len(stack) > _DEEPEST:
                raise ValueError("a rule starts with itself")
            seen.add(stack)
            waiting += [start + stack[1:] for start in self._starts(stack[0])] if stack else []
        return {stack for stack in seen if not stack or isinstance(stack[0], _OneOf)}

    def _starts(self, part: _Part) -> list[_Stack]:
        match part:
            case str() if part not in self._rules:
                raise ValueError(f"there is no rule `{part}`")
            case str():
                return self._rules[part].options
            case _Either(options):
                return options
            case _Repeat(each, least, most):
                rest = _Repeat(each, max(least - 1, 0), None if most is None else most - 1)
                again: list[_Stack] = [] if most == 0 else [(each, rest)]
                return again if least else [(), *again]
        return []


def _either(words: list[str]) -> _Either:
    options: list[list[_Part]] = [[]]
    while words and words[-1] != ")" and not words[-1].endswith("::="):
        word = words.pop()
        if word == "|":
            options.append([])
        elif word[0] in "?*+{" and options[-1]:
            options[-1].append(_Repeat(options[-1].pop(), *_bounds(word)))
        else:
            options[-1].append(_part(word, words))
    return _Either([tuple(option) for option in options])


def _bounds(word: str) -> tuple[int, int | None]:
    if word in _REPEATS:
        return _REPEATS[word]
    ends = word.strip("{}").split(",")
    return int(ends[0]), int(ends[-1]) if ends[-1].strip() else None


def _part(word: str, words: list[str]) -> _Part:
    if word == "(":
        group = _either(words)
        if not words or words.pop() != ")":
            raise ValueError("a bracket is never closed")
        return group
    if word == ".":
        return _OneOf((), negated=True)
    if word[0] == '"' and len(word) > 1:
        characters = map(_unescaped, re.findall(_CHARACTER, word[1:-1], re.DOTALL))
        return _Either([tuple(_OneOf(((each, each),)) for each in characters)])
    if word[0] == "[" and len(word) > 1:
        ends = _RANGE.findall(word[1:-1].removeprefix("^"))
        ranges = tuple((_unescaped(low), _unescaped(high or low)) for low, high in ends)
        return _OneOf(ranges, negated=word[1] == "^")
    if not re.fullmatch(r"[\w-]+", word):
        raise ValueError(f"{word} cannot stand here")
    return word


def _unescaped(spelled: str) -> str:
    if len(spelled) > 2:
        return chr(int(spelled[2:], 16))
    return {"\\n": "\n", "\\r": "\r", "\\t": "\t"}.get(spelled, spelled[-1])
