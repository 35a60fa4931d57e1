"""Codes and reference numbers as claims for a field."""

import re
from collections.abc import Iterator
from functools import cache

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, SUPPORTED, Claim, favour_the_only
from .cues import Seeker
from .entries import label_ending_at
from .labels import Label, label_of
from .lexicon import roles_with, word_class
from .name_lines import is_heading
from .phrases import Hit, Sense
from .scan import Scan
from .stance import apply_stance

_CODE = re.compile(r"\+?[^\W_]++(?:[-/_.@+]{1,2}[^\W_]++)*+")
_FROM_FIGURE = re.compile(r"[\d@]\S*+")
_HAS_FIGURE = re.compile(r"[\d@]").search
_LEAD = re.compile(r"([^\W\d_]+)[.]?(?=\d)|(?:[^\W\d_]+-)?([^\W\d_]+)[.](?=\w)")
_SERIES = re.compile(r"(?<![\w/-])[A-Z]{1,4} \Z")
_NEXT_GROUP = re.compile(r"(?: [A-Z]{4})? \d{2,}(?![\w/-]|[.,:]\d)")
_WORDLIKE = re.compile(r"@|[a-z]{3}")
_SUFFIX = re.compile(r" [A-Z]{1,2}[ \t\r]*(?:\n|\Z)")  # it may belong to "No: 6620 A"
_TELEPHONE = re.compile(r"(?:\(\d{3}\) |(?<![\w-])\d{3}-)\d{3}-\d{4}\Z")
_STREET_OR_TOWN = re.compile(r",? [^\W\d_]")
_YEAR_AND_SERIAL = re.compile(r"20\d\d\.\d{4,}")
_LONGEST_CODE = 80
_MOST_GROUPS = 8
_REACH = 18  # words


def identifier_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    profile = seeker.profile
    patterned = "pattern" in profile.field.schema or "format" in profile.field.schema
    claims, floor = [], 0
    for start, end in _codes(scan, seeker, patterned):
        claim = scan.quoted(start, end)
        claim.score = _unlabelled(scan, claim)
        if patterned and profile.fits(claim.value):
            claim.score = LIKELY if claim.value.isdigit() else SUPPORTED
        label = label_of(scan, "identifier", claim, floor)
        prefix = scan.starting("identifier").get(claim.first)
        if prefix and not label.senses:
            label.senses = prefix.senses  # "INV-2231" says what it is
        if not label.senses:
            label.senses = _numbered_earlier(scan, claim, floor) or _under_title(scan, claim, floor)
        seeker.weigh(claim, label)
        numbered = scan.word(claim.first - 1) in word_class("series", "numbering")
        dated = claim.first in scan.date_words and not numbered
        if dated or _is_instalment(scan, claim):
            claim.score = min(claim.score, POSSIBLE)
        elif prefix and _belies(scan, claim, prefix, label):
            named = scan.word(claim.first - 1) in word_class("documents")  # "invoice SO-617"
            claim.score = min(claim.score, LIKELY if named else POSSIBLE)
        touching = any(sense.place == "touching" for sense in label.senses)
        after_colon = scan.word(claim.first - 1) == ":" and bool(label.senses)
        if after_colon and _SUFFIX.match(scan.text, claim.end):
            claim.doubt(LIKELY)
        if not (touching or (after_colon and claim.score >= CUED) or _is_distinctive(claim.value)):
            claim.score = min(claim.score, LIKELY if len(claim.value) > 3 else REMOTE)
        floor = claim.last + 1
        claims.append(claim)
    apply_stance(scan, claims)
    if profile.role and all(claim.score < LIKELY for claim in claims):
        _favour_the_free_code(scan, profile.role, claims)
    return claims


def _favour_the_free_code(scan: Scan, role: str, claims: list[Claim]) -> None:
    """The text speaks of an invoice, and its one free code is called a number or is like one."""
    if any(sense.role == role for hit in scan.hits.get("identifier", ()) for sense in hit.senses):
        numbering = word_class("numbering", "numbered")
        free = [
            claim
            for claim in claims
            if claim.score > POSSIBLE or scan.word(scan.lead(claim.first)) in numbering
        ]
        favour_the_only(free, LIKELY)


def _numbered_earlier(scan: Scan, claim: Claim, floor: int) -> list[Sense]:
    """In "the invoice from Acme, number W-4406" or "the invoice, W-4406,": what was last named."""
    lead = scan.word(claim.first - 2)
    cues, before = scan.ending("identifier"), scan.word(claim.first - 1)
    bare = lead == "," or lead in word_class("articles", "links", "governors")
    apposed = before == scan.word(claim.last + 1) == "," and claim.first - 2 in cues
    if not (apposed or (bare and before in word_class("numbering"))):
        return []
    sentence = scan.sentence_range(scan.sentence(claim.first))
    reach = range(claim.first - 2, max(floor, sentence.start, claim.first - _REACH) - 1, -1)
    senses = next((cues[index].senses for index in reach if index in cues), [])
    return [sense._replace(weight=SUPPORTED) for sense in senses if sense.place == "touching"]


