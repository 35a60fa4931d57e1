"""A running server: waiting for it, and asking it for text and tokens."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..plumbing.errors import WorkError
from . import kinds, names, ollama, strict
from .discovery import ASK_SECONDS, LOAD_SECONDS, UNAVAILABLE, Facts, discover, props_page
from .http import CallError, Client
from .manner import Body, require_plausible_count, schema_of
from .replies import NATIVE, Reply, open_envelope

# For servers with no tokenizer to ask: how the common chat templates spell their turns.
_CONTROL_SPELLING = re.compile(r"<[|｜][^|｜<>\s]{1,40}[|｜]>|\[/?INST\]|<(?:start|end)_of_turn>")


class Verbatim(dict[str, Any]):
    """A body that a protocol fixes. It is sent as it is, whatever the server would prefer."""


@dataclass(frozen=True)
class Server(Facts):
    gives_next_tokens: bool = False  # Shown by a trial; `grounded` then reads a token at a time.

    def complete(self, path: str, body: dict[str, Any], timeout: float | None = None) -> Reply:
        """The answer to the whole of `body`, from the model that the run names."""
        verbatim = isinstance(body, Verbatim)
        if self.model and path != NATIVE:
            body = body | {"model": self.model}
        if not self.takes_logprobs:
            body = {key: value for key, value in body.items() if "logprobs" not in key}

        def send(sent: Body) -> Body:
            if verbatim:
                return self.client.call(path, sent, timeout)
            return self.manner.send(self.client, path, sent, timeout)

        envelope = send(body)
        self._require_same_model(envelope.get("model"))
        reply = open_envelope(path, envelope)
        if self.manner.cuts or (verbatim and self.manner.kind == kinds.OLLAMA):
            ollama.require_whole(body, reply, send)
        elif self.manner.kind != kinds.LLAMA_CPP and path != NATIVE:
            require_plausible_count(body, reply)
        if self.manner.strict and not verbatim and (schema := schema_of(body)):
            return replace(reply, derived=strict.from_strict_mode(reply.raw, schema))
        return reply

    def tokenize(self, text: str, **options: bool) -> list[Any]:
        tokens: list[Any] = self._ask("/tokenize", {"content": text} | options, "tokens", list)
        return tokens

    def apply_template(self, messages: list[dict[str, str]]) -> str:
        body = {"messages": messages} | self.manner.thinking_off
        return str(self._ask("/apply-template", body, "prompt", str))

    def control_token(self, text: str) -> str | None:
        """The first part of `text` that the model would read as a control token, if any."""
        if not self.native:
            return found[0] if (found := _CONTROL_SPELLING.search(text)) else None
        as_text = set(self.tokenize(text, parse_special=False))
        # Text beside a control token splits differently too, so each suspect is tried alone.
        for suspect in dict.fromkeys(self.tokenize(text, parse_special=True)):
            if suspect not in as_text:
                piece = str(self._ask("/detokenize", {"tokens": [suspect]}, "content", str))
                if self.tokenize(piece, parse_special=False) != self.tokenize(piece):
                    return piece
        return None

    def outlived(self, failure: CallError) -> bool:
        """Whether the server is still there, so that `failure` was that one call's."""
        try:
            if self.client.route:  # A router is healthy even when the model's own process is gone.
                self.client.call(props_page(self.client), timeout=LOAD_SECONDS)
            else:
                self.client.call("/health", timeout=ASK_SECONDS)
        except CallError as error:
            if self.client.route:
                return False
            # With no health page to say otherwise, a 503 means what it says.
            return error.status not in UNAVAILABLE and failure.status != 503
        return True

    def _require_same_model(self, answered: object) -> None:
        expected = self.answers_as
        if expected and answered and not names.stands_for(expected, str(answered)):
            raise WorkError(
                f"an answer from {self.client.url} came from {answered}, not {expected}, and was "
                f"not saved. Once {expected} is served there, the same command resumes."
            )

    def _ask(self, path: str, body: dict[str, Any], key: str, kind: type) -> Any:
        value = self.client.call(path, body).get(key)
        if not isinstance(value, kind):
            raise CallError(f"broken envelope: {path} gave no `{key}`", 200)
        return value


def wait_until_ready(
    client: Client, *, to_listen: float, to_load: float, check: Callable[[], None] = lambda: None
) -> None:
    """Wait `to_listen` seconds for any answer, and `to_load` while it says that it is loading."""
    started = time.monotonic()
    while error := _trouble(client):
        check()
        if time.monotonic() - started > (to_load if error.status == 503 else to_listen):
            raise WorkError(f"no server is ready at {client.url}: {error}")
        time.sleep(0.1)


def identify(client: Client, wanted: str | None = None) -> Server:
    return Server(**vars(discover(client, wanted)))


def _trouble(client: Client) -> CallError | None:
    """Why the server cannot be used now. Any other answer, 404 too, shows that it is up."""
    try:
        client.call("/health", timeout=ASK_SECONDS)
    except CallError as error:
        return error if error.status in UNAVAILABLE else None
    return None
