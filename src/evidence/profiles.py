"""What kind of value each field holds and what role it plays, from its schema and its name."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from ..errors import InputError
from ..tasks.fields import ANY_ITEM, Field, fields_of
from ..tasks.task import Task
from ..tasks.validator import violations
from ..values.languages import world
from .claims import SUPPORTED
from .lexicon import add_markers, add_roles, role_names, roles_with, word_class
from .phrases import Hit, Phrasebook, words_of
from .settings import Settings, choices_of, read_settings, spelled, suggestion
from .terms import Terms, terms_of

ROLE_LAYERS = ("number", "date", "identifier", "organisation", "text")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Profile:
    field: Field
    settings: Settings
    kind: str
    role: str | None  # one of the general lexicon's
    name: tuple[str, ...]
    description: tuple[str, ...]  # its words up to the first condition or exception
    remarks: frozenset[str]  # what the description says of the value: as_printed, day_first, …

    @property
    def layer(self) -> str:
        return self.kind if self.kind in ROLE_LAYERS else "text"

    @property
    def worded(self) -> bool:
        """Whether the field is a name or other free text."""
        return self.kind in ("text", "organisation")

    @property
    def repeats(self) -> bool:
        return ANY_ITEM in self.field.keys

    @cached_property
    def end(self) -> str | None:
        """Which end of a range the field is, if its name says so: lower or upper."""
        ends = ("lower", "upper") if self.kind == "number" and not self.role else ()
        return next((end for end in ends if not word_class(end).isdisjoint(self.name)), None)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words that the schema uses of the field and of the objects around it."""
        keys = (*self.field.keys, self.field.title or "")
        return frozenset((*(word for key in keys for word in name_words(key)), *self.description))

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.name, self.vocabulary)

    @cached_property
    def familiar(self) -> bool:
        """Whether the lexicon or the task file says enough to tell this field from its rivals."""
        return self.role in roles_with("well_known") or bool(self.settings.cues)

    @cached_property
    def priced(self) -> bool:
        """Whether the field is a sum of money."""
        named = self.role is None and not word_class("priced").isdisjoint(self.name)
        return (named or self.role in roles_with("money")) and "percent" not in self.remarks

    @cached_property
    def loosely_named(self) -> bool:
        """Whether the name has a general word, as `amount_paid` does."""
        hits = (hit for word in self.name for hit in _naming(self.layer, (word,)))
        return any(sense.role in roles_with("general") for hit in hits for sense in hit.senses)

    @cached_property
    def kin(self) -> frozenset[str]:
        """The roles that a field with none of its own has words of: `late_fee` is kin to a fee."""
        if self.role or self.kind not in ROLE_LAYERS:
            return frozenset()
        hits = (*_naming(self.kind, self.name), *_naming(self.kind, self.description))
        return frozenset(sense.role for hit in hits for sense in hit.senses) - roles_with("general")

    @cached_property
    def opposites(self) -> dict[str, object]:
        """For a value's spelling, the value that denying it implies. `unpaid` denies `paid`."""
        values = {spelled(value): value for value in choices_of(self.field) or ()}
        table = {"true": "false"} if "boolean" in self.field.types else {}
        leads = [p + joint for p in sorted(word_class("denying_prefixes")) for joint in ("", "_")]
        table |= {name: lead + name for name in values for lead in leads if lead + name in values}
        table |= {key: spelled(value) for key, value in self.settings.opposites.items()}
        return {name: values[other] for name, other in table.items() if other in values}

    def fits(self, value: object) -> bool:
        if self.field.enum is not None and isinstance(value, str):
            return value in self.field.enum
        return not violations(self.field.schema, value)


def profiles_of(task: Task) -> list[Profile]:
    fields = fields_of(task.schema)
    paths = [field.path for field in fields]
    for path in task.fields:
        if path not in paths:
            raise InputError(f"[fields.{path}]: no such field; {suggestion(path, paths)}")
    return [_profile(f, read_settings(f, task.fields.get(f.path, {}))) for f in fields]


def name_words(key: str) -> tuple[str, ...]:
    return words_of(_CAMEL_HUMP.sub(" ", key).replace("*", ""))


@cache
def _book() -> Phrasebook:
    book = Phrasebook()
    add_markers(book, "schema")
    for layer in ROLE_LAYERS:
        add_roles(book, layer, naming=True)
    return book


def _profile(field: Field, settings: Settings) -> Profile:
    keys = [key for key in field.keys if key != ANY_ITEM] or [""]
    name = name_words(keys[-1])
    if len(keys) > 1 and ANY_ITEM not in field.keys and set(name) <= word_class("bare_names"):
        name = name_words(keys[-2]) + name
    described = (field.description or "").replace("*", "")
    remarks = _book().find(words_of(described))
    description = words_of(re.split(r"[;(]|\.\s", described)[0])
    description = description[: min((hit.first for hit in remarks["caveat"]), default=None)]
    names = (name, name_words(field.title or ""))
    kind = settings.kind or _kind(field, name, description, settings)
    role = _chosen_role(field, kind, settings)
    if role is None and kind in ROLE_LAYERS:
        role = _role(kind, names, description)
    said = {layer for layer, hits in remarks.items() if hits}
    named = _book().find(name)
    if named["percent"] or (named["rate_name"] and role in roles_with("parts")):
        said.add("percent")
    return Profile(field, settings, kind, role, name, description, frozenset(said))


