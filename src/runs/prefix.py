"""Pinning the shared start of every prompt in the server's cache.

Floating-point sums depend on how a prompt is cut into batches, and the cache cuts it wherever the
last request happened to differ. So before each document the cache is put back to the shared part
and the document is read in one go. Answers then depend on no earlier request, and the shared part
is still computed only once.
"""

from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from ..engine.replies import NATIVE
from ..engine.server import Server
from ..tasks.task import Task
from .request import rendered_prompt

# Reading a long list of examples is not a counted call, so it is not held to a call's limit.
_PIN_SECONDS = 600


class Prefix:
    def __init__(self, task: Task, server: Server, tools: list[dict[str, Any]] | None = None):
        self._server = server
        shared = commonprefix([rendered_prompt(task, text, server, tools) for text in ("a", "B")])
        # The last token may merge with a document's first characters.
        self._tokens = server.tokenize(shared, add_special=True)[:-1]

    def pin(self) -> bool:
        """Compute the shared part afresh. Returns whether the server then keeps it."""
        self._read(self._tokens, timeout=_PIN_SECONDS, cache_prompt=False)
        return self._back_to_shared()

    def prime(self, prompt: str) -> None:
        """Leave the cache holding `prompt`, computed as it always is."""
        if not self._back_to_shared():
            self.pin()
        self._read(prompt)

    def shorten(self, primed: Sequence[int], shorter: Sequence[int]) -> None:
        """Turn the cache's `primed` prompt into one that lacks a part of its middle.

        The server moves what it has computed for the common end, and does not read it again.
        """
        start = _common_length(primed, shorter)
        moved = _common_length(primed[start:][::-1], shorter[start:][::-1])
        self._read(shorter, n_cache_reuse=moved)

    def rewind(self, prompt: str) -> None:
        """Drop what an earlier mode generated after `prompt`, which is already primed."""
        self._read(prompt)

    def _back_to_shared(self) -> bool:
        # The server always computes one token. More shows that something displaced the prefix.
        timings = self._read(self._tokens, timeout=_PIN_SECONDS).get("timings")
        return isinstance(timings, dict) and timings.get("prompt_n") == 1

    def _read(self, prompt: object, timeout: float | None = None, **more: object) -> dict[str, Any]:
        body = {"prompt": prompt, "n_predict": 0, "temperature": 0, "cache_prompt": True}
        return self._server.client.call(NATIVE, body | more, timeout)


def _common_length(one: Sequence[int], other: Sequence[int]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
