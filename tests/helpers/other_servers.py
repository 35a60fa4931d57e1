"""Stand-ins for servers that cannot be run here, each with the habits that its documents give."""

import json

from tests.helpers.stand_in import Call, StandIn, envelope, first_instance, obedient, schema_in
from tests.helpers.support import FolderCase, read_json, run_cli, write_jsonl
from tests.helpers.task_files import closed

ORDER = closed(total={"type": ["integer", "null"]})
OPENAI_FIELDS = {"model", "messages", "stream", "temperature", "seed", "response_format"}
OPENAI_FIELDS |= {"max_tokens", "max_completion_tokens", "logprobs", "top_logprobs"}


def listing(*names, **more):
    return 200, {"data": [{"id": name} | more for name in names]}


def thought(key):
    return {"choices": [{"message": {"content": None, key: "Hmm"}, "finish_reason": "length"}]}


def nodes(schema):
    yield schema
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for part in [*parts, *schema.get("prefixItems", ()), *filter(None, [schema.get("items")])]:
        yield from nodes(part)


def strict_fault(schema):
    if schema.get("type") != "object":
        return "schema must be a JSON Schema of 'type: \"object\"'"
    for node in nodes(schema):
        if "type" not in node and "anyOf" not in node:
            return "schema must have a 'type' key"
        if "prefixItems" in node:
            return "array schema missing items"
        if "properties" in node and set(node["required"]) != set(node["properties"]):
            return "'required' is required to include every key in properties"
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            return "'additionalProperties' is required to be supplied and to be false"
    return None


class Known(StandIn):
    def __init__(self):
        super().__init__(self.respond, self.respond)


class _AtItsOwnPath(Call):
    def do_POST(self):
        self.sent_to = self.path
        self.path = "/v1/chat/completions" if self.path == self.server.chat else "/elsewhere"
        return super().do_POST()


class Hosted(StandIn):
    """It chats at one path, and is given to extractlab as its address followed by `given`."""

    def __init__(self, answer, given="/v1", chat="/v1/chat/completions"):
        super().__init__(answer, answer)
        self.RequestHandlerClass, self.chat = _AtItsOwnPath, chat
        self.url += given


class OpenAI(Known):
    """`reasons` is None, "always", or "unless told", which takes `reasoning_effort: none`."""

    def __init__(self, reasons=None, writes=None):
        super().__init__()
        self.reasons, self.writes = reasons, writes
        self.pages["/v1/models"] = listing("gpt", "gpt-2026-01-31", "gpt-mini", owned_by="system")

    def fault(self, body):
        known = OPENAI_FIELDS | ({"reasoning_effort"} if self.reasons == "unless told" else set())
        if unknown := sorted(body.keys() - known):
            return 400, unknown[0], "Unrecognized request argument supplied."
        if self.reasons and "max_tokens" in body:
            return 400, "max_tokens", "Unsupported parameter. Use 'max_completion_tokens' instead."
        if self.reasons and "reasoning_effort" not in body:
            if body.get("temperature", 1) != 1:
                return 400, "temperature", "Only the default (1) value is supported."
            if "logprobs" in body:
                return 403, None, "You are not allowed to request logprobs from this model"
            if body["max_completion_tokens"] < 100:
                return 400, None, "Could not finish the message because max_tokens was reached."
        if (schema := schema_in(body)) and (fault := strict_fault(schema)):
            return 400, "response_format", f"Invalid schema: {fault}"
        return None

    def respond(self, call):
        if fault := self.fault(call.body):
            status, param, message = fault
            return call.send({"error": {"message": message, "param": param}}, status)
        if self.writes and schema_in(call.body):
            return call.send(envelope(self.writes) | {"model": "gpt-2026-01-31"})
        return obedient(call, model="gpt-2026-01-31")


class LMStudio(Known):
    """One thinking model is loaded, and it answers to any name."""

    no_page = (200, {"error": "Unexpected endpoint or method. Returning 200 anyway"})
    loaded = "alpha:2"

    def __init__(self):
        super().__init__()
        self.pages["/v1/models"] = listing("alpha", "beta")

    def respond(self, call):
        schema = schema_in(call.body) or {}
        if any(isinstance(node.get("type"), list) for node in nodes(schema)):
            return call.send({"error": "'type' must be a string"}, 400)
        if call.body.get("reasoning_effort") != "none":
            return call.send(thought("reasoning_content") | {"model": self.loaded})
        return obedient(call, model=self.loaded)


class VLLM(Known):
    """It serves a thinking model, and passes over fields that it does not know."""

    def __init__(self, owned_by="vllm"):
        super().__init__()
        self.pages["/v1/models"] = listing("qwen", owned_by=owned_by, max_model_len=8192)

    def respond(self, call):
        if call.body.get("chat_template_kwargs", {}).get("enable_thinking") is not False:
            return call.send(thought("reasoning"))
        return obedient(call, model="qwen")


class OllamaBehindProxy(Known):
    """Only /v1 is open. A word is a token; over the context, early turns go, then the middle."""

    context = 200

    def respond(self, call):
        turns = call.body["messages"]
        counts = [len(turn["content"].split()) for turn in turns]
        first = turns[0]["role"] == "system"
        while sum(counts) > self.context and len(counts) > first + 1:
            del counts[first]
        read = sum(counts) if sum(counts) <= self.context else self.context // 2
        answer = envelope(json.dumps(first_instance(schema_in(call.body) or {})))
        usage = {"prompt_tokens": read, "completion_tokens": 10}
        call.send(answer | {"usage": usage, "system_fingerprint": "fp_ollama"})


class Cutting(Known):
    """A token is two characters. It reads what fits, or with `refuses` gives a 400."""

    context = 1000

    def __init__(self, refuses=False):
        super().__init__()
        self.refuses = refuses

    def respond(self, call):
        count = sum(len(turn["content"]) for turn in call.body["messages"]) // 2
        if count > self.context and self.refuses:
            return call.send({"error": "too many tokens"}, 400)
        return obedient(call, usage={"prompt_tokens": min(count, self.context)})


def example_of(text, **values):
    return f"[[examples]]\ntext = '{text}'\njson = '{json.dumps(values)}'"


class ServerCase(FolderCase):
    def generate(self, server, *more, schema=ORDER, texts=("one", "two"), task="", label=None):
        (self.folder / "s.json").write_text(json.dumps(schema))
        (self.folder / "t.toml").write_text(f'schema = "s.json"\n{task}')
        rows = [{"text": text} | ({"expected": label} if label else {}) for text in texts]
        words = (
            "--task",
            self.folder / "t.toml",
            "--data",
            write_jsonl(self.folder / "d.jsonl", rows),
        )
        words += ("--modes", "constrained", "--out", self.out)
        return run_cli("generate", "--endpoint", server.url, *words, *more)

    def tickets(self, server, *more):
        return run_cli("generate", "--endpoint", server.url, "--limit", 1, "--out", self.out, *more)

    def errors(self, ran):
        self.assertEqual(ran.status, 0, ran.err)
        return [row["error"] for row in self.rows()]

    def answered(self, ran):
        self.assertEqual(set(self.errors(ran)), {None})
        return read_json(self.out / "manifest.json")

    def stopped(self, ran, status, *words):
        self.assertEqual(ran.status, status, ran.err)
        for each in words:
            self.assertIn(each, ran.err)
