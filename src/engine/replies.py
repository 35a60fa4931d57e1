"""Taking the generated text out of a server's envelope, untouched."""

import json
import math
from dataclasses import dataclass
from typing import Any

from ..records import Token
from .failures import CallError, part
from .http import Body

CHAT = "/v1/chat/completions"
COMPLETIONS = "/v1/completions"
NATIVE = "/completion"  # llama.cpp's own, which takes a grammar and token ids.

FEW_TOKENS = 16  # The least limit to ask for. Some servers refuse a smaller one.

_ENDED = ("eos", "eos_token", "word", "end_turn", "stop_sequence", "complete", "tool_calls")
_FINISH = dict.fromkeys(_ENDED, "stop")
_FINISH |= dict.fromkeys(("limit", "max_tokens", "model_length"), "length")
_MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Reply:
    raw: str
    finish_reason: str | None
    tokens: tuple[Token, ...] | None
    prompt_tokens: int | None
    completion_tokens: int | None
    derived: Any = None  # What `raw` means, where the server needed the schema in another form.
    tool_called: bool = False  # Then `raw` is the arguments of the call.


class OnlyThought(CallError):
    def __init__(self) -> None:
        super().__init__("the model spent its tokens on thinking and gave no answer", 200)


def open_envelope(path: str, envelope: Body) -> Reply:
    """The reply in `envelope`, as the endpoint `path` wraps it."""
    arguments = part(envelope, "choices", 0, "message", "tool_calls", 0, "function", "arguments")
    try:
        if path == NATIVE:
            raw, finish = envelope["content"], _FINISH.get(envelope.get("stop_type", ""))
            entries = envelope.get("completion_probabilities")
            counts = envelope.get("tokens_evaluated"), envelope.get("tokens_predicted")
        else:
            choice, usage = envelope["choices"][0], envelope.get("usage")
            finish = finish_reason(envelope)
            if finish == "content_filter":
                raise CallError("the server's content filter withheld the answer", 200)
            if arguments is None:
                raw = _content(envelope) if path == CHAT else choice["text"]
            elif isinstance(arguments, str):
                raw = arguments
            else:  # The server has decoded them, and the model's own text is lost.
                raw = json.dumps(arguments, ensure_ascii=False)
            entries = part(choice, "logprobs", "content")
            counts = part(usage, "prompt_tokens"), part(usage, "completion_tokens")
    except _MISSHAPEN as error:
        raise CallError(f"broken envelope: {type(error).__name__} {error}", 200) from None
    if not isinstance(raw, str):
        why = "" if finish in (None, "stop") else f" (finish reason: {finish})"
        raise CallError(f"the content is {'null' if raw is None else 'not text'}{why}", 200)
    if not raw and finish not in (None, "stop", "length"):
        raise CallError(f"the content is empty (finish reason: {finish})", 200)
    read, written = (n if isinstance(n, int) else None for n in counts)
    return Reply(raw, finish, _tokens(entries), read, written, tool_called=arguments is not None)


def has_thought(envelope: Body, *, may_hide_it: bool = False) -> bool:
    """Whether a chat answer shows that the model thought first.

    A hosted service may hide that. It then counts more tokens than it shows, or shows none.
    """
    message, usage = part(envelope, "choices", 0, "message"), envelope.get("usage")
    counts = [part(usage, f"{name}_tokens") for name in ("prompt", "completion", "total")]
    unshown = all(isinstance(n, int) for n in counts) and counts[0] + counts[1] < counts[2]
    wrote = part(message, "content") or part(message, "tool_calls")
    return bool(
        any(part(message, key) for key in ("reasoning_content", "reasoning", "thinking"))
        or part(message, "content", 0, "type") in ("thinking", "reasoning")
        or str(part(message, "content")).lstrip().startswith("<think>")
        or part(usage, "completion_tokens_details", "reasoning_tokens")
        or (may_hide_it and (unshown or (not wrote and finish_reason(envelope) == "length")))
    )


def finish_reason(envelope: Body) -> str | None:
    told = part(envelope, "choices", 0, "finish_reason")
    return _FINISH.get(told.lower(), told.lower()) if isinstance(told, str) else None


def _content(envelope: Body) -> object:
    message = envelope["choices"][0].get("message") or {}
    content, refusal = message.get("content"), message.get("refusal")
    if isinstance(content, list):
        refusal = refusal or "".join(each.get("refusal") or "" for each in content)
        texts = [each for each in content if each.get("type") in (None, "text", "output_text")]
        content = "".join(each["text"] for each in texts)
    if not content and refusal:
        raise CallError(f"the model refused: {' '.join(str(refusal).split())[:500]}", 200)
    if not content and has_thought(envelope):
        raise OnlyThought
    return content


def _tokens(entries: Any) -> tuple[Token, ...] | None:
    """Probabilities only observe, so an answer is not lost over some that cannot be read."""
    try:
        return tuple(map(_token, entries)) if entries else None
    except _MISSHAPEN:
        return None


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
