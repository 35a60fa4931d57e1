"""Free text as claims for a field: labelled values, quotations, names and times."""

import re
from collections.abc import Iterator
from itertools import takewhile

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, STRONG, SUPPORTED, Claim
from .cues import DESCRIBED, Seeker
from .labels import column_senses, label_of
from .lexicon import roles_with, word_class
from .name_lines import is_trade
from .names import capitalised_runs, is_capital, is_person
from .scan import Scan
from .sentences import BREAKS, PAUSES
from .stance import apply_stance
from .tables import headed_cells
from .times import time_claims

_QUOTED = re.compile(r'["“„«]\s?([^"“”„«»\n]{1,120}?)\s?["”“»]')
_ADDRESS = re.compile(r"(?<=[(<])[\w.+-]{1,64}@")
_LONGEST_VALUE = 40  # words
_LONGEST_GUESS = 8
_MOST_GUESSES = 60  # uncommon words


def text_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    claims = [*_after_colons(scan, seeker), *_cells(scan, seeker)]
    taken = {index for claim in claims for index in range(claim.first, claim.last + 1)}
    found = time_claims(scan) if seeker.profile.kind == "time" else _names(scan, seeker)
    claims += [claim for claim in found if claim.first not in taken]
    claims.sort(key=lambda claim: claim.start)
    apply_stance(scan, claims)
    if seeker.profile.kind == "text" and seeker.profile.role is None:
        claims += _other_extents(scan, claims)
    return claims


def _other_extents(scan: Scan, claims: list[Claim]) -> list[Claim]:
    """Capitals do not show where "Your Ford Focus" or "Analyst at Fir" starts and ends."""
    unsure = [claim for claim in claims if POSSIBLE <= claim.score < SUPPORTED][:_LONGEST_GUESS]
    runs = dict(capitalised_runs(scan, titles=True)) if unsure else {}
    spans = set()
    for claim in unsure:
        first = claim.first + (scan.words[claim.first] in word_class("determiners"))
        joints = word_class("title_particles")
        ends = [index - 1 for index in range(first + 1, claim.last) if scan.words[index] in joints]
        numbered = scan.word(claim.last + 1).isdigit() and claim.last + 1 not in scan.date_words
        ends += [claim.last, claim.last + numbered, runs.get(claim.first, claim.last)]
        spans |= {(first, last) for last in ends if first <= last}
    spans -= {(claim.first, claim.last) for claim in claims}
    return [_claim(scan, first, last, POSSIBLE - 0.1) for first, last in sorted(spans)]


def _claim(scan: Scan, first: int, last: int, score: float) -> Claim:
    return scan.quoted(*scan.span(first, last), score)


def _after_colons(scan: Scan, seeker: Seeker) -> Iterator[Claim]:
    """What follows "Title:", up to the end of the sentence or the next label."""
    for hit in scan.hits.get("text", ()):
        if scan.word(hit.last + 1) != ":" or all(sense.place == "hint" for sense in hit.senses):
            continue
        first = hit.last + 2 + (scan.word(hit.last + 2) == "\n")
        last = first - 1
        while scan.word(last + 1) not in BREAKS | {"|"} and last - first < _LONGEST_VALUE:
            if _starts_label(scan, last + 1) or _starts_address(scan, last + 1):
                break
            last += 1
        last -= scan.word(last) == ","
        if last < first or first in scan.starting("absence"):
            continue
        start, end = scan.span(first, last)
        while scan.text[end : end + 1] == "+":  # C++
            end += 1
        end += scan.text[end : end + 1] == ")" and "(" in scan.text[start:end]
        end += scan.text[end - 2 : end + 1 : 2] == ".."  # the last dot of "D.C."
        claim = scan.quoted(start, end, STRONG)
        ours = [s.weight for s in hit.senses if s.role in (seeker.own, seeker.profile.role)]
        if not ours:
            claim.rule_out("wrong_role")
        elif ":" in scan.words[first:last] and not scan.words[last].isdigit():
            claim.score = LIKELY
        elif _may_be_shortened(scan, last) or _is_lookalike(scan, seeker, hit.last, max(ours)):
            claim.doubt(LIKELY)
        yield claim


