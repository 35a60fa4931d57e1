"""Learns from the examples whether a field's choices go with their own words in the text.

A choice's words are those of its name, and a boolean's are those of the field's name. If the
labels have `on_steam` just when their texts say "Steam", then a value without that word is
invented, and a null beside it is a miss. Each rule applies only if the examples keep it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..schema.fields import ANY_ITEM
from .phrases import words
from .profiles import Profile
from .tokens import Tokens

_STEM = 5  # Letters. They make "simulator" a word of "simulation".
# Taking a value away is not up to the model, so that rule has to hold more often.
_SHARE_TO_RULE_OUT, _SHARE_TO_MISS = 0.95, 0.9
_FEWEST_LABELS = 3


class NamedChoices(NamedTuple):
    """What a text's words say of a field's choices, besides those that are already taken."""

    possible: list[Any] | None = None  # None: a choice needs no word.
    missed: Sequence[Any] = ()
    missed_at: tuple[int, int] | None = None


class ChoiceWords:
    def __init__(self, profile: Profile, examples: Sequence[tuple[Tokens, list[Any]]]) -> None:
        """Each example is a text, and the values that its label has for this field."""
        self._is_list = profile.field.keys[-1:] == (ANY_ITEM,)
        self._stems_of = {
            choice: _own_stems(profile, number) for number, choice in enumerate(profile.choices)
        }
        # "Card" does not tell a credit card from a debit card.
        holders = Counter(stem for own in self._stems_of.values() for stem in own)
        self._telling = {
            choice: frozenset(stem for stem in own if holders[stem] == 1) or own
            for choice, own in self._stems_of.items()
        }
        had_word, named, missed = [], 0, 0
        for doc, values in examples:
            stems = _stems_in(doc)
            for number, value in enumerate(values):
                had_word.append(value in self._possible(stems, values[:number]))
            named += len(self._missed(doc, []))
            missed += len(self._missed(doc, values))
        self._needs_word = _holds(sum(had_word), len(had_word), _SHARE_TO_RULE_OUT)
        in_rows = ANY_ITEM in profile.field.keys[:-1]  # A word may then belong to another row.
        self._needs_value = not in_rows and _holds(named - missed, named, _SHARE_TO_MISS)

    def named(self, doc: Tokens, taken: Sequence[Any]) -> NamedChoices:
        stems = _stems_in(doc)
        possible = self._possible(stems, taken) if self._needs_word else None
        missed = self._missed(doc, taken) if self._needs_value else []
        if not missed:
            return NamedChoices(possible)
        at = min(stems[stem] for stem in self._stems_of[missed[0]])
        return NamedChoices(possible, missed, doc.span(range(at, at + 1)))

    def _possible(self, stems: dict[str, int], taken: Sequence[Any]) -> list[Any]:
        """The choices that have a word in the text, or no words. A list holds each one once."""
        found = (
            choice for choice, own in self._telling.items() if not own or not own.isdisjoint(stems)
        )
        return [choice for choice in found if not (self._is_list and choice in taken)]

    def _missed(self, doc: Tokens, taken: Sequence[Any]) -> list[Any]:
        """The choices that have all their words in the text, unless taken ones account for them.

        "No onion" names no topping, while "not vegan" does answer `is_vegan`.
        """
        if taken and not self._is_list:
            return []
        stems = _stems_in(doc)
        accounted = set().union(*(own for each, own in self._stems_of.items() if each in taken))
        return [
            choice
            for choice, own in self._stems_of.items()
            if own <= stems.keys() and not own <= accounted
            if isinstance(choice, bool) or not any(_is_denied(doc, stems[stem]) for stem in own)
        ]


def _is_denied(doc: Tokens, at: int) -> bool:
    """Before a figure, "no" may be short for "number". Before a choice it is not."""
    return doc.denial(at) is not None or (at > 0 and doc.words[at - 1] in words("negations"))


def _holds(kept: int, cases: int, share: float) -> bool:
    return cases >= _FEWEST_LABELS and kept >= share * cases


def _own_stems(profile: Profile, number: int) -> frozenset[str]:
    if isinstance(profile.choices[number], bool):
        return _stems(profile.names[0] if profile.names else ())
    own = (each for each in profile.spellings if each.choice == number and each.source == "own")
    return _stems(next((each.phrase for each in own), ()))


def _stems(name: Iterable[str]) -> frozenset[str]:
    """Without a word such as the "on" of `on_steam`, unless it is the only one."""
    every = list(name)
    telling = [word for word in every if word not in words("links")]
    return frozenset(word[:_STEM] for word in telling or every)


@lru_cache(maxsize=8)
def _stems_in(doc: Tokens) -> dict[str, int]:
    """Each with its first token. Quoted and planted passages do not count."""
    tokens = (at for at in reversed(range(doc.size)) if at not in doc.set_aside)
    return {doc.words[at][:_STEM]: at for at in tokens}
