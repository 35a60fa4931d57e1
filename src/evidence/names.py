"""Proper names, told by their capitals."""

from collections.abc import Iterator

from .lexicon import word_class
from .scan import PAUSES, Scan

_LONGEST_NAME = 12  # words


def is_capital(scan: Scan, index: int) -> bool:
    return 0 <= index < len(scan.words) and scan.text[scan.starts[index]].isupper()


def _gap(scan: Scan, index: int) -> str:
    """What lies between a word and the next."""
    return scan.text[scan.starts[index] + len(scan.words[index]) : scan.starts[index + 1]]


def _is_glued(scan: Scan, index: int) -> bool:
    """Whether a word and the next are one, as in "Half-formed" or "Domino's"."""
    return _gap(scan, index) in ("", "-", "'", "’", ".") and scan.words[index + 1] not in PAUSES


def _is_apart(scan: Scan, index: int) -> bool:
    gap = _gap(scan, index)
    return len(gap) > 1 and bool(gap.strip(" .()'’") or "  " in gap) or gap in ("\t", "\n")


def name_start(scan: Scan, index: int, floor: int) -> int:
    """The first word of the name that runs up to the word at `index`."""
    first = index
    caseless = scan.text[scan.starts[index]].islower() and not is_capital(scan, index - 1)
    for at in range(index - 1, max(floor, index - _LONGEST_NAME) - 1, -1):
        word = scan.words[at]
        if word == "," and at == index - 1:
            continue
        if word in PAUSES or _is_apart(scan, at) or _is_cue(scan, at, first):
            break
        if is_capital(scan, at) or (caseless and word not in word_class("function")):
            if word in word_class("greetings") or _opens_sentence(scan, at):
                break
            first = at
        elif word == "&" or (word.isdigit() and len(word) < 4 and _is_glued(scan, at)):
            first = at
        elif not (word in word_class("particles") or (at and _is_glued(scan, at - 1))):
            break
    return first + (scan.words[first] == "&" and scan.word(first - 1) != "\n")


def _is_cue(scan: Scan, index: int, first: int) -> bool:
    """A label in capitals, such as "SOLD BY", is not part of the name after it."""
    cue = scan.ending("organisation").get(index)
    if not cue or all(sense.place in ("name", "after") for sense in cue.senses):
        return False
    return first == index + 1 and scan.words[index] not in word_class("particles")


def _opens_sentence(scan: Scan, index: int) -> bool:
    """Whether a word has its capital only because a sentence starts with it."""
    word = scan.words[index]
    common = word in word_class("function") or word in word_class("openers")
    if not common or word in word_class("articles") or len(word) == 1:
        return False
    return (
        scan.word(index - 1) in PAUSES and not scan.text[slice(*scan.span(index, index))].isupper()
    )


def capitalised_runs(scan: Scan) -> Iterator[tuple[int, int]]:
    """The first and last word of each run of capitalised words, with small words inside it."""
    text, starts, words = scan.text, scan.starts, scan.words
    done = -1
    for first in [index for index, start in enumerate(starts) if text[start].isupper()]:
        if first <= done or _opens_sentence(scan, first) or words[first] in word_class("pronouns"):
            continue
        last = first
        for at in range(first + 1, min(len(words), first + _LONGEST_NAME)):
            if words[at] in PAUSES or _is_apart(scan, at - 1):
                break
            if (is_capital(scan, at) and words[at] not in word_class("pronouns")) or (
                last == at - 1 and _is_glued(scan, last)
            ):
                last = at
            elif words[at] != "&" and words[at] not in word_class("particles"):
                break
        done = last
        yield first, last
