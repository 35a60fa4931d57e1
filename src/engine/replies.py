"""Taking the generated text out of a server's envelope, untouched."""

import math
from dataclasses import dataclass
from typing import Any

from ..records import Token
from .http import Body, CallError

CHAT = "/v1/chat/completions"
COMPLETIONS = "/v1/completions"
NATIVE = "/completion"  # llama.cpp's own, which takes a grammar and token ids.

_FINISH = {"eos": "stop", "word": "stop", "limit": "length"}


@dataclass(frozen=True)
class Reply:
    raw: str
    finish_reason: str | None
    tokens: tuple[Token, ...] | None
    prompt_tokens: int | None
    completion_tokens: int | None
    derived: Any = None  # What `raw` means, where the server needed the schema in another form.


class OnlyThought(CallError):
    def __init__(self) -> None:
        super().__init__("the model spent its tokens on thinking and gave no answer", 200)


def open_envelope(path: str, envelope: Body) -> Reply:
    """The reply in `envelope`, as the endpoint `path` wraps it."""
    try:
        if path == NATIVE:
            raw, finish = envelope["content"], _FINISH.get(envelope.get("stop_type", ""))
            entries = envelope.get("completion_probabilities")
            counts = envelope.get("tokens_evaluated"), envelope.get("tokens_predicted")
        else:
            choice, usage = envelope["choices"][0], envelope.get("usage") or {}
            raw = _content(envelope) if path == CHAT else choice["text"]
            finish = choice.get("finish_reason")
            entries = (choice.get("logprobs") or {}).get("content")
            counts = usage.get("prompt_tokens"), usage.get("completion_tokens")
        tokens = tuple(map(_token, entries)) if entries else None
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise CallError(f"broken envelope: {type(error).__name__} {error}", 200) from None
    if not isinstance(raw, str):
        raise CallError(f"the content is {'null' if raw is None else 'not text'}", 200)
    read, written = (n if isinstance(n, int) else None for n in counts)
    finish = finish if isinstance(finish, str) else None
    return Reply(raw, finish, tokens, read, written)


def has_thought(envelope: Body) -> bool:
    """Whether a chat answer shows that the model thought first."""
    message = _part(envelope, "choices", 0, "message")
    return bool(
        any(_part(message, key) for key in ("reasoning_content", "reasoning", "thinking"))
        or _part(envelope, "usage", "completion_tokens_details", "reasoning_tokens")
        or str(_part(message, "content")).lstrip().startswith("<think>")
    )


def prompt_tokens(envelope: Body) -> int:
    count = _part(envelope, "usage", "prompt_tokens")
    return count if isinstance(count, int) else 0


def _content(envelope: Body) -> object:
    message = envelope["choices"][0]["message"]
    if not message.get("content"):
        if refusal := message.get("refusal"):
            raise CallError(f"the model refused: {' '.join(str(refusal).split())[:500]}", 200)
        if has_thought(envelope):
            raise OnlyThought
    return message["content"]


def _part(value: Any, *keys: str | int) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _token(entry: Body) -> Token:
    if not entry.get("top_logprobs"):
        # With no alternative the figure cannot be trusted: speculative decoding reports 0.0.
        return Token(_text(entry), None)
    top = entry["top_logprobs"][0]
    name = "id" if "id" in entry else "token"
    if entry[name] == top[name]:
        return Token(_text(entry), _logprob(entry))
    return Token(_text(entry), _logprob(entry), _text(top), _logprob(top))


def _text(entry: Body) -> str:
    if isinstance(entry.get("bytes"), list):
        return bytes(entry["bytes"]).decode(errors="replace")
    return str(entry["token"])


def _logprob(entry: Body) -> float | None:
    value = entry.get("logprob")
    return round(value, 4) if value is not None and math.isfinite(value) else None
