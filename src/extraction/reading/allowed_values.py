"""What may be written for one value, judged a token at a time.

A spelling is the value's JSON text, with no space before it. The model may also copy a number or
a date as the document prints it, and `literals` says what that means.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

_CHARACTERS = rb'(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*'
_STRING = re.compile(b'"' + _CHARACTERS + b'"')
_STRING_SO_FAR = re.compile(b'"' + _CHARACTERS + rb"(?:\\|\\u[0-9a-fA-F]{0,3})?")
_NUMBER = re.compile(rb"-?[0-9]{1,24}(?:\.[0-9]{1,24})?(?:[eE][-+]?[0-9]{1,2})?")
_NUMBER_SO_FAR = re.compile(rb"-|-?[0-9]{1,24}(?:\.[0-9]{0,24})?(?:(?<=[0-9])[eE][-+]?[0-9]{0,2})?")
# A comma before a digit groups the number's digits, and does not end it.
_ENDING = re.compile(rb"[\s}\]]|,(?![0-9])")
_LETTERS_THAT_TELL = 4  # Fewer could be the start of a word that is not on offer.


class ValueStart(NamedTuple):
    """The part of some text that belongs to the value, and whether that is all of the value."""

    spelling: bytes
    done: bool


@dataclass(frozen=True)
class AllowedValues:
    literals: Mapping[bytes, Any] = field(default_factory=dict)
    any_string: bool = False
    any_number: bool = False
    copied_from: bytes | None = None  # If given, any string must be a part of this.
    # Whether the model may mean a value that is not on offer, and begins like one that is.
    among_others: bool = False

    def cut(self, text: bytes) -> ValueStart | None:
        """How `text` reads as the start of such a value. None if it cannot be one."""
        if text.startswith(b'"'):
            return self._string(text)
        if text[:1].isalpha():
            word = next((w for w in (b"null", b"true", b"false") if text.startswith(w)), None)
            return ValueStart(word, True) if word in self.literals and word else self._listed(text)
        return self._number(text)

    def value(self, spelling: bytes) -> Any:
        if spelling in self.literals:
            return self.literals[spelling]
        if spelling.startswith(b'"'):
            text = json.loads(spelling.decode(errors="replace"))
            return text.encode(errors="replace").decode()  # An escape can name half a character.
        return int(spelling) if spelling.lstrip(b"-").isdigit() else float(spelling)

    def _string(self, text: bytes) -> ValueStart | None:
        if whole := _STRING.match(text):
            allowed = whole[0] in self.literals or self._is_free(whole[0][1:-1], whole=True)
            return ValueStart(whole[0], True) if allowed else None
        if _STRING_SO_FAR.fullmatch(text) and self._is_free(text[1:], whole=False):
            return ValueStart(text, False)
        return self._listed(text)

    def _is_free(self, body: bytes, *, whole: bool) -> bool:
        if self.copied_from is None:
            return self.any_string
        return body in self.copied_from and (bool(body.strip()) or not whole)

    def _number(self, text: bytes) -> ValueStart | None:
        if self._starting(text) or (self.any_number and _NUMBER_SO_FAR.fullmatch(text)):
            return ValueStart(text, False)
        for ending in reversed(list(_ENDING.finditer(text))):
            spelling = text[: ending.start()]
            if spelling in self.literals or (self.any_number and _NUMBER.fullmatch(spelling)):
                return ValueStart(spelling, True)
        return None

    def _listed(self, text: bytes) -> ValueStart | None:
        """Once one literal is left, the model need not spell out the rest."""
        if not (left := self._starting(text)):
            return self._inflected(text)
        if len(left) == 1 and len(text) >= _LETTERS_THAT_TELL and not self.among_others:
            return ValueStart(left[0], True)
        return ValueStart(text, False)

    def _inflected(self, text: bytes) -> ValueStart | None:
        """One token can overshoot a listed word by its ending: `"cups` for `"cup"`."""
        for extra in () if self.among_others else (1, 2):
            word = text[:-extra]
            long_enough = len(word) >= _LETTERS_THAT_TELL and text[-extra - 1 :].isalpha()
            if long_enough and self._starting(word) == [word + b'"']:
                return ValueStart(word + b'"', True)
        return None

    def _starting(self, text: bytes) -> list[bytes]:
        """Up to two of the literals that begin with `text`."""
        first = bisect_left(self._ordered, text)
        return [each for each in self._ordered[first : first + 2] if each.startswith(text)]

    @cached_property
    def _ordered(self) -> list[bytes]:
        return sorted(self.literals)


def spelling_of(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
