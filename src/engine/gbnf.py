"""GBNF, llama.cpp's grammar language. A grammar that does not parse fails open, so text from a
document reaches one only through `literal`.
"""

from collections.abc import Iterable
from itertools import groupby
from os.path import commonprefix

# Every repetition is bounded, or a model that favours a character runs on to the token limit.
ANY_VALUE = {
    "string": r'"\"" ([^"\\\x00-\x1f] | "\\" ["\\n]){0,400} "\""',
    "integer": '"-"? ("0" | [1-9] [0-9]{0,15})',
    "number": '"-"? ("0" | [1-9] [0-9]{0,15}) ("." [0-9]{1,15})?',
    "boolean": '"true" | "false"',
}


def literal(text: str) -> str:
    """An expression that matches `text` and nothing else."""
    if "\0" in text:
        raise ValueError("a NUL in a grammar aborts the server")
    return '"' + "".join(map(_escaped, text)) + '"'


def one_of(texts: Iterable[str]) -> str:
    """An expression that matches any one of `texts`.

    Shared beginnings are factored out: the engine then follows one branch, not thousands.
    """
    ordered = sorted(set(texts))
    shared = commonprefix(ordered)
    if len(ordered) == 1:
        return literal(shared)
    rests = [text[len(shared) :] for text in ordered]
    branches = [one_of(group) for first, group in groupby(rests, lambda rest: rest[:1]) if first]
    choice = f"({' | '.join(branches)}){'?' if rests[0] == '' else ''}"
    return f"{literal(shared)} {choice}" if shared else choice


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{ord(character):08x}"
