"""The lesson's scenes: one document, answered in two ways, and recorded token by token."""

import json
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from ..plumbing.paths import DATA, LESSON
from .traces import Trace

TRACES = DATA / "traces"
TRACE_FORMAT = 1


@dataclass(frozen=True)
class Scene:
    name: str
    title: str
    task: str
    model: str
    text: str
    label: str  # As JSON, since TOML has no null.
    modes: list[str]
    at: str  # The text after which the scene starts.
    steps: int
    grammar: str = ""  # For the mode `hand-written`.

    @property
    def expected(self) -> Any:
        return json.loads(self.label)

    def traces(self) -> list[Trace]:
        saved = json.loads((TRACES / f"{self.name}.json").read_bytes())
        return [Trace.from_json(each) for each in saved["traces"]]


@cache
def scenes() -> dict[str, Scene]:
    tables = tomllib.loads((LESSON / "scenes.toml").read_text(encoding="utf-8"))
    return {name: Scene(name, **table) for name, table in tables.items()}


def scene_named(name: str) -> Scene:
    if name not in scenes():
        raise InputError(f"no recording {name[:40]!r}; {suggestion(name, scenes())}")
    return scenes()[name]
