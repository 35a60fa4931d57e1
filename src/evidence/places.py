"""Finds where a text prints an answer's values, and flaws such as a dropped minus there."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sized
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from ..schema.decimals import unquoted
from ..schema.validator import identity
from ..values.folded_text import folded
from ..values.mentions import Mention
from ..values.times import offset_after
from .labels import Analysis, FieldClaim, Tie
from .numbers import in_whole_numbers, is_number, readings_of
from .profiles import Profile, is_currency_code
from .results import Doubt
from .tokens import Cut, Tokens

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d.*)?")
_TIME = re.compile(r"\d\d?:\d\d(?::\d\d.*)?")
_JOINED = re.compile(r"\d[-/.,:^_]\d|[^\W_][-/_^@]\d|\d[-/_@][^\W_]|\w[@_]\w|\w\.[a-z]")
_RAISED = re.compile(r"\d[\^_]\d")  # 19^99 may be 19.99, a power or a footnote.
_MOST_PLACES, _MOST_TRIED = 10_000, 50
_FIRST_UNSPACED = "\u0590"  # From Hebrew on, most scripts join words or their particles.
_WORD = re.compile(rf"[^\W\d_{_FIRST_UNSPACED}-\u1dff\u2000-\U0010ffff]+|[^\W\d_]")


class Place(NamedTuple):
    start: int
    end: int
    flaw: Doubt | None = None
    holds_value: bool = True  # False where it prints something else that the value is made from.

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def _flawed(start: int, end: int, flaw: Doubt | None) -> Place:
    return Place(start, end, flaw, holds_value=flaw is None)


class Places(NamedTuple):
    """Every place of one value."""

    places: list[Place]  # Those with no flaw come first.
    starting: dict[int, Place]  # By first token.
    tokens: frozenset[int]


class LocatedValue:
    """One field's value, with the places where the text prints it."""

    def __init__(self, analysis: Analysis, profile: Profile, value: Any, places: Places) -> None:
        self.analysis, self.profile, self.value = analysis, profile, value
        self.places, self._starting, self.tokens = places
        # What stands under the field's label, if the field is no column of a list.
        self.cued = [] if profile.repeats else analysis.claims(profile, Tie.CUED)

    def is_stated_by(self, claim: FieldClaim) -> bool:
        return not self.tokens.isdisjoint(claim.value.tokens)

    def likeliest(self) -> list[Place]:
        """The places under the field's own label, if there are any, and otherwise all."""
        starting = self._starting
        own = [starting[at] for claim in self.cued for at in claim.value.tokens if at in starting]
        return (own or self.places)[:_MOST_TRIED]

    def numbers(self) -> list[Mention]:
        numbers = self.analysis.printed.starting("number")
        return [numbers[at] for at in islice(self._starting, _MOST_TRIED) if at in numbers]


class Answer:
    """All the values that are being checked, by path. Equal values of a field are one object."""

    def __init__(self, analysis: Analysis, leaves: dict[str, Any]) -> None:
        self.analysis = analysis
        self.located: dict[str, LocatedValue] = {}
        places_of: dict[Any, Places] = {}
        known: dict[Any, LocatedValue] = {}
        for path, value in leaves.items():
            if value is None or isinstance(value, (list, dict)):
                continue
            profile = analysis.profiles.at(path)
            value = unquoted(profile.field, value)
            same = identity(value)
            if (profile, same) not in known:
                # Only a choice's places depend on the field's own labels.
                form = profile if profile.kind == "choice" else analysis.printed.form(profile)
                key = form, same
                if key not in places_of:
                    places_of[key] = locate(analysis, profile, value)
                known[profile, same] = LocatedValue(analysis, profile, value, places_of[key])
            self.located[path] = known[profile, same]

    @cached_property
    def taken(self) -> frozenset[int]:
        """The tokens that some value of the answer accounts for."""
        return frozenset().union(*{located.tokens for located in self.located.values()})

    @cached_property
    def in_prose(self) -> dict[str, tuple[int, int]]:
        """The first sum of money and the first date in running text that nothing accounts for."""
        analysis, found = self.analysis, {}
        doc, printed = analysis.doc, analysis.printed
        money = [number for number in printed.numbers if number.money]
        for kind, mentions in (("number", money), ("date", printed.dates)):
            for mention in reversed(mentions):
                at = doc.tokens(mention.start, mention.end).start
                known = at in self.taken or at in analysis.claimed or at in doc.set_aside
                if not known and not printed.follows_label(at) and doc.is_prose(at):
                    found[kind] = mention.start, mention.end
        return found


