"""Wording that says when, kept as written: "in 15 minutes", "next Friday at 8 pm", "02:53"."""

from collections.abc import Iterator

from ..values.spellings import spellings_from
from .claims import SUPPORTED, Claim
from .lexicon import word_class
from .scan import Scan

_LONGEST = 16  # words


def time_claims(scan: Scan) -> Iterator[Claim]:
    anchors, words = _anchors(scan), scan.words
    done = -1
    for first in sorted(anchors):
        if first <= done:
            continue
        last = first
        for at in range(first + 1, min(len(words), first + _LONGEST)):
            figure = words[at].isdigit() and at - last <= 2 and not _counts_things(scan, at)
            if at in anchors or figure or (words[at] in word_class("ordinals") and last == at - 1):
                last = at
            elif words[at] != "," and words[at] not in word_class("time_links"):
                break
        while first - 1 > done and words[first - 1] in word_class("time_leads"):
            first -= 1
        done = last
        yield scan.quoted(*scan.span(first, last), SUPPORTED)


def _anchors(scan: Scan) -> set[int]:
    """The words that can only be part of a time."""
    anchors = scan.marked("moment") | scan.date_words
    for index, word in enumerate(scan.words):
        before = scan.word(index - 1)
        if word == ":" and before.isdigit() and scan.word(index + 1).isdigit():
            anchors |= {index - 1, index, index + 1}
        elif word in word_class("time_units") and _is_count(before):
            first = index - 1
            while first > index - 4 and spellings_from(scan.word(first - 1)) and before.isalpha():
                first -= 1
            anchors.update(range(first, index + 1))
    return anchors


def _is_count(word: str) -> bool:
    leads = word in word_class("time_leads", "determiners")
    return word.isdigit() or leads or bool(spellings_from(word))


def _counts_things(scan: Scan, index: int) -> bool:
    """As the 4 does in "tomorrow, 4 people"."""
    return scan.word(index - 1) == "," and len(scan.words[index]) != 4
