"""Trial requests before a run: two warm-ups, and proof that the server gives what a mode asks for.

llama.cpp answers 200 with free text in a dozen cases, so a status proves nothing. Each probe asks
for a sentence of prose. Only the server could make the model answer that with JSON.
"""

import json
import re
from dataclasses import replace
from typing import Any

from ..engine.http import CallError
from ..engine.replies import FEW_TOKENS, OnlyThought, Reply
from ..engine.server import Server
from ..engine.trial import PROSE
from ..plumbing.errors import WorkError
from ..schema.fields import whole
from ..tasks.modes import Mode
from ..tasks.task import Task
from .asking import Asking
from .request import build_request, is_r4

_ROOMY = 64  # Tokens: enough for a short tool call, or for the blanks that a grammar allows.
# A call that is cut short may not be reported as one, so a tool is tried with the least schema.
_ONE_WORD = {"type": "object", "properties": {"topic": {"enum": ["sea"]}}, "required": ["topic"]}
_WITHOUT_GRAMMAR = (
    "\nThe modes that need no grammar can be tried with --modes free,json,described,tool."
)


class NoGrammar(WorkError):
    """The server refuses a schema for its answer, or passes over it."""


def warm_up(task: Task, server: Server) -> bool:
    """Make two uncounted calls. Returns whether the server takes a request for probabilities."""
    short = replace(task, max_tokens=2 if server.native else FEW_TOKENS)
    request = build_request(short, PROSE, None, server.native)
    failures: list[CallError] = []
    for _ in range(2):
        try:
            server.complete(*request)
        except CallError as error:
            server.require_working(error)
            failures.append(error)
            if len(failures) == 1 and error.status in (400, 422):
                server = replace(server, takes_logprobs=False)
    # A request that is refused with no document in it would be refused with every one.
    if len(failures) == 2 and all(300 <= (failure.status or 0) < 500 for failure in failures):
        raise WorkError(
            f"{server.client.url}{request.path} refuses our requests: {failures[1]}"
            f"{_advice(task, failures[1])}"
        )
    return server.takes_logprobs


def why_unavailable(task: Task, mode: Mode, server: Server) -> str | None:
    """Why `mode` cannot be run on `server`, or None. A grammar that fails stops the whole run."""
    if mode.enforce == "nothing":
        return None
    if mode.enforce == "schema":
        require_grammar(task, mode, server)
        return None
    what = "JSON mode" if mode.enforce == "json" else "a tool call"
    if "array" in whole(task.schema).types:
        return f"{what} gives an object, and this task's answer is a list"
    if mode.enforce == "tool" and task.style == "completion":
        return "a tool call needs a chat, and this task is a plain completion"
    try:
        is_given, wrote = _ask_for_prose(task, mode, server)
    except CallError as error:
        server.require_working(error)
        if error.status is None or error.status > 501:  # That shows nothing about the mode.
            raise
        return f"the server failed a trial request for {what}: {error}"
    return None if is_given else f"the server was asked for {what}, and wrote {wrote[:60]!r}"


def require_grammar(task: Task, mode: Mode, server: Server) -> None:
    """Raise WorkError unless the server makes an answer open with the schema's first key."""
    try:
        is_given, wrote = _ask_for_prose(task, mode, server)
    except CallError as error:
        raise (NoGrammar if error.status in (400, 422) else WorkError)(
            f"the server failed a trial request with the schema: {error}{_advice(task, error)}"
            f"{_WITHOUT_GRAMMAR}"
        ) from None
    if not is_given:
        raise NoGrammar(
            f"the server does not enforce the schema: asked for prose under it, it wrote "
            f"{wrote[:80]!r}. Constrained answers would really be free ones, so nothing was "
            f"run. Its log may show a grammar that failed to parse; --skip-chat-parsing, a chat "
            f"template that drops response_format, or a thinking model have the same effect."
            f"{_WITHOUT_GRAMMAR}"
        )


def calls_tools(task: Task, server: Server) -> bool:
    """Whether a tool call can stand in for a grammar. On llama.cpp a tool is a grammar too."""
    if not server.chats or task.style != "chat":
        return False
    try:
        plain = replace(task, checker="schema")
        return _ask_for_prose(plain, Mode("tool", enforce="tool"), server)[0]
    except CallError as error:
        server.require_working(error)
        return False


def _ask_for_prose(task: Task, mode: Mode, server: Server) -> tuple[bool, str]:
    """Whether the server enforced what `mode` asks for, and what it wrote."""
    # OpenAI refuses JSON mode unless the prompt has the word.
    instruction = "Answer in prose, and not in JSON." if mode.enforce == "json" else ""
    blind = replace(task, instruction=instruction, examples=(), stop=())
    if not is_r4(task):  # Losing its examples must not make it r4's protocol.
        blind = replace(blind, checker="schema")
    cautious = replace(server, takes_logprobs=False)  # The warm-up has yet to try them.

    if mode.enforce == "tool":
        mode = replace(mode, schema=_ONE_WORD)

    def ask(limit: int) -> tuple[bool, Reply]:
        asking = Asking(mode, replace(blind, max_tokens=limit), task.schema, server.native)
        reply = cautious.complete(*asking.request(PROSE))
        if mode.enforce == "tool":
            return reply.tool_called, reply
        opening = _opening(server.dialect.form_of(asking.schema)) if asking.schema else r"\s*\{"
        return bool(re.match(opening, reply.raw)), reply

    try:
        is_given, reply = ask(_ROOMY if mode.enforce == "tool" else FEW_TOKENS)
        if not is_given and reply.finish_reason == "length" and mode.enforce != "tool":
            is_given, reply = ask(_ROOMY)
    except OnlyThought:  # A model that cannot stop thinking needs the room that a document gets.
        is_given, reply = ask(max(task.max_tokens, _ROOMY))
    return is_given, reply.raw


def _advice(task: Task, error: CallError) -> str:
    thought = isinstance(error, OnlyThought)
    if not is_r4(task):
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
