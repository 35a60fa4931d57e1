"""A text that gives no value: it may say so, or it may give one in words that we cannot read."""

from .claims import STRONG, SUPPORTED, Finding
from .cues import Seeker
from .lexicon import word_class
from .orders import orders_of
from .phrases import Hit
from .scan import Scan
from .sentences import BREAKS, PAUSES

_REACH = 6  # words between a label and its "not given"


def stated_absence(scan: Scan, cues: list[Hit]) -> tuple[int, int] | None:
    """Wording such as "priority not given" or "no due date"."""
    absences, lacks = scan.starting("absence"), scan.ending("lack")
    for cue in cues:
        if scan.word(cue.last + 1) == ":" and scan.word(cue.last + 2) in ("?", ".", ";"):
            return scan.span(cue.first, cue.last + 2)
        for index in range(cue.last + 1, cue.last + _REACH):
            if index in absences:
                return scan.span(cue.first, absences[index].last)
            if scan.word(index) in BREAKS or scan.word(index) == ",":
                break
        for index in (cue.first - 1, cue.first - 2):
            following = scan.word(index + 1)
            if index in lacks and following not in PAUSES and not following.isdigit():
                return scan.span(lacks[index].first, cue.last)
    return None


def note_doubt(scan: Scan, seeker: Seeker, finding: Finding) -> None:
    """An enum can be paraphrased, so silence proves nothing while some wording is unread."""
    ordered = orders_of(scan).planted
    for cue in scan.hits.get(f"cue {seeker.own}", ()):
        if cue.senses[0].weight == STRONG and cue.first not in ordered:
            sentence = scan.sentence_range(scan.sentence(cue.first))
            finding.doubt = scan.span(cue.first, max(cue.last, sentence.stop - 1))
            return
    if not (seeker.profile.settings.literal or "literal" in seeker.profile.remarks):
        finding.doubt = _unread_clause(scan, ordered, f"value {seeker.own}")


def _unread_clause(scan: Scan, ordered: set[int], own: str) -> tuple[int, int] | None:
    """The first clause with content words that no cue, value or everyday word accounts for."""
    read = ordered | scan.read_words
    everyday = word_class("function", "everyday")
    # A clause that states another field has room for a word or two of its own.
    others = (
        hits for layer, hits in scan.hits.items() if layer.startswith("value ") and layer != own
    )
    stating = {hit.first for hits in others for hit in hits if hit.senses[0].weight >= SUPPORTED}
    first, unread = 0, 0
    for index, word in enumerate([*scan.words, "\n"]):
        if word in BREAKS or word == ",":
            if unread > (0 if stating.isdisjoint(range(first, index)) else 2):
                return scan.span(first, index - 1)
            first, unread = index + 1, 0
        elif len(word) > 2 and word.isalpha() and index not in read and word not in everyday:
            unread += not (index > first and scan.text[scan.starts[index]].isupper())
    return None
