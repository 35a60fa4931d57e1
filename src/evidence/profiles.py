"""What is known of each field before any text: its kind of value, its labels, its settings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple

from ..schema.fields import ANY_ITEM, Field, FieldIndex, all_fields, fields_of, whole
from ..schema.matching import matches
from ..tasks.task import Task
from ..values.currencies import code_kinds
from .field_settings import FieldSettings, choices_of, read_settings, spelled
from .phrases import Lexicon, Phrase, phrases, words, words_of

# Each has a list in configs/cues of the words that name it: "date", "no.", "amount".
KINDS = ("identifier", "date", "time", "currency", "number", "choice", "text")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CONDITION = re.compile(r"[;:(]|\b(?:null|if|unless|not|never|without|before|except|excluding)\b")


class ChoicePhrase(NamedTuple):
    """One way to write an enum's value."""

    phrase: Phrase
    choice: int  # Its index in `Profile.choices`.
    source: str  # "own", "answer" (yes or no), "synonyms" or "hints"


@dataclass(frozen=True, eq=False)
class Profile:
    field: Field
    settings: FieldSettings
    kind: str
    names: tuple[Phrase, ...] = ()  # Labels that the schema gives it.
    vocabulary: frozenset[str] = frozenset()  # Other words that its label may hold.
    choices: tuple[Any, ...] = ()
    spellings: tuple[ChoicePhrase, ...] = ()
    borrowed: frozenset[str] = frozenset()  # From the names of fields of other kinds.
    is_recent: bool = False  # A date of the dealing at hand, which cannot lie a century back.

    @cached_property
    def path(self) -> str:
        return self.field.path

    @cached_property
    def repeats(self) -> bool:
        return ANY_ITEM in self.field.keys

    @cached_property
    def is_total(self) -> bool:
        return self.kind == "number" and any(name[-1] in words("totals") for name in self.names)

    @cached_property
    def is_amount(self) -> bool:
        return self.kind == "number" and not words("number").isdisjoint(chain(*self.names))

    @cached_property
    def is_party(self) -> bool:
        """Whether it holds the name of a person, a company or a place."""
        return any(words("parties").issuperset(name) for name in self.names)

    @cached_property
    def is_literal(self) -> bool:
        """Whether the field's choices are always spelled out, and never implied."""
        return self.settings.literal or "literal" in self.says

    @cached_property
    def has_form(self) -> bool:
        """Whether the kind is certain. A field that is only named `time` may be "after lunch"."""
        fixed = (
            self.field.schema.keys() & {"format", "pattern"} or self.choices or self.settings.kind
        )
        return bool(fixed) or self.kind == "number" or "normalised" in self.says

    @cached_property
    def form(self) -> str:
        """The same for all fields whose values are printed and written alike."""
        schema = {k: v for k, v in self.field.schema.items() if k not in ("title", "description")}
        return repr((self.kind, schema, self.is_recent, self.has_form, "verbatim" in self.says))

    @cached_property
    def wording(self) -> str:
        """The same for all fields of a kind whose choices are named alike."""
        return repr((self.kind, self.spellings, self.settings.opposites, self.settings.needs_cue))

    @cached_property
    def label_words(self) -> frozenset[str]:
        return self.vocabulary | words("links") | {":", "%"}

    @cached_property
    def label_stems(self) -> tuple[str, ...]:
        return tuple(word[:-1] for word in self.vocabulary if len(word) > 1 and word[-1] == "*")

    @cached_property
    def says(self) -> frozenset[str]:
        """The lists of configs/cues that the description has a phrase from."""
        described = f" {' '.join(words_of(self.field.description or ''))} "
        return frozenset(
            name
            for name in ("literal", "verbatim", "normalised", "dmy", "mdy")
            if any(f" {' '.join(phrase)} " in described for phrase in phrases(name))
        )


