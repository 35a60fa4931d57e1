"""Ollama, which cuts a long prompt or drops its first turns, and answers 200.

Its own API can be told not to, so requests go there. Where they cannot, each answer is checked.
"""

import re
from collections.abc import Callable
from typing import Any

from .http import CallError, Client
from .kinds import NEUTRAL, OLLAMA
from .replies import CHAT, Reply, prompt_tokens

FINGERPRINT = "fp_ollama"
_FIRST_TO_REFUSE = (0, 12, 6)  # Earlier versions pass over `truncate`.
_ALIKE = ("model", "messages", "logprobs", "top_logprobs")
_OPTIONS = {"max_tokens": "num_predict"} | {
    name: name for name in ("temperature", "seed", "stop", *NEUTRAL[OLLAMA])
}
_TOO_LONG = (
    "the document is too long: with the instruction, examples and answer it does not fit "
    "Ollama's context. Start Ollama with a larger OLLAMA_CONTEXT_LENGTH"
)


def refuses_long_prompts(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d{1,6}", version)[:3])) >= _FIRST_TO_REFUSE


def parameters(text: str) -> dict[str, float]:
    """The numbers among a model's own settings, which /api/show gives one to a line."""
    lines = re.findall(r"^(\w+) +(-?\d+(?:\.\d+)?) *$", text, re.MULTILINE)
    return {name: float(value) for name, value in lines}


def call(client: Client, path: str, body: dict[str, Any], timeout: float | None) -> dict[str, Any]:
    """A request in OpenAI's form sent through Ollama's own API, and the answer in OpenAI's form."""
    own = {key: value for key, value in body.items() if key in _ALIKE}
    own |= {"stream": False, "truncate": False, "shift": False, "think": False}
    own["options"] = {name: body[key] for key, name in _OPTIONS.items() if key in body}
    if "response_format" in body:
        own["format"] = body["response_format"]["json_schema"]["schema"]
    if path != CHAT:
        own |= {"prompt": body["prompt"], "raw": True}
    try:
        answer = client.call("/api/chat" if path == CHAT else "/api/generate", own, timeout)
    except CallError as error:
        if re.search("exceeds .*context|longer than the context", str(error)):
            raise CallError(_TOO_LONG, error.status) from None
        raise
    choice = {
        "message": answer.get("message"),
        "text": answer.get("response"),
        "finish_reason": answer.get("done_reason"),
        "logprobs": {"content": answer.get("logprobs")},
    }
    usage = {
        "prompt_tokens": answer.get("prompt_eval_count"),
        "completion_tokens": answer.get("eval_count"),
    }
    return {"model": answer.get("model"), "choices": [choice], "usage": usage}


def require_whole(
    body: dict[str, Any], reply: Reply, send: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    """Raise CallError unless the model had all of the prompt before it until its answer ended.

    The prompt goes again with as many more words as the answer had tokens, in the turn that would
    be dropped first. Only a server that read everything counts that many more tokens.
    """
    more = max(reply.completion_tokens or 0, 4)
    padded = body | {"max_tokens": 1}
    if "messages" in body:
        turns = padded["messages"] = list(body["messages"])
        first = next(n for n, turn in enumerate(turns) if turn["role"] != "system")
        turns[first] = turns[first] | {"content": turns[first]["content"] + " x" * more}
    else:
        padded["prompt"] = body["prompt"] + " x" * more
    # A token or two may be lost where the padding joins white space at the end of the text.
    if prompt_tokens(send(padded)) - (reply.prompt_tokens or 0) < more - 2:
        raise CallError(_TOO_LONG, 200)
