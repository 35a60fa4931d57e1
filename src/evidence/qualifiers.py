"""A cue can be part of a label that names something else: "Supplier city", "Annual leave"."""

from .claims import LIKELY, SUPPORTED, Claim
from .cues import Seeker
from .entries import label_ending_at, plain_words
from .lexicon import roles_with, word_class
from .scan import Scan
from .sentences import BREAKS
from .terms import stem

_OWNER_REACH = 7  # words between "previous" and the value
_LONGEST_LEAD = 8  # words between a label's colon and the value
_HEADER_LINES = 6
_CUE_REACH = 4  # words between a cue in prose and its value
_PERIODS = ("per_year", "per_month", "per_week", "per_day", "per_hour")


def doubt_qualified(scan: Scan, seeker: Seeker, claims: list[Claim]) -> None:
    """Keep a claim from passing on a label that says more than the field does."""
    profile = seeker.profile
    strict = not profile.familiar
    for claim in claims:
        # A bare figure has only its weak cue to make it a sum: "Cost centre: 4410".
        bare = claim.score == SUPPORTED and profile.priced and claim.first not in scan.sum_words
        if claim.score >= SUPPORTED and (
            ((strict or bare) and _has_strange_word(scan, seeker, claim))
            or (strict and profile.priced and _is_another_sum(scan, seeker, claim))
            or (profile.worded and _labels_a_code(scan, seeker, claim))
            or (profile.worded and _is_greeting(scan, claim))
            or (strict and profile.kind == "number" and _has_other_period(scan, seeker, claim))
            or (profile.kind == "identifier" and _is_another_s(scan, seeker, claim))
            or (profile.kind == "date" and _dates_the_mail(scan, seeker, claim))
        ):
            claim.doubt(LIKELY)


def _label_before(scan: Scan, claim: Claim) -> range:
    """The words of the label that the claim's sentence opens with, if it has a colon."""
    for colon in range(claim.first - 1, claim.first - _LONGEST_LEAD, -1):
        if scan.word(colon) == ":":
            return label_ending_at(scan, colon)
        if scan.word(colon) in BREAKS:
            break
    return range(0)


def _has_strange_word(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    profile, label = seeker.profile, _label_before(scan, claim)
    cued: set[int] = set()
    for index in label:
        cue = scan.ending(profile.layer).get(index)
        if cue and any(sense.role in (seeker.own, profile.role) for sense in cue.senses):
            cued.update(range(cue.first, cue.last + 1))
    if not cued:
        return False
    own = profile.terms.every
    plain = plain_words()
    return any(
        (word := scan.words[index]).isalpha() and word not in plain and stem(word) not in own
        for index in label
        if index not in cued and index not in scan.currency_words
    )


def _is_another_sum(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """In prose as in a label, "the adoption fee" says more than `fee` does."""
    profile, cues = seeker.profile, scan.ending("number")
    near = range(claim.first - 1, claim.first - _CUE_REACH - 1, -1)
    cue = next((cues[index] for index in near if index in cues), None)
    if not cue or scan.words[cue.last] not in word_class("priced"):
        return False
    word = scan.word(cue.first - 1)
    known = word in plain_words() or cue.first - 1 in scan.read_words
    return word.isalpha() and not known and stem(word) not in profile.terms.every


def _labels_a_code(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """ "Course code:" gives no course's name."""
    said = word_class("codes").intersection(scan.words[i] for i in _label_before(scan, claim))
    named = not word_class("name_words").isdisjoint(seeker.profile.name)
    return bool(said) and (named or seeker.profile.kind == "organisation")


def _is_greeting(scan: Scan, claim: Claim) -> bool:
    """In a chat, "Customer: Good Morning" gives what was said, and not who said it."""
    if scan.word(claim.first) not in word_class("greetings"):
        return False
    opening = set(scan.words[claim.first : claim.last + 1][:3]) - {","}
    return opening <= word_class("greetings", "everyday", "function")


def _has_other_period(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """An annual salary is not "2,800 per month"."""
    near = scan.words[max(0, claim.first - 4) : claim.last + 5]
    wanted, stated = (
        {period for period in _PERIODS if not word_class(period).isdisjoint(words)}
        for words in (seeker.profile.vocabulary, near)
    )
    return bool(wanted and stated - wanted)


def _is_another_s(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """As in "Previous claim number" and "the other driver's policy number"."""
    others = word_class("others")
    lead = scan.words[max(0, claim.first - _OWNER_REACH) : claim.first]
    if others.isdisjoint(lead) or not others.isdisjoint(seeker.profile.vocabulary):
        return False
    after = lead[max(i for i, word in enumerate(lead) if word in others) :]
    return (BREAKS | {","}).isdisjoint(after) and not any(map(str.isdigit, after))


def _dates_the_mail(scan: Scan, seeker: Seeker, claim: Claim) -> bool:
    """The "Date:" beside "Subject:" is when a message was sent, not the date of what it holds."""
    if seeker.profile.role not in roles_with("general") or len(seeker.profile.name) < 2:
        return False
    if len(_label_before(scan, claim)) != 1 or (line := scan.line_of(claim.start)) > _HEADER_LINES:
        return False
    neighbours = scan.lines[max(0, line - 2) : line + 3]
    openers = (scan.word(scan.word_range(*span)[0]) for span in neighbours)
    return not word_class("subjects").isdisjoint(openers)
