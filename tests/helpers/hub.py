"""A model hub on loopback, and a Llama checkpoint small enough to check by eye."""

import hashlib
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub(ThreadingHTTPServer):
    """Like Hugging Face, it redirects to where the file is. `faults` has one entry a download."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.requests = dict(files), [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that refuses a file hangs up on it."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        if self.path == f"/maker/model/resolve/abc/{name}":
            return self.reply(302, b"", {"Location": f"/storage/{name}"})
        if self.path != f"/storage/{name}" or name not in hub.files:
            return self.reply(404, b"", {})
        fault = hub.faults.pop(0) if hub.faults else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.requests.append((name, start))
        hub.asked.set()
        if fault == "hold":
            hub.released.wait(30)
        if isinstance(fault, dict):
            return self.reply(429, b"", fault)
        if fault == "busy":
            return self.reply(503, b"", {})
        start = 0 if fault == "no ranges" else start
        body = hub.files[name][start:]
        sent = body[: len(body) // 2] if fault == "break" else body
        return self.reply(206 if start else 200, sent, {"Content-Length": len(body)})

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def lock_entry(folder, files):
    listed = [
        {"name": name, "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        for name, data in files.items()
    ]
    origin = {"repository": "maker/model", "revision": "abc"}
    return origin | {"folder": folder, "quantisation": "Q8_0", "files": listed}


def bf16(*numbers):
    return b"".join(struct.pack("<f", number)[2:] for number in numbers)


def safetensors(tensors):
    header, data = {"__metadata__": {}}, b""
    for name, (shape, raw) in tensors.items():
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
        data += raw
    encoded = json.dumps(header).encode()
    return struct.pack("<Q", len(encoded)) + encoded + data


def checkpoint(*, sharded=False, **settings):
    norm = {"model.norm.weight": ([2], bf16(1.5, -2))}
    query = {"model.layers.0.self_attn.q_proj.weight": ([8, 1], bf16(*range(8)))}
    shards = {"model.safetensors": norm | query}
    if sharded:  # Listed out of order, as a lock file may have them.
        shards = {"model-00002-of-00002.safetensors": query}
        shards["model-00001-of-00002.safetensors"] = norm
    config = {"model_type": "llama", "max_position_embeddings": 8192, "hidden_size": 8}
    config |= {"num_attention_heads": 2, "num_key_value_heads": 2, "num_hidden_layers": 1}
    config |= {"intermediate_size": 8, "vocab_size": 3, "rms_norm_eps": 1e-5, "rope_theta": 100}
    config |= {"bos_token_id": 0, "eos_token_id": 0}
    tokeniser = {
        "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
        "model": {"vocab": {"a": 1, "<end>": 0, "aa": 2}, "merges": ["a a"]},
    }
    return {
        "config.json": json.dumps(config | settings).encode(),
        "tokenizer.json": json.dumps(tokeniser).encode(),
        "tokenizer_config.json": b'{"chat_template": "{{ messages }}"}',
        **{name: safetensors(tensors) for name, tensors in shards.items()},
    }
