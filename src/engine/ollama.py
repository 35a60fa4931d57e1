"""Ollama, which cuts a long prompt or drops its first turns, and answers 200.

Its own API can be told not to, so requests go there. Where they cannot, `cuts` checks each answer.
"""

import re

from .failures import ContextFull, part
from .http import Body, Client
from .kinds import NEUTRAL, OLLAMA
from .replies import CHAT

FINGERPRINT = "fp_ollama"
_FIRST_TO_REFUSE = (0, 12, 6)  # Earlier versions pass over `truncate`.
_ALIKE = ("model", "messages", "logprobs", "top_logprobs", "tools")
_OPTIONS = {"max_tokens": "num_predict"} | {
    name: name for name in ("temperature", "seed", "stop", *NEUTRAL[OLLAMA])
}
ADVICE = "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH"


def refuses_long_prompts(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d{1,6}", version)[:3])) >= _FIRST_TO_REFUSE


def parameters(text: str) -> dict[str, float]:
    """The numbers among a model's own settings, which /api/show gives one to a line."""
    lines = re.findall(r"^(\w+) +(-?\d+(?:\.\d+)?) *$", text, re.MULTILINE)
    return {name: float(value) for name, value in lines}


def call(client: Client, path: str, body: Body, timeout: float | None) -> Body:
    """A request in OpenAI's form sent through Ollama's own API, and the answer in OpenAI's form."""
    own = {key: value for key, value in body.items() if key in _ALIKE}
    own |= {"stream": False, "truncate": False, "shift": False, "think": False}
    own["options"] = {name: body[key] for key, name in _OPTIONS.items() if key in body}
    if "response_format" in body:
        own["format"] = part(body, "response_format", "json_schema", "schema") or "json"
    if path != CHAT:
        own |= {"prompt": body["prompt"], "raw": True}
    try:
        answer = client.call("/api/chat" if path == CHAT else "/api/generate", own, timeout)
    except ContextFull as error:
        raise ContextFull(f"{error}. {ADVICE}", error.status) from None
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
