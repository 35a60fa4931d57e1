"""Labelled examples: which to show the model, which to hold out, and keeping a label from its text.

The same few are shown with every document, so the server reads them once for the whole run.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import sqrt
from typing import Any, NamedTuple

from ..schema.fields import (
    ANY_ITEM,
    Field,
    FieldIndex,
    alternatives,
    children,
    fields_of,
    leaves,
    whole,
)
from .task import Example, Task

PROMPT_TOKENS = 1200  # On a CPU, this many already halves the speed of every later token.
_FEWEST_SHOWN, _MOST_SHOWN = 3, 32
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 20, 120
_MOST_STUDIED = 200  # The evidence learns a task's conventions from these.
_MOST_CONSIDERED = 1000
_TOKENS_IN_TURNS = 12
_PIECES = re.compile(
    r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[!-/:-@\[-`{-~]{1,3}|\n| (?=[0-9])|\S"
)  # About one token each, whatever the tokeniser.
_SENTENCES = re.compile(r".*?(?:\n+|[.!?。]\s+|$)", re.DOTALL)


class Taught(NamedTuple):
    task: Task
    held_out: list[Example]  # Neither shown nor studied, so they can set the threshold.


def taught(task: Task, labelled: Iterable[Example], picked: Iterable[Example] = ()) -> Taught:
    """`task` with the best of these as its examples, after any of its own.

    `picked` ones are no random sample, so none of them is held out to give a bound.
    """
    own = {text_key(example.text) for example in task.examples}
    distinct = {text_key(example.text): example for example in labelled}
    unfair = {text_key(example.text): replace(example, picked=True) for example in picked}
    if not (distinct or unfair):
        return Taught(task, [])
    pool = _shuffled(task, distinct, without={*own, *unfair})
    room = PROMPT_TOKENS - sum(map(_cost, task.examples))
    # Held out before any is chosen, so that they are a fair sample and not the dull remainder.
    count = min(_MOST_HELD_OUT, len(pool) * 3 // 5)
    held_out = pool[:count] if count >= _FEWEST_HELD_OUT else []
    pool = _shuffled(task, unfair, without=own) + pool[len(held_out) :]
    chosen = _chosen(task, pool, room)
    shown = (*task.examples, *chosen.values())
    studied = [each for number, each in enumerate(pool) if number not in chosen][:_MOST_STUDIED]
    return Taught(replace(task, examples=(*shown, *studied), shown=len(shown)), held_out)


def shown_when_grounded(task: Task, context: int | None) -> tuple[Example, ...]:
    """The shown examples, after as many of the last `grounded_examples` as there is room for."""
    room = min(PROMPT_TOKENS, (context or 10**9) // 2) - sum(map(_cost, task.shown_examples))
    spare = list(task.grounded_examples)
    while spare and sum(map(_cost, spare)) > room:
        del spare[0]
    return (*spare, *task.shown_examples)


def _shuffled(task: Task, by_key: dict[str, Example], without: set[str]) -> list[Example]:
    """In an order that is random but fixed, whatever order the file has."""
    top, keys = whole(task.schema), sorted(by_key.keys() - without)[:_MOST_CONSIDERED]
    return [replace(by_key[key], values=in_order(top, by_key[key].values)) for key in keys]


def _chosen(task: Task, pool: Sequence[Example], room: int) -> dict[int, Example]:
    """Examples in which each trait is about as common as in the pool, and rare ones still appear.

    A model copies the proportions that it is shown: with too few nulls, it invents values.
    """
    index = FieldIndex(fields_of(task.schema))
    longest = max(room // _FEWEST_SHOWN, 200)
    candidates = {number: _abridged(each, longest) for number, each in enumerate(pool)}
    traits = {number: sorted(set(_traits(index, each))) for number, each in candidates.items()}
    costs = {number: _cost(each) for number, each in candidates.items()}
    in_pool, shown = Counter(t for each in traits.values() for t in each), Counter[str]()

    def worth(number: int) -> float:
        # Each showing of a trait is worth less than the one before.
        gains = (sqrt(in_pool[t]) * (sqrt(shown[t] + 1) - sqrt(shown[t])) for t in traits[number])
        return sum(gains) / sqrt(costs[number])

    chosen: dict[int, Example] = {}
    while len(chosen) < _MOST_SHOWN:
        needed = len(chosen) + len(task.examples) < _FEWEST_SHOWN
        left = [n for n in candidates if n not in chosen and (costs[n] <= room or needed)]
        if not left:
            break
        best = max(left, key=worth)
        chosen[best], room = candidates[best], room - costs[best]
        shown.update(traits[best])
    # The most typical one goes last, next to the document.
    return dict(reversed(chosen.items()))


def _traits(index: FieldIndex, example: Example) -> Iterator[str]:
    """What an example teaches of each field: that it is absent, a choice, or how a value looks."""
    for path, value in leaves(example.values).items():
        field, told = index.at(path), json.dumps(value)
        if field and field.enum is None and type(value) in (str, int, float):
            outline = re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d+", "0", told))
            told = f"{outline[:8]} {'printed' if str(value) in example.text else 'implied'}"
        yield f"{field.path if field else path}: {told}"


def _abridged(example: Example, tokens: int) -> Example:
    """A long example without the sentences furthest from its values, the last first."""
    excess = _cost(example) - tokens
    if excess <= 0:
        return example
    sentences = [each for each in _SENTENCES.findall(example.text) if each]
    values = {str(v).casefold() for v in leaves(example.values).values() if v not in (None, "")}
    words = {word for value in values for word in re.findall(r"\w{4,}|\d+", value)} | values
    kept = dict(enumerate(sentences))
    for number in reversed(range(1, len(sentences))):
        if excess > 0 and not any(word in sentences[number].casefold() for word in words):
            excess -= len(_PIECES.findall(kept.pop(number)))
    return replace(example, text="".join(kept.values()).rstrip(), whole=text_key(example.text))


def _cost(example: Example) -> int:
    return len(_PIECES.findall(example.text + example.answer)) + _TOKENS_IN_TURNS


def in_order(field: Field, value: Any, *, filled: bool = False, backwards: bool = False) -> Any:
    """`value` with its keys in the schema's order. With `filled`, a key left out is null."""
    members = {member.keys[-1]: member for member in children(field)}
    if len(alternatives(field.schema)) != 1 or not members:
        return value

    def ordered(key: str, part: Any) -> Any:
        member = members.get(key, members.get(ANY_ITEM))
        return in_order(member, part, filled=filled, backwards=backwards) if member else part

    if isinstance(value, list):
        return [ordered(str(number), part) for number, part in enumerate(value)]
    if not isinstance(value, dict):
        return value
    keys = [key for key in members if filled or key in value][:: -1 if backwards else 1]
    return {key: ordered(key, value.get(key)) for key in (*keys, *value)}


class Variants:
    """A task, and its forms for the documents that are among its own examples."""

    def __init__(self, task: Task):
        shown = task.shown_examples
        keys = [example.whole or text_key(example.text) for example in task.examples]
        # Each form is a prompt for the server to read afresh, so there are only three.
        half = {key: number % 2 for number, key in enumerate(keys[: len(shown)])}
        kept = (tuple(e for k, e in enumerate(shown) if half[keys[k]] != n) for n in range(3))
        forms = [replace(task, examples=examples, shown=None) for examples in kept]
        self._task = task
        self._without = {key: forms[half.get(key, 2)] for key in keys}
        for key in (text_key(example.text) for example in task.grounded_examples):
            self._without[key] = replace(self._without.get(key, task), grounded_examples=())

    def for_text(self, text: str) -> Task:
        """The task, with no example that has this text."""
        return self._without.get(text_key(text), self._task) if self._without else self._task


def text_key(text: str) -> str:
    """The same for two texts that differ only in case or spacing."""
    plain = " ".join(text.casefold().split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:32]
