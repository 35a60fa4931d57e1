"""The lines where a document names its author: the letterhead, or the signature of a letter."""

import re
from collections.abc import Iterator

from .claims import LIKELY, POSSIBLE, SUPPORTED, Claim
from .lexicon import word_class
from .name_lines import (
    LONGEST_NAME,
    has_legal_form,
    is_heading,
    is_position,
    is_trade,
    name_above,
    name_on,
    own_words,
    unwrapped,
)
from .names import is_person, is_possessive
from .scan import Scan
from .sentences import PAUSES

SIGNED = 1.25  # what a line of the signature is worth
_HEADED = 1.2
_HEAD_LINES = 8
_SIGNATURE_LINES = 5
_JOINT = re.compile(r"(?:, | [-–—|/·•] | \()(?=\w)")
_HEAD_JOINT = re.compile(r"[a-z], \w")
_BRANCH = re.compile(r" ?\([^\d()\n]{2,40}\)")


def placed_lines(scan: Scan) -> dict[int, float]:
    """Each such line, with what standing there is worth."""
    hellos = word_class("greetings") - word_class("headings")
    greeting = next((i + 1 for i in scan.breaks[:12] if scan.word(i + 1) in hellos), None)
    greeting = 0 if greeting is None and _opens_with_salutation(scan) else greeting
    greeted = greeting is not None
    closings = [hit for hit in scan.hits.get("closing", ()) if scan.word(hit.first - 1) in PAUSES]
    if not greeted and len(scan.lines) > _HEAD_LINES:  # a till says "thank you" too
        closings = [hit for hit in closings if scan.words[hit.first] not in word_class("headings")]
    if scan.text.isupper():
        return _head(scan)
    if not (closings or greeted):
        return _head(scan) | ({len(scan.lines) - 1: SIGNED} if _is_signed_note(scan) else {})
    # Above a greeting there may be the reader's address, so only a letter with no farewell counts.
    above = (
        _HEAD_LINES if greeting is None else 0 if closings else scan.line_of(scan.starts[greeting])
    )
    lines = {line: worth / 2 for line, worth in _head(scan, above).items()}
    start = scan.line_of(scan.starts[closings[-1].first]) if closings else len(scan.lines) - 2
    signature = range(max(start, 0), min(start + _SIGNATURE_LINES + 1, len(scan.lines)))
    return lines | dict.fromkeys(signature, SIGNED)


def _opens_with_salutation(scan: Scan) -> bool:
    """As in "Carl," or "Ciao Ben,", above a line of prose."""
    if len(scan.lines) < 3 or scan.text[scan.lines[0][1] - 1] != ",":
        return False
    opening, prose = _words_on(scan, 0), word_class("function").intersection(_words_on(scan, 1))
    firm = is_trade(opening) or len(opening) - 2 in scan.marked("legal_form")
    return len(opening) <= 3 and not firm and len(prose) > 2


def _is_signed_note(scan: Scan) -> bool:
    """A few lines that open with a sentence and end with a business: that one signs them."""
    count = len(scan.lines)
    if not 1 < count <= _HEAD_LINES or not is_trade(_words_on(scan, count - 1)[-1:]):
        return False
    ends_sentence = scan.text[scan.lines[0][1] - 1] in ".!?"
    return ends_sentence and not word_class("function").isdisjoint(_words_on(scan, 0))


def _head(scan: Scan, count: int = _HEAD_LINES) -> dict[int, float]:
    lines = enumerate(scan.lines[: min(count, _HEAD_LINES)])
    return {i: _HEADED - 0.02 * i for i, (start, end) in lines if end - start <= LONGEST_NAME}


def line_claims(scan: Scan, placed: dict[int, float], taken: set[int]) -> Iterator[Claim]:
    """Placed lines that may be a name with no legal form. `taken` holds words of other names."""
    leading, past_address = True, False
    for line, worth in placed.items():
        signed = worth == SIGNED
        span = name_on(scan, line, signer_length(scan, line) if signed else 0)
        if not span:
            past_address |= not leading and _is_address(scan, line)
            leading = leading and not _titles_its_author(scan, line)
            continue
        claim = scan.quoted(*span)
        words = scan.words[claim.first : claim.last + 1]
        personal = signed and is_person(words) and not is_trade(words)
        # Below the address, only a business with its registration number can be the author.
        enrolled = is_trade(words) and _is_registration(scan, line + 1)
        if personal or is_position(words) or (past_address and not signed and not enrolled):
            continue
        if signed and _names_an_office(words):
            continue
        if claim.value.rpartition(" ")[2].islower() and is_trade(words) and not scan.lowercase:
            continue  # "Wholesale store" describes the business, and names none
        if is_trade(words):
            claim.score = SUPPORTED + 0.5
        else:
            claim.score = _signed(scan, line, words) if signed else _headed(scan, line, leading)
        joined = (_JOINT if signed else _HEAD_JOINT).search(claim.value) and (signed or line > 0)
        if joined and "&" not in claim.value.partition(",")[2]:
            claim.doubt(LIKELY)  # one of its parts may be a person or a post that we do not know
        leading = False
        if claim.first not in taken:
            yield unwrapped(scan, claim)


def _titles_its_author(scan: Scan, line: int) -> bool:
    """Under "Your Blue Fox invoice", a name with an address is the reader's."""
    titled = scan.text[slice(*scan.lines[line])].rpartition(" ")[2] in word_class("documents")
    return titled and not is_heading(_words_on(scan, line))


