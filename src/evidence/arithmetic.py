"""Sums as evidence: the amount that the other amounts add up to is the total."""

from collections import Counter, defaultdict
from decimal import Decimal

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, RULED_OUT, STRONG, SUPPORTED, Claim
from .labels import Label
from .lexicon import roles_with
from .scan import Scan
from .sentences import BREAKS

Sum = tuple[Claim, Decimal, Label]
MARKED = 1.25  # a sum with a currency and no label
_ROUNDING = Decimal("0.05")
_FEW = 6  # amounts of one part that are tried, which keeps the work linear
_PARTS = ("tendered", "returned", "added", "deducted", "base", "rounding")


def corroborate(scan: Scan, sums: list[Sum], *, required: bool) -> None:
    """Raise the claims that the document's own arithmetic bears out, and lower the rest.

    `required`: the schema says that every document has a total.
    """
    sums = [each for each in sums if each[0].objection not in ("planted", "withdrawn")]
    if sums and all(amount == sums[0][1] for _, amount, _ in sums):
        _favour_the_only(scan, sums, required)
        return
    sums = _outside_breakdown(scan, sums)
    parts = _by_part(sums)
    _drop_change(sums, parts)
    _drop_included_tax(sums)
    paid, built = _paid(parts), _built(parts)
    counts = Counter(abs(amount) for _, amount, _ in sums)
    _drop_running_totals(sums, parts, paid)
    stated = max((claim.score for claim, amount, _ in sums if amount), default=RULED_OUT)
    for claim, amount, label in sums:
        if not amount:
            claim.score = min(claim.score, REMOTE)
        elif claim.score >= POSSIBLE and not claim.hedged:
            claim.score += 1.5 * (amount in paid) + 0.75 * (amount in built)
            claim.score += 0.1 * min(counts[amount] - 1, 3) * (claim.score > LIKELY)
        elif amount in paid and claim.objection:
            _promote_paid(claim, _part(label), stated, amount in built)
    if not any(claim.score >= SUPPORTED for claim, _, _ in sums):
        _favour_what_is_left(sums)
    _doubt_unpaid(sums, parts, paid)


def _doubt_unpaid(
    sums: list[Sum], parts: dict[str | None, list[Decimal]], paid: set[Decimal]
) -> None:
    """A "total" is not final if what was paid differs from it by a printed tax or discount."""
    steps = [step for step in _adjustments(parts) if abs(step) > _ROUNDING] if paid else []
    for claim, amount, _ in sums:
        unpaid = all(abs(amount - each) > _ROUNDING for each in paid)
        if claim.score >= SUPPORTED and unpaid and any(amount + step in paid for step in steps):
            claim.score = LIKELY + 0.25


def _favour_the_only(scan: Scan, sums: list[Sum], required: bool) -> None:
    """The one sum of money in a document is its total, unless a cue says otherwise."""
    claim, amount, label = max(sums, key=lambda each: each[0].score)
    roles = {sense.role for sense in label.deciding()}
    # Smaller figures with two decimals may be times of day or versions.
    priced = required and amount > 24 and amount.as_tuple().exponent == -2
    if claim.score >= (POSSIBLE if priced else MARKED) and not (claim.objection or claim.hedged):
        claim.score = max(claim.score, SUPPORTED)
    elif required and not claim.score and _is_the_price(scan, claim):
        claim.score, claim.objection = SUPPORTED, None
    elif (claim.score == POSSIBLE and not claim.hedged) or (
        not claim.score and roles & roles_with("sole")
    ):
        claim.score = LIKELY


def _is_the_price(scan: Scan, claim: Claim) -> bool:
    """A plain "Our fee is 900." gives the price. Any more words may make it a rate or a part."""
    start, end = claim.first, claim.last + 1
    while start - 1 in scan.currency_words:
        start -= 1
    while end in scan.currency_words:
        end += 1
    lead = scan.ending("own_price").get(scan.lead(start))
    return lead is not None and BREAKS.issuperset(map(scan.word, (lead.first - 1, end)))


def _promote_paid(claim: Claim, part: str | None, stated: float, built: bool) -> None:
    """With no total printed, it is a subtotal or fee paid in full, or a payment that adds up."""
    if (built or part in ("base", "added")) and stated < CUED - 0.5:
        claim.score, claim.objection = CUED + 0.5, None
    elif part == "tendered" and stated < LIKELY:
        claim.score = LIKELY + 0.25


def _part(label: Label) -> str | None:
    roles = {sense.role for sense in label.deciding() if sense.place != "hint"}
    return next((part for part in _PARTS if roles & roles_with(part)), None) if roles else None


