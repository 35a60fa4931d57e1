"""Names of companies as claims for a field: by legal form, label, letterhead or signature."""

import re
from collections.abc import Iterator

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, SUPPORTED, Claim
from .cues import Seeker
from .labels import label_of
from .lexicon import roles_with, word_class
from .names import capitalised_runs, is_capital, name_start
from .phrases import Hit
from .scan import PAUSES, Scan
from .stance import apply_stance

_HEAD_LINES = 7
_SIGNATURE_LINES = 5
_LONGEST_NAME = 90
_TRAILER = re.compile(r"\s*[(<\[]?[A-Z]{0,3}\d{5,}.*|\s*<.*|\s+[-–—|·•]\s.*|[\s,;:*=-]+\Z")


def organisation_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    claims = list(_registered(scan))
    taken = {index for claim in claims for index in range(claim.first, claim.last + 1)}
    author = seeker.profile.role in roles_with("author") and not seeker.shares_role
    placed = dict(_placed_lines(scan))
    for claim in claims:
        bonus = placed.get(scan.line_of(claim.start), 0) if placed else 0
        claim.score = claim.score + bonus if author else POSSIBLE
    others = [*(_line_claims(scan, placed) if author else ()), *_run_claims(scan)]
    for claim in others:
        if taken.isdisjoint(words := range(claim.first, claim.last + 1)):
            claims.append(claim)
            taken.update(words)
    claims.sort(key=lambda claim: claim.start)
    floor = 0
    for claim in claims:
        _weigh(scan, seeker, claim, floor)
        floor = claim.last + 1
    apply_stance(scan, claims)
    _prefer_full_names(claims)
    return claims + [longer for claim in claims[:_HEAD_LINES] for longer in _wrapped(scan, claim)]


def _weigh(scan: Scan, seeker: Seeker, claim: Claim, floor: int) -> None:
    shape = claim.score
    label = label_of(scan, "organisation", claim, floor)
    if label.senses:
        seeker.weigh(claim, label)
        if claim.score > LIKELY and shape >= LIKELY:
            claim.score = max(claim.score, shape) + 0.5
        elif claim.score == LIKELY:
            claim.score = shape + 0.5
        elif claim.score > LIKELY and scan.word(claim.first - 1) not in PAUSES:
            claim.score = SUPPORTED
    if any(scan.words[i] in word_class("banks") for i in range(claim.first, claim.last + 1)):
        claim.score = min(claim.score, LIKELY)


def _named(scan: Scan, start: int, end: int, score: float) -> Claim:
    return scan.claim(scan.printed(start, end), start, end, score)


def _registered(scan: Scan) -> Iterator[Claim]:
    """Names that end in a legal form, such as Ltd or Sp. z o.o."""
    forms = scan.hits.get("legal_form", [])
    floor = 0
    for form, following in zip(forms, [*forms[1:], None], strict=False):
        if (following and following.first <= form.last + 2 and _joined(scan, form, following)) or (
            not _is_legal_form(scan, form)
        ):
            continue
        first = name_start(scan, form.first, floor)
        if first == form.first and scan.word(first - 1) != "\n":
            continue
        end = _form_end(scan, form)
        start = scan.starts[first] - (scan.text[scan.starts[first] - 1 : scan.starts[first]] == "(")
        if scan.text[start] == "(" and ")" not in scan.text[start:end]:
            start += 1
        claim = _named(scan, start, end, SUPPORTED + 0.25)
        for _ in range(2):
            if _is_stub(scan, claim, form) and (above := _line_above(scan, claim)):
                claim = _named(scan, above[0], end, claim.score)
        floor = form.last + 1
        if claim.first < form.first:
            yield claim


def _joined(scan: Scan, form: Hit, following: Hit) -> bool:
    return "\n" not in scan.text[scan.starts[form.last] : scan.starts[following.first]]


def _is_legal_form(scan: Scan, form: Hit) -> bool:
    """Short forms are also words ("sa", "AG"), and "CO. NO." is a label."""
    if scan.word(form.last + 1) in word_class("numbering"):
        return False
    printed = scan.text[slice(*scan.span(form.first, form.last))]
    return not printed.islower() or "." in printed or (len(printed) > 2 and scan.text.islower())


def _form_end(scan: Scan, form: Hit) -> int:
    """A last dot belongs to the name if the form is written with dots, or no sentence ends there."""
    start, end = scan.span(form.first, form.last)
    if scan.text[end : end + 1] != ".":
        return end
    if "." in scan.text[start:end] or scan.words[form.last] in word_class("dotted_forms"):
        return end + 1
    if scan.words[form.last] not in word_class("abbreviations"):
        return end
    line_start, _ = scan.lines[scan.line_of(start)]
    lead = scan.text[max(line_start, start - _LONGEST_NAME) : start].rpartition(":")[2]
    in_sentence = any(word.islower() for word in lead.split())
    goes_on = scan.text[end + 1 : end + 3].strip()[:1]
    return end + (not in_sentence or goes_on.islower() or goes_on in (",", "("))


def _is_stub(scan: Scan, claim: Claim, form: Hit) -> bool:
    """Whether a name at the start of a line is plainly the end of a longer one."""
    own = scan.words[claim.first : form.first]
    generic = word_class("trades") | word_class("function")
    above = scan.word(claim.first - 2) if scan.word(claim.first - 1) == "\n" else ""
    name = claim.value
    unopened = name.count(")") > name.count("(")
    bare = re.sub(r"\(.*?\)", "", scan.page.folded[claim.start : scan.starts[form.first]])
    only_generic = all(w in generic or len(w) < 3 for w in re.findall(r"[^\W\d_]+", bare))
    initials = bool(own) and len(own[0]) < 3 and own[0] not in generic and name[0] != "("
    return name[0] == "&" or above == "&" or unopened or (only_generic and not initials)


