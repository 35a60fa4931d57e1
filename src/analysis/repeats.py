"""A saved answer beside the answer to the same request now: identical, or where the two part."""

from dataclasses import dataclass
from os.path import commonprefix

from ..records import Row, Token
from .scoring import generated_text

_SHOWN = 24  # Characters on either side of where two texts part.


@dataclass(frozen=True)
class Parting:
    place: str  # As in "token 12".
    after: str  # The end of what both had written by then.
    saved: Token
    now: Token


def parting(saved: Row, now: Row) -> Parting | None:
    """None if the answers are identical. Probabilities move with the machine, and do not count."""
    if now.error is not None:
        return Parting("the call", "", Token("an answer", None), Token(now.error, None))
    if (saved.raw or "") != (now.raw or ""):
        return _by_token(saved, now) or _by_character("raw", saved.raw or "", now.raw or "")
    for key in ("finish_reason", "second_raw", "derived"):
        was, has = getattr(saved, key), getattr(now, key)
        if was != has:
            return _by_character(key, str(was), str(has))
    return None


def _by_token(saved: Row, now: Row) -> Parting | None:
    # The tokens may hold more than `raw`, such as a fence. If `raw` was edited, they hold less.
    if not (saved.tokens and now.tokens) or (saved.raw or "") not in generated_text(saved):
        return None
    for index, (was, has) in enumerate(zip(saved.tokens, now.tokens, strict=False)):
        if was.text != has.text:
            shared = "".join(token.text for token in now.tokens[:index])
            return Parting(f"token {index + 1}", shared[-_SHOWN:], was, has)
    return None


def _by_character(key: str, saved: str, now: str) -> Parting:
    at = len(commonprefix([saved, now]))
    was, has = (Token(text[at : at + _SHOWN], None) for text in (saved, now))
    return Parting(f"character {at + 1} of {key}", now[:at][-_SHOWN:], was, has)
