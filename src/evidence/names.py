"""Proper names, told by their capitals."""

from collections.abc import Iterator
from dataclasses import replace

from .claims import Claim
from .lexicon import word_class
from .scan import Scan
from .sentences import PAUSES

_LONGEST_NAME = 12  # words
_SHORT_LINE = 60  # characters


def is_capital(scan: Scan, index: int) -> bool:
    return 0 <= index < len(scan.words) and scan.text[scan.starts[index]].isupper()


def _is_glued(scan: Scan, index: int) -> bool:
    """Whether a word and the next are one, as in "Half-formed" or "Domino's"."""
    return scan.gap(index) in ("", "-", "'", "’", ".") and scan.words[index + 1] not in PAUSES


def _is_apart(scan: Scan, index: int) -> bool:
    gap = scan.gap(index)
    if "\n" in gap:  # only a wrapped sentence has a line end between two words
        return False
    return gap == "\t" or "  " in gap or (len(gap) > 1 and bool(gap.strip(" .()'’@")))


def name_start(scan: Scan, index: int, floor: int) -> int:
    """The first word of the name that runs up to the word at `index`."""
    first = index
    line = scan.lines[scan.line_of(scan.starts[index])][0]
    # In a short line of capitals, neither case nor a dot nor a figure shows where a name starts.
    lead = scan.starts[index] - line
    shouted = lead < _SHORT_LINE and scan.text[line : scan.starts[index]].isupper()
    for at in range(index - 1, max(floor, index - _LONGEST_NAME) - 1, -1):
        word = scan.words[at]
        if word == "," and (at == index - 1 or "&" in scan.words[at : index + 1]):
            continue
        if word == "." and shouted and len(scan.word(at - 1)) < 5:
            continue
        if word in PAUSES or _is_apart(scan, at) or _is_cue(scan, at, index):
            break
        if not shouted and (_ends_signer(scan, at, index) or _joins_no_name(scan, at)):
            break
        if _is_name_word(scan, at, shouted):
            first = at
        elif not (
            word in word_class("particles") or word == "/" or (at and _is_glued(scan, at - 1))
        ):
            break
    return _with_particles(scan, first, floor) if first < index else first


def _ends_signer(scan: Scan, index: int, form: int) -> bool:
    """As in "Pia Roth / Acme Ltd" and "Sam (Acme Ltd)", but not "Acme (UK) Ltd"."""
    if scan.words[index] == "/":
        return scan.gap(index) == " "
    return "(" in scan.gap(index) and ")" not in scan.text[slice(*scan.span(index, form))]


def _joins_no_name(scan: Scan, index: int) -> bool:
    """The "of" in "invoice INV-12 of Acme Ltd" and "Accounts Department of Acme Ltd"."""
    if scan.words[index] not in word_class("particles"):
        return False
    before = scan.word(index - 1)
    office = before in word_class("departments") and scan.word(index - 2) in word_class("positions")
    return office or before.isdigit()


def _is_name_word(scan: Scan, index: int, shouted: bool) -> bool:
    word = scan.words[index]
    if word.isdigit():
        return len(word) < 5 and (shouted or _joins_name(scan, index))
    if scan.lowercase and word.isalpha():
        return word not in word_class("function")
    has_capital = word.isalpha() and not scan.text[slice(*scan.span(index, index))].islower()
    return word == "&" or (has_capital and not _opens_sentence(scan, index))


def _with_particles(scan: Scan, first: int, floor: int) -> int:
    """Take in the small words of "van der Berg B.V." on a line of its own."""
    lead = first
    while scan.word(lead - 1) in word_class("particles") and first - lead < 2:
        lead -= 1
    if scan.word(lead - 1) in ("\n", ":") and lead >= floor:
        return lead
    return first + (scan.words[first] == "&")