def _by_part(sums: list[Sum]) -> dict[str | None, list[Decimal]]:
    parts: dict[str | None, list[Decimal]] = defaultdict(list)
    for _, amount, label in sums:
        amounts = parts[_part(label)]
        if amount and len(amounts) < _FEW and abs(amount) not in amounts:
            amounts.append(abs(amount))
    return parts


def _outside_breakdown(scan: Scan, sums: list[Sum]) -> list[Sum]:
    """A tax summary has a "total" row of its own, which is not the document's."""
    headings = scan.hits.get("breakdown")
    if not headings:
        return sums
    start = headings[0].first
    if not any(c.first < start and (c.score >= SUPPORTED or _part(lb)) for c, _, lb in sums):
        return sums
    for claim, _, _ in sums:
        if claim.first > start and claim.score < STRONG:
            claim.rule_out("wrong_role")
    return [each for each in sums if each[0].first < start or each[0].score or _is_payment(each)]


def _is_payment(each: Sum) -> bool:
    return _part(each[2]) in ("tendered", "returned")


def _paid(parts: dict[str | None, list[Decimal]]) -> set[Decimal]:
    change = parts["returned"] or [Decimal(0)]
    return {given - back for given in parts["tendered"] for back in change}


def _drop_change(sums: list[Sum], parts: dict[str | None, list[Decimal]]) -> None:
    """A "balance" that is the money handed over less the total is the change."""
    change: set[Decimal] = set()
    totals: list[Decimal] = []
    for claim, amount, label in sums:
        if _part(label) == "tendered" and totals:
            change = {amount - total for total in totals[-_FEW:] if amount > total}
        elif claim.score >= SUPPORTED and amount in change and amount not in totals[-_FEW:]:
            claim.rule_out("wrong_role")
            parts["returned"].append(amount)
            return
        elif claim.score >= SUPPORTED:
            totals.append(amount)


def _drop_included_tax(sums: list[Sum]) -> None:
    """ "Total includes VAT 0.51" gives the tax when it is small beside another total."""
    totals = [each for each in sums if each[0].score >= SUPPORTED]
    largest = max((amount for _, amount, _ in totals), default=0)
    for claim, amount, label in totals:
        if 4 * amount < largest and any(s.role in roles_with("added") for s in label.senses):
            claim.rule_out("wrong_role")


def _adjustments(parts: dict[str | None, list[Decimal]]) -> set[Decimal]:
    """What charges, discounts and rounding can come to."""
    charges = {Decimal(0), sum(parts["added"], Decimal(0)), *parts["added"]}
    discounts = {Decimal(0), sum(parts["deducted"], Decimal(0)), *parts["deducted"]}
    rounding = {Decimal(0), *parts["rounding"][:1], *(-amount for amount in parts["rounding"][:1])}
    return {up - down + odd for up in charges for down in discounts for odd in rounding}


def _built(parts: dict[str | None, list[Decimal]]) -> set[Decimal]:
    return {base + step for base in parts["base"] for step in _adjustments(parts) if step}


def _drop_running_totals(
    sums: list[Sum], parts: dict[str | None, list[Decimal]], paid: set[Decimal]
) -> None:
    """A "total" that a later total adjusts or rounds was only a step on the way."""
    totals = [
        (claim, amount)
        for claim, amount, _ in sums
        if amount and claim.score >= (POSSIBLE if amount in paid else SUPPORTED)
    ]
    steps = _adjustments(parts)
    pieces = {amount for _, amount in totals}
    later: list[Decimal] = []
    for claim, amount in reversed(totals):
        rises = [end - amount for end in later]
        adjusted = any(
            rise in steps or abs(rise) <= _ROUNDING or (rise in pieces and rise != amount)
            for rise in rises
        )
        if adjusted and amount != later[0] and amount not in paid:
            claim.score, claim.objection = REMOTE, "wrong_role"
        if amount not in later and len(later) < _FEW:
            later.append(amount)


def _favour_what_is_left(sums: list[Sum]) -> None:
    """With no label to go by: the one sum in no other role, or else the largest of many."""
    left = [(amount, claim) for claim, amount, _ in sums if claim.score >= POSSIBLE]
    bases = [(amount, claim) for claim, amount, label in sums if _part(label) == "base"]
    if len(left) > 1 and bases and bases[-1][0] >= max(amount for amount, _ in left):
        bases[-1][1].score = LIKELY + 0.25  # a better guess than any one item, but a guess
    elif len(left) == 1:
        claim = left[0][1]
        doubted = claim.objection or claim.hedged or claim.score < LIKELY
        claim.score = max(claim.score, LIKELY if doubted else SUPPORTED)
    elif len(left) > 2:
        _, claim = max(left, key=lambda each: each[0])
        claim.score = min(max(claim.score + 0.2, LIKELY), SUPPORTED - 0.1)
