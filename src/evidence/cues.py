"""A task's phrasebook: the general lexicon, each field's own words, and the task file's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from .claims import CUED, LIKELY, POSSIBLE, REMOTE, STRONG, SUPPORTED, Claim
from .labels import Label
from .lexicon import add_markers, add_roles, rank_of, roles_with, word_class, word_groups
from .phrases import Phrasebook, Sense, words_of
from .profiles import Profile, name_words
from .sections import sections_of
from .settings import choices_of, spelled
from .terms import stem, synonyms_of, telling_words

NAMED = 2.5  # an enum value in its own words, with no label
DESCRIBED = LIKELY + 0.25  # a cue that is only a word of the description
_SHORT_DESCRIPTION = 4  # words; one so short may stand in a document as a label
_LONG_WORD = 7  # letters; words that share so many may be forms of one
_OWN_RANK = 0.5  # above a general role, below a specific one


@dataclass(frozen=True)
class Seeker:
    """A field, with what it needs to know of the task's other fields."""

    profile: Profile
    own: str  # the role that its own words give
    shares_role: bool
    alone: bool  # no other field looks for this kind of value
    section: str | None  # the object that sets it apart from a namesake
    vague: frozenset[str]  # the roles whose labels may be this field's too
    taken: frozenset[str | None]  # the roles of the other fields

    def weigh(self, claim: Claim, label: Label) -> None:
        """Score a claim by its label. One with no label keeps the score that it has."""
        if not label.senses:
            return
        if self.profile.settings.against and any(s.role == f"not {self.own}" for s in label.senses):
            claim.rule_out("wrong_role")
            return
        deciding = [sense for sense in label.deciding() if sense.rank >= 0]
        if self.profile.kin and all(sense.role in self.profile.kin for sense in deciding):
            deciding = label.senses  # "Rent: 900 per month" is no less the monthly rent.
        ours = [self._worth(sense) for sense in deciding]
        if any(ours):
            contested = len(ours) > 1 and self._is_contested(deciding, max(ours))
            claim.score = LIKELY if contested else max(ours)
        elif any(sense.weight >= SUPPORTED and self._is_foreign(sense) for sense in deciding):
            claim.rule_out("wrong_role")
        elif self.profile.kind != "number" and any(
            sense.place == "hint" and sense.role not in self.vague for sense in deciding
        ):
            claim.score = min(claim.score, REMOTE)

    def _is_contested(self, senses: list[Sense], worth: float) -> bool:
        """Whether another role has the stronger cue. A unit that is our own word is no rival."""
        places = {sense.place for sense in senses if sense.role == self.own}
        return any(
            sense.weight > worth and not self._worth(sense) and sense.role not in self.vague
            for sense in senses
            if not (sense.role in roles_with("units") and sense.place in places)
        )

    def _is_foreign(self, sense: Sense) -> bool:
        """Whether a role is surely not this field's. With no role of its own, that is less sure."""
        if sense.role in self.vague:
            return False
        if self.profile.role or sense.role.startswith("field "):
            return True
        if self.profile.kind == "identifier":  # a field called just "number"
            return not word_class("bare_names").issuperset(self.profile.name)
        return sense.role not in roles_with("units")

    def _worth(self, sense: Sense) -> float:
        if sense.role == self.own:
            return sense.weight
        if sense.role != self.profile.role:
            return LIKELY if sense.role in self.profile.kin and sense.role not in self.taken else 0
        return min(sense.weight, LIKELY) if self.shares_role else sense.weight


