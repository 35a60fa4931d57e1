"""The values of `format` that are checked."""

import datetime
import re
from typing import NamedTuple


class Format(NamedTuple):
    words: str  # For an instruction or a message.
    shape: str  # A pattern that means the same to Python and to ECMA-262.


_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
# RFC 3339 demands the offset. Few documents print one, and a model should not have to invent it.
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"
_TIME = f"{_CLOCK}:([0-5][0-9]|60)([.][0-9]{{1,9}})?([Zz]|[+-]{_CLOCK})?"
_HEX = "[0-9A-Fa-f]"

FORMATS = {
    "date": Format("date as YYYY-MM-DD", _DATE),
    "time": Format("time as hh:mm:ss", _TIME),
    "date-time": Format("date and time as YYYY-MM-DDThh:mm:ss", f"{_DATE}[Tt]{_TIME}"),
    "uuid": Format("UUID", f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"),
    "email": Format("e-mail address", r"[^\x00-\x20@]+@[^\x00-\x20@.]+([.][^\x00-\x20@.]+)*"),
    "uri": Format("URL", r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20]*"),
}

# The standard defines these too. Any other name, such as `password`, is a mere annotation.
UNCHECKED_FORMATS = re.compile(
    "duration|(idn-)?hostname|idn-email|ipv[46]|iri|[iu]ri-reference|uri-template"
    "|(relative-)?json-pointer|regex"
)


def has_format(text: str, name: str) -> bool:
    if name not in FORMATS:
        return True
    if not re.fullmatch(FORMATS[name].shape, text):
        return False
    if name.startswith("date"):
        try:
            datetime.date.fromisoformat(text[:10])
        except ValueError:
            return False
    return True
