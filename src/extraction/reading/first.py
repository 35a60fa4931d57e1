"""The first reading. Code writes the keys and the punctuation, and the model every value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...records import Token
from ...schema.dialect import for_engine
from ...schema.fields import Field, alternatives, children, types_of
from ...schema.validator import identity, violations
from ...structure import decode
from ...tasks.contract import unordered_lists
from ...tasks.task import Task
from .allowed_values import AllowedValues, spelling_of
from .choices import PLAUSIBLE, Choices, may_be_absent
from .decoding import DecodedValue, TooManyTokens, ValueDecoder, punctuation_shares
from .next_tokens import NextTokens

MORE, END = b",", b"]"
_LONGEST_REMINDER = 200  # Characters. Each document pays for reading it.


class PunctuationChoice(NamedTuple):
    """A choice of structure: null or an opening bracket, another item or the list's end."""

    options: tuple[bytes, ...]  # Only the one that was taken, if the text rules the others out.
    taken: bytes
    probability: float


@dataclass
class Node:
    """A value as the first reading wrote it, with what a second one needs to ask again."""

    field: Field
    value: Any = None
    decoded: DecodedValue | None = None  # Of a single value.
    opening: PunctuationChoice | None = None
    parts: dict[str, "Node"] | None = None
    onward: tuple[PunctuationChoice, ...] = ()  # After each item of a list.
    by_engine: list[Token] | None = None  # Of a value that the engine's own grammar shaped.
    in_any_order: bool = False

    def siblings_from(self, key: str) -> list[DecodedValue]:
        """In a list with no order, any of the later items was as good a choice at `key`."""
        later = list((self.parts or {}).values())[int(key) + 1 :] if self.in_any_order else []
        return [node.decoded for node in later if node.decoded]


class FirstReading:
    def __init__(self, model: NextTokens, choices: Choices, task: Task, allowance: int):
        self._model, self._choices, self._unordered = model, choices, unordered_lists(task)
        self._reminds = not task.examples  # Examples teach more, and they show no comments.
        self._allowance = self._last_step = allowance
        self._written = b""  # As the model reads it: each value in its JSON form.
        self.tokens: list[Token] = []  # As the model wrote it.

    def value(self, field: Field, gap: bytes = b"", taken: Sequence[Any] = ()) -> Node:
        """`taken` are the earlier items of the list that `field` is an item of."""
        options = alternatives(field.schema)
        if not field.types & {"object", "array"}:
            return self._single(field, gap, taken)
        if len(options) > 1 or len(field.types) > 1 or not _has_one_layout(options[0]):
            return self._by_engine(field, gap)
        if "object" in field.types:
            return self._object(field, gap)
        return self._tuple(field, gap) if "prefixItems" in options[0] else self._list(field, gap)

    def _object(self, field: Field, gap: bytes) -> Node:
        node = self._opened(field, gap, b"{")
        if node.parts is None:
            return node
        for count, member in enumerate(children(field)):
            self._key(member, follows=bool(count))
            read = self.value if field.keys else self._value_or_nothing
            node.parts[member.keys[-1]] = read(member, b" ")
        self._dictate(b"}")
        kept = ((k, n) for k, n in node.parts.items() if n.value is not None or not _left_out(n))
        node.value = {key: part.value for key, part in kept}
        return node

    def _key(self, member: Field, follows: bool) -> None:
        """A small model forgets the instruction, so it reads a field's description again here."""
        key = spelling_of(member.keys[-1]) + b":"
        inline = b", " + key if follows else key
        if not (self._reminds and member.description and len(member.keys) == 1):
            self._dictate(inline)
            return
        about = " ".join(member.description.split())[:_LONGEST_REMINDER]
        comment = f"\n  // {about}\n  ".encode(errors="replace")
        comma = MORE if follows else b""
        self._write(comma + comment + key, _piece(inline, None))

    def _value_or_nothing(self, field: Field, gap: bytes) -> Node:
        """A field that runs on costs only itself, and each field has the whole allowance."""
        written, count = self._written, len(self.tokens)
        self._last_step = self._model.steps + self._allowance
        try:
            return self.value(field, gap)
        except TooManyTokens:
            self._written, self.tokens[count:] = written, []
            self._dictate(gap + b"null")
            return Node(field)

    def _tuple(self, field: Field, gap: bytes) -> Node:
        node = self._opened(field, gap, b"[")
        if node.parts is None:
            return node
        for member in children(field):
            if not member.required and node.parts and not self._goes_on(node):
                break
            node.parts[member.keys[-1]] = self._item(_needed(member), follows=bool(node.parts))
        return self._closed(node)

    def _list(self, field: Field, gap: bytes) -> Node:
        (item,) = children(field)
        may_be_empty = not field.schema.get("minItems")
        node = self._opened(field, gap, b"[", may_be_empty, self._choices.goes_on(field, ()))
        if node.parts is None:
            return node
        distinct = field.path in self._unordered and field.schema.get("uniqueItems")
        node.in_any_order = field.path in self._unordered or item.enum is not None
        seen = set()
        taken: list[Any] = []
        while not taken or self._goes_on(node, self._choices.goes_on(field, taken)):
            if self._model.steps > self._last_step:
                raise TooManyTokens
            written, count = self._written, len(self.tokens)
            part = self._item(item, bool(taken), taken)
            if distinct and identity(part.value) in seen:
                self._written, self.tokens[count:] = written, []
                *earlier, last = node.onward
                node.onward = (*earlier, PunctuationChoice(last.options, END, 1 - last.probability))
                break
            seen.add(identity(part.value))
            taken.append(part.value)
            node.parts[str(len(node.parts))] = part
        return self._closed(node)

    def _item(self, field: Field, follows: bool, taken: Sequence[Any] = ()) -> Node:
        if not follows:
            return self.value(field)
        self._dictate(MORE)
        return self.value(field, b" ", taken)

    def _goes_on(self, node: Node, by_text: bool | None = None) -> bool:
        node.onward += (self._turn((MORE, END), by_text),)
        return node.onward[-1].taken == MORE

    def _closed(self, node: Node) -> Node:
        self._dictate(END)
        node.value = [part.value for part in (node.parts or {}).values()]
        return node

    def _opened(
        self,
        field: Field,
        gap: bytes,
        bracket: bytes,
        may_be_empty: bool = False,
        by_text: bool | None = None,
    ) -> Node:
        """A node with no parts yet, or a finished one if the model chose null or `[]`."""
        options = [bracket]
        if may_be_empty:
            options.append(b"[]")
        if may_be_absent(field):
            options.append(b"null")
        opening = self._turn(tuple(options), by_text) if len(options) > 1 else None
        taken = opening.taken if opening else bracket
        self._write(gap + taken, _piece(gap + taken, opening.probability if opening else None))
        if taken == bracket:
            return Node(field, opening=opening, parts={})
        return Node(field, [] if taken == b"[]" else None, opening=opening)

    def _turn(self, options: tuple[bytes, ...], by_text: bool | None) -> PunctuationChoice:
        """The first option leads to an item. `by_text` says whether the text names one."""
        shares = punctuation_shares(self._model, self._written, options)
        if by_text is False:
            options = options[1:]
        elif by_text and shares[options[0]] >= PLAUSIBLE:
            options = options[:1]
        # With nothing to go by, the last option ends the list or leaves the value out.
        taken = max(reversed(options), key=shares.__getitem__)
        return PunctuationChoice(options, taken, shares[taken])

    def _single(self, field: Field, gap: bytes, taken: Sequence[Any]) -> Node:
        shape = self._choices.shape(field)
        first = decoder_at(self._model, self._written, gap, shape, self._last_step).decode_value()
        decoded = first and self._choices.settled(field, first, taken)
        if not decoded or (decoded.value is not None and violations(field.schema, decoded.value)):
            if not may_be_absent(field) and (not decoded or "string" in field.types):
                return self._by_engine(field, gap)
            if may_be_absent(field):
                self._dictate(gap + b"null")
                return Node(field)
        assert decoded
        value = _whole_number(decoded.value) if "number" not in field.types else decoded.value
        piece = _piece(gap + _as_json(decoded.spelling), math.prod(decoded.chances()))
        if best := decoded.overruled():
            top = best.text.decode(errors="replace")
            piece = piece._replace(top=top, top_logprob=_log(best.probability))
        self._write(gap + shown(decoded), piece)
        return Node(field, value, decoded)

    def _by_engine(self, field: Field, gap: bytes) -> Node:
        """For a map, a union of shapes, or a pattern that the model does not keep unaided."""
        most = max(1, self._last_step - self._model.steps)
        value, tokens = engine_value(self._model, self._written + gap, field, most)
        self._write(gap + spelling_of(value), Token(gap.decode(), None), *tokens)
        return Node(field, value, by_engine=tokens)

    def _dictate(self, text: bytes) -> None:
        if text:
            self._write(text, _piece(text, None))

    def _write(self, text: bytes, *pieces: Token) -> None:
        self._written += text
        self.tokens += [piece for piece in pieces if piece.text]


