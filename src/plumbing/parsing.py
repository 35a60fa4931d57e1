"""Helpers for reading users' files: text, strict JSON, and a hint for a mistyped name."""

import difflib
import json
import unicodedata
from collections.abc import Callable, Container, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from ..structure import decode
from .errors import InputError
from .textfile import TextFile, name_of, opened

MAX_NESTING = 100
# A reader leaves these marks in a text, so that the doubt goes wherever the text goes.
UNREAD_ATTACHMENT = "[Attachment not read]"
CHECK_ORIGINAL = "[Check the original: "  # The reason and a closing bracket follow.
ATTACHMENT_HEADING = "---------- Attachment: "  # The file's name and more dashes follow.

Kind = tuple[Callable[[Any], bool], str]  # A test of a value, and what it asks for in words.


def read_bytes(path: Path, max_bytes: int) -> bytes:
    with opened(path, max_bytes) as file:
        return file.read()


def read_text(path: Path, max_bytes: int, encoding: str | None = None) -> str:
    """With no `encoding`, the file is of a format that is always UTF-8."""
    with opened(path, max_bytes) as file:
        return TextFile(name_of(path), file, encoding).text()


def check_original(reason: str) -> str:
    return f"{CHECK_ORIGINAL}{reason}]"


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, where: str) -> Any:
    """The value that `text` spells in strict JSON, if it can also be stored and sent."""
    try:
        value = decode(text)
    except ValueError as error:
        raise InputError(f"{where}: not JSON: {error}") from None
    if text.count("[") + text.count("{") >= MAX_NESTING and _is_too_deep(value):
        raise InputError(f"{where}: nested over {MAX_NESTING} levels deep")
    has_escapes = "\\ud" in text or "\\uD" in text
    if problem := half_character(json.dumps(value, ensure_ascii=False) if has_escapes else text):
        raise InputError(f"{where}: {problem}")
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        arrays = [each for each in level if type(each) is list]
        objects = [each.values() for each in level if type(each) is dict]
        level = list(chain(*arrays, *objects))
        if not level:
            return False
    return True


def half_character(text: str) -> str | None:
    """The complaint about a lone surrogate in `text`, which could be neither stored nor sent."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return f"{text[error.start]!a} is half of a character: remove it"
    return None


def shown(value: object) -> str:
    """`value` as JSON, short enough for a message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."


def letters(name: str) -> str:
    """What stays of a name however it is typed: `Due Date` and `due_date` give the same."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def closest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The one of `known` that `name` may be a slip for."""
    by_lower = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=likeness)
    return by_lower[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about `name`, which is not among `known`."""
    names = list(dict.fromkeys(known))
    if close := closest(name, names):
        return f"did you mean `{close}`?"
    return f"there are {', '.join(names[:25])}{' and more' if names[25:] else ''}"


def check_keys(
    table: dict[str, Any], kinds: dict[str, Kind], required: list[str], above: Container[str] = ()
) -> None:
    """Hold a TOML table to `kinds`. `above` has the keys that belong at the top of its file."""
    for key, value in table.items():
        if key not in kinds:
            if key in above:
                raise InputError(f"`{key}` belongs at the top of the file, above every [table]")
            raise InputError(f"unknown key `{key}`; {suggestion(key, kinds)}")
        fits, wanted = kinds[key]
        if not fits(value):
            raise InputError(f"`{key}` must be {wanted}, not {shown(value)}")
    for key in required:
        if key not in table:
            raise InputError(f"`{key}` is missing; it must be {kinds[key][1]}")
