"""`--require constrained.exact>=0.8`: a condition on evaluation.json that can guard a build."""

import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from ..schema.fields import leaves
from .evaluation import key_of

_TESTS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_FORM = re.compile(
    rf"(?P<mode>[\w-]+)\.(?P<figure>[^<>=]+?)\s*(?P<test>{'|'.join(_TESTS)})\s*"
    r"(?P<limit>-?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*(?P<percent>%?)"
)
_SHARES = {"parseable", "valid", "field_accuracy", "exact", "share", "wrong_upper_bound"}


@dataclass(frozen=True)
class Requirement:
    text: str
    mode: str
    figure: str  # A dotted path within the mode's entry.
    test: str
    limit: float

    @staticmethod
    def parse(text: str) -> "Requirement":
        if not (found := _FORM.fullmatch(text.strip())):
            raise InputError(
                f"--require {text!r} is not MODE.FIGURE, one of {' '.join(_TESTS)}, and a number. "
                "Keep the quotes, or the shell takes the >: --require 'constrained.exact>=0.8'"
            )
        limit = float(f"{found['limit']}e-2" if found["percent"] else found["limit"])
        return Requirement(text, found["mode"].lower(), found["figure"], found["test"], limit)

    def measured(self, evaluation: Mapping[str, Any]) -> float | None:
        """The figure that is named; None if it exists and this run cannot give it."""
        if (entry := evaluation.get(key_of(self.mode))) is None:
            raise self._unknown("mode", self.mode, (entry["mode"] for entry in evaluation.values()))
        figures = {
            path: value
            for path, value in leaves(entry).items()
            if value is None or type(value) in (int, float)
        }
        # A rate with its counts stands for its share.
        path = next((p for p in (self.figure, f"{self.figure}.share") if p in figures), None)
        if path is None:
            raise self._unknown("figure", self.figure, figures)
        if path.rpartition(".")[2] in _SHARES and not 0 <= self.limit <= 1:
            raise InputError(f"--require {self.text!r}: a share lies from 0 to 1, as 0.8 or 80%")
        value: float | None = figures[path]
        return value

    def is_met(self, value: float | None) -> bool:
        return value is not None and _TESTS[self.test](value, self.limit)

    def _unknown(self, what: str, name: str, known: Iterable[str]) -> InputError:
        advice = suggestion(name, known)
        return InputError(f"--require {self.text!r}: no {what} {name!r} here; {advice}")
