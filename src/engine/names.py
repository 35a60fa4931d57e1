"""Whether two spellings name one model."""

import re

_COPY = r":(?:latest|\d{1,2})$"  # Ollama's default tag; LM Studio's number for a second copy.
_DATED = r"-\d{4}(?:-?\d\d-?\d\d)?"  # OpenAI answers for `gpt-4o` as `gpt-4o-2024-08-06`.


def plain(name: str) -> str:
    return re.sub(_COPY, "", name)


def same(one: str, other: str) -> bool:
    return plain(one).lower() == plain(other).lower()


def stands_for(asked: str, answered: str) -> bool:
    """Whether `answered` is the model `asked`, as "lab/m-2026-01-31" is "m" and "lab/m:free"."""
    asked, answered = (plain(name).rpartition("/")[2].lower() for name in (asked, answered))
    if ":" not in answered:
        asked = asked.partition(":")[0]
    stem = re.escape(asked.removesuffix("-latest"))
    return bool(re.fullmatch(f"{stem}(?:-latest|{_DATED})?", answered))


def is_part_of(asked: str, file: str) -> bool:
    """Whether `asked` is whole words of a model's file name, as `qwen2.5-7b` is of its GGUF's."""
    words, name = (text.rpartition("/")[2] for text in (asked, file))
    return bool(words and re.search(rf"(?<![^\W_]){re.escape(words)}(?![^\W_]|\.\d)", name, re.I))
