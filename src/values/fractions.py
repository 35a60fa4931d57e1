"""Common fractions: ½, 1½, 1 1/2 and 3/4."""

import re
import unicodedata
from decimal import Decimal

from .date_shapes import date_shapes
from .folded_text import folded_text
from .mentions import Mention

_SIGN = re.compile("[¼-¾⅐-⅞/⁄]")
_FRACTION = re.compile(
    r"""(?<![0-9a-z/⁄])(?<![0-9][.,:])
    (?:(?P<whole>[0-9]{1,6})(?:[ ]?(?=[¼-¾⅐-⅞])|[ -]))?
    (?: (?P<sign>[¼-¾⅐-⅞])
      | (?P<above>[1-9][0-9]?|[¹²³⁴-⁹])[/⁄](?P<below>[1-9][0-9]{0,2}|[₁-₉])
        (?![0-9]|[/⁄.,:][0-9])
    )""",
    re.VERBOSE,
)


def find_fractions(text: str) -> list[Mention]:
    """Every fraction below one, with its whole part, in order, with `Decimal` readings."""
    doc = folded_text(text)
    if not _SIGN.search(doc.folded):
        return []
    dated = {at for shape in date_shapes(doc) for at in range(shape.start, shape.end)}
    mentions = []
    for found in _FRACTION.finditer(doc.folded):
        parts = found["sign"] or f"{found['above']}⁄{found['below']}"
        above, below = map(Decimal, unicodedata.normalize("NFKC", parts).split("⁄"))
        start, end = found.span()
        if above >= below or start in dated or end - 1 in dated:
            continue
        readings = [Decimal(found["whole"] or 0) + above / below]
        if doc.folded[start - 1 : start] == "-" and not doc.before(start - 1)[-1:].strip():
            start, readings = start - 1, [-readings[0]]
        mentions.append(Mention(*doc.quote(start, end), tuple(readings), bare=tuple(readings)))
    return mentions
