"""Values that differ from learner to learner, and are the same on every machine."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

_Item = TypeVar("_Item")

CATEGORIES = ("facturation", "technique")
PRIORITIES = ("basse", "haute")

_ENCODER = json.JSONEncoder(ensure_ascii=False)


class Ticket(NamedTuple):
    text: str
    label: dict[str, Any]

    def answer(self, **changes: Any) -> str:
        """The label as a model would write it, with some values changed."""
        return _ENCODER.encode(self.label | changes)

    def values(self) -> dict[str, Any]:
        """What the lesson's $names stand for."""
        label = self.answer()
        words = label[1 : label.rindex(",")]
        return self.label | {"label": label, "words": words, "amount": self.label["montant"]}

    def with_amount_spelled(self, spelling: str) -> str:
        """For what `json.dumps` would never write."""
        return self.answer(montant="?").replace('"?"', spelling)


FIRST_TICKET = Ticket(
    "Dossier fictif 0. Catégorie : facturation. Priorité : basse. Montant : 1.",
    {"categorie": "facturation", "priorite": "basse", "montant": 1},
)


class Dice:
    """Draws from SHA-256, since `random` may draw differently on the instructor's Python."""

    def __init__(self, *seed: object):
        self._seed, self._thrown = json.dumps(seed), 0

    def between(self, low: int, high: int) -> int:
        self._thrown += 1
        digest = hashlib.sha256(f"{self._seed}{self._thrown}".encode()).digest()
        return low + int.from_bytes(digest) % (high - low + 1)

    def pick(self, items: Sequence[_Item]) -> _Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[_Item]) -> list[_Item]:
        return sorted(items, key=lambda _: self.between(0, 1 << 32))

    def ticket(self, **fixed: Any) -> Ticket:
        """A ticket in test-000's wording. A field fixed to None is left out of the text."""
        label = {
            "categorie": self.pick(CATEGORIES),
            "priorite": self.pick(PRIORITIES),
            "montant": self.between(100, 899),
        } | fixed
        names = ("Catégorie", "Priorité", "Montant")
        stated = zip(names, label.values(), strict=True)
        sentences = [f"{name} : {value}." for name, value in stated if value is not None]
        return Ticket(" ".join([f"Dossier fictif {self.between(2, 99)}.", *sentences]), label)


def other(value: str, pair: tuple[str, str]) -> str:
    first, second = pair
    return second if value == first else first