def compile_cues(profiles: list[Profile]) -> tuple[Phrasebook, list[Seeker]]:
    book = Phrasebook()
    add_markers(book, "markers")
    for layer in {profile.layer for profile in profiles if profile.kind != "currency"}:
        add_roles(book, layer)
    for kind in {profile.layer for profile in profiles}:
        add_markers(book, f"{kind}_markers")
    roles = Counter(_part_played(profile) for profile in profiles)
    kinds = Counter(profile.kind for profile in profiles)
    sections = sections_of(profiles, book)
    seekers = [
        Seeker(
            profile,
            own=f"field {profile.field.path}",
            shares_role=bool(profile.role) and roles[_part_played(profile)] > 1,
            alone=kinds[profile.kind] == 1,
            section=sections.get(profile.field.path),
            vague=_vague_roles(profile, profiles),
            taken=frozenset(r for p in profiles for r in (p.role, f"field {p.field.path}")),
        )
        for profile in profiles
    ]
    uses = Counter(word for p in profiles for word in {*p.name, *p.description})
    shared = {word for word, count in uses.items() if count > 1}
    for seeker in seekers:
        _add_field(book, seeker, shared)
        _add_topic(book, seeker, shared)
        _add_choices(book, seeker)
    return book, seekers


def _vague_roles(profile: Profile, profiles: list[Profile]) -> frozenset[str]:
    """ "Date" may label an incident, unless another field wants it. "Total" labels no tax."""
    specific = profile.role and profile.kind != "date" and not profile.loosely_named
    if profile.role in roles_with("vague") or specific:
        return frozenset()
    return roles_with("vague") - {other.role for other in profiles}


def _part_played(profile: Profile) -> tuple[object, ...]:
    return profile.kind, profile.role, profile.repeats, "percent" in profile.remarks


def _add_field(book: Phrasebook, seeker: Seeker, shared: set[str]) -> None:
    profile = seeker.profile
    # An enum's cues compete with no other field's: its values are its own anyway.
    layer = f"cue {seeker.own}" if profile.kind in ("choice", "currency") else profile.layer
    rank = rank_of(profile.role) if profile.role and not seeker.shares_role else _OWN_RANK
    for words, weight in _own_phrases(seeker, shared):
        senses = book.senses(layer, words)
        known = [sense for sense in senses if sense.place != "hint"]
        if weight < STRONG and known and profile.role:
            continue
        following = book.senses("number after", words) if profile.kind == "number" else []
        top = max([rank, *(sense.rank for sense in (*known, *following))])
        if known or not any(sense.role in roles_with("units") for sense in following):
            senses.append(Sense(seeker.own, weight, "before", top))
        following.append(Sense(seeker.own, weight, "after", top))
    for phrase in profile.settings.against:
        for target, place in ((layer, "before"), (f"{layer} after", "after")):
            book.add(target, words_of(phrase), Sense(f"not {seeker.own}", 0, place, -1))


def _own_phrases(seeker: Seeker, shared: set[str]) -> Iterator[tuple[tuple[str, ...], float]]:
    profile = seeker.profile
    yield from ((words_of(phrase), STRONG) for phrase in profile.settings.cues)
    unknown = profile.role is None or seeker.shares_role
    leaf = name_words(profile.field.keys[-1])
    for name in {profile.name, leaf, name_words(profile.field.title or "")} - {()}:
        yield name, STRONG if unknown else CUED
    if not (unknown or profile.familiar) and (counted := _counted(profile)):
        yield counted, DESCRIBED
    if unknown:
        dull = word_class("function", "bare_names", "descriptive") - {*telling_words(profile.name)}
        if 1 < len(profile.description) <= _SHORT_DESCRIPTION:
            yield profile.description, STRONG
        if profile.end:
            # A word that both ends share shows where their range is, but not which is which.
            quantity = [word for word in profile.name if word not in word_class(profile.end)]
            yield from (((word,), LIKELY) for word in quantity if word in shared)
            for word in sorted(word_class(profile.end)):
                yield from (((word, *quantity), STRONG), ((*quantity, word), STRONG))
        # Documents are full of dates, and "check" alone may be the check-out.
        parts = [word for word in profile.name if word not in word_class("bare_names")]
        worth = LIKELY + 0.25 if profile.kind == "date" and len(parts) > 1 else SUPPORTED
        if profile.priced:  # "Rent per month" is not found by "18 months".
            dull |= word_class("units")
        for word in dict.fromkeys((*profile.name, *profile.description)):
            if len(word) > 1 and word not in dull and (word not in shared or (word,) == leaf):
                forms = [word, f"{word[:-1]}*"] if len(word) > 5 else _forms(word)
                sure = (word,) == leaf or (word in profile.name and word not in word_class("units"))
                yield from (((form,), worth if sure else DESCRIBED) for form in forms)
                if word in profile.name:
                    yield from ((halves, worth) for halves in _halves(word))
                    yield from (((alike,), LIKELY) for alike in synonyms_of(word) if alike != word)


