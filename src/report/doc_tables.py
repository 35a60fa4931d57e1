"""Tables in Markdown files that are computed from recordings, between two marker comments."""

import re
from collections.abc import Callable, Sequence

from ..plumbing.errors import InputError

_OPENING = re.compile(r"<!--\s*table:\s*(\S.*?)\s*-->")
_CLOSING = re.compile(r"<!--\s*/table\s*-->")
_ANY_MARKER = re.compile(r"<!--\s*/?\s*table\b", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`[^`]*`")


def refreshed(markdown: str, table: Callable[[Sequence[str]], str]) -> tuple[str, int]:
    """`markdown` with each marked table made anew by `table(words)`, and how many there are.

    A marker that cannot be read is an error, as its table would otherwise never be checked.
    """
    kept: list[str] = []
    opened, found, in_code = 0, 0, False
    for number, line in enumerate(markdown.split("\n"), 1):
        bare = line.strip()
        if bare.startswith("```") and not opened:
            in_code = not in_code
        opening = _OPENING.fullmatch(bare)
        if in_code or not _ANY_MARKER.search(_CODE_SPAN.sub("", bare)):
            if not opened:
                kept.append(line)
        elif opened and _CLOSING.fullmatch(bare):
            kept.append(line)
            opened = 0
        elif not opened and opening:
            try:
                kept += [line, "", table(opening[1].split()), ""]
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            opened, found = number, found + 1
        else:
            wanted = "<!-- /table -->" if opened else "<!-- table: NAME ARGS -->"
            raise InputError(f"line {number}: expected {wanted} alone on its line")
    if opened:
        raise InputError(f"line {opened}: this table has no <!-- /table -->")
    return "\n".join(kept), found
