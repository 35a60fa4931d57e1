"""A form's entries, "Label: value", and how well a label's words fit a field's own."""

from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, STRONG, Claim
from .cues import Seeker
from .lexicon import word_class
from .orders import orders_of
from .profiles import Profile
from .scan import Scan
from .sentences import BREAKS, PAUSES
from .terms import Terms, stem

_LONGEST_LABEL = 6  # words
_LONGEST_VALUE = 12


class Entry(NamedTuple):
    """Positions of words."""

    label: range
    value: range


def entries_of(scan: Scan) -> list[Entry]:
    if "entries" not in scan.notes:
        marks = compress(count(), map({":", "?"}.__contains__, scan.words))
        scan.notes["entries"] = [entry for mark in marks if (entry := _entry(scan, mark))]
    entries: list[Entry] = scan.notes["entries"]
    return entries


def label_ending_at(scan: Scan, mark: int) -> range:
    """The words from the last pause up to `mark`; none, if they are too many for a label."""
    first = mark
    while mark - first <= _LONGEST_LABEL and scan.word(first - 1) not in PAUSES:
        first -= 1
    return range(first, mark) if mark - first <= _LONGEST_LABEL else range(0)


def plain_words() -> frozenset[str]:
    """Those that say nothing of which field a label is for."""
    return word_class("function", "bare_names", "links", "harmless")


def _entry(scan: Scan, mark: int) -> Entry | None:
    label, last = label_ending_at(scan, mark), mark
    while last - mark <= _LONGEST_VALUE and scan.word(last + 1) not in BREAKS | {"|"}:
        last += 1
    if not label or last == mark or scan.words[mark - 1].isdigit():
        return None
    if scan.words[mark] == "?" and scan.words[mark + 1] not in word_class("true", "false"):
        return None
    return Entry(label, range(mark + 1, last + 1))


def fit(scan: Scan, profile: Profile, entry: Entry) -> float | None:
    """What the entry's label is worth to a field; None if it has no word that tells."""
    words = (scan.words[index] for index in entry.label if index not in scan.currency_words)
    return _fit(profile.terms, tuple(words))


@lru_cache(maxsize=4096)
def _fit(terms: Terms, label: tuple[str, ...]) -> float | None:
    plain = plain_words()
    telling = {stem(word) for word in label if word.isalpha() and word not in plain}
    said = {stem(word) for word in label}
    named = [not said.isdisjoint(forms) for forms in terms.name]
    if not telling and not any(named):
        return LIKELY + 0.25 if not said.isdisjoint(terms.bare) else None
    if telling <= terms.every and named and all(named):
        return STRONG
    if any(named) or telling <= terms.every:
        return LIKELY + (0.3 if any(named) and telling <= terms.every else 0.1)
    return POSSIBLE + 0.25 if telling & terms.every else 0


def weigh_entries(scan: Scan, seeker: Seeker, claims: list[Claim]) -> None:
    """Let a label that fits raise the value after it, and one that does not hold it down."""
    entries = {_opening(scan, entry): entry for entry in entries_of(scan)}
    for claim in claims if entries else ():
        entry = entries.get(claim.first)
        if not entry or claim.hedged or claim.objection not in (None, "wrong_role"):
            continue
        worth = fit(scan, seeker.profile, entry)
        if worth is None:
            continue
        if worth > max(claim.score, REMOTE) and not claim.hesitant and claim.last in entry.value:
            whole = claim.last == entry.value[-1] or seeker.profile.kind in ("number", "date")
            claim.score, claim.objection = worth if whole else min(worth, LIKELY), None
        elif not worth and claim.score < CUED:
            claim.score = min(claim.score, POSSIBLE)


def _opening(scan: Scan, entry: Entry) -> int:
    """The first word of the value itself, past a currency, a weekday or a "#"."""
    skipped = word_class("weekdays") | {",", "#"}
    if entry.value[-1] in scan.date_words:
        skipped |= word_class("short_weekdays")
    inner = (
        i for i in entry.value if i not in scan.currency_words and scan.words[i] not in skipped
    )
    return next(inner, entry.value.start)


def with_whole_values(scan: Scan, claims: list[Claim]) -> list[Claim]:
    """For names and free text: any entry's value may be the one, and no label is."""
    entries = entries_of(scan)
    if not entries:
        return claims
    labels = {index for entry in entries if _opens_line(scan, entry) for index in entry.label}
    kept = [claim for claim in claims if not labels.issuperset((claim.first, claim.last))]
    spans = {(claim.first, claim.last) for claim in kept}
    read = scan.marked("absence") | scan.date_words | scan.currency_words | orders_of(scan).planted
    for entry in entries:
        first, last = entry.value.start, entry.value[-1]
        worded = scan.words[first].isalpha() and ":" not in scan.words[first:last]
        new = first not in read and (first, last) not in spans
        if worded and new and last - first < _LONGEST_VALUE:
            kept.append(scan.quoted(*scan.span(first, last), REMOTE))
    return kept


def _opens_line(scan: Scan, entry: Entry) -> bool:
    return scan.word(entry.label.start - 1) == "\n"