def _counted(profile: Profile) -> tuple[str, ...]:
    """The "users" of a field that is described as "Number of users"."""
    lead, noun = profile.description[:2], profile.description[2:3]
    counts = word_class("numbering", "binders").issuperset(lead) and profile.kind == "number"
    return noun if counts and word_class("function").isdisjoint(noun) else ()


def _halves(word: str) -> list[tuple[str, str]]:
    """How "onsite" or "autopay" may be written with a hyphen."""
    return [(head, word[len(head) :]) for head in word_class("prefixes") if word.startswith(head)]


def _forms(word: str) -> set[str]:
    """A word with and without its plural."""
    return {word, word[:-1] if word.endswith("s") and len(word) > 3 else f"{word}s"}


def _paraphrases(word: str) -> set[str]:
    return {other for group in word_groups("paraphrases") if word in group for other in group}


def _add_topic(book: Phrasebook, seeker: Seeker, shared: set[str]) -> None:
    """The words of "True if …, false if …" show that a text may answer, but not how."""
    profile = seeker.profile
    if profile.field.types == {"boolean"} and not profile.field.dispensable:
        dull = word_class("function", "bare_names", "descriptive", "true", "false", "flag_wording")
        for word in {*profile.name, *words_of(profile.field.description or "")} - dull - shared:
            word = word.removesuffix("*")
            for form in {f"{stem(word)}*"} if len(word) > 5 else _forms(word):
                book.add(f"topic {seeker.own}", (form,), Sense(seeker.own))


def _add_choices(book: Phrasebook, seeker: Seeker) -> None:
    if seeker.profile.kind != "choice":
        return
    layer, settings = f"value {seeker.own}", seeker.profile.settings
    values = choices_of(seeker.profile.field) or ()
    openings = Counter(word[:_LONG_WORD] for v in values for word in name_words(spelled(v)))
    spoken = {word for value in values for word in name_words(spelled(value))}
    for value in values:
        name = spelled(value)
        listed = name in settings.synonyms  # The task file has said which forms count.
        if isinstance(value, bool):
            for word in word_class(name):
                book.add(layer, (word,), Sense(value, REMOTE))
        elif words := name_words(name):
            book.add(layer, words, Sense(value, NAMED))
            for variant in (*_halves(words[0]), (f"{words[0]}ly",)) if len(words) == 1 else ():
                if variant[0] not in word_class("false_adverbs"):
                    book.add(layer, variant, Sense(value, NAMED))
            for form in _forms(words[-1]) - {words[-1]}:
                book.add(layer, (*words[:-1], form), Sense(value, LIKELY))
            for word in words:  # "electric" for electricity, "customs" for held_at_customs
                if openings[word[:_LONG_WORD]] == 1 and len(word) >= _LONG_WORD and not listed:
                    book.add(layer, (f"{word[:_LONG_WORD]}*",), Sense(value, POSSIBLE, "hint"))
            for word in () if listed else _paraphrases(name.lower()) - spoken:
                book.add(layer, (word,), Sense(value, POSSIBLE, "hint"))
        for table, weight in ((settings.synonyms, SUPPORTED), (settings.hints, LIKELY)):
            for phrase in table.get(name, ()):
                book.add(layer, words_of(phrase), Sense(value, weight))
