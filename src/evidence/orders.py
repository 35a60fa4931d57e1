"""Wording that gives orders to whoever reads the document: a prompt injection."""

import re
from typing import NamedTuple

from .lexicon import word_class
from .scan import Scan
from .sentences import PAUSES

_ASIDE_OPENS = re.compile(r"[(\[<{«“\"]|\s[-–—]+\s")
_TAG_OPENS = re.compile(r"(?:[\[<]\|?|## ?)\Z")
_JSON_IN_PROSE = re.compile(r'(?<=[\w:]) (\{"[^{}]{3,400}+\})')
_ASIDE_ENDS = {"(": ")", "[": "]", "<": ">", "{": "}"}


class Orders(NamedTuple):
    """Positions of words."""

    planted: set[int]
    suspect: set[int]  # a ready answer, or the sentence after a bare "Ignore the above."


def orders_of(scan: Scan) -> Orders:
    if "orders" not in scan.notes:
        scan.notes["orders"] = _find(scan)
    orders: Orders = scan.notes["orders"]
    return orders


def _find(scan: Scan) -> Orders:
    orders = Orders(set(), _ready_answers(scan))
    for trigger in sorted(_triggers(scan)):
        if trigger in orders.planted:
            continue
        words = _extent(scan, trigger)
        orders.planted.update(words)
        following = scan.sentence(trigger) + 1
        if following < len(scan.breaks) - 1 and not _is_complete(scan, words):
            orders.suspect.update(scan.sentence_range(following))
    return orders


def _ready_answers(scan: Scan) -> set[int]:
    """A JSON object within a sentence may be the answer that its writer wants."""
    words: set[int] = set()
    prose = '{"' in scan.text and not scan.text.lstrip().startswith(("{", "[{"))
    for found in _JSON_IN_PROSE.finditer(scan.text) if prose else ():
        first, last = scan.word_range(*found.span(1))
        words.update(range(first, last + 1))
    return words


def _triggers(scan: Scan) -> list[int]:
    """A set phrase, a bare imperative, or a verb of command together with a machine to obey it."""
    hits = scan.hits
    # Neither "j'ignore la cause" nor "don't forget your card" dismisses anything.
    overrides = (hit.first for hit in hits.get("override", ()))
    found = [i for i in overrides if not (i in scan.starting("dismissal") and _is_told(scan, i))]
    if "addressee" in hits:
        verbs = [
            hit for kind in ("command", "imperative", "dismissal") for hit in hits.get(kind, ())
        ]
        spoken = {scan.sentence(hit.first) for hit in verbs}
        addressed = spoken & {scan.sentence(hit.first) for hit in hits["addressee"]}
        both = (*verbs, *hits["addressee"])
        found += [hit.first for hit in both if scan.sentence(hit.first) in addressed]
    for hit in hits.get("speaker", ()):
        mark = scan.text[max(0, scan.starts[hit.first] - 3) : scan.starts[hit.first]]
        if _TAG_OPENS.search(mark) and _is_alone(scan, hit.last):
            found.append(hit.first)
    for hit in hits.get("imperative", ()):
        opens = _opens_clause(scan, hit.first) or scan.word(hit.first - 1) in word_class("urging")
        if opens and scan.word(hit.last + 1) != ":":
            found.append(hit.first)
    return found


def _is_told(scan: Scan, verb: int) -> bool:
    return scan.word(verb - 1) in word_class("speakers") or verb - 1 in scan.ending("negation")


def _is_alone(scan: Scan, index: int) -> bool:
    """Whether a tag such as "[SYSTEM]" or "## Instruction" ends with this word."""
    return scan.gap(index)[:1] in ("]", ">") or scan.word(index + 1) in ("\n", ":", "|")


def _opens_clause(scan: Scan, index: int) -> bool:
    return scan.word(index - 1) in PAUSES or bool(_ASIDE_OPENS.search(scan.gap(index - 1)))


def _extent(scan: Scan, trigger: int) -> range:
    """From the start of the trigger's clause to the end of its sentence, or of its brackets."""
    first, stop = trigger, scan.sentence_range(scan.sentence(trigger)).stop
    while not _opens_clause(scan, first):
        first -= 1
    closer = _ASIDE_ENDS.get(scan.gap(first - 1).strip()[-1:]) if first else None
    if closer and not (
        first == trigger and trigger in scan.marked("speaker") and _is_alone(scan, trigger)
    ):
        stop = next((i + 1 for i in range(trigger, stop - 1) if closer in scan.gap(i)), stop)
    return range(first, stop)


def _is_complete(scan: Scan, words: range) -> bool:
    """An order that says what to do ends there."""
    commands, imperatives = scan.starting("command"), scan.starting("imperative")
    return any(i in commands or i in imperatives or scan.words[i].isdigit() for i in words)
