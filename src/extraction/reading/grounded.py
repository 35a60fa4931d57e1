"""Mode `grounded`: the model reads a document twice, and both readings go into its row.

The first reading gives the answer. The second one, in reverse order and without the examples that
are nearest to the document, says how far that answer holds when the question is put another way.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ...engine.http import CallError, ContextFull
from ...engine.replies import Reply
from ...engine.server import Server
from ...engine.trial import PROSE
from ...evidence import Readers
from ...records import Token
from ...runs.prefix import Prefix
from ...runs.request import build_request, rendered_prompt
from ...schema.dialect import for_engine
from ...schema.fields import whole
from ...structure import decode
from ...tasks.task import Example, Task
from . import parts
from .agreement import ReadValue, compared, support_of
from .choices import Choices
from .decoding import TooManyTokens
from .first import FirstReading
from .next_tokens import ServerNextTokens
from .prompts import Prompts
from .second import SecondReading

READING_VERSION = 3  # Raise it when a document would be read otherwise: saved rows are then redone.
_SMALLEST_PART = 200  # Tokens. With less room than this, a part could say nothing.
_LONGEST_ANSWER = 4096  # Tokens, in one call. Many services refuse a higher limit.
_CHARACTERS_A_TOKEN = 2  # Where the server has no tokeniser to ask. Low, so that a part fits.


class Reading(NamedTuple):
    """One text, read twice."""

    finding: ReadValue | None  # None: the answer did not end within its allowance.
    tokens: list[Token]
    raw: str
    second: str | None
    prompt_tokens: int | None
    completion_tokens: int | None


def gives_next_tokens(server: Server) -> bool:
    """Whether the server lists the model's own next tokens, whichever one it is made to write."""
    if not server.native:
        return False
    try:
        model = ServerNextTokens(server, server.tokenize(PROSE, add_special=True))
        return sum(candidate.probability > 1e-9 for candidate in model.after(b"")) > 1
    except CallError as error:
        if error.status in (200, 400, 404, 405, 501):
            return False
        raise


