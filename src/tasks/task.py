"""A task: what to ask for, how to ask, and what marks each field in a text."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ..plumbing.errors import InputError

TASK_FORMAT = 3  # Of the copy that a run keeps.


@dataclass(frozen=True)
class Example:
    text: str
    values: Any  # An object, or a list where the schema's top level is one.
    whole: str | None = None  # If `text` is abridged, what identifies the whole text.
    picked: bool = False  # A correction that was made in the folder which is being extracted.

    @property
    def answer(self) -> str:
        """The values as the model is shown them."""
        return json.dumps(self.values, ensure_ascii=False)


@dataclass(frozen=True)
class Task:
    name: str
    schema: dict[str, Any]
    instruction: str
    examples: tuple[Example, ...] = ()
    shown: int | None = None  # How many of them the model sees. The evidence studies them all.
    # Shown in mode `grounded` alone, so that a published prompt stays as it is in the others.
    grounded_examples: tuple[Example, ...] = ()
    style: Literal["chat", "completion"] = "chat"
    # A plain completion reads: instruction, then `input_label`, text, `output_label`, answer.
    input_label: str = "Text:"
    output_label: str = "JSON:"
    stop: tuple[str, ...] = ()
    max_tokens: int = 256
    temperature: float = 0
    seed: int = 17
    schema_name: str = "extraction"
    checker: Literal["schema", "r4"] = "schema"
    locale: str | None = None
    unordered: tuple[str, ...] = ()  # Paths of lists whose order does not count in a score.
    # The task file's [fields.PATH] tables, as written. Only the evidence code reads them.
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Defaults for options; they change no answer.
    modes: tuple[str, ...] = ("free", "constrained")
    model: str | None = None
    extract_model: str | None = None  # For `extract` and `verify`, where it is not `model`.
    timeout: float | None = None
    corpus: Path | None = None
    own_modes: dict[str, dict[str, Any]] = field(default_factory=dict)  # As `Mode`'s arguments.

    @property
    def shown_examples(self) -> tuple[Example, ...]:
        return self.examples[: self.shown]

    @cached_property
    def given_examples(self) -> tuple[Example, ...]:
        """Without the folder's own corrections, so that making one outdates no answer."""
        return tuple(each for each in (*self.grounded_examples, *self.examples) if not each.picked)

    @property
    def evidence_inputs(self) -> list[Any]:
        """What a verdict takes from the task, besides its schema."""
        examples = [(each.text, each.values) for each in self.given_examples]
        return [self.fields, self.locale, examples]

    def to_json(self) -> dict[str, Any]:
        """The copy that a run keeps. The corpus is copied beside it, so its path is left out."""
        stored = asdict(self)
        del stored["corpus"]
        return {"format": TASK_FORMAT} | stored

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Task":
        try:
            if data["format"] > TASK_FORMAT:
                raise InputError(f"the run's task has format {data['format']}: upgrade extractlab")
            stored = {key: value for key, value in data.items() if key != "format"}
            for key in ("examples", "grounded_examples"):
                stored[key] = tuple(Example(**example) for example in data.get(key, ()))
            stored["stop"], stored["modes"] = tuple(data["stop"]), tuple(data["modes"])
            stored["unordered"] = tuple(data.get("unordered", ()))
            return Task(**stored)
        except (KeyError, TypeError) as error:
            raise InputError(f"the run's copy of its task is damaged: {error}") from None
