"""What is sent for a document: the prompt, the sampling settings, and any schema to enforce.

The document's text is all that comes in here, so a label cannot reach the model.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..engine.kinds import LM_STUDIO, OLLAMA, VLLM
from ..engine.replies import CHAT, COMPLETIONS, NATIVE
from ..engine.server import Server, Verbatim
from ..schema.dialect import for_engine, without_null
from ..tasks.modes import Mode, modes_of
from ..tasks.task import Task


class Request(NamedTuple):
    path: str
    body: dict[str, Any]


class Correction(NamedTuple):
    """An answer that was not valid, and what the model is told about it in a retry."""

    answer: str
    complaint: str


def constraint(task: Task, mode: Mode | str) -> dict[str, Any] | None:
    """The schema that `mode` has the server enforce, as a grammar or as a tool."""
    if isinstance(mode, str):
        mode = modes_of(task)[mode]
    if mode.enforce not in ("schema", "tool"):
        return None
    wanted = mode.schema or task.schema
    schema, _notices = for_engine(wanted if mode.allow_null else without_null(wanted))
    return schema


def is_r4(task: Task) -> bool:
    """Whether this is r4's protocol, whose requests are never fitted to a server."""
    return task.checker == "r4" and task.style == "chat" and not task.examples


def build_request(
    task: Task,
    text: str,
    schema: dict[str, Any] | None,
    native: bool,
    corrections: Sequence[Correction] = (),
) -> Request:
    """The request for `text`. `native` says that the server has llama.cpp's own endpoints."""
    body = sampling(task) | {"stream": False}
    if task.style == "completion" and native:
        body |= {"prompt": plain_prompt(task, text, corrections), "n_probs": 1}
        return Request(NATIVE, body | ({"json_schema": schema} if schema else {}))
    if schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": task.schema_name, "strict": True, "schema": schema},
        }
    if task.style == "completion":
        return Request(COMPLETIONS, body | {"prompt": plain_prompt(task, text, corrections)})
    # Probabilities only observe: they change no answer.
    body |= {"messages": messages(task, text, corrections), "logprobs": True, "top_logprobs": 1}
    return Request(CHAT, Verbatim(body) if is_r4(task) else body)


def sampling(task: Task) -> dict[str, Any]:
    settings = {"temperature": task.temperature, "seed": task.seed, "max_tokens": task.max_tokens}
    return settings | ({"stop": list(task.stop)} if task.stop else {})


def left_to_server(task: Task, server: Server) -> dict[str, Any]:
    """The sampling settings that the server decides and that are not neutral. Null: not told."""
    if is_r4(task):
        return server.defaults or {}
    return {name: None for name in ("temperature", "seed") if name in server.dialect.refused}


def server_notices(task: Task, server: Server) -> list[str]:
    """What the user should know about whose answers these are, and who chose the sampling."""
    notices, left = [], left_to_server(task, server)
    if server.model and server.answers_as not in (None, server.model):
        notices.append(f"The server answers for {server.model} as {server.answers_as}.")
    if not is_r4(task):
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


def messages(task: Task, text: str, corrections: Sequence[Correction] = ()) -> list[dict[str, str]]:
    """A conversation for a chat model: the instruction, any examples, then the text alone."""
    turns = [("system", task.instruction)] if task.instruction else []
    for example in task.shown_examples:
        turns += [("user", example.text), ("assistant", example.answer)]
    turns.append(("user", text))
    for correction in corrections:
        turns += [("assistant", correction.answer), ("user", correction.complaint)]
    return [{"role": role, "content": content} for role, content in turns]


def plain_prompt(task: Task, text: str, corrections: Sequence[Correction] = ()) -> str:
    """A text for a base model to continue.

    It ends with a line break, because a schema's grammar allows no space before the first brace.
    """
    pairs = [*((example.text, example.answer) for example in task.shown_examples), (text, "")]
    shown = (
        f"{task.input_label}\n{given}\n{task.output_label}\n{answer}" for given, answer in pairs
    )
    prompt = "\n\n".join((task.instruction, *shown))
    for correction in corrections:
        prompt += f"{correction.answer}\n\n{correction.complaint}\n{task.output_label}\n"
    return prompt


def rendered_prompt(
    task: Task, text: str, server: Server, tools: list[dict[str, Any]] | None = None
) -> str:
    """The very text that the model reads, chat template included."""
    if task.style == "completion":
        return plain_prompt(task, text)
    return server.apply_template(messages(task, text), tools)