def _is_lookalike(scan: Scan, seeker: Seeker, label: int, worth: float) -> bool:
    """ "Subscriber:" only starts like the "subscribed" of a description."""
    word, own = scan.words[label], seeker.profile.vocabulary
    known = not own.isdisjoint((word, f"{word}s", word.removesuffix("s")))
    return worth == DESCRIBED and not known


def _may_be_shortened(scan: Scan, last: int) -> bool:
    """The dot of "Assoc. Editor" ends no sentence, if only a few capitalised words follow it."""
    if scan.word(last + 1) != "." or not is_capital(scan, last) or len(scan.words[last]) > 6:
        return False
    rest = list(takewhile(lambda at: scan.word(at) not in PAUSES, range(last + 2, last + 7)))
    return bool(rest) and scan.word(rest[-1] + 1) == "\n" and is_capital(scan, rest[-1])


def _starts_label(scan: Scan, index: int) -> bool:
    label = scan.starting("text").get(index)
    if label and scan.word(label.last + 1) == ":":
        return True
    ahead = takewhile(lambda at: scan.word(at) not in BREAKS, range(index + 1, index + 4))
    colons = (at for at in ahead if scan.word(at) == ":")
    return scan.word(index - 1) == "," and any(scan.word(at - 1).isalpha() for at in colons)


def _starts_address(scan: Scan, index: int) -> bool:
    """The e-mail address in "Mia Okafor <mia@example.org>" is no part of the name."""
    after_name = scan.word(index - 1) != ":" and scan.gap(index - 1).startswith(" ")
    return after_name and bool(_ADDRESS.match(scan.text, scan.starts[index]))


def _cells(scan: Scan, seeker: Seeker) -> Iterator[Claim]:
    for row in headed_cells(scan).values():
        for cell, _ in row:
            roles = {sense.role for sense in column_senses(scan, "text", cell[0])}
            if not roles.isdisjoint((seeker.own, seeker.profile.role)):
                yield scan.quoted(*cell, STRONG)


def _names(scan: Scan, seeker: Seeker) -> Iterator[Claim]:
    spans = [(*scan.word_range(*quote.span(1)), True) for quote in _QUOTED.finditer(scan.text)]
    quoted = {index for first, last, _ in spans for index in range(first, last + 1)}
    times = {i for claim in time_claims(scan) for i in range(claim.first, claim.last + 1)}
    regions = scan.starting("region")
    for first, last in capitalised_runs(scan, titles=True):
        labels = scan.word(last + 1) == ":" and scan.word(first - 1) in BREAKS
        blank = scan.marked("absence").issuperset((first, last))
        if not (first in quoted or times.issuperset((first, last)) or labels or blank):
            spans += [(*piece, False) for piece in _pieces(scan, first, last, seeker)]
    for first, last, in_quotes in spans:
        if last < first:
            continue
        lone_opener = first == last and scan.word(first - 1) in BREAKS
        claim = _claim(scan, first, last, REMOTE if lone_opener else POSSIBLE)
        if in_quotes or (seeker.alone and not lone_opener):
            claim.score = LIKELY
        _weigh(scan, seeker, claim)
        if seeker.profile.role in roles_with("personal"):
            _weigh_as_person(scan, seeker, claim)
        coded = scan.words[last].isdigit() or last in scan.marked("legal_form")
        if coded and seeker.profile.role in roles_with("plain"):
            claim.score = min(claim.score, REMOTE)
        if first in regions and regions[first].last == last and not in_quotes:
            wanted = seeker.profile.role in roles_with("regional")
            claim.score = max(claim.score, LIKELY) if wanted else min(claim.score, REMOTE)
        yield claim
    if not any(last > first or scan.word(first - 1) not in BREAKS for first, last, _ in spans):
        yield from guessed_spans(scan, seeker, times)