def _joins_name(scan: Scan, index: int) -> bool:
    """A figure belongs to a name in "3M Ltd" and "Studio 54 Ltd", and at the head of a line."""
    inside = is_capital(scan, index - 1) and scan.word(index - 1) not in word_class("headings")
    return (
        _is_glued(scan, index)
        or scan.word(index - 1) == "\n"
        or (inside and scan.gap(index - 1) == " ")
        or scan.gap(index - 1) == ""
    )


def is_possessive(scan: Scan, index: int) -> bool:
    """The "Ihr" of a signature such as "Ihr Weingut Sonnenhalde" is no part of the name."""
    return scan.words[index] in word_class("possessives") and scan.gap(index) == " "


def is_person(words: list[str]) -> bool:
    if words[0] in word_class("titles"):
        return True
    initial = len(words[0]) == 1 and len(words) == 2
    return (
        len(words) <= 3 and "&" not in words and (initial or words[0] in word_class("first_names"))
    )


def without_title(scan: Scan, claim: Claim) -> Claim:
    """ "Ada Quill" of "Dr Ada Quill". A couple's "Mr and Mrs Quill" stays whole."""
    first = claim.first
    while first < claim.last and scan.words[first] in word_class("titles"):
        if len(scan.words[first]) == 1 or not is_capital(scan, first + 1):
            break  # "M." may be an initial.
        first += 1
    if first == claim.first:
        return claim
    start = scan.starts[first]
    return replace(claim, value=scan.printed(start, claim.end), start=start, first=first)


def _is_cue(scan: Scan, index: int, end: int) -> bool:
    """A label or a farewell ("SOLD BY", "Kind Regards") is no part of the name after it."""
    cue = scan.ending("organisation").get(index) or scan.ending("closing").get(index)
    if not cue or cue.first < cue.last:
        return bool(cue)
    opens = scan.word(index - 1) in PAUSES and index < end - 1 and scan.gap(index) == " "
    labels = scan.words[index] in word_class("function", "greetings")
    return (opens and labels) or not (
        is_capital(scan, index) or scan.words[index] in word_class("particles")
    )


def _opens_sentence(scan: Scan, index: int) -> bool:
    """Whether a word has its capital only because a sentence starts with it."""
    word = scan.words[index]
    common = word in word_class("function", "openers", "greetings")
    # German puts an article before a company's name. English has it only in the name.
    kept = word in word_class("articles") and word not in word_class("loose_articles")
    if not common or kept or len(word) == 1 or scan.gap(index) == "-":
        return False
    if scan.word(index - 1) not in PAUSES or scan.text[slice(*scan.span(index, index))].isupper():
        return False
    # "Best Fasteners Ltd" on a line of its own is no sentence.
    start, end = scan.lines[scan.line_of(scan.starts[index])]
    line = scan.text[start:end] if end - start < _SHORT_LINE else ""
    return (
        word in word_class("function")
        or not line.istitle()
        or line.endswith((",", "!"))
        or ":" in line
    )


def capitalised_runs(scan: Scan, *, titles: bool = False) -> Iterator[tuple[int, int]]:
    """The first and last word of each run of capitalised words, with small words inside it.

    `titles` have more small words than other names, and may start with "My" or "This".
    """
    particles = word_class("particles") | (word_class("title_particles") if titles else set())
    text, starts, words = scan.text, scan.starts, scan.words
    done = -1
    for first in [index for index, start in enumerate(starts) if text[start].isupper()]:
        if first <= done or words[first] in word_class("pronouns"):
            continue
        titled = words[first] in word_class("determiners") and is_capital(scan, first + 1)
        if _opens_sentence(scan, first) and not (titles and titled):
            continue
        last = first
        for at in range(first + 1, min(len(words), first + _LONGEST_NAME)):
            if words[at] in PAUSES or _is_apart(scan, at - 1):
                break
            if not titles and _joins_no_name(scan, at):
                break
            if (is_capital(scan, at) and words[at] not in word_class("pronouns")) or (
                last == at - 1 and _is_glued(scan, last)
            ):
                last = at
            elif words[at] != "&" and words[at] not in particles:
                break
        done = last
        yield first, last
