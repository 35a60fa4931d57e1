"""Uncounted requests before a run: two warm-ups, and proof that constraints are enforced.

llama.cpp answers 200 with free text in a dozen cases, so a status proves nothing.
"""

import json
import re
from dataclasses import replace
from typing import Any

from ..engine.discovery import refuse_if_unauthorised
from ..engine.http import CallError
from ..engine.replies import OnlyThought
from ..engine.server import Server
from ..engine.trial import PROSE
from ..extraction.reading.next_tokens import ServerNextTokens
from ..plumbing.errors import WorkError
from ..tasks.task import Task
from .request import as_published, build_request


def warm_up(task: Task, server: Server) -> Server:
    """Two uncounted calls. Returns `server`, which asks for no logprobs if it refuses them."""
    limit = task.max_tokens if _counts_thinking(server) else 4
    request = build_request(replace(task, max_tokens=limit), PROSE, None, server.native)
    failures: list[CallError] = []
    for _ in range(2):
        try:
            server.complete(*request)
        except CallError as error:
            refuse_if_unauthorised(error, server.client)
            failures.append(error)
            if len(failures) == 1 and error.status in (400, 422):
                server = replace(server, takes_logprobs=False)
    # A request that is refused with no document in it would be refused with every one.
    if len(failures) == 2 and all(300 <= (failure.status or 0) < 500 for failure in failures):
        raise WorkError(
            f"{server.client.url}{request.path} refuses our requests: {failures[1]}"
            f"{_way_out(task, failures[1])}"
        )
    return server


def require_enforcement(task: Task, schema: dict[str, Any], server: Server) -> None:
    """Ask for prose under `schema`. Only a grammar could make the model open with its keys."""
    try:
        raw = _prose_under(task, schema, server)
    except CallError as error:
        raise WorkError(
            f"the server failed a trial request with the schema: {error}{_way_out(task, error)}"
        ) from None
    if not re.match(_opening(server.dialect.form_of(schema)), raw):
        raise WorkError(
            f"the server does not enforce the schema: asked for prose under it, it wrote "
            f"{raw[:80]!r}. Constrained answers would really be free ones, so nothing was run. "
            f"Its log may show a grammar that failed to parse; --skip-chat-parsing, a chat "
            f"template that drops response_format, or a thinking model have the same effect."
        )


def _prose_under(task: Task, schema: dict[str, Any], server: Server) -> str:
    blind = replace(task, instruction="", examples=(), stop=())
    if not as_published(task):  # Losing its examples must not make it r4's protocol.
        blind = replace(blind, checker="schema")

    def ask(limit: int) -> str:
        request = build_request(replace(blind, max_tokens=limit), PROSE, schema, server.native)
        return server.complete(*request).raw

    # A model that cannot stop thinking needs the room that a document would get.
    roomy = max(task.max_tokens, 48)
    try:
        return ask(roomy if _counts_thinking(server) else 48)
    except OnlyThought:
        return ask(roomy)


def _counts_thinking(server: Server) -> bool:
    """OpenAI's reasoning models refuse a request whose limit their thinking uses up."""
    return "max_tokens" in server.dialect.refused and not server.dialect.thinking_off


def _way_out(task: Task, error: CallError) -> str:
    thought = isinstance(error, OnlyThought)
    if not as_published(task):
        return ". It cannot be told to stop: raise the task's `max_tokens`." if thought else ""
    if not thought and error.status not in (400, 422, 500):
        return ""
    switch = (
        "start the server with thinking off (llama.cpp: --reasoning off), or " if thought else ""
    )
    return (
        f"\nr4's requests are sent as published, and are never fitted to a server: "
        f'{switch}use a copy of the task file without `checker = "r4"`.'
    )


def _opening(schema: dict[str, Any]) -> str:
    """A pattern for how a value of `schema` begins: its bracket, and an object's first key."""
    if "anyOf" in schema:
        return "|".join(map(_opening, schema["anyOf"]))
    if schema.get("type") == "array":
        return r"\s*\["
    keys = [json.dumps(key, ensure_ascii=False)[:20] for key in schema.get("properties", {})]
    openings = keys if schema.get("required") else [*keys, "}"]
    return rf"\s*\{{\s*(?:{'|'.join(map(re.escape, openings))})"


def gives_next_tokens(server: Server) -> bool:
    """Whether the server lists the model's own next tokens, whichever one it is made to write."""
    if not server.native:
        return False
    try:
        oracle = ServerNextTokens(server, server.tokenize(PROSE, add_special=True))
        return sum(candidate.probability > 1e-9 for candidate in oracle.after(b"")) > 1
    except CallError as error:
        if error.status in (200, 400, 404, 405, 501):
            return False
        raise
