"""A running server: waiting for it, and finding out what it is and can do by asking it."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, WorkError
from .http import CallError, Client
from .replies import NATIVE, Reply, open_envelope

_UNAVAILABLE = (None, 502, 503, 504)
_ASK_TIMEOUT = 10
# For servers with no tokenizer to ask: how the common chat templates spell their turns.
_CONTROL_SPELLING = re.compile(r"<[|｜][^|｜<>\s]{1,40}[|｜]>|\[/?INST\]|<(?:start|end)_of_turn>")


@dataclass(frozen=True)
class Server:
    client: Client
    model: str | None  # What to route by; llama.cpp ignores it.
    model_path: str | None
    model_size: int | None
    build: str | None
    context: int | None
    native: bool  # It has llama.cpp's own endpoints: /completion, /tokenize, /apply-template.
    one_cache: bool  # One process with one slot, so each request meets the last one's cache.
    takes_logprobs: bool = True
    gives_next_tokens: bool = False  # Shown by a trial; `grounded` then reads a token at a time.

    def complete(self, path: str, body: dict[str, Any], timeout: float | None = None) -> Reply:
        if self.model and path != NATIVE:
            body = body | {"model": self.model}
        if not self.takes_logprobs:
            body = {key: value for key, value in body.items() if "logprobs" not in key}
        return open_envelope(path, self.client.call(path, body, timeout))

    def tokenize(self, text: str, **options: bool) -> list[Any]:
        tokens: list[Any] = self._ask("/tokenize", {"content": text} | options, "tokens", list)
        return tokens

    def apply_template(self, messages: list[dict[str, str]]) -> str:
        return str(self._ask("/apply-template", {"messages": messages}, "prompt", str))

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
            self.client.call("/health", timeout=_ASK_TIMEOUT)
        except CallError as error:
            # With no health page to say otherwise, a 503 means what it says.
            return error.status not in _UNAVAILABLE and failure.status != 503
        return True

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
    props = _optional(client, "/props")
    # Each llama-server process has its own random marker, so a load balancer shows up here.
    peers = [props, *(_optional(client, "/props") for _ in range(3 if props else 0))]
    if len({str((peer.get("model_path"), peer.get("build_info"))) for peer in peers}) > 1:
        raise WorkError(f"the servers behind {client.url} differ in model or build")
    listed = _get(_optional(client, "/v1/models"), "data", list) or []
    models = {str(model.get("id")): model for model in listed if isinstance(model, dict)}
    if wanted is None and len(models) > 1:
        raise InputError(f"{client.url} has several models; give --model: {', '.join(models)}")
    name = wanted or next(iter(models), None)
    if wanted and props and len(models) == 1:
        # llama.cpp ignores the name in a request, and would answer with whatever it has loaded.
        (name,) = models
        if not any(_stem(wanted) in _stem(str(n)) for n in (name, props.get("model_path"))):
            raise InputError(f"the server at {client.url} has {name} loaded, not {wanted}")
    native = bool(props) and "tokens" in _optional(client, "/tokenize", {"content": "x"})
    return Server(
        client,
        model=name,
        model_path=_get(props, "model_path", str),
        model_size=_get(_get(models.get(name or ""), "meta", dict), "size", int),
        build=_get(props, "build_info", str),
        context=_get(_get(props, "default_generation_settings", dict), "n_ctx", int),
        native=native,
        one_cache=props.get("total_slots") == 1
        and len({str(peer.get("media_marker")) for peer in peers}) == 1,
    )


def refuse_if_unauthorised(error: CallError, client: Client) -> None:
    if error.status in (401, 403):
        raise WorkError(f"{client.url} wants another API key: set EXTRACTLAB_API_KEY ({error})")


def _trouble(client: Client) -> CallError | None:
    """Why the server cannot be used now. Any other answer, 404 too, shows that it is up."""
    try:
        client.call("/health", timeout=_ASK_TIMEOUT)
    except CallError as error:
        return error if error.status in _UNAVAILABLE else None
    return None


def _optional(client: Client, path: str, body: object = None) -> dict[str, Any]:
    try:
        return client.call(path, body, _ASK_TIMEOUT)
    except CallError as error:
        if error.status != 403:  # A proxy may close these pages to a key that is good.
            refuse_if_unauthorised(error, client)
        if error.status in _UNAVAILABLE:
            # Taking a lost answer for "unknown" would change the run's identity.
            raise WorkError(f"{client.url} stopped answering: {error}") from None
        return {}


def _stem(model: str) -> str:
    return model.rpartition("/")[2].lower()


def _get(mapping: dict[str, Any] | None, key: str, kind: type) -> Any:
    value = (mapping or {}).get(key)
    return value if isinstance(value, kind) else None
