"""`--require constrained.exact>=0.8`: a condition on evaluation.json that can guard a build."""

import operator
import re
from collections.abc import Container, Iterable, Mapping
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
# Paths within a mode's entry. Any other figure is a count, a time or a mean.
_SHARE = re.compile(
    r"parseable|valid|field_accuracy|exact|intervals\..*"
    r"|.*\.(share|wrong_upper_bound|difference|p|p_holm|interval\.[01])"
)
_COUNT_OF_LABELLED = re.compile(r"outcomes\.(correct|silent)|only_form")
_COUNT_OF_ANSWERS = re.compile(r"outcomes\.loud|loud_reasons\..*|errors|truncated|fenced|retried")


@dataclass(frozen=True)
class Requirement:
    text: str
    mode: str
    figure: str  # A dotted path within the mode's entry.
    test: str
    limit: float
    in_percent: bool

    @staticmethod
    def parse(text: str) -> "Requirement":
        found = _FORM.fullmatch(text.strip())
        if not found:
            raise InputError(
                f"--require {text!r} is not MODE.FIGURE, one of {' '.join(_TESTS)}, and a number. "
                "Keep the quotes, or the shell takes the >: --require 'constrained.exact>=0.8'"
            )
        in_percent = bool(found["percent"])
        limit = float(f"{found['limit']}e-2" if in_percent else found["limit"])
        mode = found["mode"].lower()
        return Requirement(text, mode, found["figure"], found["test"], limit, in_percent)

    def measured(self, evaluation: Mapping[str, Any], unavailable: Container[str]) -> float | None:
        """The figure that is named, in the limit's unit. None if this run cannot give it."""
        if self.mode in unavailable:
            return None
        entry = evaluation.get(key_of(self.mode))
        if entry is None:
            raise self._unknown("mode", self.mode, (each["mode"] for each in evaluation.values()))
        path, value = self._find(entry)
        if _SHARE.fullmatch(path):
            lowest = -1 if path.startswith("against.") else 0
            if not lowest <= self.limit <= 1:
                raise self._refusal("a share lies from 0 to 1, as 0.8 or 80%")
            return value
        if self.in_percent:
            whole = self._whole_of(path, entry)
            return value / whole if value is not None and whole else None
        if isinstance(value, int) and not self.limit.is_integer():
            raise self._refusal(f"{path} is a count: give a whole number, or a share with its %")
        return value

    def is_met(self, value: float | None) -> bool:
        return value is not None and _TESTS[self.test](value, self.limit)

    def _find(self, entry: Mapping[str, Any]) -> tuple[str, float | None]:
        figures = {
            path: value
            for path, value in leaves(entry).items()
            if value is None or type(value) in (int, float)
        }
        # A rate with its counts stands for its share.
        for path in (self.figure, f"{self.figure}.share", f"outcomes.{self.figure}"):
            if path in figures:
                return path, figures[path]
        raise self._unknown("figure", self.figure, figures)

    def _whole_of(self, path: str, entry: Mapping[str, Any]) -> int:
        """What a count is a share of."""
        if not 0 <= self.limit <= 1:
            raise self._refusal("a share lies from 0% to 100%")
        if _COUNT_OF_LABELLED.fullmatch(path):
            return int(entry["labelled"])
        if _COUNT_OF_ANSWERS.fullmatch(path):
            return int(entry["n"])
        raise self._refusal(f"{path} is not a share, so it cannot be compared with a percentage")

    def _unknown(self, what: str, name: str, known: Iterable[str]) -> InputError:
        return self._refusal(f"no {what} {name!r} here; {suggestion(name, known)}")

    def _refusal(self, why: str) -> InputError:
        return InputError(f"--require {self.text!r}: {why}")
