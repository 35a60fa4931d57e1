"""Who chose this token: the model, or the grammar?

llama.cpp reports probabilities from before the grammar. So at temperature 0, a token that was not
the model's first choice was forced. Only that is observed; why the model wanted another is not.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from ..records import Row, Token
from ..schema.spans import Span, value_spans
from ..tasks.task import Task
from .scoring import Scored, generated_text

Chooser = Literal["grammar", "ended", "model", "unknown"]
CHOOSERS: dict[Chooser, str] = {
    "grammar": "the grammar overrode the model",
    "ended": "the grammar ended it early",
    "model": "the model chose it freely",
    "unknown": "it cannot be told",
}
_NO_PROBABILITIES = "The server gave no token probabilities."


@dataclass(frozen=True)
class Value:
    """One field of an answer, as generated. Positions are indexes into the row's tokens."""

    spelled: str
    inside: tuple[int, ...]  # The tokens that spell it, quotes aside.
    forced: tuple[int, ...]  # Overrides inside it, or of what opens it.
    ended: int | None  # The mark that closes it, if the model preferred to go on.
    after: int | None  # The first override of something other than layout, before the next value.


@dataclass(frozen=True)
class Choice:
    by: Chooser
    why: str


def values_of(row: Row) -> dict[str, Value]:
    text, tokens = generated_text(row), row.tokens or ()
    ends = list(accumulate(len(token.text) for token in tokens))
    spans = value_spans(text)
    limits = [*(span.start for span in spans.values()), len(text)][1:]
    return {
        path: _value(text, tokens, ends, span, limit)
        for (path, span), limit in zip(spans.items(), limits, strict=True)
    }


def _value(text: str, tokens: tuple[Token, ...], ends: list[int], span: Span, limit: int) -> Value:
    spelled = text[span.start : span.end]
    if not tokens:
        return Value(spelled, (), (), None, None)

    def holding(position: int) -> int:
        return min(bisect_right(ends, position), len(tokens) - 1)

    quoted = spelled.startswith('"')
    start, end = span.start + quoted, span.end - (quoted and spelled[1:].endswith('"'))
    inside = range(holding(start), holding(end - 1) + 1) if start < end else range(0)
    first = opening = holding(span.start)
    while first and not tokens[first - 1].text.strip():
        first -= 1
    # Text that might begin a stop string is reported a token late, which leaves an empty token.
    closing = holding(end)
    while closing and not tokens[closing - 1].text and ends[closing - 1] == end:
        closing -= 1
    forced = {n for n in inside if _overridden(tokens[n])}
    # A blank or a quote is layout, except where it took the place of the value the model wanted.
    forced |= {n for n in range(first, opening + 1) if _displaces_content(tokens[n])}
    could_go_on = (quoted or spelled[-1].isdigit()) and _displaces_content(tokens[closing])
    later = range(closing + 1, holding(limit))
    after = next((n for n in later if _displaces_content(tokens[n])), None)
    return Value(
        spelled, tuple(inside), tuple(sorted(forced)), closing if could_go_on else None, after
    )


def _overridden(token: Token) -> bool:
    """Not the first choice, by more than the white space around it."""
    return token.top is not None and (token.top.strip() != token.text.strip())


def _displaces_content(token: Token) -> bool:
    return _overridden(token) and any(mark.isalnum() for mark in token.top or "")


def confidence(row: Row) -> dict[str, float] | None:
    """The model's own probability for each value that it wrote. None if the server gave none."""
    tokens = row.tokens or ()
    by_code = row.mode == "rules" or row.calls == [] or (row.support and row.tokens)
    if not by_code and all(token.logprob is None for token in tokens):
        return None
    return {
        path: math.exp(sum(tokens[n].logprob or 0.0 for n in {*value.inside, *value.forced}))
        for path, value in values_of(row).items()
    }


def choices(task: Task, response: Scored, free: Row | None = None) -> dict[str, Choice]:
    """Who chose each wrong value. `free` is the same document's answer with no grammar."""
    row, wrong = response.row, [field.path for field in response.wrong if field.given]
    if not wrong or row.mode == "rules":
        return {}
    if row.mode == "free":
        return dict.fromkeys(wrong, Choice("model", "No grammar was applied."))
    if not (row.tokens or free):
        return dict.fromkeys(wrong, Choice("unknown", _NO_PROBABILITIES))
    values, unconstrained = values_of(row), values_of(free) if free else {}
    found = {path: _choice(task, row, values.get(path), unconstrained.get(path)) for path in wrong}
    if response.before_grammar:
        return found
    # Probabilities from after a grammar would show every forced token as the model's favourite.
    doubt = Choice(
        "unknown", "Only llama.cpp is known to give probabilities from before a grammar."
    )
    return {path: doubt if choice.by == "model" else choice for path, choice in found.items()}


def _choice(task: Task, row: Row, value: Value | None, free: Value | None) -> Choice:
    tokens = row.tokens or ()
    if value is None:
        return Choice("unknown", "The value could not be found among the tokens.")
    if doubt := _why_unknown(task, row, value):
        return Choice("unknown", f"{doubt}{_beside(value, free)}")
    if value.forced:
        return Choice("grammar", f"{override(tokens[value.forced[0]])}.{_beside(value, free)}")
    if value.ended is not None:
        ending = f"No token inside the value was forced, but {override(tokens[value.ended])}."
        return Choice("ended", f"{ending}{_beside(value, free)}")
    why = f"No token inside the value was forced.{_beside(value, free)}"
    if value.after is not None and _cut_from(value, free):
        why += f" Only after it: {override(tokens[value.after])}."
    return Choice("model", why)


def _why_unknown(task: Task, row: Row, value: Value) -> str | None:
    tokens = row.tokens or ()
    known = [tokens[n].logprob is not None for n in value.inside]
    if row.mode == "grounded" and value.inside and not any(known) and confidence(row) is not None:
        return "Code wrote this value; the model was not asked."
    if all(token.logprob is None for token in tokens):
        return _NO_PROBABILITIES
    if value.forced or value.ended is not None:
        return "Sampling also picks tokens other than the first." if task.temperature else None
    if row.mode != "grounded" and not all(known):
        return "The server gave no probabilities for part of this value."
    if not value.spelled.isascii() and (row.completion_tokens or 0) > _reported(tokens):
        return "A character was split over tokens, and the server reports only the last."
    return None


def _reported(tokens: tuple[Token, ...]) -> int:
    return sum(token.logprob is not None for token in tokens)


def _cut_from(value: Value, free: Value | None) -> bool:
    return free is not None and free.spelled.startswith(f"{value.spelled},")


def _beside(value: Value, free: Value | None) -> str:
    if free is None:
        return ""
    if free.spelled == value.spelled:
        return " The free answer has the same."
    legal = ": the comma was legal here too, but in JSON it ends the value"
    cut = _cut_from(value, free) and not value.forced and value.ended is None
    return f" The free answer has {free.spelled[:60]}{legal if cut else ''}."


def override(token: Token) -> str:
    """`'11' (p 0.02) was written where the model preferred 'null' (p 0.91)`."""
    written, preferred = _odds(token.text, token.logprob), _odds(token.top, token.top_logprob)
    return f"{written} was written where the model preferred {preferred}"


def _odds(text: str | None, logprob: float | None) -> str:
    name = repr(text) if text else "a token with no text"
    return name if logprob is None else f"{name} (p {math.exp(logprob):.2g})"
