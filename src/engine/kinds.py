"""The kinds of server that are known by name, and the fields that each is known to take."""

from typing import Any

LLAMA_CPP, OLLAMA, VLLM, LM_STUDIO = "llama.cpp", "Ollama", "vLLM", "LM Studio"
OTHER = "OpenAI-compatible"  # It may answer any field that it does not know with a 400.

_PENALTIES = {"presence_penalty": 0, "frequency_penalty": 0}
# What a server's own defaults could change even at temperature 0, at the values that do nothing.
NEUTRAL: dict[str, dict[str, Any]] = {
    LLAMA_CPP: _PENALTIES
    | {"repeat_penalty": 1, "dry_multiplier": 0, "xtc_probability": 0, "typical_p": 1}
    | {"mirostat": 0, "ignore_eos": False},
    OLLAMA: _PENALTIES | {"repeat_penalty": 1},
    VLLM: _PENALTIES | {"repetition_penalty": 1},
    LM_STUDIO: _PENALTIES | {"repeat_penalty": 1},
    OTHER: {},
}
# These count only above temperature 0. They are what llama.cpp uses when started with no flags.
USUAL_CUTS = {"top_k": 40, "top_p": 0.95, "min_p": 0.05}

BY_EFFORT = {"reasoning_effort": "none"}
BY_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False, "thinking": False}}
THINKING_OFF: dict[str, dict[str, Any]] = {
    LLAMA_CPP: BY_TEMPLATE,
    OLLAMA: BY_EFFORT,
    VLLM: BY_TEMPLATE,
    LM_STUDIO: BY_EFFORT,
    OTHER: {},
}