def locate(analysis: Analysis, profile: Profile, value: Any) -> Places:
    """For 5 in "5.00, -5.00", a clean place and one with the flaw `dropped_sign`."""
    places = sorted(_places(analysis, profile, value), key=lambda place: place.flaw is not None)
    starting: dict[int, Place] = {}
    tokens: set[int] = set()
    for place in reversed(places):
        run = analysis.doc.tokens(place.start, place.end)
        starting[run.start] = place
        tokens.update(run)
    return Places(places, starting, frozenset(tokens))


def _places(analysis: Analysis, profile: Profile, value: Any) -> Iterable[Place]:
    if profile.kind == "choice":
        return _choice(analysis, profile, value)
    value = unquoted(profile.field, value)
    if is_number(value):
        return _number(analysis, profile, Decimal(str(value)))
    if not isinstance(value, str):
        return []
    if "string" not in profile.field.types and profile.kind == "number":
        return []
    if profile.kind == "currency" and is_currency_code(value.upper()):
        return _currency(analysis, profile, value)
    moments = _moment(analysis, profile, value)
    if moments is not None and profile.kind in ("date", "time"):
        return moments
    return moments or islice(_string(analysis, profile, value), _MOST_PLACES)


def _place(mention: Mention, reason: str) -> Place:
    """A place that prints something else than the value."""
    return _flawed(mention.start, mention.end, Doubt(reason, (mention.start, mention.end)))


def _reading_of(mention: Mention, readings: Sized, reason: str = "ambiguous") -> Place:
    """A place that has the value among its `readings`. It is in doubt if there are others."""
    span = mention.start, mention.end
    return Place(*span, Doubt(reason, span) if len(readings) > 1 else None)


def _choice(analysis: Analysis, profile: Profile, value: Any) -> Iterator[Place]:
    wanted = identity(value)
    claims = analysis.every_claim.get(profile, {}).values()
    claimed = [c for c in claims if c.tie > Tie.LOOSE and identity(c.value.readings[0]) == wanted]
    if claimed:
        spans = (analysis.span(claim.value) for claim in claimed)
        yield from (_flawed(*span, _dropped_ending(analysis.doc, *span)) for span in spans)
        return
    for naming in analysis.namings(profile).values():
        # A "yes" or "no" with no label answers no question that is known.
        if naming.source != "answer" and identity(profile.choices[naming.choice]) == wanted:
            span = analysis.doc.span(naming.tokens)
            if naming.source == "denied":
                yield _flawed(*span, Doubt("withdrawn", span))
            else:
                yield _flawed(*span, _dropped_ending(analysis.doc, *span))


def _number(analysis: Analysis, profile: Profile, value: Decimal) -> Iterator[Place]:
    doc, printed = analysis.doc, analysis.printed
    whole = printed.by_size.get(abs(value), [])
    if profile.field.types == {"integer"}:
        whole = [in_whole_numbers(number) for number in whole]
    for number in whole:
        readings = readings_of(number)
        if _RAISED.search(doc.text, max(0, number.start - 2), number.end + 2):
            yield _place(number, "fragment")
        elif value not in readings:
            yield _place(number, "dropped_sign" if -value in readings else "dropped_scale")
        elif len(number.signs) > 1 and value > 0:
            yield _reading_of(number, number.signs, "dropped_sign")
        elif len(number.scales) > 1 and abs(value) in number.bare:
            yield _reading_of(number, number.scales, "dropped_scale")
        else:
            yield _reading_of(number, number.bare)
    years = list(_year(analysis, profile, value)) if 1000 < value < 3000 else []
    yield from years
    if value == 0:
        yield from (Place(*doc.span(run)) for run in doc.find_listed("nothing"))
    if not whole and not years and abs(value.adjusted()) < 30:
        yield from _digits(analysis, format(abs(value).normalize(), "f"))


