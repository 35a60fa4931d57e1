"""Names of companies as claims for a field: by legal form, label, letterhead or signature."""

from collections.abc import Iterator

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, SUPPORTED, Claim
from .cues import Seeker
from .labels import Label, label_of
from .letterheads import (
    SIGNED,
    likeliest_part,
    line_claims,
    placed_lines,
    signer_length,
    wrapped_variants,
)
from .lexicon import roles_with, word_class
from .name_lines import LONGEST_NAME, has_legal_form, is_position, is_trade, own_words, unwrapped
from .names import capitalised_runs, is_capital, is_person, is_possessive, name_start
from .passages import guessed_spans
from .phrases import Hit, Sense
from .reservations import clause_before
from .scan import Scan
from .sentences import BREAKS, PAUSES
from .stance import apply_stance

_LEADERS = 8  # claims that are compared with each other, which keeps the work linear


def organisation_claims(scan: Scan, seeker: Seeker) -> list[Claim]:
    author = seeker.profile.role in roles_with("author") and not seeker.shares_role
    placed = placed_lines(scan) if author else {}
    claims = list(_registered(scan))
    for claim in claims:
        # In a letterhead, the registered name goes before the trading name.
        worth = placed.get(scan.line_of(claim.end - 1), 0)
        claim.score += worth + 0.5 * (worth > 1) if author else -1
    # A registered name in the signature can be rivalled only by a labelled one.
    signed = any(placed.get(scan.line_of(claim.start)) == SIGNED for claim in claims)
    if not signed or _has_labels(scan, seeker):
        claims += _unregistered(scan, placed, claims)
    if not claims and scan.lowercase:
        return list(guessed_spans(scan, seeker, set()))
    claims.sort(key=lambda claim: claim.start)
    floor = 0
    for claim in claims:
        _weigh(scan, seeker, claim, floor)
        floor = claim.last + 1
    apply_stance(scan, claims)
    leaders = sorted((c for c in claims if c.score >= LIKELY), key=lambda c: -c.score)[:_LEADERS]
    _prefer_full_names(leaders)
    if author and len({claim.key for claim in leaders}) == 1 and not leaders[0].hedged:
        # The one business that a document names is the one it comes from.
        words = scan.words[leaders[0].first : leaders[0].last + 1]
        if is_trade(words) and word_class("banks").isdisjoint(words) and not leaders[0].objection:
            leaders[0].score = max(leaders[0].score, SUPPORTED)
    for claim in leaders[:1]:
        claims += [*wrapped_variants(scan, claim), *_without_label(scan, claim)]
        claims += [*_with_service(scan, claim), *likeliest_part(scan, claim)]
    return claims


def _with_service(scan: Scan, claim: Claim) -> Iterator[Claim]:
    """The last word of "Harbour Medical Billing" may be its trade, or one of its offices."""
    after = claim.last + 1
    named = scan.word(after) in word_class("services") and is_capital(scan, after)
    office = scan.word(after + 1) in word_class("positions")
    if named and not office and scan.gap(claim.last) == " " and not has_legal_form(scan, claim):
        yield scan.quoted(claim.start, scan.span(after, after)[1], claim.score - 0.1)


def _without_label(scan: Scan, claim: Claim) -> Iterator[Claim]:
    """With no colon, the first word of "SUPPLIER ACME LTD" may be a label or part of the name."""
    cue = scan.ending("organisation").get(claim.first)
    if not cue or scan.word(claim.first - 1) != "\n" or len(own_words(scan, claim)) < 2:
        return
    if any(sense.place == "touching" for sense in cue.senses) and scan.gap(claim.first) == " ":
        yield scan.quoted(scan.starts[claim.first + 1], claim.end, claim.score - 0.1)


def _has_labels(scan: Scan, seeker: Seeker) -> bool:
    """Whether a cue for this field stands beside some capitalised word."""
    after = (h for h in scan.hits.get("organisation after", ()) if is_capital(scan, h.first - 1))
    roles = (seeker.own, seeker.profile.role)
    hits = (*scan.hits.get("organisation", ()), *after)
    return any(s.role in roles and s.place != "hint" for hit in hits for s in hit.senses)


def _unregistered(scan: Scan, placed: dict[int, float], registered: list[Claim]) -> list[Claim]:
    taken = {index for claim in registered for index in range(claim.first, claim.last + 1)}
    lines = sorted(line_claims(scan, placed, taken), key=lambda claim: claim.first - claim.last)
    claims = []
    for claim in [*lines, *_run_claims(scan, taken, placed)]:
        if taken.isdisjoint(words := range(claim.first, claim.last + 1)):
            claims.append(claim)
            taken.update(words)
    return claims