def _weigh_as_person(scan: Scan, seeker: Seeker, claim: Claim) -> None:
    words = scan.words[claim.first : claim.last + 1]
    if is_person(words) and not is_trade(words):
        # That a name is a person's does not say that it is the guest's, or the driver's.
        worth = LIKELY + 0.1 if seeker.profile.terms.name else SUPPORTED
        claim.score = max(claim.score, worth if len(words) > 1 else LIKELY - 0.1)
    elif claim.score < SUPPORTED:
        thing = not word_class("trades", "address", "headings", "positions").isdisjoint(words)
        if thing or claim.first in scan.currency_words:
            claim.score = min(claim.score, REMOTE)
        elif len(words) == 1:
            claim.score = min(claim.score, POSSIBLE)


def _pieces(scan: Scan, first: int, last: int, seeker: Seeker) -> Iterator[tuple[int, int]]:
    """A run, cut where a preposition starts a place or a region ends it ("Austin Texas")."""
    for index in range(first + 1, last):
        dated = index + 1 in scan.date_words or scan.words[index + 1] in word_class("weekdays")
        if dated and scan.words[index] in word_class("on_day"):
            last = index - 1
            break
    if seeker.alone:
        yield first, last
        return
    for index in range(first + 1, last):
        if scan.words[index] in word_class("locatives") and is_capital(scan, index + 1):
            yield first, index - 1
            first = index + 1
    region = scan.ending("region").get(last)
    if region and region.first > first and is_capital(scan, region.first - 1):
        yield first, region.first - 1
        first = region.first
    yield first, last


def _weigh(scan: Scan, seeker: Seeker, claim: Claim) -> None:
    """In running text a cue makes a name likely; only a cue right beside it supports it."""
    before = claim.score
    start = claim.first - (scan.word(claim.first - 1) in word_class("articles"))
    near = Claim(None, claim.start, claim.end, start, claim.last)
    seeker.weigh(claim, label_of(scan, seeker.profile.layer, near, max(0, start - 3)))
    if claim.score >= SUPPORTED:
        claim.score = SUPPORTED if claim.score >= CUED and before >= POSSIBLE else LIKELY
    elif seeker.alone and claim.objection is None:
        claim.score = max(claim.score, before)


def guessed_spans(scan: Scan, seeker: Seeker, times: set[int]) -> Iterator[Claim]:
    """With no capitals to go by: every short span that starts and ends on an uncommon word."""
    rare = _rare_words(scan, times)[:_MOST_GUESSES]
    for position, first in enumerate(rare):
        before = scan.word(first - 1)
        opens = first - 1 not in rare[position - 1 : position]
        for last in rare[position : position + _LONGEST_GUESS]:
            if last - first >= _LONGEST_GUESS or not PAUSES.isdisjoint(scan.words[first:last]):
                break
            claim = _claim(scan, first, last, POSSIBLE if seeker.alone else REMOTE)
            _weigh(scan, seeker, claim)
            claim.score = min(claim.score, POSSIBLE + 0.25 * opens + 0.01 * (last - first))
            # Neither "this series" nor "book french food" names anything.
            verbal = not seeker.alone and before in word_class("openers", "ranges")
            if before in word_class("determiners") or verbal:
                claim.score = min(claim.score, REMOTE)
            yield claim
            if before in word_class("articles"):
                yield _claim(scan, first - 1, last, claim.score)


def _rare_words(scan: Scan, times: set[int]) -> list[int]:
    read = times | scan.read_words
    common = word_class("function", "everyday", "openers")
    words = enumerate(scan.words)
    return [i for i, word in words if word.isalpha() and word not in common and i not in read]