def _year(analysis: Analysis, profile: Profile, year: Decimal) -> Iterator[Place]:
    for mention in analysis.printed.dates:
        years = {day.year for day in analysis.printed.days(profile, mention)}
        if year in years:
            yield _reading_of(mention, years)


def _digits(analysis: Analysis, figure: str) -> Iterator[Place]:
    """A figure that is no number of its own: the 11 of 11,113.79, or the 2 of "2x"."""
    doc, digits = analysis.doc, figure.replace(".", "")
    for number in analysis.printed.numbers:
        groups = re.findall(r"\d+", number.text)
        heads = ["".join(groups[:cut]) for cut in range(1, len(groups))]
        tails = ["".join(groups[cut:]) for cut in range(1, len(groups))]
        if groups == [digits] or digits in (part.lstrip("0") for part in heads + tails):
            yield _place(number, "fragment")
            return
    for word, start, end in zip(doc.words, doc.starts, doc.ends, strict=True):
        if word == figure:
            yield _flawed(start, end, _fragment(doc, start, end))


def _currency(analysis: Analysis, profile: Profile, code: str) -> Iterator[Place]:
    for mention in analysis.printed.currencies:
        if code.upper() in mention.readings:
            yield _reading_of(mention, analysis.printed.written(profile, mention))


def _moment(analysis: Analysis, profile: Profile, value: str) -> list[Place] | None:
    """The places of an ISO date or time. None if the value is neither."""
    try:
        if _TIME.fullmatch(value):
            clock = time.fromisoformat((value if value[2] == ":" else f"0{value}").upper())
            return list(_time(analysis, clock))
        if not _DATE.fullmatch(value):
            return None
        moment = datetime.fromisoformat(value.upper())
    except ValueError:
        return None
    days = list(_date(analysis, profile, moment.date()))
    if len(value) == len("2024-12-31"):
        return days
    clocks = list(_time(analysis, moment.timetz()))
    if not clocks or all(clock.flaw for clock in clocks):
        return clocks if days else []
    return days


def _time(analysis: Analysis, clock: time) -> Iterator[Place]:
    page, wanted = analysis.doc.source, clock.replace(tzinfo=None, microsecond=0)
    for mention in analysis.printed.times:
        # A field of hours and minutes leaves the seconds out.
        if not any(wanted in (each, each.replace(second=0)) for each in mention.readings):
            continue
        if clock.utcoffset() in (None, offset_after(page, mention.start, mention.end)):
            yield _reading_of(mention, mention.readings)
        else:
            yield _place(mention, "not_in_text")


