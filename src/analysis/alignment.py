"""Pairing a label's items with an answer's, in lists whose order does not count.

The label is what moves, so every path still names an item of the answer as it was written.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import count
from typing import Any

from ..schema.fields import ANY_ITEM, Field, all_fields, whole
from ..tasks.contract import comparable, unordered_lists
from ..tasks.task import Task
from .assignment import best_pairs

Keys = tuple[str, ...]


class Aligner:
    def __init__(self, task: Task):
        fields: list[Field] = [whole(task.schema), *all_fields(task.schema)]
        paths = unordered_lists(task)
        self._known = {field.keys for field in fields}
        self._unordered = {field.keys for field in fields if field.path in paths}

    def aligned(self, label: Any, answer: Any, keys: Keys = ()) -> Any:
        """`label`, for `leaves`, with each item at the position of its match in `answer`.

        Such a list comes back as a dict by position. It has a gap where the answer has an item
        too many, and the items that the answer lacks come after the answer's last.
        """
        if not self._unordered or not (label and answer) or type(label) is not type(answer):
            return label
        if isinstance(label, dict):
            return {k: self.aligned(v, answer.get(k), (*keys, k)) for k, v in label.items()}
        if not isinstance(label, list):
            return label
        given = dict(enumerate(answer))
        places = self._places(label, answer, keys) if keys in self._unordered else range(len(label))
        placed = dict(zip(places, label, strict=True))
        return {
            at: self.aligned(placed[at], given.get(at), self._item_keys(keys, at))
            for at in sorted(placed)
        }

    def _places(self, label: list[Any], answer: list[Any], keys: Keys) -> list[int]:
        """Where each item of `label` goes: to its equal, else to the item most like it."""
        inner = (*keys, ANY_ITEM)
        free: defaultdict[Hashable, list[int]] = defaultdict(list)
        for at in reversed(range(len(answer))):
            free[self._whole(answer[at], inner)].append(at)
        places = {}
        for n, item in enumerate(label):
            equals = free.get(self._whole(item, inner))
            if equals:
                places[n] = equals.pop()
        wanted = [n for n in range(len(label)) if n not in places]
        offered = sorted(at for positions in free.values() for at in positions)
        pairs = best_pairs(
            [self._traits(label[n], inner) for n in wanted],
            [self._traits(answer[at], inner) for at in offered],
        )
        places |= {wanted[one]: offered[other] for one, other in pairs.items()}
        beyond = count(len(answer))
        return [places[n] if n in places else next(beyond) for n in range(len(label))]

    def _whole(self, value: Any, keys: Keys) -> Hashable:
        """Equal for two items that score as the same. A key left out says the same as null."""
        if isinstance(value, dict):
            stated = ((key, part) for key, part in value.items() if part is not None)
            return dict, frozenset((key, self._whole(part, (*keys, key))) for key, part in stated)
        if not isinstance(value, list):
            return comparable(value)
        items = [self._whole(item, self._item_keys(keys, n)) for n, item in enumerate(value)]
        return list, frozenset(Counter(items).items()) if keys in self._unordered else tuple(items)

    def _traits(self, item: Any, keys: Keys) -> list[Hashable]:
        """One for each leaf, so two items share as many traits as they could have right leaves."""
        seen = Counter(self._leaves(item, keys, ()))
        return [(leaf, repeat) for leaf, times in seen.items() for repeat in range(times)]

    def _leaves(self, value: Any, keys: Keys, place: Keys) -> Iterator[Hashable]:
        if isinstance(value, dict) and value:
            for key, part in value.items():
                yield from self._leaves(part, (*keys, key), (*place, key))
        elif isinstance(value, list) and value:
            for n, item in enumerate(value):
                step = ANY_ITEM if keys in self._unordered else str(n)
                yield from self._leaves(item, self._item_keys(keys, n), (*place, step))
        else:
            yield place, comparable(value)

    def _item_keys(self, keys: Keys, position: int) -> Keys:
        member = (*keys, str(position))
        return member if member in self._known else (*keys, ANY_ITEM)
