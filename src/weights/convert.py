"""A publisher's Llama, Granite or GPT-2 checkpoint as an unquantised GGUF file.

Only locked files come here, so their layout is known. Runs are identified by the hash of the
result: a change to a key, or to the order of anything, makes every earlier run a different one.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .gguf import FILE_TYPES, Tensor, Value, write_gguf
from .tensors import interleaved, read_tensors, transposed, widened

_NORMAL_TOKEN, _CONTROL_TOKEN = 1, 3
_PRE_TOKENISERS = {"llama": "smollm", "granite": "refact", "gpt2": "gpt-2"}
_LAYERS = {
    "llama": {
        "embed_tokens": "token_embd",
        "norm": "output_norm",
        "input_layernorm": "attn_norm",
        "self_attn.q_proj": "attn_q",
        "self_attn.k_proj": "attn_k",
        "self_attn.v_proj": "attn_v",
        "self_attn.o_proj": "attn_output",
        "post_attention_layernorm": "ffn_norm",
        "mlp.gate_proj": "ffn_gate",
        "mlp.up_proj": "ffn_up",
        "mlp.down_proj": "ffn_down",
    },
    "gpt2": {
        "wte": "token_embd",
        "wpe": "position_embd",
        "ln_f": "output_norm",
        "ln_1": "attn_norm",
        "attn.c_attn": "attn_qkv",
        "attn.c_proj": "attn_output",
        "ln_2": "ffn_norm",
        "mlp.c_fc": "ffn_up",
        "mlp.c_proj": "ffn_down",
    },
}
_LAYERS["granite"] = _LAYERS["llama"]
_TENSOR_NAME = re.compile(r"(?:model\.)?(?:(?:layers|h)\.([0-9]+)\.)?(.+)\.(\w+)")


def convert(name: str, files: dict[str, Path], target: Path) -> None:
    """`files` says where each of the publisher's files is, by its name."""
    config = _read(files["config.json"])
    architecture = config["model_type"]
    shards = [files[each] for each in sorted(files) if each.endswith(".safetensors")]
    tensors = [tensor for shard in shards for tensor in _tensors(shard, config)]
    shape = {"llama": _llama_keys, "granite": _granite_keys, "gpt2": _gpt2_keys}[architecture]
    keys: dict[str, Value] = {
        "general.architecture": architecture,
        "general.name": name,
        "general.file_type": FILE_TYPES[max(tensors, key=lambda tensor: tensor.size).dtype],
        **{f"{architecture}.{key}": value for key, value in shape(config).items()},
        **_tokeniser_keys(files, config),
    }
    write_gguf(target, keys, tensors)


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _tensors(path: Path, config: Any) -> Iterator[Tensor]:
    architecture = config["model_type"]
    for tensor in read_tensors(path):
        [(block, source, part)] = _TENSOR_NAME.findall(tensor.name)
        if source == "attn":  # GPT-2 stores its causal mask, which the engine makes for itself.
            continue
        layer = _LAYERS[architecture][source]
        if len(tensor.shape) == 1:
            tensor = widened(tensor) if tensor.dtype == "BF16" else tensor
        elif architecture == "gpt2" and block:
            tensor = transposed(tensor)
        elif layer == "attn_q":
            tensor = interleaved(tensor, config["num_attention_heads"])
        elif layer == "attn_k":
            tensor = interleaved(tensor, config["num_key_value_heads"])
        yield replace(tensor, name=f"blk.{block}.{layer}.{part}" if block else f"{layer}.{part}")


def _llama_keys(config: Any) -> dict[str, Value]:
    return {
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "vocab_size": config["vocab_size"],
        "attention.head_count": config["num_attention_heads"],
        "attention.head_count_kv": config["num_key_value_heads"],
        "attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "rope.dimension_count": config["hidden_size"] // config["num_attention_heads"],
        "rope.freq_base": float(config["rope_theta"]),
    }


def _granite_keys(config: Any) -> dict[str, Value]:
    return _llama_keys(config) | {
        "attention.scale": config["attention_multiplier"],
        "embedding_scale": config["embedding_multiplier"],
        "residual_scale": config["residual_multiplier"],
        "logit_scale": config["logits_scaling"],
    }


def _gpt2_keys(config: Any) -> dict[str, Value]:
    return {
        "block_count": config["n_layer"],
        "context_length": config["n_positions"],
        "embedding_length": config["n_embd"],
        "feed_forward_length": 4 * config["n_embd"],
        "attention.head_count": config["n_head"],
        "attention.layer_norm_epsilon": config["layer_norm_epsilon"],
    }


def _tokeniser_keys(files: dict[str, Path], config: Any) -> dict[str, Value]:
    tokeniser = _read(files["tokenizer.json"])
    ids: dict[str, int] = tokeniser["model"]["vocab"]
    ids |= {token["content"]: token["id"] for token in tokeniser["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    special = {token["content"] for token in tokeniser["added_tokens"] if token["special"]}
    keys: dict[str, Value] = {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": _PRE_TOKENISERS[config["model_type"]],
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [
            _CONTROL_TOKEN if token in special else _NORMAL_TOKEN for token in tokens
        ],
        "tokenizer.ggml.merges": [
            pair if isinstance(pair, str) else " ".join(pair)
            for pair in tokeniser["model"]["merges"]
        ],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
    }
    template = _read(files["tokenizer_config.json"]).get("chat_template")
    if template:
        keys["tokenizer.chat_template"] = template
    return keys