def _date(analysis: Analysis, profile: Profile, day: date) -> Iterator[Place]:
    doc, printed = analysis.doc, analysis.printed
    for mention in printed.dates:
        days = printed.days(profile, mention)
        if day in days:
            yield _reading_of(mention, days)
    # A day that is counted from another date is no surer of its century than that one.
    anchors = printed.first_days(profile)
    has_century = len({anchor.year // 100 for anchor in anchors}) < 2
    for mention in printed.partial_dates:
        same_day = any(each.day == day.day for each in mention.readings)
        if same_day and day in printed.days(profile, mention):
            yield _reading_of(mention, mention.readings if has_century else anchors)
    if not has_century:
        return
    for anchor in anchors:
        ahead = (day - anchor).days
        names = {f"in_{ahead}_days"}
        if 0 < ahead < 15:
            names.add(f"weekday_{day.isoweekday()}")
        for run, name in doc.listed.get("days", ()):
            if name in names:
                yield Place(*doc.span(run))


def _string(analysis: Analysis, profile: Profile, value: str) -> Iterator[Place]:
    """Case does not count. Other accents, or words that are split or joined, are a flaw."""
    doc = analysis.doc
    squeezed, offsets = analysis.printed.squeezed
    wanted, has_full_stop = bare(value), value.rstrip().endswith(".")
    at = squeezed.find(wanted) if wanted else -1
    if wanted and at < 0 and doc.has_cells:
        yield from _wrapped_string(analysis, value)
    while at >= 0:
        start, end = offsets[at], offsets[at + len(wanted) - 1] + 1
        flaw = _fragment(doc, start, end) or _dropped_ending(doc, start, end)
        flaw = flaw or _half_of_wrapped_name(doc, start, end)
        flaw = flaw or _half_of_cell(analysis, [(start, end)])
        printed = doc.text[start:end]
        if not flaw and printed != value and _spelling(printed) != _spelling(value):
            flaw = Doubt("not_in_text", (start, end))
        if has_full_stop and doc.text.startswith(".", end):
            end += 1
        yield _flawed(start, end, flaw)
        at = squeezed.find(wanted, at + 1)


def _wrapped_string(analysis: Analysis, value: str) -> Iterator[Place]:
    """Its place is the cell's first line, since a longer span would take in the other cells."""
    for spans in analysis.printed.wrapped.holding(bare(value)):
        printed = " ".join(analysis.doc.text[start:end] for start, end in spans)
        is_respelt = _spelling(printed) != _spelling(value)
        flaw = Doubt("not_in_text", spans[0]) if is_respelt else None
        yield _flawed(*spans[0], flaw or _half_of_cell(analysis, spans))


def bare(value: str) -> str:
    """A string as it is looked for: folded, with no white space and no closing full stop."""
    return "".join(folded(value).split()).removesuffix(".")


def _spelling(text: str) -> list[str]:
    """The words, with their accents. Capitals come first, so that the Turkish ı meets its I."""
    lower = unicodedata.normalize("NFKC", text).upper().lower()
    return _WORD.findall("".join(c for c in lower if unicodedata.category(c) not in ("Mn", "Cf")))


def _fragment(doc: Tokens, start: int, end: int) -> Doubt | None:
    """Whether a span starts or ends inside a word or a code, as 20418 does in HJ-20418."""
    text = doc.text
    # The two and the three characters across each end of the span.
    pairs = (text[max(0, start - 1) : start + 1], text[end - 1 : end + 1])
    threes = (text[max(0, start - 2) : start + 1], text[end - 1 : end + 2])
    joints = [pair for pair in pairs if len(pair) == 2 and pair.isalnum()]
    joints += filter(_JOINED.fullmatch, threes)
    if not any(max(joint) < _FIRST_UNSPACED for joint in joints):
        return None
    first = start - len(re.split(r"\s", text[max(0, start - 40) : start])[-1])
    last = end + len(re.split(r"\s", text[end : end + 40])[0].rstrip(".,;:"))
    return Doubt("fragment", (first, last))


def _half_of_wrapped_name(doc: Tokens, start: int, end: int) -> Doubt | None:
    """Whether an "&" joins a span to the line above or below it."""
    run = doc.tokens(start, end)
    for edge in (run.start, run.stop):
        if doc.cuts[edge] == Cut.LINE and "&" in doc.words[edge - 1 : edge + 1]:
            return Doubt("fragment", doc.span(range(edge - 1, edge + 1)))
    return None


def _half_of_cell(analysis: Analysis, spans: list[tuple[int, int]]) -> Doubt | None:
    """Whether these lines of a table's cell have another one below them."""
    rest = analysis.printed.wrapped.continuation(spans) if analysis.doc.has_cells else None
    return Doubt("fragment", rest) if rest else None


def _dropped_ending(doc: Tokens, start: int, end: int) -> Doubt | None:
    """Whether a span stops short of the sign that ends its word, as "A" does in "A-"."""
    following = doc.tokens(start, end).stop
    if doc.starts[following] == end and doc.is_sign_of_word(following):
        return Doubt("fragment", (start, doc.ends[following]))
    return None
