"""Grouping a run's work by the prompt that it starts with, so that each is read only once.

Most runs are one pass. A document that is one of the examples needs a prompt without it, and
`grounded` shows its own examples too, with any optional keys filled in.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..engine.server import Server
from ..evidence import Reader, reader_for
from ..extraction.reading.grounded import prompted
from ..tasks.examples import Variants
from ..tasks.task import Task


@dataclass
class Pass:
    prompt: Task
    reader: Reader
    modes: set[str] = field(default_factory=set)
    work: list[tuple[int, Sequence[str]]] = field(default_factory=list)  # Position, and modes.

    @property
    def start(self) -> tuple[object, ...]:
        """Equal for two passes whose prompts begin alike."""
        return _start(self.prompt)


def passes(
    task: Task, work: Iterable[tuple[int, str, Sequence[str]]], server: Server | None = None
) -> list[Pass]:
    """`work` gives each document's position, its text and the modes that it needs."""
    variants = Variants(task)
    by_variant: dict[int, tuple[Pass, Pass]] = {}
    shared = cache(lambda modes: modes)  # One tuple for all the documents that need the same.
    for position, text, modes in work:
        variant = variants.for_text(text)
        if id(variant) not in by_variant:
            plain = Pass(variant, reader_for(variant))
            grounded = Pass(prompted(variant, server), plain.reader)
            by_variant[id(variant)] = (plain, plain if plain.start == grounded.start else grounded)
        plain, grounded = by_variant[id(variant)]
        for each in (plain, grounded)[: 1 if plain is grounded else 2]:
            if own := tuple(m for m in modes if each is (grounded if m == "grounded" else plain)):
                each.modes.update(own)
                each.work.append((position, shared(own)))
    every = {id(each): each for pair in by_variant.values() for each in pair if each.work}
    return sorted(every.values(), key=_turn)


def _turn(asked: Pass) -> tuple[object, ...]:
    return asked.modes == {"grounded"}, -len(asked.prompt.shown_examples), asked.start


def _start(task: Task) -> tuple[object, ...]:
    examples = [(example.text, example.answer) for example in task.shown_examples]
    return (task.instruction, task.style, task.input_label, task.output_label, *examples)
