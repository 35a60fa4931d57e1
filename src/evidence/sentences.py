"""A page as words and marks, without the dots and line ends that end no sentence."""

import re
from itertools import accumulate, compress, count, pairwise

from ..values.page import Page
from .lexicon import word_class

BREAKS = frozenset(".;!?\n")
PAUSES = BREAKS | {",", ":", "|"}
_TOKEN = re.compile(r"([a-z]++(?![^\W\d_])|[^\W\d_]+|\d+|[#№%&/:;!?|\n]|[.,](?!\d)|(?<!\d)[.,])")
_FORM_LINE = re.compile(
    r"^([a-z][a-z.#/()']*+(?: [a-z.#/()']++){0,4}+)(?: - |[ \t]{2,}+|\t)\S++(?: \S++)*+ *+\r?$",
    re.M,
)
_BRACKETED_LABEL = re.compile(r"^\[([a-z][a-z. ]{2,30})\](?= \S)", re.M)
_LEADER = re.compile(r"^([a-z][a-z.# ]{0,24}?)(\.{4,}+)(?= +\S++(?: \S++){0,3} *+\r?$)", re.M)
_DATE_FORMAT = re.compile(r"\([dmyjatr]{2,4}[./-](?:mm|dd)[./-][dmyjatr]{2,4}\)")
_FORM_LINES = 3
_WIDEST_WRAP = 100  # characters; a longer line was not wrapped by a program


def split_words(page: Page) -> tuple[list[str], list[int], list[int]]:
    """The folded words, where each starts, and the positions of the breaks around sentences."""
    colons = _form_colons(page)
    parts = _TOKEN.split(_with_plain_labels(_with_colons(page.folded, colons)))
    tokens, places = parts[1::2], list(accumulate(map(len, parts)))[:-1:2]
    wraps = _wraps(_with_colons(page.text, colons)) if "\n" in page.text else set()
    words: list[str] = []
    starts: list[int] = []
    breaks, done = [-1], 0
    for index in compress(count(), map(BREAKS.__contains__, tokens)):
        words += tokens[done:index]
        starts += places[done:index]
        mark, start, done = tokens[index], places[index], index + 1
        before = words[-1] if words else "\n"
        if mark == "\n" and (before == "\n" or start in wraps):
            continue
        if mark == "." and _only_shortens(before, page.text[start + 1 : start + 2]):
            continue
        breaks.append(len(words))
        words.append(mark)
        starts.append(start)
    words += tokens[done:]
    return words, starts + places[done:], [*breaks, len(words)]


def _form_colons(page: Page) -> list[int]:
    """Where a form parts its labels from their values by a dash or a wide gap, as a colon would."""
    text = page.folded
    if text.count(" - ") + text.count("  ") + text.count("\t") < _FORM_LINES or page.text.isupper():
        return []
    colons = [line.end(1) for line in _FORM_LINE.finditer(text)]
    return colons if len(colons) >= _FORM_LINES else []


def _with_colons(text: str, colons: list[int]) -> str:
    if not colons:
        return text
    starts = (0, *(colon + 1 for colon in colons))
    return ":".join(text[start:end] for start, end in zip(starts, (*colons, None), strict=True))


def _with_plain_labels(text: str) -> str:
    """A colon for the bracket of "[Due] 2 May" and for the dots of "Due .... 2 May"."""
    labels = _BRACKETED_LABEL.findall(text) if "] " in text else []
    if len(set(labels)) == len(labels) >= _FORM_LINES:  # A chat's speakers come round again.
        text = _BRACKETED_LABEL.sub(r" \1:", text)
    if "...." in text:
        text = _LEADER.sub(lambda found: found[1] + ":".ljust(len(found[2])), text)
    # The "dd" of "Due (YYYY-MM-DD):" is no cue, and no part of the label.
    return _DATE_FORMAT.sub(lambda found: " " * len(found[0]), text)


def _only_shortens(before: str, after: str) -> bool:
    initial = len(before) == 1 and before.isalpha()
    return initial or after.isalnum() or before in word_class("abbreviations")


def _wraps(text: str) -> set[int]:
    """The offsets of the line ends that fall within a sentence."""
    lines = text.split("\n")
    width = max(map(len, lines))
    found, end = set(), -1
    for line, following in pairwise(lines):
        end += len(line) + 1
        if line.rstrip()[-1:] not in ".;!?:#]>*=" and _runs_on(line, following.split(), width):
            found.add(end)
    return found


def _runs_on(line: str, following: list[str], width: int) -> bool:
    words, function = line.split(), word_class("function")
    if not following or ":" in "".join(following[:3]):
        return False
    if words[-1] in function and len(words) > 1:
        return True
    if len(words) < 4 or function.isdisjoint(words):
        return False
    if following[0].islower() and len(following) > 3 and not function.isdisjoint(following):
        return True
    full = width <= _WIDEST_WRAP and len(line) + 1 + len(following[0]) > width
    ends_sentence = following[-1].endswith(".") and any(map(str.isdigit, following[-1]))
    return full and (ends_sentence or not function.isdisjoint(following))
