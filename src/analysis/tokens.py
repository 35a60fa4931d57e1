"""Tells whether the model or the grammar chose each value of an answer.

llama.cpp reports probabilities from before the grammar. So at temperature 0, a token that was not
the model's first choice was overruled. Only that is observed; why the model wanted another is not.
"""

import json
import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from ..records import Row, Token
from ..schema.spans import Offsets, value_spans
from ..tasks.task import Task
from .form import is_number
from .scoring import MODES_WITHOUT_CALL, FieldResult, Scored, generated_text, written_by_cues

Chooser = Literal["grammar", "ended", "model", "unknown"]
CHOOSERS: dict[Chooser, str] = {
    "grammar": "the grammar overruled the model",
    "ended": "the grammar ended it early",
    "model": "the model chose it freely",
    "unknown": "who chose it cannot be told",
}
_NO_PROBABILITIES = "The server gave no token probabilities."


@dataclass(frozen=True)
class GeneratedValue:
    """One field of an answer, as generated. Positions are indexes into the row's tokens."""

    spelled: str
    inside: tuple[int, ...]  # The tokens that spell it, quotes aside.
    overruled: tuple[int, ...]  # Those inside it, or that open it, where the model wanted another.
    ended: int | None  # The mark that closes it, if the model preferred to go on.
    after: int | None  # The token after that mark, if the model preferred a word or digits there.


@dataclass(frozen=True)
class Attribution:
    """Who chose a value, and how that is known."""

    by: Chooser
    why: str


def tokens_of(row: Row) -> tuple[Token, ...]:
    """The row's tokens, each with its own text.

    A server holds back a line break that could begin a stop string. It reports that token with no
    text, and the break with the next one, or not at all. So `"", "\\n{"` is really `"\\n", "{"`.
    """
    tokens = list(row.tokens or ())
    waiting: list[int] = []  # The places of the tokens whose text has not come yet.
    for at, token in enumerate(tokens):
        if not token.text:
            waiting.append(at)
        elif waiting:
            *held, rest = token.text.split("\n", len(waiting))
            for place, text in zip(waiting, held, strict=False):
                tokens[place] = tokens[place]._replace(text=text + "\n")
            tokens[at], waiting = token._replace(text=rest), []
    if tokens and not tokens[-1].text and row.raw == generated_text(row) + "\n":
        tokens[-1] = tokens[-1]._replace(text="\n")
    return tuple(tokens)


def values_of(row: Row) -> dict[str, GeneratedValue]:
    text, tokens = generated_text(row), tokens_of(row)
    ends = list(accumulate(len(token.text) for token in tokens))
    return {path: _value(text, tokens, ends, span) for path, span in value_spans(text).items()}


def _value(text: str, tokens: tuple[Token, ...], ends: list[int], span: Offsets) -> GeneratedValue:
    spelled = text[span.start : span.end]
    if not tokens:
        return GeneratedValue(spelled, (), (), None, None)

    def holding(position: int) -> int:
        return min(bisect_right(ends, position), len(tokens) - 1)

    start, end = span
    quoted = spelled.startswith('"')
    if quoted:
        start += 1
        if spelled[1:].endswith('"'):
            end -= 1
    inside = range(holding(start), holding(end - 1) + 1) if start < end else range(0)
    first = opening = holding(span.start)
    while first and not tokens[first - 1].text.strip():
        first -= 1
    overruled = {n for n in inside if _overridden(tokens[n])}
    # A blank or a quote is layout, except where it took the place of the value the model wanted.
    overruled |= {n for n in range(first, opening + 1) if _displaces_content(tokens[n])}
    closing = holding(end)
    could_go_on = quoted or spelled[-1].isdigit()
    ended = closing if could_go_on and _displaces_content(tokens[closing]) else None
    following = closing + 1
    after = following if following < len(tokens) and _displaces_content(tokens[following]) else None
    return GeneratedValue(spelled, tuple(inside), tuple(sorted(overruled)), ended, after)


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
        path: math.exp(sum(tokens[n].logprob or 0.0 for n in {*value.inside, *value.overruled}))
        for path, value in values_of(row).items()
    }


