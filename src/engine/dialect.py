"""How one server wants to be asked. Callers write OpenAI's form, and this fits it to the server."""

from dataclasses import dataclass, field

from . import ollama, strict
from .http import Body, CallError, Client
from .kinds import LM_STUDIO, OTHER
from .replies import CHAT


@dataclass
class ServerDialect:
    kind: str = OTHER
    neutral: Body = field(default_factory=dict)  # Sampling settings, where a request names none.
    thinking_off: Body = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)  # Fields that it answers with a 400.
    ollama_api: bool = False
    cuts: bool = False  # It may read only part of a prompt, even through Ollama's own API.
    strict: bool = False  # Set once it has refused a schema and taken OpenAI's strict form of it.

    def send(self, client: Client, path: str, body: Body, timeout: float | None = None) -> Body:
        """The envelope that answers `body`, sent in the form that this server takes."""
        extras = self.neutral | (self.thinking_off if path == CHAT else {})
        sent = body | {key: value for key, value in extras.items() if key not in body}
        if "max_tokens" in self.refused and "max_tokens" in sent:
            sent["max_completion_tokens"] = sent["max_tokens"]
        refused = self.refused | ({"top_logprobs"} if "logprobs" in self.refused else set())
        sent = {key: value for key, value in sent.items() if key not in refused}
        if self.ollama_api:
            return ollama.call(client, path, sent, timeout)
        if not (schema := schema_of(body)):
            return client.call(path, sent, timeout)
        first = self.form_of(schema)
        try:
            return client.call(path, _with_schema(sent, first), timeout)
        except CallError as error:
            second = strict.for_strict_mode(schema)
            if self.kind != OTHER or error.status not in (400, 422) or second == first:
                raise
        envelope = client.call(path, _with_schema(sent, second), timeout)
        self.strict = True
        return envelope

    def form_of(self, schema: Body) -> Body:
        """`schema` as this server is sent it."""
        if self.kind == LM_STUDIO:
            return strict.without_type_lists(schema)
        return strict.for_strict_mode(schema) if self.strict else schema


def schema_of(body: Body) -> Body | None:
    schema: Body | None = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return schema


def _with_schema(body: Body, schema: Body) -> Body:
    asked = body["response_format"]
    wrapped = asked["json_schema"] | {"schema": schema}
    return body | {"response_format": asked | {"json_schema": wrapped}}