def decoder_at(
    model: NextTokens, written: bytes, gap: bytes, shape: AllowedValues, last_step: int
) -> ValueDecoder:
    """`["` is one token, so code writes the first quote in a list that holds only strings."""
    only_strings = not shape.any_number and all(text[:1] == b'"' for text in shape.literals)
    opened = b'"' if only_strings and not gap else None
    return ValueDecoder(model, written, gap, shape, opened, last_step)


def engine_value(
    model: NextTokens, written: bytes, field: Field, most: int
) -> tuple[Any, list[Token]]:
    schema = {"anyOf": [field.schema, {"type": "null"}]} if may_be_absent(field) else field.schema
    reply = model.value_after(written, for_engine(schema)[0], most)
    try:
        return decode(reply.raw), list(reply.tokens or [Token(reply.raw, None)])
    except ValueError:
        raise TooManyTokens from None


def shown(decoded: DecodedValue) -> bytes:
    """What the model reads back: its own spelling, unless that is a printed form of the value."""
    own = _as_json(decoded.spelling)
    return (
        own
        if identity(decode(own.decode())) == identity(decoded.value)
        else spelling_of(decoded.value)
    )


def _as_json(spelling: bytes) -> bytes:
    text = spelling.decode(errors="replace")
    try:
        decode(text)
    except ValueError:
        return spelling_of(text)
    return text.encode()


def _has_one_layout(option: dict[str, Any]) -> bool:
    named, placed = bool(option.get("properties")), "prefixItems" in option
    layouts = named + placed + isinstance(option.get("items"), dict)
    return layouts == 1 and named == ("object" in types_of(option))


def _left_out(node: Node) -> bool:
    return not node.field.required and not node.field.nullable


def _needed(member: Field) -> Field:
    return replace(member, required=True)


def _whole_number(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _piece(text: bytes, probability: float | None) -> Token:
    return Token(text.decode(), None if probability is None else _log(probability))


def _log(probability: float) -> float:
    return round(math.log(max(probability, 1e-30)), 4)
