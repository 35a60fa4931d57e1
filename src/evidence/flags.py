"""Booleans that no plain label and "yes" or "no" state."""

from .claims import LIKELY, POSSIBLE, Claim
from .cues import Seeker
from .entries import Entry, entries_of, fit
from .forms import is_answered_no
from .lexicon import word_class
from .reservations import clause_before
from .scan import Scan
from .sentences import PAUSES
from .stance import is_denied
from .terms import stem

_REACH = 6  # words


def flag_claims(scan: Scan, seeker: Seeker, layer: str) -> list[Claim]:
    return _answers(scan, seeker) or _bare_cues(scan, seeker, layer)


def _answers(scan: Scan, seeker: Seeker) -> list[Claim]:
    """A form's answers under labels like the field's name: "Receipt enclosed: no"."""
    claims = []
    for entry in entries_of(scan):
        label, value = entry
        said, denied = scan.words[value.start], value.start in scan.starting("negation")
        plain = said in word_class("true", "false")
        if plain and len(value) == 1:
            worth = fit(scan, seeker.profile, entry)
        elif len(value) <= 2 and stem(scan.words[value[-1]]) in seeker.profile.terms.every:
            worth = fit(scan, seeker.profile, Entry(range(label.start, value.stop), value))
        else:
            continue
        if worth and worth >= LIKELY:
            truth = not denied and said not in word_class("false")
            span = scan.span(value.start, value[-1])
            claims.append(Claim(truth, *span, value.start, value[-1], worth))
    return claims


def _bare_cues(scan: Scan, seeker: Seeker, layer: str) -> list[Claim]:
    """A boolean's own name suggests true ("the bill is paid"), unless a negation follows."""
    claims, negations = [], scan.starting("negation")
    for first, last, senses in scan.hits.get(layer, ()):
        verb = scan.word(last + 1) in word_class("function")
        negation = negations.get(last + 1) or (negations.get(last + 2) if verb else None)
        last = negation.last if negation else last
        score = max(sense.weight for sense in senses) / 2
        if score < LIKELY and _has_whole_name(scan, seeker, first):
            score = LIKELY  # "the receipt is attached", for `receipt_attached`
        if scan.word(last + 1) in (":", "?"):
            score = min(score, POSSIBLE)  # a label or a question, whose answer we could not read
        claim = Claim(not negation, *scan.span(first, last), first, last, score)
        near = _around(scan, first)
        denials = any(not scan.marked(kind).isdisjoint(near) for kind in ("lack", "negation"))
        if denials and not negation and not is_negated(scan, claim, layer):
            claim.value, claim.score = False, min(score, LIKELY)  # "not enrolled in autopay"
        claims.append(claim)
    return claims


def _around(scan: Scan, index: int) -> range:
    """The nearest words of the same clause."""
    ahead = range(index, index + _REACH)
    stop = next((at for at in ahead if scan.word(at) in PAUSES), ahead.stop)
    return range(max(clause_before(scan, index).start, index - _REACH), stop)


def _has_whole_name(scan: Scan, seeker: Seeker, index: int) -> bool:
    near = {stem(scan.words[at]) for at in _around(scan, index)}
    return all(not near.isdisjoint(forms) for forms in seeker.profile.terms.name)


def is_negated(scan: Scan, claim: Claim, cues: str) -> bool:
    denied = any(is_denied(scan, claim, layer, cues) for layer in ("negation", "lack"))
    return denied or is_answered_no(scan, claim)
