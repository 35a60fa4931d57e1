"""Which labelled examples each reading of a document is shown.

Both readings see the shared examples, which the server reads once for the whole run. The first one
also sees those that are most like the document. Neither sees the document's own label.
"""

from collections.abc import Iterable
from dataclasses import replace

from ...schema.fields import whole
from ...tasks.examples import (
    PROMPT_TOKENS,
    abridged,
    as_corrected,
    in_order,
    key_of,
    most_typical,
    text_key,
    tokens_in,
)
from ...tasks.task import Example, Task
from .nearest import TextIndex

# The server reads these anew for each document, so they are most of its time.
_MOST_NEAREST, _NEAREST_TOKENS = 3, 300
_LONGEST_NEAREST = 450  # Tokens. The very nearest may be the sender's last document.
_SHARED_BESIDE_NEAREST = 700  # Tokens. Every one of them slows the reading of what follows.


class Prompts:
    """A prompt is given as a task whose `examples` are those to show, in order."""

    def __init__(self, task: Task, context: int | None = None):
        task = as_corrected(task)
        self._top = whole(task.schema)
        shared = _shared_examples(
            task, min(PROMPT_TOKENS, context // 2) if context else PROMPT_TOKENS
        )
        # Without some in reverse, the second reading's order would be one that was never shown.
        examples = tuple(
            self._laid_out(example, backwards=(len(shared) - number) % 3 == 2)
            for number, example in enumerate(shared)
        )
        # These are not r4's requests, so they may be fitted to the server.
        self.shared = replace(
            task, examples=examples, shown=None, grounded_examples=(), checker="schema"
        )
        self._shared_keys = [key_of(example) for example in shared]
        self._others = [each for each in task.examples if key_of(each) not in self._shared_keys]
        self._index = TextIndex([example.text for example in self._others])

    def shared_for(self, text: str) -> Task:
        """The shared prompt, less any example that is `text` itself."""
        own_key = text_key(text)
        if own_key not in self._shared_keys:
            return self.shared
        keyed = zip(self._shared_keys, self.shared.examples, strict=True)
        return replace(self.shared, examples=tuple(each for key, each in keyed if key != own_key))

    def nearest(self, text: str) -> tuple[Example, ...]:
        """The other examples that are most like `text`. The nearest is last, next to it."""
        own_key = text_key(text)
        found = (self._others[position] for position in self._index.nearest(text))
        usable = [example for example in found if key_of(example) != own_key][:_MOST_NEAREST]
        short = [self._laid_out(abridged(each, _LONGEST_NEAREST)) for each in reversed(usable)]
        fitting = _last_that_fit(short, _NEAREST_TOKENS)
        return tuple(fitting or _last_that_fit(short[-1:], PROMPT_TOKENS))

    def _laid_out(self, example: Example, backwards: bool = False) -> Example:
        """Code writes every key of an answer, so an example has every key too."""
        values = in_order(self._top, example.values, filled=True, backwards=backwards)
        return replace(example, values=values)


def _shared_examples(task: Task, room: int) -> list[Example]:
    """All of the task's examples if they fit in `room` tokens, or else the most typical ones."""
    shown, others = list(task.shown_examples), task.examples[len(task.shown_examples) :]
    left = room - sum(map(tokens_in, shown))
    added = most_typical(task, others, left)
    shared = [*added.values(), *shown]
    if len(added) < len(others):
        return _last_that_fit(shared, min(room, _SHARED_BESIDE_NEAREST)) or shared[-1:]
    left -= sum(map(tokens_in, added.values()))
    return [*_last_that_fit(task.grounded_examples, left), *shared]


def _last_that_fit(examples: Iterable[Example], tokens: int) -> list[Example]:
    kept = list(examples)
    while kept and sum(map(tokens_in, kept)) > tokens:
        del kept[0]
    return kept
