"""All that a text prints which one field could hold, for a person to choose among."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .analysis import Analysis
from .claims import Tie
from .profiles import Profile
from .results import Span

# A whole word with a digit in it, which is no part of a longer figure.
_CODE = re.compile(r"(?<![\w.,/-])(?=[\w/-]*\d)\w[\w/-]+\w(?![\w/-]|[.,]\d)")


class Mentioned(NamedTuple):
    span: Span
    readings: tuple[Any, ...]  # As JSON. Several if it is ambiguous.
    labelled: bool  # It stands under the field's label, or one like it.


def mentioned(analysis: Analysis, profile: Profile) -> Iterator[Mentioned]:
    """Those under a label come first, the closest tie leading. A place may come twice."""
    sheet, printed = analysis.sheet, analysis.printed

    def quoted(start: int, end: int) -> Span:
        return Span(*sheet.page.quote(start, end))

    claims = analysis.every_claim.get(profile, {}).values()
    for claim in sorted(claims, key=lambda claim: -claim.tie):
        span = quoted(*analysis.span(claim.value))
        yield Mentioned(span, claim.value.readings, claim.tie > Tie.AGAINST)
    for naming in analysis.namings(profile).values():
        yield Mentioned(
            quoted(*sheet.span(naming.tokens)), (profile.choices[naming.choice],), False
        )
    for code in _CODE.finditer(sheet.text) if profile.kind == "identifier" else ():
        yield Mentioned(span := quoted(*code.span()), (span.text,), False)
    for mention in printed.of_kind(profile.kind):
        span = quoted(mention.start, mention.end)
        readings = printed.written(profile, mention) if profile.has_form else [span.text]
        yield Mentioned(span, tuple(readings), False)