def _under_title(scan: Scan, claim: Claim, floor: int) -> list[Sense]:
    """A form's bare "Number:" is that of the document that its first line names."""
    label = label_ending_at(scan, claim.first - 1) if scan.word(claim.first - 1) == ":" else ()
    if len(label) != 1 or scan.words[label[0]] not in word_class("numbering") or floor:
        return []
    _, title_end = scan.word_range(*scan.lines[0])
    named = [hit for hit in scan.hits.get("identifier", ())[:2] if hit.last < label[0]]
    plain = is_heading(scan.words[: title_end + 1])
    if not plain or len(named) != 1 or named[0].last > title_end:
        return []
    if not all(
        ":" in scan.text[slice(*line)] for line in scan.lines[1 : scan.line_of(claim.start)]
    ):
        return []  # Another heading lies between.
    return [s._replace(weight=SUPPORTED) for s in named[0].senses if s.place == "touching"]


def _is_instalment(scan: Scan, claim: Claim) -> bool:
    """As in "invoice 2 of 3"."""
    whole = claim.last + 2
    short = len(claim.value) < 3 and scan.word(claim.last + 1) in word_class("binders")
    return short and scan.word(whole).isdigit() and whole not in scan.date_words


def _belies(scan: Scan, claim: Claim, prefix: Hit, label: Label) -> bool:
    """As in "Invoice: PO-5521", where nothing calls the code a number."""
    ordered = all(sense.role in roles_with("prefixed") for sense in prefix.senses)
    lead = map(scan.word, (claim.first - 2, claim.first - 1))
    other = all(sense.role != prefix.senses[0].role for sense in label.senses)
    return ordered and other and word_class("numbering").isdisjoint(lead)


def _codes(scan: Scan, seeker: Seeker, patterned: bool) -> Iterator[tuple[int, int]]:
    decimals = [n for n in scan.numbers if n.decimals and not _YEAR_AND_SERIAL.fullmatch(n.text)]
    sums = scan.covered([*decimals, *(n for n in scan.numbers if n.money or n.percent)])
    taken, done, cues = sums | scan.date_words, 0, scan.ending("identifier")
    for code in _CODE.finditer(scan.text) if patterned else _near_figures(scan.text):
        start, end = code.span()
        if start < done or end - start > _LONGEST_CODE:
            continue
        if not _HAS_FIGURE(code[0]):
            if patterned and code[0].isupper() and seeker.profile.fits(code[0]):
                yield start, end
            continue
        first, last = scan.word_range(start, end)
        before = scan.word(first - 1)
        # "Faktura 12/11/2023" may be a number as well as a date.
        titled = first in scan.date_words and "/" in code[0] and first - 1 in cues
        numbered = titled or before in word_class("series", "numbering")
        if last in taken and (first in taken or first in scan.currency_words) and not numbered:
            continue
        start = _true_start(scan, start, first)
        done = _true_end(scan, start, end, taken)
        whole = not patterned or seeker.profile.fits(scan.text[start:done])
        yield (start, done) if whole else code.span()


def _near_figures(text: str) -> Iterator[re.Match[str]]:
    """Most words hold no figure, and a search for figures passes over them quickly."""
    done = 0
    for found in _FROM_FIGURE.finditer(text):
        start = max(done, text.rfind(" ", done, found.start()))
        done = found.end()
        yield from _CODE.finditer(text, start, done)


def _true_start(scan: Scan, start: int, first: int) -> int:
    """Leave out the "No." of "No.123", and take in the series of "FV 12/2024"."""
    lead = _LEAD.match(scan.page.folded, start)
    if lead and (lead[1] or lead[2]) in _number_signs() and len(lead[0]) > 1:
        return lead.end()
    series = _SERIES.search(scan.text, max(0, start - 5), start)
    if series and scan.text[start].isdigit():
        word = scan.words[first - 1]
        common = word in word_class("links", "function")
        cue = scan.ending("identifier").get(first - 1)
        labelled = (
            scan.word(first - 2) in word_class("links")
            or scan.word(first - 2) == ":"
            or (first - 2 in scan.ending("identifier"))
        )
        named = cue and (cue.first < cue.last or word not in word_class("series"))
        repeated = scan.word(first - 2) == ":" and first - 3 in scan.ending("identifier")
        if (repeated and cue) or (labelled and not common and not named):
            return series.start()
    return start


@cache
def _number_signs() -> frozenset[str]:
    """Of the words that link a label to its code, "as" and "is" may also be a series."""
    return word_class("links") - (word_class("function") - word_class("numbering"))


def _true_end(scan: Scan, start: int, end: int, taken: set[int]) -> int:
    """Telephone and account numbers are printed in groups."""
    for _ in range(_MOST_GROUPS):
        group = _NEXT_GROUP.match(scan.text, end)
        if not group or scan.word_range(*group.span())[0] in taken:
            break
        if not scan.text[start:end].replace(" ", "").lstrip("+").isalnum():
            break
        end = group.end()
    return end


def _is_distinctive(code: str) -> bool:
    return len(code) > 3 and not code.replace(" ", "").isdigit()


def _unlabelled(scan: Scan, claim: Claim) -> float:
    code = claim.value
    if len(code) < 3 or _WORDLIKE.search(code) or code.startswith("+") or code.count(" ") > 1:
        return REMOTE
    if _TELEPHONE.search(scan.text, max(0, claim.end - 14), claim.end):
        return REMOTE
    if _is_distinctive(code) and not code.replace("-", "").isdigit():
        return POSSIBLE + 0.25
    following = _STREET_OR_TOWN.match(scan.text, claim.end)
    if following and following[0][-1].isupper():
        return REMOTE
    is_year = len(code) == 4 and code[:2] in ("19", "20")
    unit = scan.word(claim.last + 1) in word_class("units")
    return REMOTE if is_year or unit else POSSIBLE
