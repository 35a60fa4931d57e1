"""Asking llama.cpp what the model would write next, one token at a time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from ...engine.http import CallError
from ...engine.replies import NATIVE, Reply
from ...engine.server import Server

# How many candidates to ask for. The wider list is for when none of the first is allowed.
_FEW, _MANY = 20, 2000


class Candidate(NamedTuple):
    text: bytes
    probability: float


class NextTokens(Protocol):
    steps: int  # How many times the model has been asked.

    def after(self, written: bytes, wide: bool = False) -> Sequence[Candidate]:
        """The likeliest next tokens once the answer so far is `written`, best first."""

    def value_after(self, written: bytes, schema: dict[str, Any], most: int) -> Reply:
        """What the model writes next under the engine's own grammar for `schema`."""


class ServerNextTokens:
    """The server's cache holds the prompt, so a question costs only what is new in the answer."""

    def __init__(self, server: Server, prompt: Sequence[int]):
        self._server, self.prompt = server, prompt
        # The server gives no probabilities with a token that ends inside a character. They are
        # taken before any bias, so making it write a harmless token does not change them.
        self._settings = {
            "n_predict": 1,
            "logit_bias": [[server.tokenize("a")[-1], 1000]],
            "samplers": ["top_k"],
            "top_k": 1,
            "response_fields": ["completion_probabilities"],
        }
        self._known: dict[tuple[bytes, bool], list[Candidate]] = {}
        self._unfinished: dict[bytes, list[int | str]] = {}
        self.steps = 0

    def after(self, written: bytes, wide: bool = False) -> Sequence[Candidate]:
        if (written, wide) not in self._known:
            self._known[written, wide] = self._ask(written, _MANY if wide else _FEW)
        return self._known[written, wide]

    def value_after(self, written: bytes, schema: dict[str, Any], most: int) -> Reply:
        body = {"json_schema": schema, "n_predict": most, "temperature": 0, "n_probs": 1}
        reply = self._server.complete(NATIVE, body | {"prompt": self._whole(written)})
        self.steps += reply.completion_tokens or 0
        return reply

    def _ask(self, written: bytes, count: int) -> list[Candidate]:
        self.steps += 1
        body = self._settings | {"prompt": self._whole(written), "n_probs": count}
        envelope = self._server.client.call(NATIVE, body)
        try:
            listed = envelope["completion_probabilities"][0]["top_logprobs"]
            found = [(bytes(each["bytes"]), each["id"], each["logprob"]) for each in listed]
            candidates = [Candidate(text, math.exp(logprob)) for text, _, logprob in found if text]
        except (LookupError, TypeError, ValueError) as error:
            raise CallError(f"broken envelope: {type(error).__name__} {error}", 200) from None
        for text, token, _ in found:
            if not text.isascii() and _as_text(written + text) is None:
                self._unfinished[written + text] = [*self._pieces(written), token]
        return candidates

    def _whole(self, written: bytes) -> list[int | str]:
        return [*self.prompt, *self._pieces(written)]

    def _pieces(self, written: bytes) -> list[int | str]:
        """Text where it can be. JSON cannot carry half a character, so that goes as tokens."""
        if written in self._unfinished:
            return self._unfinished[written]
        text = written.decode(errors="ignore")
        return [text] if text else []


def _as_text(written: bytes) -> str | None:
    try:
        return written.decode()
    except UnicodeDecodeError:
        return None