class Profiles:
    """A task's profiles, in the schema's order."""

    def __init__(self, task: Task) -> None:
        fields = fields_of(task.schema)
        uses = Counter(_key_words(field)[-1] for field in fields)
        profiles = [_profile(field, task.fields.get(field.path, {}), uses) for field in fields]
        self._by_path = {profile.path: profile for profile in _among_others(profiles)}
        self.has_lists = any(profile.repeats for profile in self)
        self._index = FieldIndex([whole(task.schema), *all_fields(task.schema)])
        self._within: dict[str, list[Profile]] = {}
        for profile in self:
            for depth in range(len(profile.field.keys) + 1):
                self._within.setdefault(".".join(profile.field.keys[:depth]), []).append(profile)
        # For a key that the schema allows and does not name, as in a map.
        unnamed = Field("?", ("?",), frozenset(), True, False, None, None, None, {}, True)
        self._unnamed = Profile(unnamed, FieldSettings(), "text")

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words that a text may hold without saying anything that the task does not know."""
        everyday = words("links", "and", "parties", "dealings", "headings", "totals", *KINDS)
        doubtful = words("negations", "hedges", "corrections")
        return everyday.union({":", "%"}, *(profile.vocabulary for profile in self)) - doubtful

    @cached_property
    def lexicon(self) -> Lexicon:
        """The group "labels" has all labels, and each field and each wording has a group."""
        entries: list[tuple[Any, Phrase, Any]] = []
        for profile in self:
            settings = profile.settings
            for source, listed in (
                ("names", profile.names),
                ("cues", map(words_of, settings.cues)),
                ("against", map(words_of, settings.against)),
            ):
                entries += [("labels", phrase, (profile, source)) for phrase in listed]
            entries += [(profile, words_of(phrase), None) for phrase in settings.contains]
        for wording, spellings in {p.wording: p.spellings for p in self}.items():
            entries += [(wording, each.phrase, each) for each in spellings]
        return Lexicon(entries)

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._by_path.values())

    def at(self, path: str) -> Profile:
        """The profile of a leaf, such as `items.0.price`, or of a field."""
        if path in self._by_path:
            return self._by_path[path]
        field = self._index.at(path)
        return self._by_path.get(field.path if field else path, self._unnamed)

    def within(self, path: str) -> list[Profile]:
        """The profile at a path, or those of all that the object or list there may hold."""
        if path in self._within:
            return self._within[path]
        field = self._index.at(path)
        return self._within.get(field.path if field else path, [self._unnamed])

    def left_out(self, given: Collection[str], *, in_rows: bool) -> list[str]:
        """The paths that no given leaf accounts for. Each says the same as null."""
        leaves = set(given)
        if leaves == self._by_path.keys():
            return []
        filled = dict.fromkeys(outer for path in given for outer in outer_paths(path))
        whole_paths = [p.path for p in self if p.field.keys[0] != ANY_ITEM]
        for row in filled:
            item = self._index.at(row) if in_rows else None
            if item and item.keys[-1:] == (ANY_ITEM,):
                whole_paths += (row + p.path.removeprefix(item.path) for p in self.within(row))
        paths = (path.partition(f".{ANY_ITEM}")[0] for path in whole_paths)
        return [
            path
            for path in dict.fromkeys(paths)
            if path not in filled and leaves.isdisjoint(outer_paths(path))
        ]


def outer_paths(path: str) -> Iterator[str]:
    """`a.b.c` gives `a`, `a.b` and `a.b.c`."""
    return accumulate(path.split("."), "{}.{}".format)


def _profile(field: Field, table: dict[str, Any], uses: Counter[Phrase]) -> Profile:
    """`uses` counts the fields of each name."""
    settings = read_settings(field, table)
    *parents, name = _key_words(field)
    kind = _kind(field, settings, name)
    names = _names(field, name, parents[-1] if parents else (), kind, shared=uses[name] > 1)
    names += [words_of(each) for each in (field.title, settings.role) if each and uses[name] < 2]
    # "null if only the deposit is given" does not make "deposit" a word of this field.
    meaning = _CONDITION.split(field.description or "")[0]
    known = [*names, name, *parents, words_of(meaning), *map(words_of, settings.cues)]
    vocabulary = words(kind).union(*known) - words("negations")
    vocabulary |= words(kind) & {"no"}  # "Invoice no"
    choices = choices_of(field) or ()
    spellings = _spellings(choices, settings) if kind == "choice" else ()
    labels = tuple(dict.fromkeys(filter(None, names)))
    return Profile(field, settings, kind, labels, vocabulary, choices, spellings)


def _among_others(profiles: list[Profile]) -> Iterator[Profile]:
    """What the other fields add to each one's labels."""
    named: dict[str, set[str]] = {kind: set() for kind in KINDS}
    for profile in profiles:
        named[profile.kind].update(_key_words(profile.field)[-1])
    generic = words(*KINDS)
    every = frozenset().union(*named.values())
    borrowed = {kind: every - named[kind] - generic for kind in KINDS}
    columns = Counter((p.field.keys[:-1], p.kind) for p in profiles)
    has_money = any(p.is_total or p.kind == "currency" or p.is_amount for p in profiles)
    for profile in profiles:
        profile = replace(profile, is_recent=_is_recent(profile.field, has_money))
        if profile.repeats and columns[profile.field.keys[:-1], profile.kind] == 1:
            # A row's only number may stand under "Amount".
            yield replace(profile, names=(*profile.names, *phrases(profile.kind)))
        elif generic.issuperset(_key_words(profile.field)[-1]):
            yield profile
        else:
            yield replace(profile, borrowed=borrowed[profile.kind])


