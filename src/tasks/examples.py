"""Labelled examples: choosing those that every prompt shows, and keeping a label from its text.

The same few are shown with every document, so the server reads them once for the whole run.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import sqrt
from statistics import median
from typing import Any

from ..schema.decimals import Decimals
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
_MOST_CONSIDERED = 1000
_TOKENS_IN_TURNS = 12
_PIECES = re.compile(
    r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[!-/:-@\[-`{-~]{1,3}|\n| (?=[0-9])|\S"
)  # About one token each, whatever the tokeniser.
_SENTENCES = re.compile(r".*?(?:\n+|[.!?。]\s+|$)", re.DOTALL)


def taught(task: Task, labelled: Iterable[Example], picked: Iterable[Example] = ()) -> Task:
    """`task` with all of these as examples. The most typical ones are shown, after its own.

    `picked` ones are corrections made as a run goes on. They are never among the shown ones and
    they remove no label, so a new one does not change the run's identity. See `as_corrected`.
    """
    own = {key_of(example): example.values for example in task.examples}
    corrected = {text_key(example.text): replace(example, picked=True) for example in picked}
    given = {text_key(example.text): example for example in labelled}
    if not (given or corrected):
        return task
    pool = _in_fixed_order(task, given, without={*own, *corrected})
    room = PROMPT_TOKENS - sum(map(tokens_in, task.shown_examples))
    chosen = most_typical(task, pool, room, fewest=_FEWEST_SHOWN - len(task.examples))
    shown = (*task.shown_examples, *chosen.values())
    others = list(task.examples[len(task.shown_examples) :])
    others += [example for number, example in enumerate(pool) if number not in chosen]
    corrections = _in_fixed_order(task, corrected, without=set())
    others += [each for each in corrections if each.values != own.get(key_of(each))]
    return replace(task, examples=(*shown, *others), shown=len(shown))


def as_corrected(task: Task) -> Task:
    """`task` without the labels that a correction has replaced."""
    corrected = {key_of(example) for example in task.examples if example.picked}
    return _without(task, lambda example: not example.picked and key_of(example) in corrected)


def _in_fixed_order(task: Task, by_key: dict[str, Example], without: set[str]) -> list[Example]:
    """Sorting by digest gives an order that is random, and the same whatever order the file has."""
    top, keys = whole(task.schema), sorted(by_key.keys() - without)
    decimals = Decimals(task.schema)  # The model is to write a number, however the label has it.
    examples = (by_key[key] for key in keys)
    return [
        replace(each, values=in_order(top, decimals.as_numbers(each.values))) for each in examples
    ]


def most_typical(
    task: Task, pool: Sequence[Example], room: int, fewest: int = 0
) -> dict[int, Example]:
    """Examples in which each trait is about as common as in the pool, and rare ones still appear.

    A model copies the proportions that it is shown: with too few nulls, it invents values.
    They take at most `room` tokens, unless the `fewest` take more. Each key is a place in `pool`.
    """
    index = FieldIndex(fields_of(task.schema))
    longest = max(room // _FEWEST_SHOWN, 200)
    candidates = {
        number: abridged(each, longest) for number, each in enumerate(pool[:_MOST_CONSIDERED])
    }
    traits = {number: sorted(set(_traits(index, each))) for number, each in candidates.items()}
    costs = {number: tokens_in(each) for number, each in candidates.items()}
    in_pool, shown = Counter(t for each in traits.values() for t in each), Counter[str]()
    # Being shorter than most is no merit: such a text lacks the wrong values that others offer.
    usual_cost = median(costs.values()) if costs else 0

    def worth(number: int) -> float:
        # Each showing of a trait is worth less than the one before.
        gains = (sqrt(in_pool[t]) * (sqrt(shown[t] + 1) - sqrt(shown[t])) for t in traits[number])
        return sum(gains) / sqrt(max(costs[number], usual_cost))

    chosen: dict[int, Example] = {}
    while len(chosen) < _MOST_SHOWN:
        needed = len(chosen) < fewest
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


def abridged(example: Example, tokens: int) -> Example:
    """A long example without the sentences furthest from its values, the last first."""
    excess = tokens_in(example) - tokens
    if excess <= 0:
        return example
    sentences = [each for each in _SENTENCES.findall(example.text) if each]
    values = {str(v).casefold() for v in leaves(example.values).values() if v not in (None, "")}
    words = {word for value in values for word in re.findall(r"\w{4,}|\d+", value)} | values
    kept = dict(enumerate(sentences))
    for number in reversed(range(1, len(sentences))):
        if excess > 0 and not any(word in sentences[number].casefold() for word in words):
            excess -= len(_PIECES.findall(kept.pop(number)))
    return replace(example, text="".join(kept.values()).rstrip(), whole=key_of(example))


def tokens_in(example: Example) -> int:
    """About how many tokens the example takes in a prompt."""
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
    keys = [key for key in members if filled or key in value]
    if backwards:
        keys.reverse()
    return {key: ordered(key, value.get(key)) for key in (*keys, *value)}


class Variants:
    """A task, and its forms for the documents that are among its own examples."""

    def __init__(self, task: Task):
        self._task = task
        self._without: dict[str, Task] = {}
        # Each form is a prompt to read or examples to study, so a form serves many documents.
        shown, others = task.shown_examples, task.examples[len(task.shown_examples) :]
        for group in (others[0::2], others[1::2], shown[0::2], shown[1::2], task.grounded_examples):
            keys = set(map(key_of, group))
            self._without |= dict.fromkeys(keys, _without_texts(task, keys))

    def for_text(self, text: str) -> Task:
        """The task, with no example that has this text."""
        return self._without.get(text_key(text), self._task) if self._without else self._task


def _without_texts(task: Task, keys: set[str]) -> Task:
    return _without(task, lambda example: key_of(example) in keys)


def _without(task: Task, is_dropped: Callable[[Example], bool]) -> Task:
    def kept(examples: Iterable[Example]) -> tuple[Example, ...]:
        return tuple(example for example in examples if not is_dropped(example))

    return replace(
        task,
        examples=kept(task.examples),
        shown=len(kept(task.shown_examples)),
        grounded_examples=kept(task.grounded_examples),
    )


def key_of(example: Example) -> str:
    """The key of the example's whole text, even if it has been abridged."""
    return example.whole or text_key(example.text)


def text_key(text: str) -> str:
    """The same for two texts that differ only in case or spacing."""
    plain = " ".join(text.casefold().split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:32]
