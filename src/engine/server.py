"""A running server: what is known of it, and asking it for text and tokens."""

import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from ..plumbing.console import note
from ..plumbing.errors import WorkError
from ..plumbing.waiting import time_left
from . import cuts, kinds, names, ollama, strict, trial
from .dialect import ServerDialect, as_tool_call, schema_of
from .failures import AccountFault, CallError, ContextFull
from .http import Body, Client
from .replies import CHAT, FEW_TOKENS, NATIVE, Reply, finish_reason, has_thought, open_envelope

UNAVAILABLE = (None, 502, 503, 504)
ASK_SECONDS = 10
LOAD_SECONDS = 600  # Routers, Ollama and LM Studio load a model when it is first named.

# For servers with no tokenizer to ask: how the common chat templates spell their turns.
_CONTROL_SPELLING = re.compile(r"<[|｜][^|｜<>\s]{1,40}[|｜]>|\[/?INST\]|<(?:start|end)_of_turn>")
_OPEN_THINKING = re.compile(r"(?:<([\w:]*(?:think|thought|reason)\w*)>|\[(THINK)\])(\s*)\Z")


class Verbatim(dict[str, Any]):
    """A body that a protocol fixes. It is sent as it is, whatever the server would prefer."""


@dataclass(frozen=True)
class Server:
    client: Client
    model: str | None  # What to route by; a lone llama.cpp ignores it.
    model_path: str | None = None
    model_size: int | None = None
    build: str | None = None
    context: int | None = None
    native: bool = False  # It has llama.cpp's own /completion, /tokenize and /apply-template.
    one_cache: bool = False  # One process with one slot: each request meets the last one's cache.
    takes_logprobs: bool = True
    answers_as: str | None = None  # The model that every answer must come from.
    model_digest: str | None = None
    defaults: Body | None = None  # Its own sampling settings that are not neutral; None if untold.
    dialect: ServerDialect = field(default_factory=ServerDialect)
    gives_next_tokens: bool = False  # It lists the likeliest next tokens, as a trial has shown.
    longest_read: cuts.LongestRead = field(default_factory=cuts.LongestRead)
    chats: bool = False  # It answered our short trial request, so that can show what is at fault.
    answered_first: list[str] = field(default_factory=list)  # In place of `answers_as`, if untold.
    schema_as_tool: bool = False  # A schema goes as a forced tool call, which is no grammar.

    def complete(self, path: str, body: Body, timeout: float | None = None) -> Reply:
        """The answer to the whole of `body`, from the model that the run names."""
        verbatim = isinstance(body, Verbatim)
        if self.model and path != NATIVE:
            body = body | {"model": self.model}
        if self.schema_as_tool:
            body = as_tool_call(body)
        if not self.takes_logprobs:
            body = {key: value for key, value in body.items() if "logprobs" not in key}

        def send(sent: Body) -> Body:
            if verbatim:
                return self.client.call(path, sent, timeout)
            return self.dialect.send(self.client, path, sent, timeout)

        room = min(trial.THINKING_TOKENS, (self.context or 10**9) // 2)
        had_room = verbatim or max(body.get("max_tokens", 0), self.dialect.least_tokens) >= room
        envelope = send(body)
        cut_short = path == CHAT and not had_room and finish_reason(envelope) == "length"
        if cut_short and has_thought(envelope, may_hide_it=self.dialect.kind == kinds.OTHER):
            envelope = self._with_room_to_think(body, room, send)
        self._require_same_model(envelope.get("model"))
        reply = open_envelope(path, envelope)
        if self.dialect.cuts or (verbatim and self.dialect.kind == kinds.OLLAMA):
            if not cuts.read_whole(body, reply, send):
                raise ContextFull(f"the document is too long. {ollama.ADVICE}", 200)
        elif self.dialect.kind in (kinds.OTHER, kinds.LM_STUDIO):  # The rest refuse a long prompt.
            self.longest_read.require_whole(body, reply, send)
        if self.dialect.strict and not verbatim and schema_of(body):
            return replace(reply, derived=strict.from_strict_mode(reply.raw, schema_of(body)))
        return reply

    def _with_room_to_think(self, body: Body, room: int, send: cuts.Send) -> Body:
        """Ask again with `room` tokens, or as near as the server allows, and keep that limit."""
        try:
            envelope = send(body | {"max_tokens": room})
        except CallError as error:
            if error.status not in (400, 422) or room // 2 <= max(
                body.get("max_tokens", 0), FEW_TOKENS
            ):
                raise
            return self._with_room_to_think(body, room // 2, send)
        if room > self.dialect.least_tokens:
            note(f"The model thinks before it answers, so the limit on tokens is now {room}.")
            self.dialect.least_tokens = room
        return envelope

    def tokenize(self, text: str, **options: bool) -> list[Any]:
        tokens: list[Any] = self._ask("/tokenize", {"content": text} | options, "tokens", list)
        return tokens

    def apply_template(self, messages: list[Any], tools: list[Body] | None = None) -> str:
        """The prompt for `messages`, up to where the answer itself begins."""
        body = {"messages": messages} | self.dialect.thinking_off
        if tools:
            body |= {"tools": tools, "tool_choice": "required"}
        prompt: str = self._ask("/apply-template", body, "prompt", str)
        # Some templates end in "<think>" whatever they are told.
        opened = _OPEN_THINKING.search(prompt[-100:])
        if opened:
            closing = f"</{opened[1]}>" if opened[1] else "[/THINK]"
            prompt += f"\n{closing}\n\n" if opened[3] else closing
        return prompt

    def control_token(self, text: str) -> str | None:
        """The first part of `text` that the model would read as a control token, if any."""
        if not self.native:
            found = _CONTROL_SPELLING.search(text)
            return found[0] if found else None
        as_text = set(self.tokenize(text, parse_special=False))
        # Text beside a control token splits differently too, so each suspect is tried alone.
        for suspect in dict.fromkeys(self.tokenize(text, parse_special=True)):
            if suspect not in as_text:
                piece = str(self._ask("/detokenize", {"tokens": [suspect]}, "content", str))
                if self.tokenize(piece, parse_special=False) != self.tokenize(piece):
                    return piece
        return None

    def require_working(self, failure: CallError) -> None:
        """Stop the run unless `failure` was that one call's, and not the server's or account's."""
        # Words about money may be the document's own, quoted in a refusal of that document.
        may_quote = self.chats and failure.status in (400, 403, 422)
        if isinstance(failure, AccountFault) and not may_quote:
            raise trial.refused_altogether(self.client, failure)
        if failure.status == 200 or isinstance(failure, ContextFull) or not time_left():
            return
        if not self._is_there(failure):
            raise WorkError(f"the server at {self.client.url} is gone ({failure}). {trial.RESUMES}")
        if self._refuses_everything(failure):
            raise trial.refused_altogether(self.client, failure)

    def _is_there(self, failure: CallError) -> bool:
        try:
            if self.client.route:  # A router is healthy even when the model's own process is gone.
                self.client.call_once(props_page(self.client), timeout=LOAD_SECONDS)
            else:
                self.client.call_once("/health", timeout=ASK_SECONDS)
        except CallError as error:
            # With no health page to say otherwise, a 503 means what it says.
            busy = failure.status in (503, 529)
            return not (self.client.route or error.status in UNAVAILABLE or busy)
        return True

    def _refuses_everything(self, failure: CallError) -> bool:
        """Whether a request with no document in it, which was answered before, now fails too."""
        if not self.chats or failure.status is None:
            return failure.status == 403
        try:
            self.dialect.send(self.client, CHAT, trial.request(self.model))
        except CallError as error:
            return error.status not in (None, 200)
        return False

    def _require_same_model(self, answered: object) -> None:
        if not answered:
            return
        if not self.answered_first:
            self.answered_first.append(str(answered))
        expected = self.answers_as or self.answered_first[0]
        if not names.stands_for(expected, str(answered)) and answered != self.model:
            raise WorkError(
                f"an answer from {self.client.url} came from {answered}, not {expected}, and was "
                f"not saved. Once {expected} is served there, the same command resumes."
            )

    def _ask(self, path: str, body: Body, key: str, kind: type) -> Any:
        value = self.client.call(path, body).get(key)
        if not isinstance(value, kind):
            raise CallError(f"broken envelope: {path} gave no `{key}`", 200)
        return value


def props_page(client: Client) -> str:
    return f"/props?model={quote(client.route, safe='')}" if client.route else "/props"
