"""Telling `buyer.city` from `seller.city`: by which of the two the text spoke of last."""

from bisect import bisect_right
from collections import Counter

from .claims import Claim
from .phrases import Phrasebook, Sense
from .profiles import Profile, name_words
from .scan import Scan


def sections_of(profiles: list[Profile], book: Phrasebook) -> dict[str, str]:
    """The parent of each field that has a namesake in another object. `book` learns the parents."""
    nested = [p.field for p in profiles if len(p.field.keys) > 1 and not p.repeats]
    leaves = Counter(field.keys[-1] for field in nested)
    parents = {field.path: field.keys[-2] for field in nested if leaves[field.keys[-1]] > 1}
    names = {parent: name_words(parent) for parent in parents.values()}
    uses = Counter(word for words in names.values() for word in set(words))
    for parent, words in names.items():
        # "billing" is what sets billing_address apart from shipping_address.
        for word in words:
            if uses[word] == 1:
                book.add("section", (word,), Sense(parent))
    return parents


def keep_to_section(scan: Scan, parent: str, claims: list[Claim]) -> None:
    headings = scan.hits.get("section", [])
    starts = [heading.first for heading in headings]
    for claim in claims:
        above = bisect_right(starts, claim.first) - 1
        if above >= 0 and headings[above].senses[0].role != parent and claim.score:
            claim.rule_out("wrong_role")
