"""Which cue words belong to a value: those before it, after it, above it or over its column."""

from dataclasses import dataclass

from .claims import CUED, LIKELY, POSSIBLE, Claim
from .lexicon import roles_with, word_class
from .phrases import Hit, Sense
from .scan import Scan
from .sentences import BREAKS, PAUSES
from .tables import heading_over, paired_heading

_REACH = 18  # words
_NEAR = 4  # content words between a cue and its value, before the cue weakens


@dataclass(slots=True)
class Label:
    senses: list[Sense]
    touching: bool  # names this value alone, so an earlier cue may reach past it
    last: int  # the last word of the value, or of the cue after it

    def deciding(self) -> list[Sense]:
        if len(self.senses) < 2:
            return self.senses
        top = max(sense.rank for sense in self.senses)
        return [sense for sense in self.senses if sense.rank == top]


def label_of(scan: Scan, layer: str, claim: Claim, floor: int, *, shaped: bool = False) -> Label:
    """The label of `claim`, from words at or after `floor`.

    A `shaped` value is plainly a sum of money, so it is no order number or duration.
    """
    if heading := paired_heading(scan, claim.start):
        return Label(_heading_senses(scan, layer, heading), False, claim.last)
    senses = _before(scan, layer, claim.first - 1, floor, shaped)
    after, last = _after(scan, layer, claim.last + 1, shaped), claim.last
    if after and not (senses and senses[0].place == "before" and _has_colon(scan, claim)):
        senses = [sense for sense in senses if sense.place != "hint"] + after.senses
        last = after.last
    if not senses:
        senses = column_senses(scan, layer, claim.start) or _above(
            scan, layer, claim, floor, shaped
        )
    touching = bool(senses) and all(sense.place in ("touching", "after") for sense in senses)
    return Label(senses, touching, last)


def _has_colon(scan: Scan, claim: Claim) -> bool:
    """A value introduced by "Total:" and followed by "Tax" is still the total."""
    return scan.word(claim.first - 1) == ":" and scan.word(claim.last + 2) not in BREAKS


def _before(scan: Scan, layer: str, index: int, floor: int, shaped: bool) -> list[Sense]:
    """The nearest cue, with the cues that form one phrase with it."""
    ending, words, links = scan.ending(layer), scan.words, word_class("links")
    if not ending or index < floor or words[index] in BREAKS:
        return []
    currencies, function = scan.currency_words, word_class("function")
    numbering = word_class("numbering")  # "the invoice, number 12"
    hints: list[Sense] = []
    touching, gap = True, 0
    if layer == "date":  # "by Thursday, 17 April"
        weekday = index - (words[index] == ",")
        index = weekday - 1 if words[weekday] in word_class("weekdays", "short_weekdays") else index
    floor, end = max(floor, index - _REACH), index
    while index >= floor and (word := words[index]) not in BREAKS:
        if (hit := ending.get(index)) and not (layer == "number" and _counts_another(scan, hit)):
            if layer == "number" and (opener := _qualifier(scan, hit, floor)):
                # In "total incl. VAT", the tax is not what the value is.
                role, index = opener
                outer = _before(scan, layer, index, floor, shaped)
                if role:
                    return [*outer, role]
                return _inclusive(outer, hit)
            if senses := _usable(hit, touching, shaped):
                if layer == "date" and gap and (nearer := _nearer(scan, senses, hints, index, end)):
                    return nearer
                if gap > _NEAR:
                    return [
                        sense._replace(weight=max(sense.weight - 1, LIKELY)) for sense in senses
                    ]
                senses = _widen(scan, layer, hit, senses, floor)
                # "Total points" is less surely the total than "total" is.
                doubt = 0.25 if gap and layer == "number" else 0
                return [
                    s._replace(weight=s.weight - doubt) if doubt and s.weight >= CUED else s
                    for s in senses
                ]
            if touching and not hints:
                joins = layer == "number" and hit.first - 1 in scan.number_words and not shaped
                joins = joins and hit.first - 1 not in scan.sum_words  # "£60 for two"
                if joins and (senses := [s for s in hit.senses if s.place == "joining"]):
                    return senses
                hints = [s for s in hit.senses if s.place == "hint" and _admits(s, shaped)]
        apposed = word == "," and layer == "identifier" and words[index + 1] in numbering
        if word not in links and word not in ":|" and index not in currencies and not apposed:
            touching = False
            gap += word not in function and not word.isdigit()
            if word in word_class("conjunctions"):
                if hints:
                    break
                gap += _NEAR + 1
        index -= 1
    return hints


