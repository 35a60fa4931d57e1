"""What a locale tag says about numbers, dates and shared currency signs."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..plumbing.errors import InputError
from .languages import world

# Language, script and region as in BCP 47; POSIX's underscore and encoding are accepted too.
_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?(?:\.utf-?8)?")


@dataclass(frozen=True)
class Locale:
    """Each field is None where the tag does not settle it."""

    decimal: str | None = None  # "." or ","
    order: str | None = None  # "dmy", "mdy" or "ymd"
    currency: str | None = None


@lru_cache(maxsize=64)
def check_locale(tag: str | Locale | None) -> Locale:
    """The conventions of `tag`. Raises InputError for a tag that cannot be used."""
    if not isinstance(tag, str):
        return tag or Locale()
    parts = _TAG.fullmatch(tag.strip().lower())
    if not parts:
        raise InputError(f"locale {tag!r} is not a tag such as en-GB, fr or de-CH")
    language = _conventions("languages", parts[1])
    if not language:
        raise InputError(f"locale {tag!r}: the conventions of language {parts[1]!r} are not known")
    if not parts[2]:
        return Locale(language["decimal"] or None, language.get("order"))
    region = _conventions("regions", parts[2].upper())
    if not region:
        raise InputError(
            f"locale {tag!r}: the conventions of region {parts[2].upper()!r} are not known; "
            "name a country that writes numbers and dates the same way, as in en-GB or en-US"
        )
    decimal = region.get("decimal") or language["decimal"] or None
    return Locale(decimal, region.get("order"), region.get("currency"))


def _conventions(kind: str, code: str) -> dict[str, str]:
    return {
        topic: convention
        for topic, table in world("locales")[kind].items()
        for convention, codes in table.items()
        if code in codes.split()
    }