def likeliest_part(scan: Scan, claim: Claim) -> Iterator[Claim]:
    """The company in "Niamh, Wren Ceramics" or "Ridge Auto, Dayton, Ohio", as a guess."""
    joints = list(_JOINT.finditer(scan.text, claim.start, claim.end)) if claim.hedged else []
    if not joints or "(" in claim.value:
        return
    starts, ends = (
        [claim.start, *(j.end() for j in joints)],
        [*(j.start() for j in joints), claim.end],
    )
    parts = [scan.quoted(*span, claim.score + 0.1) for span in zip(starts, ends, strict=True)]
    parts = [part for part in parts if part.first < part.last]
    words = [scan.words[part.first : part.last + 1] for part in parts]
    firms = [part for part, own in zip(parts, words, strict=True) if is_trade(own) or "&" in own]
    if len(firms) == 1:
        yield firms[0]
    elif len(parts) == 1 and word_class("conjunctions").isdisjoint(words[0]):
        yield parts[0]  # "Oak, Ash and Thorn" is one name.


def signer_length(scan: Scan, line: int) -> int:
    """How much of "Thanks, Mia Holt, Finance Manager, Redwood Tools" precedes the company."""
    start, end = scan.lines[line]
    part = signer = opening = start
    if end - start > LONGEST_NAME:
        return 0
    farewell = scan.starting("closing").get(scan.word_range(start, end)[0])
    if farewell and scan.word(farewell.last + 1) == "!" and is_trade(_words_on(scan, line)[-1:]):
        part = signer = opening = scan.starts[farewell.last + 2]
    for joint in _JOINT.finditer(scan.text, part, end):
        first, last = scan.word_range(part, joint.start())
        words = scan.words[first : last + 1]
        if scan.marked("closing").issuperset((first, last)):
            signer = opening = joint.end()
        elif words and not is_trade(words):
            rest = scan.words[last + 1 : scan.word_range(part, end)[1] + 1]
            firm = len(rest) > 2 and "&" not in rest
            firm = firm and (is_trade(rest) or (is_person(words) and not is_person(rest[1:])))
            before_firm = firm or "(" in joint[0]
            named = "/" in joint[0] or (is_person(words) and (last > first or before_firm))
            if is_position(words) or (
                part == opening and (named or (before_firm and last == first))
            ):
                signer = joint.end()
        part = joint.end()
    lead = scan.word_range(signer, end)[0]
    if lead + 1 < len(scan.words) and is_possessive(scan, lead):
        signer = scan.starts[lead + 1]
    return signer - start


def _names_an_office(words: list[str]) -> bool:
    """As "Accounts Department of Redwood" and "Redwood Customer Service" do."""
    opens = word_class("positions").issuperset(words[:2])
    return opens or not word_class("desks").isdisjoint(words[-2:-1])


def _signed(scan: Scan, line: int, words: list[str]) -> float:
    """Of two names under a farewell, the first is a person's."""
    if _may_be_company(scan, line + 1) or _may_be_company(scan, line + 2):
        return POSSIBLE
    return SUPPORTED if len(words) > 1 else POSSIBLE + 0.25


def _headed(scan: Scan, line: int, leading: bool) -> float:
    if _is_address(scan, line + 1):
        return SUPPORTED if leading else LIKELY + 0.25
    return LIKELY if leading else POSSIBLE + 0.25


def wrapped_variants(scan: Scan, claim: Claim) -> Iterator[Claim]:
    """Where nothing shows how far a letterhead's name runs, each reading stands."""
    line = scan.line_of(claim.end - 1)
    if line >= _HEAD_LINES or not claim.value.isupper():
        return
    words = scan.words[claim.first : claim.last + 1]
    registered = has_legal_form(scan, claim)
    above = name_above(scan, claim)
    if above and scan.words[scan.word_range(*above)[0]] not in words:
        short = len(own_words(scan, claim)) <= (1 if registered or is_trade(words) else 2)
        yield scan.quoted(above[0], claim.end, claim.score - 0.9 if short else POSSIBLE)
    if branch := _BRANCH.match(scan.text, claim.end):
        yield scan.quoted(claim.start, branch.end(), claim.score - 0.5)
    below = name_on(scan, line + 1) if _may_be_company(scan, line + 1) else None
    if below and not registered and claim.end == scan.lines[line][1]:
        yield scan.quoted(claim.start, below[1], claim.score - 0.5)


def _may_be_company(scan: Scan, line: int) -> bool:
    if not name_on(scan, line):
        return False
    return not is_position(_words_on(scan, line)) and not _is_address(scan, line)


def _is_address(scan: Scan, line: int) -> bool:
    """A street, a postcode or a registration number."""
    words = _words_on(scan, line) if line < len(scan.lines) else []
    coded = any(word.isdigit() and len(word) > 4 for word in words) and any(map(str.isalpha, words))
    return coded or not word_class("address").isdisjoint(words)


def _is_registration(scan: Scan, line: int) -> bool:
    words = _words_on(scan, line) if line < len(scan.lines) else []
    longer_than_a_postcode = any(word.isdigit() and len(word) > 5 for word in words)
    return longer_than_a_postcode and not word_class("numbering").isdisjoint(words)


def _words_on(scan: Scan, line: int) -> list[str]:
    first, last = scan.word_range(*scan.lines[line])
    return scan.words[first : last + 1]
