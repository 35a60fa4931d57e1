"""Proper names, told by their capitals."""

from collections.abc import Iterator

from .lexicon import word_class
from .scan import PAUSES, Scan

_LONGEST_NAME = 12  # words


def is_capital(scan: Scan, index: int) -> bool:
    return 0 <= index < len(scan.words) and scan.text[scan.starts[index]].isupper()


def _is_glued(scan: Scan, index: int) -> bool:
    """Whether a word and the next are one, as in "Half-formed" or "Domino's"."""
    return scan.gap(index) in ("", "-", "'", "’", ".") and scan.words[index + 1] not in PAUSES


def _is_apart(scan: Scan, index: int) -> bool:
    gap = scan.gap(index)
    return gap in ("\t", "\n") or "  " in gap or (len(gap) > 1 and bool(gap.strip(" .()'’@")))


def name_start(scan: Scan, index: int, floor: int) -> int:
    """The first word of the name that runs up to the word at `index`."""
    first = index
    caseless = scan.text[scan.starts[index]].islower() and not is_capital(scan, index - 1)
    for at in range(index - 1, max(floor, index - _LONGEST_NAME) - 1, -1):
        word = scan.words[at]
        if (word == "," and at == index - 1) or (word == "." and _is_shortened(scan, at - 1)):
            continue
        if word in PAUSES or _is_apart(scan, at) or _is_cue(scan, at, first):
            break
        if is_capital(scan, at) or (caseless and word not in word_class("function")):
            if word in word_class("greetings") or _opens_sentence(scan, at):
                break
            first = at
        elif word == "&" or (word.isdigit() and len(word) < 4 and _opens_name(scan, at)):
            first = at
        elif not (word in word_class("particles") or (at and _is_glued(scan, at - 1))):
            break
    lead = first
    while scan.word(lead - 1) in word_class("particles") and first - lead < 2:
        lead -= 1
    if scan.word(lead - 1) in ("\n", ":") and lead >= floor and first < index:
        first = lead  # "van der Berg B.V." on a line of its own
    return first + (scan.words[first] == "&" and scan.word(first - 1) != "\n")


def _opens_name(scan: Scan, index: int) -> bool:
    """A figure belongs to a name in "3M Ltd", and at the head of a line in "24 Hour Print Ltd"."""
    return _is_glued(scan, index) or scan.word(index - 1) == "\n"


def _is_shortened(scan: Scan, index: int) -> bool:
    """In a line of capitals, a dot after a short word ends no sentence."""
    start = scan.lines[scan.line_of(scan.starts[index])][0]
    lead = scan.text[start : scan.starts[index + 1]] if scan.starts[index] - start < 60 else ""
    return len(scan.words[index]) < 5 and scan.words[index].isalpha() and lead.isupper()


def is_person(words: list[str]) -> bool:
    if words[0] in word_class("titles"):
        return True
    initial = len(words[0]) == 1 and len(words) == 2
    return (
        len(words) <= 3 and "&" not in words and (initial or words[0] in word_class("first_names"))
    )


def _is_cue(scan: Scan, index: int, first: int) -> bool:
    """A label in capitals, such as "SOLD BY", is not part of the name after it."""
    cue = scan.ending("organisation").get(index)
    if not cue or all(sense.place in ("name", "after") for sense in cue.senses):
        return False
    return first == index + 1 and scan.words[index] not in word_class("particles")


def _opens_sentence(scan: Scan, index: int) -> bool:
    """Whether a word has its capital only because a sentence starts with it."""
    word = scan.words[index]
    common = any(word in word_class(name) for name in ("function", "openers", "greetings"))
    if not common or word in word_class("articles") or len(word) == 1:
        return False
    return (
        scan.word(index - 1) in PAUSES and not scan.text[slice(*scan.span(index, index))].isupper()
    )


def capitalised_runs(scan: Scan, particles: frozenset[str]) -> Iterator[tuple[int, int]]:
    """The first and last word of each run of capitalised words, with `particles` inside it."""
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
            elif words[at] != "&" and words[at] not in particles:
                break
        done = last
        yield first, last