def _weigh(scan: Scan, seeker: Seeker, claim: Claim, floor: int) -> None:
    """A label adds to what the name's shape and place are worth."""
    shape = claim.score
    label = label_of(scan, "organisation", claim, floor)
    if seeker.profile.role in roles_with("author") and _is_payee(scan, claim):
        label.senses = [Sense(seeker.profile.role, SUPPORTED, "touching")]
    seeker.weigh(claim, label)
    if label.senses and claim.score == LIKELY:
        claim.score = shape + 0.5
    elif label.senses and claim.score > LIKELY:
        if shape >= LIKELY:
            claim.score = max(claim.score, shape) + 0.5
        elif scan.word(claim.first - 1) not in PAUSES:
            claim.score = SUPPORTED
    if not any(sense.place != "hint" for sense in label.senses):
        _heed_line_label(scan, seeker, claim)
    words = scan.words[claim.first : claim.last + 1]
    firm = is_trade(words) or has_legal_form(scan, claim)
    office = not firm and is_position(words)
    if office or not word_class("banks").isdisjoint(words) or claim.value.startswith("("):
        claim.score = min(claim.score, LIKELY)
    elif is_person(words) and not (firm or claim.value.isupper()):
        claim.score = min(claim.score, POSSIBLE)


def _heed_line_label(scan: Scan, seeker: Seeker, claim: Claim) -> None:
    """A label that opens a short line covers all of it: "Attention: Accounts, Acme Ltd".

    Under one that we do not know, such as "Shipper:", a name may be anyone's.
    """
    start, end = scan.lines[scan.line_of(claim.start)]
    colon = scan.text.find(":", start, claim.start) if end - start <= LONGEST_NAME else -1
    if colon < 0 or end - claim.end > 1:
        return
    first, last = scan.word_range(start, colon)
    cue = scan.ending("organisation").get(last)
    if cue and cue.senses[0].role != seeker.profile.role and cue.senses[0].place == "touching":
        seeker.weigh(claim, Label(cue.senses, True, claim.last))
    elif (
        not cue
        and last - first < 2
        and scan.words[last] not in word_class("name_labels", "subjects")
    ):
        claim.score = min(claim.score, LIKELY)


def _is_payee(scan: Scan, claim: Claim) -> bool:
    """In "pay 90 EUR to Acme", the "to" names no addressee."""
    if scan.word(claim.first - 1) not in word_class("addressing"):
        return False
    cue = scan.ending("organisation").get(claim.first - 1)
    lead = map(scan.word, clause_before(scan, claim.first))
    return not (cue and cue.first < cue.last) and not word_class("paying").isdisjoint(lead)


def _registered(scan: Scan) -> Iterator[Claim]:
    """Names that end in a legal form, such as Ltd or Sp. z o.o."""
    forms = [form for form in scan.hits.get("legal_form", ()) if _is_legal_form(scan, form)]
    floor, opening = 0, None
    for form, following in zip(forms, [*forms[1:], None], strict=False):
        opening = opening or form
        if following and _are_one(scan, form, following):
            continue
        first = name_start(scan, opening.first, floor)
        if scan.word(form.last + 1) in word_class("departments"):  # "the Acme Ltd team"
            first += scan.words[first] in word_class("articles")
        start, end = scan.starts[first], _form_end(scan, form)
        start -= scan.text[start - 1 : start] == "(" and ")" in scan.text[start:end]
        claim = unwrapped(scan, scan.quoted(start, end, SUPPORTED))
        if claim.value.count(")") > claim.value.count("("):
            claim.score = POSSIBLE - 1  # It starts inside a bracket, so it is the tail of a line.
        if not word_class("headings").issuperset(scan.words[claim.first : opening.first]):
            yield claim
        floor, opening = form.last + 1, None


def _are_one(scan: Scan, form: Hit, following: Hit) -> bool:
    """As in "GmbH & Co. KG" and "Co. (M) Sdn Bhd"."""
    between = scan.words[form.last + 1 : following.first][:3]
    return len(between) < 2 and all(len(word) < 2 and word != ";" for word in between)


def _is_legal_form(scan: Scan, form: Hit) -> bool:
    """Short forms are also words and units ("sa", "5 KG"), and "CO. NO." is a label."""
    if scan.word(form.last + 1) in word_class("numbering") or "(" in scan.gap(form.first - 1):
        return False
    printed = scan.text[slice(*scan.span(form.first, form.last))]
    if _opens_something_else(scan, form):
        return False
    # Digits in brackets after it are a registration number, not a quantity.
    counted = scan.word(form.last + 1).isdigit() and "(" not in scan.gap(form.last)
    if len(printed.replace(" ", "")) < 3 and (
        scan.word(form.first - 1).isdigit() or counted or " " in printed
    ):
        return False
    return not printed.islower() or "." in printed or printed in word_class("lower_forms")


