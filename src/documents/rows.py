"""A row of a user's file with its place for a message, and the limits that all formats share."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from ..plumbing.errors import InputError
from ..plumbing.parsing import half_character, shown

OWN_KEYS = ("id", "text", "family", "negative")
LABEL_KEYS = ("expected", "values")

MAX_DOCUMENTS = 1_000_000
MAX_CHARACTERS = 1_000_000  # In one document.
MAX_FILE_BYTES = 1 << 30


class SourceRow(NamedTuple):
    where: str  # Such as "bills.csv, line 3".
    row: Any
    error: str | None = None  # Why the file that is this row could not be read.


def check_count(name: str, documents: Iterable[object]) -> None:
    """Count them before the slower work of checking them begins."""
    if next(islice(documents, MAX_DOCUMENTS, None), None) is not None:
        raise too_many(name)


def too_many(name: str) -> InputError:
    return InputError(f"{name} has over {MAX_DOCUMENTS:,} documents: split it")


def check_text(text: object) -> str:
    """`text`, if it can be a document."""
    if not isinstance(text, str):
        raise InputError(f"`text` must be a string, not {shown(text)}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the document is over the limit of {MAX_CHARACTERS:,} characters")
    if problem := half_character(text):
        raise InputError(problem)
    return text
