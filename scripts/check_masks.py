"""Hold what the lab strikes out to llama.cpp's own grammar code, called through its C library.

    python3 -m scripts.check_masks PATH/TO/libllama.so

No token is generated, but each scene's model must be built, for its vocabulary. At every step of
every recording, the engine masks the candidates, and also 200 random tokens, which check
src/lab/grammar.py on more than the likely ones. conda-forge's llama.cpp has the library.
"""

import ctypes as c
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from src.engine.install import ensure_engine, quantiser_beside
from src.lab.grammar import Grammar
from src.lab.scenes import scenes
from src.lab.traces import Trace
from src.weights.store import obtain


class _Settings(c.Structure):
    """Passed on untouched, so it need only be large enough."""

    _fields_ = (("unread", c.c_uint64 * 64),)


class _Token(c.Structure):
    _fields_ = (("id", c.c_int32), ("logit", c.c_float), ("p", c.c_float))


class _Tokens(c.Structure):
    _fields_ = (
        ("data", c.POINTER(_Token)),
        ("size", c.c_size_t),
        ("selected", c.c_int64),
        ("sorted", c.c_bool),
    )


class Engine:
    def __init__(self, library: str, weights: Path):
        self._library = c.CDLL(library)
        self._call("backend_init")
        settings = self._call("model_default_params", gives=_Settings)
        model = self._pointer("model_load_from_file", bytes(weights), settings)
        self._vocabulary = self._pointer("model_get_vocab", model)
        self.size: int = self._call("vocab_n_tokens", self._vocabulary)

    def _call(self, name: str, *arguments: object, gives: Any = c.c_int32) -> Any:
        function = getattr(self._library, f"llama_{name}")
        function.restype = gives
        return function(*arguments)

    def _pointer(self, name: str, *arguments: object) -> c.c_void_p:
        address = self._call(name, *arguments, gives=c.c_void_p)
        if not address:
            sys.exit(f"llama_{name} failed")
        return c.c_void_p(address)

    def text(self, token: int) -> str:
        room = c.create_string_buffer(512)
        length = self._call("token_to_piece", self._vocabulary, token, room, len(room), 0, False)
        return room.raw[:length].decode(errors="replace")

    def start(self, grammar: str) -> None:
        words = (self._vocabulary, grammar.encode(), b"root")
        self._sampler = self._pointer("sampler_init_grammar", *words)

    def write(self, token: int) -> None:
        self._call("sampler_accept", self._sampler, token)

    def allows(self, tokens: list[int]) -> list[bool]:
        data = (_Token * len(tokens))(*(_Token(token, 0, 0) for token in tokens))
        self._call("sampler_apply", self._sampler, c.byref(_Tokens(data, len(tokens), -1, False)))
        return [each.logit == 0 for each in data]


def comparisons(engine: Engine, trace: Trace) -> Iterator[tuple[str, bool, bool]]:
    """For each token: where it came from, whether we allow it, and whether the engine does."""
    engine.start(trace.grammar)
    grammar, chance = Grammar(trace.grammar), random.Random(0)
    for step in trace.steps:
        ours = [("shown", each.id, each.allowed) for each in step.candidates]
        for token in chance.sample(range(engine.size), 200):
            text = engine.text(token)
            if text and "\ufffd" not in text:
                ours.append(("random", token, grammar.allows(text)))
        theirs = engine.allows([token for _, token, _ in ours])
        for (source, _, allowed), verdict in zip(ours, theirs, strict=True):
            if allowed is not None:
                yield source, allowed, verdict
        engine.write(step.candidates[step.taken].id)
        grammar = grammar.after(step.text)


if __name__ == "__main__":
    tally: Counter[tuple[str, bool, bool]] = Counter()
    for model in dict.fromkeys(scene.model for scene in scenes().values()):
        loaded = Engine(sys.argv[1], obtain(model, quantiser_beside(ensure_engine())).path)
        for scene in scenes().values():
            for recorded in scene.traces() if scene.model == model else ():
                tally.update(comparisons(loaded, recorded) if recorded.grammar else ())
    for (origin, we, it), count in sorted(tally.items()):
        print(f"{count:6} {origin} tokens: allowed here {we}, by the engine {it}")
    sys.exit(any(we != it for _, we, it in tally))
