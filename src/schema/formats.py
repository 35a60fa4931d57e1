"""Checks a string against a schema's `format`, such as `date` or `email`."""

import datetime
import ipaddress
import re
from collections.abc import Callable
from typing import NamedTuple


class Format(NamedTuple):
    words: str  # For an instruction or a message.
    shape: str  # A pattern that means the same to Python and to ECMA-262.
    read: Callable[[str], object] = str  # Raises ValueError where the shape is not enough.


_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
# RFC 3339 demands the offset. Few documents print one, and a model should not have to invent it.
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"
_TIME = f"{_CLOCK}:([0-5][0-9]|60)([.][0-9]{{1,9}})?([Zz]|[+-]{_CLOCK})?"
_HEX = "[0-9A-Fa-f]"
_AMOUNT = "[0-9]+([.,][0-9]+)?"


def _amounts(units: str) -> str:
    """The pattern for one or more of `units`, in their order, each after its amount."""
    forms = [
        _AMOUNT + first + "".join(f"({_AMOUNT}{later})?" for later in units[n + 1 :])
        for n, first in enumerate(units)
    ]
    return f"({'|'.join(forms)})"


# As ISO 8601 and Pydantic have it. RFC 3339 would refuse Pydantic's `P1Y35D`, `PT1.5S` and `-P1D`.
_DURATION = f"-?P({_amounts('YMWD')}(T{_amounts('HMS')})?|T{_amounts('HMS')})"


def _day(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text[:10])


def _host(text: str) -> None:
    name = text.removesuffix(".")
    if len(name) > 253 or any(len(p) > 63 or p != p.strip("-") for p in name.split(".")):
        raise ValueError(text)


FORMATS = {
    "date": Format("date as YYYY-MM-DD", _DATE, _day),
    "time": Format("time as hh:mm:ss", _TIME),
    "date-time": Format("date and time as YYYY-MM-DDThh:mm:ss", f"{_DATE}[Tt]{_TIME}", _day),
    "uuid": Format("UUID", f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"),
    "email": Format("e-mail address", r"[^\x00-\x20@]+@[^\x00-\x20@.]+([.][^\x00-\x20@.]+)*"),
    "uri": Format("URL", r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20]*"),
    "duration": Format("ISO 8601 duration as PnDTnHnMnS", _DURATION),
    "ipv4": Format("IPv4 address", "[0-9]{1,3}([.][0-9]{1,3}){3}", ipaddress.IPv4Address),
    "ipv6": Format("IPv6 address", "[0-9A-Fa-f:.]+", ipaddress.IPv6Address),
    "hostname": Format("host name", "[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*[.]?", _host),
}

# The standard defines these too. Any other name, such as `password`, is a mere annotation.
UNCHECKED_FORMATS = re.compile(
    "idn-hostname|idn-email|iri|[iu]ri-reference|uri-template|(relative-)?json-pointer|regex"
)


def has_format(text: str, name: str) -> bool:
    if name not in FORMATS:
        return True
    if not re.fullmatch(FORMATS[name].shape, text):
        return False
    try:
        FORMATS[name].read(text)
    except ValueError:
        return False
    return True
