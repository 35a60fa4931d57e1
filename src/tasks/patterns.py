"""A schema's `pattern`, which is an ECMA-262 regular expression."""

import re


def matches(text: str, pattern: str) -> bool:
    return re.search(pattern, text, re.ASCII) is not None
