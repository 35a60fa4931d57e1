"""How one server wants to be asked. Callers write OpenAI's form, and this fits it to the server."""

from dataclasses import dataclass, field
from typing import Any

from . import ollama, strict
from .failures import CallError, ContextFull, part
from .http import Body, Client
from .kinds import LLAMA_CPP, LM_STUDIO, OTHER
from .replies import CHAT

_ANY_OBJECT = {"type": "object"}


@dataclass
class ServerDialect:
    kind: str = OTHER
    neutral: Body = field(default_factory=dict)  # Sampling settings, where a request names none.
    thinking_off: Body = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)  # Fields that it answers with a 400.
    least_tokens: int = 0  # A lower limit is refused, or would all be spent on thinking.
    ollama_api: bool = False
    cuts: bool = False  # It may read only part of a prompt, even through Ollama's own API.
    strict: bool = False  # Set once it has refused a schema and taken OpenAI's strict form of it.

    def send(self, client: Client, path: str, body: Body, timeout: float | None = None) -> Body:
        """The envelope that answers `body`, sent in the form that this server takes."""
        sent, schema = self._fitted(path, body), schema_of(body)
        first = _with_schema(sent, self.form_of(schema)) if schema else sent
        if self.ollama_api:
            return ollama.call(client, path, first, timeout)
        try:
            return client.call(path, first, timeout)
        except CallError as error:
            about_form = error.status in (400, 422) and not isinstance(error, ContextFull)
            second = _with_schema(sent, strict.for_strict_mode(schema)) if schema else first
            if self.kind != OTHER or not about_form or second == first:
                raise
        envelope = client.call(path, second, timeout)
        self.strict = True
        return envelope

    def form_of(self, schema: Body) -> Body:
        """`schema` as this server is sent it."""
        if self.kind == LM_STUDIO:
            return strict.without_type_lists(schema)
        return strict.for_strict_mode(schema) if self.strict else schema

    def _fitted(self, path: str, body: Body) -> Body:
        extras = self.neutral | (self.thinking_off if path == CHAT else {})
        sent = body | {key: value for key, value in extras.items() if key not in body}
        if "max_tokens" in sent:
            name = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
            sent[name] = max(sent["max_tokens"], self.least_tokens)
        if self.kind in (LLAMA_CPP, LM_STUDIO):
            # These pass over or refuse a bare JSON mode, and a tool that is chosen by name.
            if sent.get("response_format") == {"type": "json_object"}:
                asked = {"name": "answer", "schema": _ANY_OBJECT}
                sent["response_format"] = {"type": "json_schema", "json_schema": asked}
            if isinstance(sent.get("tool_choice"), dict):
                sent["tool_choice"] = "required"
        refused = self.refused | ({"top_logprobs"} if "logprobs" in self.refused else set())
        return {key: value for key, value in sent.items() if key not in refused}


def schema_of(body: Body) -> Any:
    """The schema of a request's answer or of its one tool. None if it has neither."""
    of_tool = part(body, "tools", 0, "function", "parameters")
    return of_tool or part(body, "response_format", "json_schema", "schema")


def as_tool_call(body: Body) -> Body:
    """`body` with the schema of its answer, if it has one, as a tool that must be called."""
    asked = part(body, "response_format", "json_schema")
    if not asked:
        return body
    named = {"name": asked["name"]}
    tool = {"type": "function", "function": named | {"parameters": asked["schema"]}}
    rest = {key: value for key, value in body.items() if key != "response_format"}
    return rest | {"tools": [tool], "tool_choice": {"type": "function", "function": named}}


def _with_schema(body: Body, schema: Body) -> Body:
    if "tools" in body:
        tool = body["tools"][0]
        return body | {"tools": [tool | {"function": tool["function"] | {"parameters": schema}}]}
    asked = body["response_format"]
    wrapped = asked["json_schema"] | {"schema": schema}
    return body | {"response_format": asked | {"json_schema": wrapped}}
