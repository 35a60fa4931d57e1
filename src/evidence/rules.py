"""Extraction with no model (mode `rules`), and the values that a text offers for a field."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..schema.fields import ANY_ITEM, Field, children
from ..schema.validator import identity, violations
from .labels import Analysis, FieldClaim, Tie
from .numbers import is_amount, payment_of
from .profiles import Profile, Profiles
from .results import Span
from .vetoes import is_rival

# A whole word with a digit in it, which is no part of a longer figure.
_CODE = re.compile(r"(?<![\w.,/-])(?=[\w/-]*\d)\w[\w/-]+\w(?![\w/-]|[.,]\d)")


def extract(analysis: Analysis, profiles: Profiles, parent: Field) -> Any:
    """The value of `parent`: "Total: 5.00" gives {"total": 5, "due_date": None}.

    What is not found is null, even where the schema forbids that.
    """
    inner = children(parent)
    if not inner:
        return best(analysis, profiles.at(parent.path))
    if [field.keys[-1] for field in inner] == [ANY_ITEM]:
        return _items(analysis, profiles, inner[0])
    return _assembled(parent, inner, [extract(analysis, profiles, field) for field in inner])


def _assembled(parent: Field, inner: list[Field], parts: list[Any]) -> Any:
    may_be_absent = parent.keys and (parent.nullable or not parent.required)
    if may_be_absent and all(part in (None, []) for part in parts):
        return None
    if "array" in parent.types:  # A tuple.
        return [
            part for field, part in zip(inner, parts, strict=True) if field.keys[-1] != ANY_ITEM
        ]
    pairs = zip(inner, parts, strict=True)
    return {f.keys[-1]: part for f, part in pairs if part is not None or f.nullable or f.required}


def _items(analysis: Analysis, profiles: Profiles, item: Field) -> list[Any]:
    """The nth claim of each field makes the nth row. A field with fewer claims is left empty."""
    inner = children(item)
    columns = [
        [] if children(field) else _listed(analysis, profiles.at(field.path))
        for field in inner or [item]
    ]
    if not inner:
        return list({identity(value): value for value in columns[0]}.values())
    count = max(map(len, columns))
    full = [column if len(column) == count else [None] * count for column in columns]
    return [_assembled(item, inner, list(row)) for row in zip(*full, strict=True)]


def _listed(analysis: Analysis, profile: Profile) -> list[Any]:
    return [claim.value.readings[0] for claim in _usable(analysis, profile, Tie.NAMED)]


def _usable(analysis: Analysis, profile: Profile, least: int) -> list[FieldClaim]:
    """An ambiguous value is taken under neither reading."""
    return [
        claim
        for claim in analysis.claims(profile, least)
        if len(claim.value.readings) == 1
        and not violations(profile.field.schema, claim.value.readings[0])
    ]


def best(analysis: Analysis, profile: Profile) -> Any:
    """A field that may be null is null unless the text settles it. Others take a best guess."""
    optional = profile.field.dispensable
    least = Tie.NAMED if optional and profile.kind != "currency" else Tie.LOOSE
    claims = [c for c in _usable(analysis, profile, least) if not (optional and c.open)]
    if not claims and profile.settings.contains and not optional:
        return _heading(analysis)
    if not claims and optional and analysis.claims(profile, Tie.CUED):
        return None  # Its label has a value that cannot be used.
    if not claims:
        return _unlabelled(analysis, profile)
    closest = max(claim.tie for claim in claims)
    chosen, *later = (claim for claim in claims if claim.tie == closest)
    for claim in later:
        if not is_rival(analysis, chosen, claim) and is_rival(analysis, claim, chosen):
            chosen = claim
    return chosen.value.readings[0]


def _heading(analysis: Analysis) -> str | None:
    """A name that is not found by its words is taken to be the first line with no digit."""
    lines = (line.strip() for line in analysis.doc.text.splitlines())
    return next((line for line in lines if line and not any(map(str.isdigit, line))), None)


def _unlabelled(analysis: Analysis, profile: Profile) -> Any:
    """With no label to go by: the text's only sum of money, or else a value of the right kind."""
    optional = profile.field.dispensable
    free = [
        mention
        for at, mention in analysis.printed.starting(profile.kind).items()
        if at not in analysis.claimed and at not in analysis.doc.set_aside
    ]
    if optional:
        free = [each for each in free if each.money]
    else:
        free = [each for each in free if each.money or is_amount(each)] or free
    if profile.is_total:
        amounts = filter(is_amount, analysis.printed.numbers)
        free = [each for each in amounts if payment_of(analysis.printed.numbers, each)][:1] or free
    readings = (analysis.printed.written(profile, each) for each in free)
    values = [
        each[0]
        for each in readings
        if len(each) == 1 and not violations(profile.field.schema, each[0])
    ]
    if optional:
        return values[0] if profile.settings.cues and len(set(values)) == 1 else None
    return max(values) if values and profile.is_total else next(iter(values), None)


def possible(analysis: Analysis, profile: Profile) -> list[Any] | None:
    """The values that the task file's cues leave open, or None if they rule nothing out."""
    if profile.kind == "choice":
        named = [claim.value.readings[0] for claim in analysis.claims(profile)]
        sure = analysis.claims(profile, Tie.NAMED) or profile.is_literal
        return list(dict.fromkeys(named)) if sure else None
    if profile.kind not in ("number", "date", "currency") or not profile.has_form:
        return None
    claims = analysis.every_claim[profile]
    printed = analysis.printed.starting(profile.kind)
    ties = {at: claims[at].tie if at in claims else Tie.LOOSE for at in printed}
    paid = [
        at
        for at in printed
        if profile.is_total and payment_of(analysis.printed.numbers, printed[at])
    ]
    # A total that stands under its label, and that cash less change bears out, has no rival.
    places = [at for at in paid if ties[at] >= Tie.CUED]
    if not places:
        places = [at for at in printed if ties[at] != Tie.AGAINST or at in paid]
    found = [value for at in places for value in analysis.printed.written(profile, printed[at])]
    return [each for each in dict.fromkeys(found) if not violations(profile.field.schema, each)]


class Mentioned(NamedTuple):
    span: Span
    readings: tuple[Any, ...]  # As JSON. Several if it is ambiguous.
    labelled: bool  # It stands under the field's label, or one like it.


def mentioned(analysis: Analysis, profile: Profile) -> Iterator[Mentioned]:
    """Those under a label come first, the closest tie leading. A place may come twice."""
    doc, printed = analysis.doc, analysis.printed
    claims = analysis.every_claim.get(profile, {}).values()
    for claim in sorted(claims, key=lambda claim: -claim.tie):
        span = doc.quote(*analysis.span(claim.value))
        yield Mentioned(span, claim.value.readings, claim.tie > Tie.AGAINST)
    for naming in analysis.namings(profile).values():
        yield Mentioned(
            doc.quote(*doc.span(naming.tokens)), (profile.choices[naming.choice],), False
        )
    if profile.kind == "identifier":
        for code in _CODE.finditer(doc.text):
            span = doc.quote(*code.span())
            yield Mentioned(span, (span.text,), False)
    for mention in printed.of_kind(profile.kind):
        span = doc.quote(mention.start, mention.end)
        readings = printed.written(profile, mention) if profile.has_form else [span.text]
        yield Mentioned(span, tuple(readings), False)
