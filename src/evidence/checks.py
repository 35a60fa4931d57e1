"""One value held against what the text supports for its field."""

import re
from typing import Any

from .claims import CUED, LIKELY, POSSIBLE, SUPPORTED, Claim, Finding
from .page import Page
from .results import Check, Span
from .scan import Scan

_FIGURES = re.compile(r"\d+")
_LONGEST_QUOTE = 2000


def check_null(scan: Scan, finding: Finding) -> Check:
    if finding.left_open:
        rivals = finding.contenders
        return _check(scan, "left_open", min(c.start for c in rivals), max(c.end for c in rivals))
    if finding.score >= POSSIBLE:
        best = finding.ranked[0]
        reason = "missed_value" if finding.score >= SUPPORTED else "possible_value"
        if best.readings:
            reason = "ambiguous"
        elif finding.score >= SUPPORTED and len(finding.contenders) > 1:
            reason = "rival_values"
        return _about(scan, reason, best)
    for claim in finding.claims:
        if claim.objection == "planted":  # An order is told by its words, which can mislead.
            return _about(scan, "planted", claim)
    if finding.doubt:
        return _check(scan, "unfamiliar_wording", *finding.doubt)
    return _check(scan, "absent", *finding.denial) if finding.denial else Check("absent")


def check_value(scan: Scan, finding: Finding, value: Any, *, repeats: bool) -> Check:
    """`repeats`: the field is in an array, so other values are no rivals."""
    wanted = _comparable(value)
    matching = [claim for claim in finding.claims if _states(scan, claim, value, wanted)]
    if not matching:
        return _unclaimed(scan, finding, value, rivalled=not repeats)
    claim = max(matching, key=lambda claim: (claim.score, claim.objection == "planted"))
    if claim.objection:
        return _about(scan, claim.objection, claim)
    if claim.readings:
        return _about(scan, "ambiguous", claim)
    if repeats:
        return _about(scan, "supported" if claim.score >= SUPPORTED else "unconfirmed", claim)
    stated = set(map(id, matching))
    others = [other for other in finding.contenders if id(other) not in stated]
    if others and finding.score >= LIKELY:
        if (
            others[0].score > claim.score
            and others[0].start <= claim.start < claim.end <= others[0].end
        ):
            return _about(scan, "fragment", others[0])
        if claim.hesitant or (claim.score >= SUPPORTED and len(others) < len(finding.contenders)):
            return _about(scan, "rival_values", others[0])
        if finding.score >= SUPPORTED:
            return _about(scan, "outranked", others[0])
    sure = claim.score >= (CUED if finding.denial else SUPPORTED)
    return _about(scan, "supported" if sure else "unconfirmed", claim)


def _comparable(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return " ".join((value.lower() if value.isascii() else Page(value).folded).split())


def _states(scan: Scan, claim: Claim, value: Any, wanted: Any) -> bool:
    if claim.value == value or value in claim.readings:
        return isinstance(claim.value, bool) == isinstance(value, bool)
    if not isinstance(value, str) or claim.end - claim.start < len(wanted) - 1:
        return False
    # The mark that ends a sentence may belong to the value as well.
    end = claim.end + (value[-1:] in ".!?" and scan.text[claim.end : claim.end + 1] == value[-1:])
    return bool(wanted == _comparable(scan.text[claim.start : end]))


def _unclaimed(scan: Scan, finding: Finding, value: Any, *, rivalled: bool) -> Check:
    """A value that is none of the field's claims: a piece of one, other words, or not there."""
    live = [claim for claim in finding.ranked if claim.score >= POSSIBLE]
    for claim in live:
        if _is_piece(scan, claim, value):
            return _about(scan, "fragment", claim)
    if isinstance(value, str) and (place := _find(scan, value)):
        settled = rivalled and finding.score >= SUPPORTED
        return (
            _about(scan, "outranked", live[0]) if settled else _check(scan, "unconfirmed", *place)
        )
    return (
        _about(scan, "not_in_text", live[0]) if finding.score >= SUPPORTED else Check("not_in_text")
    )


def _is_piece(scan: Scan, claim: Claim, value: Any) -> bool:
    printed = scan.text[claim.start : claim.end]
    if isinstance(value, str):
        return bool(value.strip()) and _comparable(value) in _comparable(printed)
    groups = _FIGURES.findall(printed)
    if isinstance(value, bool) or len(groups) < 2:
        return False
    figures = "".join(_FIGURES.findall(str(value).removesuffix(".0")))
    cuts = range(1, len(groups))
    return any(figures in ("".join(groups[:cut]), "".join(groups[cut:])) for cut in cuts)


def _find(scan: Scan, value: str) -> tuple[int, int] | None:
    """Where the text has these words, whatever their case, accents and spacing."""
    words = _comparable(value).split()
    if not words or len(value) > _LONGEST_QUOTE or words[0] not in scan.page.folded:
        return None
    pattern = r"\s+".join(map(re.escape, words))
    found = re.search(rf"(?<!\w){pattern}(?!\w)", scan.page.folded)
    return found.span() if found else None


def _about(scan: Scan, reason: str, claim: Claim) -> Check:
    return _check(scan, reason, claim.start, claim.end)


def _check(scan: Scan, reason: str, start: int, end: int) -> Check:
    return Check(reason, Span(*scan.page.quote(start, end)))