def _line_above(scan: Scan, claim: Claim) -> tuple[int, int] | None:
    line = scan.line_of(claim.start)
    if line < 1 or scan.lines[line][0] != claim.start:
        return None
    return _name_on(scan, line - 1)


def _name_on(scan: Scan, line: int) -> tuple[int, int] | None:
    """The part of a line that may be a name: no address, heading, label or registration number."""
    start, end = scan.lines[line]
    if end - start > _LONGEST_NAME:
        return None
    if trailer := _TRAILER.search(scan.text, start, end):
        end = trailer.start()
    first, last = scan.word_range(start, end)
    words = scan.words[first : last + 1]
    letters = [word for word in words if word.isalpha()]
    if not letters or ":" in words or not word_class("address").isdisjoint(words):
        return None
    headings = word_class("headings")
    if all(word in headings for word in letters) or words[0] in word_class("greetings"):
        return None
    figures = sum(len(word) for word in words if word.isdigit())
    capitals = sum(is_capital(scan, index) for index in range(first, last + 1))
    if figures > 3 or (2 * capitals < len(letters) and not scan.text.islower()):
        return None
    if first in scan.starting("closing") or last in scan.ending("organisation"):
        return None
    lead = scan.starts[first]
    return (start if scan.text[start] == "(" else lead), end


def _placed_lines(scan: Scan) -> Iterator[tuple[int, float]]:
    """The lines where a document's author is named, and what standing there is worth."""
    closings = [hit for hit in scan.hits.get("closing", ()) if scan.word(hit.first - 1) in PAUSES]
    is_letter = any(word in word_class("greetings") for word in scan.words[:1]) or (
        bool(closings) and not scan.text.isupper()
    )
    if closings and is_letter:
        line = scan.line_of(scan.starts[closings[-1].first])
        yield from ((line + step, 1.25) for step in range(_SIGNATURE_LINES + 1))
    elif is_letter:
        yield len(scan.lines) - 1, 1.0
    else:
        for line in range(min(_HEAD_LINES, len(scan.lines))):
            if scan.lines[line][1] - scan.lines[line][0] <= _LONGEST_NAME:
                yield line, 1.25 - 0.02 * line


def _line_claims(scan: Scan, placed: dict[int, float]) -> Iterator[Claim]:
    """Lines of a letterhead or signature that may be a name with no legal form."""
    leading = True
    for line in placed:
        span = _name_on(scan, line) if line < len(scan.lines) else None
        if not span:
            if not leading and line < _HEAD_LINES and _is_address(scan, line):
                return
            continue
        claim = _named(scan, *span, LIKELY if leading else POSSIBLE + 0.2)
        words = scan.words[claim.first : claim.last + 1]
        if not word_class("positions").isdisjoint(words):
            claim.score = POSSIBLE
        elif not word_class("trades").isdisjoint(words):
            claim.score = SUPPORTED + 0.5 if leading else SUPPORTED + 0.25
        elif line + 1 < len(scan.lines) and _is_address(scan, line + 1):
            claim.score = SUPPORTED if leading else LIKELY
        leading = False
        yield claim


def _is_address(scan: Scan, line: int) -> bool:
    if line >= len(scan.lines):
        return False
    first, last = scan.word_range(*scan.lines[line])
    words = scan.words[first : last + 1]
    long_figure = any(word.isdigit() and len(word) > 4 for word in words)
    return long_figure or not word_class("address").isdisjoint(words)


def _run_claims(scan: Scan) -> Iterator[Claim]:
    """Capitalised words within a sentence. They count for little until a cue backs them."""
    for first, last in capitalised_runs(scan):
        words = scan.words[first : last + 1]
        if first in scan.date_words or first in scan.currency_words:
            continue
        if all(word in word_class("headings") or not word.isalpha() for word in words):
            continue
        trade = len(words) > 1 and not word_class("trades").isdisjoint(words)
        if (
            trade
            or scan.word(first - 1) not in ".!?\n"
            or scan.word(first - 2) == ":"
            or last > first
        ):
            score = (POSSIBLE if scan.text.isupper() else LIKELY) if trade else REMOTE
            yield _named(scan, *scan.span(first, last), score)


def _prefer_full_names(claims: list[Claim]) -> None:
    """A short form of a name is no rival to the name in full."""
    strong = sorted((c for c in claims if c.score >= LIKELY), key=lambda c: -c.score)[:_HEAD_LINES]
    for short in strong:
        for full in strong:
            if full.value.lower().startswith(f"{short.value.lower()} ") and full.score >= SUPPORTED:
                if full.score >= short.score - 1:
                    full.score = max(full.score, short.score, CUED)
                    short.score = min(short.score, POSSIBLE)


def _wrapped(scan: Scan, claim: Claim) -> Iterator[Claim]:
    """A name in a letterhead may run over the next line or start on the one above."""
    line = scan.line_of(claim.start)
    if (
        claim.score < LIKELY
        or line >= _HEAD_LINES
        or not scan.text[claim.start : claim.end].isupper()
    ):
        return
    above = _line_above(scan, claim)
    if above:
        own = [w for w in scan.words[claim.first : claim.last + 1] if w not in word_class("trades")]
        joined = not own or scan.word(claim.first - 2) == "&"
        yield _named(scan, above[0], claim.end, claim.score + 1 if joined else POSSIBLE)
