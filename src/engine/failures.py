"""The kinds of failed call, told apart by the status and by the server's own words."""

import json
import re
from collections.abc import Callable
from email.message import Message
from typing import Any

_OVERLOAD_STATUSES = (408, 429, 502, 503, 504, 529)
_BUSY = re.compile(r"overload|too busy|rate.?limit|capacity", re.IGNORECASE)
# Narrow phrases: an error may quote the document, and an invoice speaks of balances too.
_UNPAID = re.compile(
    r"insufficient.(quota|credit|fund|balance)|credit balance|out of credit|billing_"
    r"|spend(ing)? limit|(account|organi[sz]ation|key).{0,20}(suspended|deactivated|revoked)",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"(context|prompt|input|sequence).?(length|window|size|limit)|max.model.len|reduce the length"
    r"|too long|too many.{0,12}tokens|(?<!tokens is )too large"
    r"|(exceed|longer than).{0,40}(context|token)"
    r"|(input|prompt|messages?\b).{0,60}(exceed|must have less|must be <|longer than)",
    re.IGNORECASE,
)


class CallError(Exception):
    """One call failed. `status` is None where no HTTP answer came."""

    def __init__(self, message: str, status: int | None = None):
        super().__init__(message)
        self.status = status


class ContextFull(CallError):
    """The prompt is too long for the server."""


class AccountFault(CallError):
    """The key is wrong or the credit is spent, so every request would fail."""


class Overloaded(CallError):
    """The server turned the request away for now."""

    def __init__(self, message: str, status: int, headers: Message):
        super().__init__(message, status)
        self.headers = headers
        # A bare 503 may come from a server that is down.
        says_so = status == 529 or (status in _OVERLOAD_STATUSES and bool(_BUSY.search(message)))
        self.asks_to_wait = says_so or status == 429 or "Retry-After" in headers


def failure_in(
    answer: Any, status: int, headers: Message, quotable: Callable[[str], str]
) -> CallError | None:
    """The failure that a response reports, if any. `quotable` takes secrets out of a text."""
    error = part(answer, "error") or part(answer, 0, "error") or part(answer, "choices", 0, "error")
    if status == 200 and not error:
        return None
    moved = f" (moved to {headers['Location']})" if "Location" in headers and not answer else ""
    message = f"HTTP {status}: {quotable(_cause(error or answer) + moved)}"
    words = f"{message} {part(error, 'type')}"
    # A gateway that has already sent its 200 can only give the real status in the body.
    code = str(part(error, "code"))
    if status == 200 and re.fullmatch(r"[45]\d\d", code):
        status = int(code)
    if status in (401, 402) or (status < 500 and _UNPAID.search(words)):
        return AccountFault(message, status)
    # A request that is larger than the allowance for a whole minute will never get in.
    never_fits = "request too large" in words.lower()
    # A gateway gives any refusal by its provider as a 502. A wait can be "too long" as well.
    never_fits |= status == 502 and "token" in words and bool(_TOO_LONG.search(words))
    if (status in _OVERLOAD_STATUSES or "Retry-After" in headers) and not never_fits:
        return Overloaded(message, status, headers)
    if status == 413 or _TOO_LONG.search(words):
        return ContextFull(f"the document is too long ({message})", status)
    if status not in (400, 403, 422) and _BUSY.search(words):
        return Overloaded(message, status, headers)
    return CallError(message, status)


def part(value: Any, *keys: str | int) -> Any:
    """`part(body, "choices", 0)` is `body["choices"][0]`, or None if there is no such thing."""
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _cause(error: Any) -> str:
    """The server's message, then its details: a gateway keeps the real cause among those."""
    if not isinstance(error, dict):
        return str(error or "no explanation")
    details = {key: value for key, value in error.items() if value and key != "type"}
    message = details.pop("message", "")
    if isinstance(details.get("code"), int):
        del details["code"]
    listed = json.dumps(details, ensure_ascii=False) if details else ""
    return f"{message} {listed}".strip() or str(error.get("type", "no explanation"))
