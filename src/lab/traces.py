"""An answer token by token, with what else the model thought of and what the grammar refused."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..engine.http import CallError
from ..engine.replies import NATIVE, open_envelope
from ..engine.server import Server
from ..records import Row
from ..report.table import percent
from ..runs.request import rendered_prompt, sampling
from ..tasks.task import Task
from .grammar import Grammar

CANDIDATES = 8


class TokenCandidate(NamedTuple):
    id: int
    text: str  # Empty for the end token, and for any other control token.
    probability: float  # The model's own, from before the grammar.
    allowed: bool | None  # None: it cannot be told.


class TokenStep(NamedTuple):
    text: str
    taken: int  # The place of the token that was written. It is last if it missed the top few.
    candidates: list[TokenCandidate]

    @property
    def overruled(self) -> bool:
        return self.candidates[0].allowed is False


@dataclass(frozen=True)
class Trace:
    mode: str
    grammar: str  # As the engine reported it. Empty when there is none.
    raw: str
    finish_reason: str | None
    steps: list[TokenStep]

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Trace":
        steps = [
            TokenStep(text, taken, [TokenCandidate(*each) for each in candidates])
            for text, taken, candidates in data["steps"]
        ]
        return Trace(data["mode"], data["grammar"], data["raw"], data["finish_reason"], steps)

    def row(self, expected: Any = None) -> Row:
        return Row("", self.mode, expected, self.raw, finish_reason=self.finish_reason)

    def before(self, step: int) -> str:
        return "".join(each.text for each in self.steps[:step])


def traced(server: Server, task: Task, text: str, mode: str, limit: dict[str, Any]) -> Trace:
    """Ask llama.cpp for one answer. `limit` holds a `json_schema`, a `grammar`, or nothing."""
    body = sampling(task) | limit | {"prompt": rendered_prompt(task, text, server)}
    envelope = server.client.call(NATIVE, body | {"n_probs": CANDIDATES})
    reply = open_envelope(NATIVE, envelope)
    source = envelope.get("generation_settings", {}).get("grammar", "")
    try:
        grammar = Grammar(source) if limit else None
    except ValueError as error:
        raise CallError(f"the server's grammar cannot be read: {error}", 200) from None
    steps, written = [], 0
    for entry in envelope.get("completion_probabilities", ()):
        step = _step(server, entry, grammar)
        written += len(step.text)
        if written > len(reply.raw):
            break  # The start of a stop string, which is no part of the answer.
        steps.append(step)
        grammar = grammar and grammar.after(step.text)
    return Trace(mode, source, reply.raw, reply.finish_reason, steps)


def _step(server: Server, entry: dict[str, Any], grammar: Grammar | None) -> TokenStep:
    offered = list(entry["top_logprobs"])
    if all(each["id"] != entry["id"] for each in offered):
        # The entry's own text comes late if it could have begun a stop string.
        piece = server.client.call("/detokenize", {"tokens": [entry["id"]]})["content"]
        is_end = not entry["bytes"] and grammar and not grammar.allows(piece)
        offered.append(entry | {"bytes": [] if is_end else list(piece.encode())})
    taken = [each["id"] for each in offered].index(entry["id"])
    texts = [bytes(each["bytes"]).decode(errors="replace") for each in offered]
    # The tokens of one character come as one entry, which has the last token's candidates.
    in_a_character = "\ufffd" in texts[taken]

    def allowed(place: int) -> bool | None:
        if grammar is None or place <= taken:
            return grammar is None or place == taken
        if in_a_character or not texts[place] or "\ufffd" in texts[place]:
            return None
        return grammar.allows(texts[place])

    candidates = [
        TokenCandidate(each["id"], texts[place], probability(each["logprob"]), allowed(place))
        for place, each in enumerate(offered)
    ]
    text = bytes(entry["bytes"]).decode(errors="replace") if in_a_character else texts[taken]
    return TokenStep(text, taken, candidates)


def spelled(text: str, chance: float | None) -> str:
    """A token for a terminal, with its probability if that is known."""
    token = f"«{text}»".replace("\n", "\\n") if text else "(end)"
    return token if chance is None else f"{token} {percent(chance)}"


def probability(logprob: float | None) -> float:
    return 0.0 if logprob is None else float(f"{math.exp(logprob):.4g}")