def _counts_another(scan: Scan, hit: Hit) -> bool:
    """In "4 bedrooms, 3 baths" the field's word is spent on the figure before it."""
    own = hit.first - 1 in scan.number_words and all(
        s.role.startswith("field ") for s in hit.senses
    )
    return own and scan.word(hit.last + 1) != ":" and scan.word(hit.first - 2) != ":"


def _nearer(scan: Scan, senses: list[Sense], hints: list[Sense], cue: int, end: int) -> list[Sense]:
    """A date belongs to what lies between it and a far cue: "pay invoice 12 of 3 April"."""
    between = scan.words[cue + 1 : end + 1]
    if hints and hints[0].role != senses[0].role and "move" not in scan.hits:
        if any(word.isdigit() or word in word_class("headings") for word in between):
            return hints
        return [sense._replace(weight=POSSIBLE) for sense in senses]
    stated = ":" in between or not word_class("copulas").isdisjoint(between)
    governed = not word_class("governors").isdisjoint(between[:-2])
    if governed and not stated and senses[0].role in roles_with("payment"):
        return [sense._replace(weight=POSSIBLE) for sense in senses]  # "pay for the work done on"
    return []


def _usable(hit: Hit, touching: bool, shaped: bool) -> list[Sense]:
    return [
        sense
        for sense in hit.senses
        if sense.place == "before"
        or (touching and sense.place == "touching" and _admits(sense, shaped))
    ]


def _admits(sense: Sense, shaped: bool) -> bool:
    return not shaped or sense.role not in roles_with("never_money")


def _inclusive(outer: list[Sense], part: Hit) -> list[Sense]:
    """ "Total incl. VAT" is surer than "total". A bare "incl. VAT" is weak evidence of a tax."""
    senses = [sense for sense in part.senses if sense.place == "before"]
    if not outer:
        return [sense._replace(weight=LIKELY) for sense in senses]
    firmer = [sense._replace(weight=sense.weight + 0.25) for sense in outer]
    return firmer + [sense._replace(rank=-1) for sense in senses]


def _qualifier(scan: Scan, hit: Hit, floor: int) -> tuple[Sense | None, int] | None:
    """For a cue behind "including" or "excluding": the role that gives, and the word before."""
    if roles_with("parts").isdisjoint([sense.role for sense in hit.senses]):
        return None
    for index in range(hit.first - 1, max(floor, hit.first - 5) - 1, -1):
        word = scan.words[index]
        if word in word_class("including") or word[:6] in word_class("including"):
            return None, index - 1
        if word in word_class("excluding"):
            return Sense(min(roles_with("base")), hit.senses[0].weight, "before", 1), index - 1
        if not (word in word_class("binders") or word.isdigit() or word == "%"):
            break
    return (None, hit.first - 1) if scan.word(hit.last + 1) in word_class("included") else None


def _widen(scan: Scan, layer: str, hit: Hit, senses: list[Sense], floor: int) -> list[Sense]:
    """Add the cues that stand just before `hit`, as "tax" does in "tax total"."""
    ending, index = scan.ending(layer), hit.first - 1
    loose = senses[0].place == "before"
    strangers, governed = 0, False
    while index >= floor and (word := scan.words[index]) not in PAUSES:
        if layer == "date" and "(" in scan.gap(index):
            break
        earlier = ending.get(index)
        if earlier and (more := _usable(earlier, False, False) or _modifiers(earlier, hit)):
            if _qualifier(scan, earlier, floor):
                break
            # "The total for the delivery" is a total; "the amount of tax" is a tax.
            senses = more if governed else senses + more
            index, governed = earlier.first - 1, False
            continue
        if not loose or word in word_class("conjunctions"):
            break
        if word in word_class("governors"):
            governed = True
        elif word not in word_class("binders") and not word.isdigit() and word not in "%/":
            strangers += 1
            if strangers > 1 or word in word_class("function"):
                break
        index -= 1
    return senses


