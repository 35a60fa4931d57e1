"""A mode is a way of asking for JSON: a few settings that say how it differs from `free`."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Literal

from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from ..plumbing.paths import CONFIGS
from .task import Example, Task


@dataclass(frozen=True)
class Mode:
    name: str
    about: str = ""  # One line for a reader. It changes no answer.
    enforce: Literal["nothing", "json", "schema", "tool"] = "nothing"
    allow_null: bool = True
    show_schema: bool = False
    repair: bool = False
    retries: int = 0
    # Each of these takes the place of the task's own, unless it is None.
    instruction: str | None = None
    examples: list[dict[str, Any]] | None = None  # Each has `text` and `values`.
    schema: dict[str, Any] | None = None
    temperature: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    by_code: bool = False  # Then this is only a name, and the command supplies the code.

    @property
    def settings(self) -> dict[str, Any]:
        """What differs from `free`. For `constrained`, that is {"enforce": "schema"}."""
        return {
            setting.name: getattr(self, setting.name)
            for setting in fields(self)
            if setting.name not in ("name", "about")
            and getattr(self, setting.name) != setting.default
        }

    @staticmethod
    def from_settings(name: str, settings: dict[str, Any]) -> "Mode":
        """The mode that a run's manifest describes."""
        if settings.get("by_code"):
            return Mode(name, by_code=True)
        try:
            return Mode(name, **settings)
        except TypeError as error:
            raise InputError(f"the run's settings for mode {name} are damaged: {error}") from None

    def applied_to(self, task: Task) -> Task:
        """`task` with this mode's instruction, examples, schema and sampling."""
        names = ("instruction", "schema", "temperature", "seed", "max_tokens")
        changes = {name: value for name, value in self.settings.items() if name in names}
        if self.examples is not None:
            changes["examples"] = tuple(Example(**example) for example in self.examples)
            changes["shown"] = None
        return replace(task, **changes)


@cache
def bundled_modes() -> dict[str, Mode]:
    tables = tomllib.loads((CONFIGS / "modes.toml").read_text(encoding="utf-8"))["mode"]
    return {name: Mode(name, **table) for name, table in tables.items()}


def modes_of(task: Task) -> dict[str, Mode]:
    """Every mode that `task` can be run in, in the order in which tables list them."""
    own = {name: Mode(name, **table) for name, table in task.own_modes.items()}
    known = bundled_modes() | own
    return {name: known[name] for name in in_table_order(known)}


def select_modes(task: Task, names: Iterable[str]) -> list[Mode]:
    """The modes of `task` that have these names, each once and in the tables' order."""
    known, wanted = modes_of(task), list(names)
    for name in wanted:
        if name not in known:
            raise InputError(f"no mode `{name}`; {suggestion(name, known)}")
    return [mode for name, mode in known.items() if name in wanted]


def in_table_order(names: Iterable[str]) -> list[str]:
    """The bundled modes in their own order, and then the others as they come."""
    given = list(names)
    bundled = [name for name in bundled_modes() if name in given]
    return bundled + [name for name in given if name not in bundled]