def attributions(
    task: Task,
    response: Scored,
    free: Row | None = None,
    *,
    grammar: bool = True,
    before_grammar: bool = True,
) -> dict[str, Attribution]:
    """Who chose each wrong value. `free` is the same document's answer with no grammar."""
    row, wrong = response.row, [field for field in response.wrong if field.given]
    if not wrong or row.mode in MODES_WITHOUT_CALL or written_by_cues(row):
        return {}
    if not grammar:
        return _without_grammar(row, wrong)
    if not (row.tokens or free):
        return {field.path: Attribution("unknown", _NO_PROBABILITIES) for field in wrong}
    values, unconstrained, found = values_of(row), values_of(free) if free else {}, {}
    for field in wrong:
        choice = _attribution(task, row, field, values.get(field.path))
        if choice.by == "model" and not before_grammar:
            # Probabilities from after a grammar would show every token as the model's favourite.
            why = "Only llama.cpp is known to give probabilities from before a grammar."
            choice = Attribution("unknown", why)
        beside = _beside(values.get(field.path), unconstrained.get(field.path))
        found[field.path] = Attribution(choice.by, choice.why + beside)
    return found


def _without_grammar(row: Row, wrong: list[FieldResult]) -> dict[str, Attribution]:
    """Each value is the model's, unless a repair has changed it."""
    found = {field.path: Attribution("model", "No grammar was applied.") for field in wrong}
    if row.derived is not None:
        written = {value.spelled for value in values_of(row).values()}
        for field in wrong:
            if json.dumps(field.actual, ensure_ascii=False) not in written:
                found[field.path] = Attribution("unknown", "A repair changed what the model wrote.")
    return found


def _attribution(
    task: Task, row: Row, field: FieldResult, value: GeneratedValue | None
) -> Attribution:
    if value is None:
        return Attribution("unknown", "The value could not be found among the tokens.")
    doubt = _why_unknown(task, row, value)
    if doubt:
        return Attribution("unknown", doubt)
    tokens = tokens_of(row)
    if value.overruled:
        return Attribution("grammar", f"{override(tokens[value.overruled[0]])}.")
    if value.ended is not None:
        ending = override(tokens[value.ended])
        if _was_cut(field, tokens[value.ended]):
            return Attribution("ended", f"The model wanted to go on: {ending}.")
        return Attribution("model", f"It wrote the whole value itself. Only after it, {ending}.")
    if value.after is not None and is_number(field.actual):
        comma, refused = tokens[value.after - 1 : value.after + 1]
        if comma.text.endswith(",") and (refused.top or "")[:1].isdigit():
            return Attribution(
                "ended",
                f"The model wrote {value.spelled} and a comma, and wanted to go on with "
                f"{_odds(refused.top, refused.top_logprob)}. In JSON a comma ends a number, so the "
                "grammar allowed no more digits.",
            )
    return Attribution("model", "No token inside the value was overruled.")


def _was_cut(field: FieldResult, closing: Token) -> bool:
    """A number is cut where digits were to follow, and a string where it begins the right one."""
    if isinstance(field.actual, str):
        return isinstance(field.expected, str) and field.expected.startswith(field.actual)
    return (closing.top or "").lstrip(" ,.'")[:1].isdigit()


def _why_unknown(task: Task, row: Row, value: GeneratedValue) -> str | None:
    tokens = row.tokens or ()
    known = [tokens[n].logprob is not None for n in value.inside]
    reported = sum(token.logprob is not None for token in tokens)
    if row.mode == "grounded" and value.inside and not any(known) and confidence(row) is not None:
        return "Code wrote this value; the model was not asked."
    if not reported:
        return _NO_PROBABILITIES
    if value.overruled or value.ended is not None:
        return "Sampling also picks tokens other than the first." if task.temperature else None
    if row.mode != "grounded" and not all(known):
        return "The server gave no probabilities for part of this value."
    if not value.spelled.isascii() and (row.completion_tokens or 0) > reported:
        return "A character was split over tokens, and the server reports only the last."
    return None


def _beside(value: GeneratedValue | None, free: GeneratedValue | None) -> str:
    if value is None or free is None:
        return ""
    if free.spelled == value.spelled:
        return " The free answer has the same."
    return f" The free answer has {free.spelled[:60]}."


def override(token: Token) -> str:
    """`'11' (p 0.02) was written where the model preferred 'null' (p 0.91)`."""
    written, preferred = _odds(token.text, token.logprob), _odds(token.top, token.top_logprob)
    return f"{written} was written where the model preferred {preferred}"


def _odds(text: str | None, logprob: float | None) -> str:
    name = repr(text) if text else "a token with no text"
    return name if logprob is None else f"{name} (p {math.exp(logprob):.2g})"