def _modifiers(earlier: Hit, hit: Hit) -> list[Sense]:
    """The "previous" of "previous total"."""
    adjacent = earlier.last + 1 == hit.first
    return [sense for sense in earlier.senses if adjacent and sense.role in roles_with("modifier")]


def _after(scan: Scan, layer: str, index: int, shaped: bool) -> Hit | None:
    if (layer_after := f"{layer} after") not in scan.hits:
        return None
    starting = scan.starting(layer_after)
    while index in scan.currency_words:
        index += 1
    if not shaped and scan.gap(index - 1) in (" - ", " – ", " — "):
        return None
    for place in (index, index + 1, index + 2):
        hit = starting.get(place)
        if hit and (senses := [s for s in hit.senses if _admits(s, shaped)]):
            if _is_preposition(scan, hit):
                return None
            return None if _labels_next(scan, layer, hit) else hit._replace(senses=senses)
        if not shaped or scan.word(place) not in word_class("binders"):
            break
    # "Two standard tickets" may count a field's tickets.
    hit, between = starting.get(index + 1), scan.word(index)
    if hit and not shaped and between.isalpha() and between not in word_class("function"):
        own = [s._replace(weight=LIKELY) for s in hit.senses if s.role.startswith("field ")]
        return hit._replace(senses=own) if own and scan.word(hit.last + 1) != ":" else None
    return None


def _is_preposition(scan: Scan, hit: Hit) -> bool:
    """ "Sur" makes a rating of "4 sur 5", and nothing of "470 sur la page"."""
    common = hit.first == hit.last and scan.words[hit.first] in word_class("function")
    return (
        common
        and scan.word(hit.last + 1) in word_class("articles")
        and hit.senses[0].role in roles_with("general")
    )


def _labels_next(scan: Scan, layer: str, hit: Hit) -> bool:
    """Whether a cue between two values belongs to the second, or only starts a longer cue."""
    label = scan.starting(layer).get(hit.first)
    last = max(hit.last, label.last) if label else hit.last
    if scan.word(last + 1) == ":":
        return True
    if "(" in scan.gap(last) and scan.word(last + 1).isdigit():
        return False  # "100 net (123 gross)"
    roles = {sense.role for sense in hit.senses}
    if not label or not any(sense.role in roles for sense in label.senses):
        return False
    value_follows = scan.word(last + 1).isdigit() and last + 1 not in scan.date_words
    return (value_follows or last + 1 in scan.currency_words) and scan.word(last + 2) != "%"


def _above(scan: Scan, layer: str, claim: Claim, floor: int, shaped: bool) -> list[Sense]:
    """The label on the line above a value that stands alone on its own."""
    index, after = claim.first - 1, claim.last + 1
    while index in scan.currency_words or (index == claim.first - 1 and scan.word(index) in ":#"):
        index -= 1
    while after in scan.currency_words:
        after += 1
    if index < 0 or scan.word(index) != "\n":
        return []
    index -= 1
    if scan.word(after) not in BREAKS and scan.word(index) != ":":
        return []
    answered = scan.word(index).isdigit() or scan.gap(index).rstrip() in (" -", " –", " —")
    if answered or scan.word(index) in word_class("ranges"):
        return []
    cue = scan.ending(layer).get(index)
    lone = cue and cue.first == index and scan.words[index] in word_class("function")
    if lone and layer == "organisation" and scan.word(index - 1) not in BREAKS:
        return []  # the "from" that ends a line of prose
    return [s for s in _before(scan, layer, index, floor, shaped) if s.place != "hint"]


def column_senses(scan: Scan, layer: str, position: int) -> list[Sense]:
    """What the heading of a table's column says of the cell at `position`."""
    heading = heading_over(scan, position)
    return _heading_senses(scan, layer, heading) if heading else []


def _heading_senses(scan: Scan, layer: str, heading: tuple[int, int]) -> list[Sense]:
    first, last = scan.word_range(*heading)
    return [sense for sense in _before(scan, layer, last, first, False) if sense.place != "hint"]