def _opens_something_else(scan: Scan, form: Hit) -> bool:
    """As in the registration "LLP0008215", and in the address "KG. PARIT 5" under a name."""
    after = form.last + 1
    if scan.word(after).isdigit() and not scan.gap(form.last):
        return True
    after += scan.word(after) == "."
    short = form.first == form.last and len(scan.words[form.first]) < 3
    return short and scan.word(form.first - 1) == "\n" and scan.word(after).isalpha()


def _form_end(scan: Scan, form: Hit) -> int:
    """A last dot belongs to the name if the form has dots, or if no sentence ends there."""
    start, end = scan.span(form.first, form.last)
    if scan.text[end : end + 1] != ".":
        return end
    if "." in scan.text[start:end] or scan.words[form.last] in word_class("dotted_forms"):
        return end + 1
    if scan.words[form.last] not in word_class("abbreviations"):
        return end
    line_start, _ = scan.lines[scan.line_of(start)]
    lead = scan.text[max(line_start, start - LONGEST_NAME) : start].rpartition(":")[2]
    subject = scan.words[scan.word_range(line_start, end)[0]] in word_class("subjects")
    in_sentence = not subject and any(word.islower() for word in lead.split())
    goes_on = scan.text[end + 1 : end + 3].strip(" ")[:1]
    return end + (not in_sentence or goes_on.islower() or goes_on in (",", "(", "."))


def _run_claims(scan: Scan, taken: set[int], placed: dict[int, float]) -> Iterator[Claim]:
    """Capitalised words within a sentence. They count for little until a cue backs them."""
    shouted, cues = scan.text.isupper(), scan.ending("organisation")
    farewells = scan.marked("closing")
    for first, last in capitalised_runs(scan):
        if first in taken or first in scan.date_words or first in scan.currency_words:
            continue
        if first in farewells and last in farewells:
            continue
        first += first < last and is_possessive(scan, first)
        last -= first < last and last in scan.currency_words and last + 1 in scan.number_words
        if scan.word(last + 1).isdigit() and scan.gap(last) in ("-", "/"):
            continue  # the series of a number, as in "Invoice FP-29013"
        first, last = _without_department(scan, first, last)
        words = scan.words[first : last + 1]
        trade = last > first and is_trade(words)
        numbered = scan.word(last + 1).isdigit() and last + 1 not in scan.sum_words
        coded = numbered or any(map(str.isdigit, words))
        is_cue = last in cues and cues[last].first <= first
        heading = word_class("headings", "notices", "articles").issuperset(words)
        if (coded and not trade) or is_cue or heading:
            continue
        if is_position(words) and not (trade or _may_be_practice(scan, first, last)):
            continue
        if last > first or scan.word(first - 1) not in BREAKS or scan.word(first - 2) == ":":
            line = scan.line_of(scan.starts[first])
            signed = last > first and placed.get(line) == SIGNED
            if signed and scan.starts[first] < scan.lines[line][0] + signer_length(scan, line):
                continue
            firm = trade or signed or "&" in words
            score = LIKELY if firm and not shouted else REMOTE + 0.25 * (last > first)
            yield scan.quoted(*scan.span(first, last), score)


def _may_be_practice(scan: Scan, first: int, last: int) -> bool:
    """Unlike "VP Finance" under a name, "from Larkin Accounting" may be a firm."""
    own = scan.words[first] not in word_class("positions", "desks")
    cued = scan.lead(first) in scan.ending("organisation")
    return own and cued and scan.words[last] in word_class("services", "helplines")


def _without_department(scan: Scan, first: int, last: int) -> tuple[int, int]:
    """The company in "The Harbour Supply Accounts Team"."""
    positions = word_class("positions")
    if last - first > 1 and scan.words[last - 1] in word_class("desks"):
        last -= 2
    if not word_class("departments").isdisjoint((scan.words[last], scan.word(last + 1))):
        first += scan.words[first] in word_class("articles")
        while last >= first and scan.words[last] in positions:
            last -= 1
    while last > first and scan.words[last] in word_class("headings"):
        last -= 1
    return first, last


def _prefer_full_names(leaders: list[Claim]) -> None:
    """A short form of a name is no rival to the name in full."""
    for short in leaders:
        for full in leaders:
            longer = full.value.lower().startswith(f"{short.value.lower()} ")
            if longer and full.score >= max(SUPPORTED, short.score - 1):
                full.score = max(full.score, short.score, CUED)
                short.score = min(short.score, POSSIBLE)
