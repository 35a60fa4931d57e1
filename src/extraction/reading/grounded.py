"""A document's two readings, as the parts of a row."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ...engine.http import CallError, ContextFull
from ...engine.replies import Reply
from ...engine.server import Server
from ...evidence import Reader
from ...records import Token
from ...runs.prefix import Prefix
from ...runs.request import build_request, rendered_prompt
from ...schema.dialect import for_engine
from ...schema.fields import children, whole
from ...structure import decode
from ...tasks.examples import in_order, shown_when_grounded
from ...tasks.task import Task
from . import parts
from .agreement import Finding, compared, support_of
from .choices import Choices
from .draft import Draft
from .next_tokens import ServerNextTokens
from .second import SecondReading
from .spelling import Runaway

_LEARNS_FROM_EXAMPLES = 500_000_000  # Bytes. They made SmolLM2-360M slower, and no more exact.
_SMALLEST_PART = 200  # Tokens. With less room than this, a part could say nothing.
_CHARACTERS_A_TOKEN = 2  # Where the server has no tokeniser to ask. Low, so that a part fits.


class Reading(NamedTuple):
    """One text, read twice."""

    finding: Finding | None  # None: the answer did not end within its allowance.
    tokens: list[Token]
    raw: str
    second: str | None
    prompt_tokens: int | None
    completion_tokens: int | None


def prompted(task: Task, server: Server | None = None) -> Task:
    """`task` as `grounded` asks it.

    Code writes every key, so the examples have every key too. Every third has them in reverse, or
    the second reading would be an order that the model has never been shown.
    """
    if server and server.model_size and server.model_size < _LEARNS_FROM_EXAMPLES:
        task = replace(task, grounded_examples=())
    top, shown = whole(task.schema), shown_when_grounded(task, server.context if server else None)
    examples = tuple(
        replace(each, values=in_order(top, each.values, filled=True, backwards=place % 3 == 1))
        for place, each in zip(range(len(shown))[::-1], shown, strict=True)
    )
    return replace(task, examples=examples, shown=None, grounded_examples=())


class Grounded:
    def __init__(self, task: Task, reader: Reader, server: Server, prefix: Prefix | None):
        # These are not r4's requests, so they may be fitted to the server.
        self._task = replace(task, checker="schema")
        self._reader, self._server, self._prefix = reader, server, prefix
        self._room = self._room_for_text()

    def fits(self, text: str) -> bool:
        """Whether `text` is read whole. No character takes more than four tokens."""
        return self._room is None or len(text) * 4 <= self._room or self._count(text) <= self._room

    def asks_model(self, text: str) -> bool:
        """False if the task's cues explain every field, so that the model need not read `text`."""
        top, understood = whole(self._task.schema), self._reader.understood(text)
        settled = top.types == {"object"} and all(f.path in understood for f in children(top))
        return not (settled and self._server.gives_next_tokens)

    def read(self, text: str, row: dict[str, Any]) -> None:
        """Fill in `row` as the answers come, so that a failure keeps what the model had written."""
        waiting = [text] if self.fits(text) else self._pieces(text)
        read: Callable[[str, dict[str, Any], bool], Reading]
        read = self._by_token if self._server.gives_next_tokens else self._by_call
        readings: list[Reading] = []
        while waiting:
            is_whole = (piece := waiting.pop(0)) == text
            schema = self._task.schema if is_whole else parts.for_a_part(self._task.schema)
            try:
                readings.append(read(piece, schema, is_whole))
            except ContextFull:
                # Only the reading shows how long a list is. Half the text has half the items.
                if (count := self._count(piece)) < _SMALLEST_PART:
                    raise self._no_room() from None
                waiting[:0] = parts.cut(piece, count * 2 // 3, self._count)
            else:
                row |= _recorded(readings)
        findings = [reading.finding for reading in readings if reading.finding]
        row["finish_reason"] = "stop" if len(findings) == len(readings) else "length"
        if len(findings) == len(readings):
            finding = parts.merged(whole(self._task.schema), findings)
            row |= {"derived": finding.value, "support": support_of(finding)}

    def _by_token(self, text: str, schema: dict[str, Any], primed: bool) -> Reading:
        prompt = rendered_prompt(self._task, text, self._server)
        if self._prefix and self.asks_model(text):
            (self._prefix.rewind if primed else self._prefix.prime)(prompt)
        tokens = self._server.tokenize(prompt, add_special=True)
        oracle = ServerNextTokens(self._server, tokens)
        allowance = self._allowance(len(tokens), text)
        draft = Draft(oracle, Choices(self._reader, text), self._task, allowance)
        second = SecondReading(oracle, allowance)
        try:
            finding = second.of(draft.value(whole(schema)))
        except Runaway:
            finding = None
        raw = "".join(token.text for token in draft.tokens)
        again = second.written.decode(errors="replace") or None
        return Reading(finding, draft.tokens, raw, again, len(tokens), oracle.steps)

    def _allowance(self, prompt_tokens: int, text: str) -> int:
        """The most tokens for one field. A list may be as long as the text that it comes from."""
        wanted = max(self._task.max_tokens, len(text) // 2)
        left = (self._server.context or 10**9) - prompt_tokens
        # An answer may fill the context if its text can then be cut and read again.
        return left if left < wanted and self._count(text) < _SMALLEST_PART else wanted

    def _by_call(self, text: str, schema: dict[str, Any], _primed: bool) -> Reading:
        """Without llama.cpp's own endpoints, each reading is one constrained call."""
        forward = for_engine(schema)[0]
        first = self._constrained(text, forward)
        tokens = list(first.tokens or ())
        reading = Reading(
            None, tokens, first.raw, None, first.prompt_tokens, first.completion_tokens
        )
        if first.finish_reason == "length":
            return reading
        try:
            values = _answer(first)
        except ValueError as error:
            raise CallError(f"the server ignored the schema: {error}", 200) from None
        second = self._constrained(text, _reversed(forward))
        try:
            again = _answer(second)
        except ValueError:
            again = ...
        return reading._replace(
            finding=compared(whole(schema), values, again, (tokens, second.tokens or ())),
            second=second.raw,
            completion_tokens=_total(first.completion_tokens, second.completion_tokens),
        )

    def _constrained(self, text: str, schema: dict[str, Any]) -> Reply:
        return self._server.complete(*build_request(self._task, text, schema, self._server.native))

    def _pieces(self, text: str) -> list[str]:
        if self._room is None or self._room < _SMALLEST_PART:
            raise self._no_room()
        return parts.cut(text, self._room, self._count)

    def _no_room(self) -> CallError:
        size = f" of {self._server.context} tokens" if self._server.context else ""
        return CallError(
            f"the prompt and the answer leave no room for the document in the server's "
            f"context{size}",
            200,
        )

    def _room_for_text(self) -> int | None:
        if not (context := self._server.context):
            return None
        task = self._task
        if self._server.native:
            shared = rendered_prompt(task, "", self._server)
        else:
            shared = task.instruction + "".join(e.text + e.answer for e in task.examples)
        left = context - self._count(shared)
        return left - min(task.max_tokens, left // 3)

    def _count(self, text: str) -> int:
        if self._server.native:
            return len(self._server.tokenize(text))
        return len(text) // _CHARACTERS_A_TOKEN


def _recorded(readings: list[Reading]) -> dict[str, Any]:
    """A document that was read in parts has a line for each."""
    tokens = [token for each in readings for token in (Token("\n", None), *each.tokens)][1:]
    return {
        "raw": "\n".join(reading.raw for reading in readings),
        "second_raw": "\n".join(reading.second or "" for reading in readings).strip() or None,
        "tokens": tuple(tokens) if all(reading.tokens for reading in readings) else None,
        "prompt_tokens": _total(*(reading.prompt_tokens for reading in readings)),
        "completion_tokens": _total(*(reading.completion_tokens for reading in readings)),
    }


def _answer(reply: Reply) -> Any:
    return decode(reply.raw) if reply.derived is None else reply.derived


def _total(*counts: int | None) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)


def _reversed(schema: Any) -> Any:
    """An engine's schema with every object's keys in the opposite order."""
    if isinstance(schema, list):
        return [_reversed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    inner = ("items", "prefixItems", "anyOf", "additionalProperties")
    turned = schema | {key: _reversed(schema[key]) for key in inner if key in schema}
    if "properties" in schema:
        turned["properties"] = {k: _reversed(v) for k, v in reversed(schema["properties"].items())}
        turned["required"] = schema["required"][::-1]
    return turned