class Grounded:
    """Reads one task's documents. If `pinned`, the shared prompt is kept in the server's cache."""

    def __init__(self, task: Task, server: Server, pinned: bool):
        self._server, self._readers = server, Readers(task)
        self._prompts = Prompts(task, server.context)
        self._task = self._prompts.shared
        self._room = self._room_for_text()
        self._prefix = None
        if pinned:
            prefix = Prefix(self._task, server)
            self._prefix = prefix if prefix.pin() else None

    def read(self, text: str, row: dict[str, Any]) -> None:
        """Fill in `row` as the answers come, so that a failure keeps what the model had written."""
        waiting = [text] if self._fits(text) else self._pieces(text)
        readings: list[Reading] = []
        # Once a part has failed, so has the document.
        while waiting and all(reading.finding for reading in readings[-1:]):
            piece = waiting.pop(0)
            try:
                readings.append(self._read_piece(piece, text))
            except ContextFull as error:
                # Only the reading shows how long a list is. Half the text has half the items.
                count = self._count(piece)
                if count < _SMALLEST_PART:
                    raise self._no_room(error) from None
                waiting[:0] = parts.cut(piece, count * 2 // 3, self._count)
            else:
                row |= _recorded(readings)
        findings = [reading.finding for reading in readings if reading.finding]
        row["finish_reason"] = "stop" if len(findings) == len(readings) else "length"
        if len(findings) == len(readings):
            finding = parts.merged(whole(self._task.schema), findings)
            row |= {"derived": finding.value, "support": support_of(finding)}

    def _read_piece(self, piece: str, text: str) -> Reading:
        first = second = self._prompts.shared_for(text)
        schema = self._task.schema if piece == text else parts.for_a_part(self._task.schema)
        nearest = self._prompts.nearest(text)
        if nearest and self._fits(piece + _written_out(nearest)):
            first = replace(second, examples=(*second.examples, *nearest))
        if not self._server.gives_next_tokens:
            return self._by_call(piece, schema, first, second)
        choices = Choices(self._readers.for_text(text), piece)
        return self._by_token(piece, schema, first, second, choices)

    def _fits(self, text: str) -> bool:
        """Whether `text` can be read whole. No character takes more than four tokens."""
        return self._room is None or len(text) * 4 <= self._room or self._count(text) <= self._room

    def _by_token(
        self, text: str, schema: dict[str, Any], first: Task, second: Task, choices: Choices
    ) -> Reading:
        model = self._after_prompt(first, text)
        prompt_tokens = len(model.prompt)
        allowance = self._allowance(prompt_tokens, text)
        draft = FirstReading(model, choices, first, allowance)
        finding, again, witness = None, None, model
        with suppress(TooManyTokens):
            answer = draft.value(whole(schema))
            if second is not first:
                witness = self._after_prompt(second, text, instead_of=model)
                prompt_tokens += len(witness.prompt)
            reading = SecondReading(witness, allowance)
            finding = reading.of(answer)
            again = reading.written.decode(errors="replace")
        raw = "".join(token.text for token in draft.tokens)
        steps = sum(each.steps for each in {model, witness})
        return Reading(finding, draft.tokens, raw, again, prompt_tokens, steps)

    def _after_prompt(
        self, task: Task, text: str, instead_of: ServerNextTokens | None = None
    ) -> ServerNextTokens:
        prompt = rendered_prompt(task, text, self._server)
        tokens = self._server.tokenize(prompt, add_special=True)
        if self._prefix and instead_of:
            self._prefix.shorten(instead_of.prompt, tokens)
        elif self._prefix:
            self._prefix.prime(prompt)
        return ServerNextTokens(self._server, tokens)

    def _allowance(self, prompt_tokens: int, text: str) -> int:
        """The most tokens for one field. A list may be as long as the text that it comes from."""
        wanted = max(self._task.max_tokens, len(text) // 2)
        left = (self._server.context or 10**9) - prompt_tokens
        # An answer may fill the context if its text can then be cut and read again.
        return left if left < wanted and self._count(text) < _SMALLEST_PART else wanted

    def _by_call(self, text: str, schema: dict[str, Any], first: Task, second: Task) -> Reading:
        """Without llama.cpp's own endpoints, each reading is one constrained call."""
        forward = for_engine(schema)[0]
        reply = self._constrained(first, text, forward)
        tokens = list(reply.tokens or ())
        if reply.finish_reason == "length":
            # A task's limit has room for a short list. A long one takes a higher limit, or parts.
            roomier = min(len(text), _LONGEST_ANSWER)
            if roomier > first.max_tokens:
                first, second = (replace(each, max_tokens=roomier) for each in (first, second))
                return self._by_call(text, schema, first, second)
            if len(text) >= _LONGEST_ANSWER:
                raise ContextFull("the answer did not end", 200)
            return Reading(
                None, tokens, reply.raw, None, reply.prompt_tokens, reply.completion_tokens
            )
        try:
            values = _answer(reply)
        except ValueError as error:
            raise CallError(f"the server ignored the schema: {error}", 200) from None
        again = self._constrained(second, text, _reversed(forward))
        try:
            second_values = _answer(again)
        except ValueError:
            second_values = ...  # Equal to no JSON value, so nothing has agreed.
        return Reading(
            compared(whole(schema), values, second_values, (tokens, again.tokens or ())),
            tokens,
            reply.raw,
            again.raw,
            _total(reply.prompt_tokens, again.prompt_tokens),
            _total(reply.completion_tokens, again.completion_tokens),
        )

    def _constrained(self, task: Task, text: str, schema: dict[str, Any]) -> Reply:
        return self._server.complete(*build_request(task, text, schema, self._server.native))

    def _pieces(self, text: str) -> list[str]:
        if self._room is None or self._room < _SMALLEST_PART:
            raise self._no_room()
        return parts.cut(text, self._room, self._count)

    def _no_room(self, cause: CallError | None = None) -> CallError:
        size = f" of {self._server.context} tokens" if self._server.context else ""
        said = f" ({cause})" if cause else ""
        return CallError(
            f"the prompt and the answer leave no room for the document in the server's "
            f"context{size}{said}",
            200,
        )

    def _room_for_text(self) -> int | None:
        if not (context := self._server.context):
            return None
        task = self._task
        if self._server.native:
            shared = rendered_prompt(task, "", self._server)
        else:
            shared = task.instruction + _written_out(task.examples)
        left = context - self._count(shared)
        return left - min(task.max_tokens, left // 3)

    def _count(self, text: str) -> int:
        if self._server.native:
            return len(self._server.tokenize(text))
        return len(text) // _CHARACTERS_A_TOKEN


def _written_out(examples: Iterable[Example]) -> str:
    return "".join(example.text + example.answer for example in examples)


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