def _kind(
    field: Field, name: tuple[str, ...], description: tuple[str, ...], settings: Settings
) -> str:
    numeric = bool(field.types & {"integer", "number"})
    if choices := choices_of(field):
        if numeric and "string" not in field.types and not settings.synonyms:
            return "number"
        codes = " ".join(world("currencies")["codes"].values()).upper().split()
        return (
            "currency" if all(c in codes for c in choices) and not settings.synonyms else "choice"
        )
    if numeric and len(field.types) < 5:
        return "number"
    pattern = field.schema.get("pattern")
    if field.schema.get("format") == "date" or (pattern and _is_date_pattern(pattern)):
        return "date"
    named = _book().find(name)
    for kind in ("currency", "time", "date", "identifier"):
        if named[f"{kind}_name"]:
            return kind
    if pattern or field.schema.get("format") in ("email", "uuid", "uri"):
        return "identifier"
    described = _book().find(description[:5])
    if (
        _role("text", (), description[:5]) in roles_with("personal")
        and not described["organisation_name"]
    ):
        return "text"
    for kind in ("organisation", "number"):
        if (role := _role(kind, (name,), ())) and (kind != "number" or role in roles_with("money")):
            return kind
    about_company = not named["text"] and _book().find(name + description[:5])["organisation_name"]
    return "organisation" if about_company else "text"


def _is_date_pattern(pattern: str) -> bool:
    def admits(value: str) -> bool:
        return not violations({"pattern": pattern}, value)

    return admits("2024-12-28") and not admits("202412-28") and not admits("2024-12")


def _chosen_role(field: Field, kind: str, settings: Settings) -> str | None:
    if settings.role is not None and settings.role not in (known := role_names(kind)):
        hint = (
            f"no such role; {suggestion(settings.role, known)}"
            if known
            else f"a {kind} takes no role"
        )
        raise InputError(f"[fields.{field.path}] role: {hint}")
    return settings.role


def _role(
    layer: str, names: tuple[tuple[str, ...], ...], description: tuple[str, ...]
) -> str | None:
    """The role that the name spells out in full, or else the first that the description gives."""
    vague = None
    if layer == "text" and names and set(names[0]) <= word_class("name_words") and not description:
        return min(roles_with("personal"))
    for name in names:
        hits = _naming(layer, name)
        covered = {index for hit in hits for index in range(hit.first, hit.last + 1)}
        rest = {word for index, word in enumerate(name) if index not in covered}
        if hits and rest <= word_class("bare_names", "function", "harmless"):
            if layer == "date" and len(hits) > 1 and all(map(_is_weak, hits)):
                return None  # "transfer_date" need not be a deadline.
            if (role := _strongest(hits)) not in roles_with("general") or layer != "date":
                return role
            vague = role  # A field called "date" may still be described as a due date.
        elif hits:
            return None  # "total_weight" is not the total.
    hits = _naming(layer, description)
    if hits and hits[0].first <= 5 and (layer != "number" or _is_plain(description, hits)):
        near = [hit for hit in hits if hit.first <= hits[0].last + 5]
        # "Company delivering it" does not make `carrier` the issuer, nor is every date the issue's.
        telling = names and any(len(w) > 3 and w not in word_class("bare_names") for w in names[0])
        loose = all(map(_is_weak, near)) or (layer == "organisation" and len(near) == 1)
        return None if telling and loose and not vague else _strongest(near)
    return vague


def _is_weak(hit: Hit) -> bool:
    return all(0 < sense.weight <= SUPPORTED for sense in hit.senses)


def _is_plain(description: tuple[str, ...], hits: list[Hit]) -> bool:
    """In "Total distance walked" an unknown noun follows, so the total is not one of money."""
    following = description[hits[0].last + 1 :][:1]
    known = word_class("bare_names", "function")
    return set(following) <= known or any(hit.first == hits[0].last + 1 for hit in hits)


def _naming(layer: str, words: tuple[str, ...]) -> list[Hit]:
    """The cues among `words`, up to any "including", after which they name mere parts."""
    stop = next((i for i, word in enumerate(words) if i and word in word_class("including")), None)
    hits = _book().find(words[:stop])[layer]
    unnamed = roles_with("units") | roles_with("incidental")
    kept = (hit._replace(senses=[s for s in hit.senses if s.role not in unnamed]) for hit in hits)
    return [hit for hit in kept if hit.senses]


def _strongest(hits: list[Hit]) -> str:
    senses = [sense for hit in hits for sense in hit.senses]
    return str(max(senses, key=lambda sense: (sense.rank, sense.place == "name")).role)
