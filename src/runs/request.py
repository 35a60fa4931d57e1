"""What is sent for a document. Modes differ in one thing: the schema that the engine enforces.

The document's text is all that comes in here, so a label cannot reach the model.
"""

from typing import Any, NamedTuple

from ..engine.kinds import LM_STUDIO, OLLAMA, VLLM
from ..engine.replies import CHAT, COMPLETIONS, NATIVE
from ..engine.server import Server, Verbatim
from ..schema.dialect import for_engine, without_null
from ..tasks.task import Task


class Request(NamedTuple):
    path: str
    body: dict[str, Any]


def constraint(task: Task, mode: str) -> dict[str, Any] | None:
    """The schema that `mode` has the engine enforce. It is never added to the prompt."""
    if mode == "free":
        return None
    schema, _notices = for_engine(without_null(task.schema) if mode == "forced" else task.schema)
    return schema


def as_published(task: Task) -> bool:
    """Whether this is r4's protocol, whose requests nothing may be added to or changed in."""
    return task.checker == "r4" and task.style == "chat" and not task.examples


def build_request(task: Task, text: str, schema: dict[str, Any] | None, native: bool) -> Request:
    body = sampling(task) | {"stream": False}
    if task.style == "completion" and native:
        body |= {"prompt": plain_prompt(task, text), "n_probs": 1}
        return Request(NATIVE, body | ({"json_schema": schema} if schema else {}))
    if schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": task.schema_name, "strict": True, "schema": schema},
        }
    if task.style == "completion":
        return Request(COMPLETIONS, body | {"prompt": plain_prompt(task, text)})
    # Probabilities only observe: they change no answer.
    body |= {"messages": messages(task, text), "logprobs": True, "top_logprobs": 1}
    return Request(CHAT, Verbatim(body) if as_published(task) else body)


def sampling(task: Task) -> dict[str, Any]:
    settings = {"temperature": task.temperature, "seed": task.seed, "max_tokens": task.max_tokens}
    return settings | ({"stop": list(task.stop)} if task.stop else {})


def left_to_server(task: Task, server: Server) -> dict[str, Any]:
    """The sampling settings that the server decides and that are not neutral. Null: not told."""
    if as_published(task):
        return server.defaults or {}
    return {name: None for name in ("temperature", "seed") if name in server.dialect.refused}


def server_notices(task: Task, server: Server) -> list[str]:
    """What the user should know about whose answers these are, and who chose the sampling."""
    notices, left = [], left_to_server(task, server)
    if server.model and server.answers_as not in (None, server.model):
        notices.append(f"The server answers for {server.model} as {server.answers_as}.")
    if not as_published(task):
        notices += [f"The server refuses our `{name}`, so its own applies." for name in left]
    elif left:
        listed = ", ".join(f"{name} {value}" for name, value in left.items())
        notices.append(
            f"r4's requests are sent as published, so the server's own sampling defaults apply, "
            f"and these are not neutral: {listed}."
        )
    elif server.dialect.kind in (OLLAMA, VLLM, LM_STUDIO):
        notices.append(
            f"r4's requests are sent as published, so {server.dialect.kind}'s own repetition "
            f"penalty applies, which may not be neutral."
        )
    return notices


def messages(task: Task, text: str) -> list[dict[str, str]]:
    """A conversation for a chat model: the instruction, any examples, then the text alone."""
    turns = [("system", task.instruction)] if task.instruction else []
    for example in task.shown_examples:
        turns += [("user", example.text), ("assistant", example.answer)]
    return [{"role": role, "content": content} for role, content in (*turns, ("user", text))]


def plain_prompt(task: Task, text: str) -> str:
    """A text for a base model to continue.

    It ends with a line break, because a schema's grammar allows no space before the first brace.
    """
    pairs = [*((example.text, example.answer) for example in task.shown_examples), (text, "")]
    shown = (
        f"{task.input_label}\n{given}\n{task.output_label}\n{answer}" for given, answer in pairs
    )
    return "\n\n".join((task.instruction, *shown))


def rendered_prompt(task: Task, text: str, server: Server) -> str:
    """The very text that the model reads, chat template included."""
    if task.style == "completion":
        return plain_prompt(task, text)
    return server.apply_template(messages(task, text))
