"""One value held against what the text supports for its field."""

import re
from typing import Any

from ..values.page import Page
from .claims import CUED, LIKELY, POSSIBLE, SUPPORTED, Claim, Finding
from .results import Check, Span
from .scan import Scan

_FIGURES = re.compile(r"\d+")
_LONGEST_QUOTE = 2000
_MOST_TRIED = 50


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
    matching = finding.stating(value) or _printed_as(scan, finding, value)
    if not matching:
        return _unclaimed(scan, finding, value, rivalled=not repeats)
    claim = max(matching, key=lambda claim: (claim.score, claim.objection == "planted"))
    if finding.score > claim.score and finding.ranked[0].key == claim.key:
        claim = finding.ranked[0]
    if claim.objection or claim.readings:
        return _about(scan, claim.objection or "ambiguous", claim)
    if not repeats and finding.score >= LIKELY and (beaten := _beside_rivals(scan, finding, claim)):
        return beaten
    sure = claim.score >= (CUED if finding.denial else SUPPORTED)
    return _about(scan, "supported" if sure else "unconfirmed", claim)


def _beside_rivals(scan: Scan, finding: Finding, claim: Claim) -> Check | None:
    if finding.ranked == [claim]:
        return None
    contenders = finding.contenders
    rival = next((other for other in contenders if other.key != claim.key), None)
    if rival is None:
        return None
    if rival.score > claim.score and rival.start <= claim.start < claim.end <= rival.end:
        return _about(scan, "fragment", rival)
    contends = any(other.key == claim.key for other in contenders)
    if claim.hesitant or (contends and finding.score >= SUPPORTED):
        return _about(scan, "rival_values", rival)
    return _about(scan, "outranked", rival) if finding.score >= SUPPORTED else None


def _comparable(text: str) -> str:
    return " ".join((text.lower() if text.isascii() else Page(text).folded).split())


def _printed_as(scan: Scan, finding: Finding, value: Any) -> list[Claim]:
    """The claims printed as `value`, but for case, accents, spacing and a sentence's last mark."""
    if not isinstance(value, str) or not value:
        return []
    wanted, mark = _comparable(value), value[-1] if value[-1] in ".!?" else None
    return [
        claim
        for claim in finding.claims
        if wanted
        == _comparable(
            scan.text[claim.start : claim.end + (scan.text[claim.end : claim.end + 1] == mark)]
        )
    ]


def _unclaimed(scan: Scan, finding: Finding, value: Any, *, rivalled: bool) -> Check:
    """A value that is none of the field's claims: a piece of one, other words, or not there."""
    live = [claim for claim in finding.ranked[:_MOST_TRIED] if claim.score >= POSSIBLE]
    for claim in live:
        if _is_piece(scan, claim, value):
            return _about(scan, "fragment", claim)
    place = _find(scan, value) if isinstance(value, str) else None
    if rivalled and finding.score >= SUPPORTED:
        return _about(scan, "outranked" if place else "not_in_text", live[0])
    return _check(scan, "unconfirmed", *place) if place else Check("not_in_text")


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
