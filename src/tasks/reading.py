"""What every reader here shares: text from a file, strict JSON, and a hint for a mistyped name."""

import difflib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..structure import decode


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, with every kind of line ending as a line feed."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is over the limit of {max_bytes >> 20:,} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b"?").splitlines())
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file again as UTF-8"
            ' (in Excel: File, Save As, "CSV UTF-8")'
        ) from None


def parse_json(text: str, where: str) -> Any:
    try:
        return decode(text)
    except json.JSONDecodeError as error:
        line = f", line {error.lineno}" if "\n" in text else ""
        raise InputError(f"{where}{line}, column {error.colno}: not JSON: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"{where}: not JSON: {error}") from None


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about `name`, which is not among `known`."""
    by_lower = {each.lower(): each for each in known}
    if close := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"did you mean `{by_lower[close[0]]}`?"
    names = list(by_lower.values())
    return f"there are {', '.join(names[:25])}{' and more' if names[25:] else ''}"