def _is_recent(field: Field, has_money: bool) -> bool:
    """`due_date` is, and so is the plain `date` of a sale. Any unknown word may mean a birth."""
    particular = set(_key_words(field)[-1]) - words("date", "time", "links")
    if particular:
        return particular <= words("dealings")
    parents = {word for key in _key_words(field)[:-1] for word in key}
    if field.description or parents:
        return not words("dealings").isdisjoint({*words_of(field.description or ""), *parents})
    return has_money


def _key_words(field: Field) -> list[Phrase]:
    keys = [key for key in field.keys if key != ANY_ITEM and not key.isdecimal()]
    return [words_of(_CAMEL.sub(" ", key)) for key in keys] or [()]


def _names(field: Field, name: Phrase, parent: Phrase, kind: str, shared: bool) -> list[Phrase]:
    """`due_date` is "due date" or "due". `buyer.city` is "buyer city" if a seller has one too."""
    particular = tuple(word for word in name if word not in words(kind))
    if shared and parent and ANY_ITEM not in field.keys:
        return [parent + name, parent + particular]
    if kind == "date" and len(particular) == 1:  # "Issued on", "Delivered on", "Starting on"
        stem = particular[0].rstrip("ey")
        return [name, particular, (f"{stem}ed",), (f"{stem}ing",)]
    return [name, particular or parent]


def _kind(field: Field, settings: FieldSettings, name: Phrase) -> str:
    if settings.kind:
        return "text" if settings.kind == "organisation" else settings.kind
    if choices := choices_of(field):
        # Under the name `currency`, "eur" is a code too, and "other" may stand beside the codes.
        is_named = not words("currency").isdisjoint(name)
        has_code = any(is_currency_code(str(choice).upper()) for choice in choices)
        is_currency = (is_named and has_code) or all(map(is_currency_code, choices))
        return "currency" if is_currency else "choice"
    if field.types and field.types <= {"number", "integer"}:
        return "number"
    form, pattern = field.schema.get("format"), field.schema.get("pattern")
    if form in ("date", "date-time", "time"):
        return "time" if form == "time" else "date"
    if pattern and not matches("a", pattern) and not matches("20", pattern):
        for kind, sample in (("date", "2024-12-31"), ("time", "23:59")):
            if matches(sample, pattern) and not matches("123-45-678", pattern):
                return kind
    for kind in ("identifier", "date", "time", "currency"):
        if not words(kind).isdisjoint(name):
            return kind
    return "identifier" if form or pattern else "text"


def is_currency_code(value: object) -> bool:
    return isinstance(value, str) and value.isupper() and value.lower() in code_kinds()


def _spellings(choices: tuple[Any, ...], settings: FieldSettings) -> tuple[ChoicePhrase, ...]:
    found = []
    for index, choice in enumerate(choices):
        name = spelled(choice)
        if isinstance(choice, bool):
            found += [
                ChoicePhrase(each, index, "answer") for each in phrases("yes" if choice else "no")
            ]
        else:
            found.append(ChoicePhrase(words_of(_CAMEL.sub(" ", name)), index, "own"))
            found.append(ChoicePhrase(words_of(name), index, "own"))
        for source, table in (("synonyms", settings.synonyms), ("hints", settings.hints)):
            found += [ChoicePhrase(words_of(each), index, source) for each in table.get(name, ())]
    return tuple(dict.fromkeys(each for each in found if each.phrase))
