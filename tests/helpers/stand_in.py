"""A loopback server with only the chat endpoint, for faults and quick tests. It is no model."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PERFECT = '{"categorie": "facturation", "priorite": "basse", "montant": 1}'


def envelope(content=PERFECT, **choice):
    return {"choices": [{"message": {"content": content}, "finish_reason": "stop"} | choice]}


def first_instance(schema):
    """The first value that a schema of objects and enums allows."""
    if "anyOf" in schema:
        return first_instance(schema["anyOf"][0])
    if "properties" in schema:
        return {key: first_instance(part) for key, part in schema["properties"].items()}
    return schema["enum"][0] if "enum" in schema else 1


def schema_in(body):
    return body.get("response_format", {}).get("json_schema", {}).get("schema")


def obedient(call, **more):
    schema = schema_in(call.body)
    call.send(envelope(json.dumps(first_instance(schema)) if schema else "Bonjour !") | more)


class Call(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.pages.get(self.path, self.server.no_page)
        self.send(body, status)

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self.do_GET()
        self.text = self.body["messages"][-1]["content"]
        if "about the sea" in self.text:
            self.server.uncounted.append(self.body)
            return self.server.trial(self)
        self.server.counted.append(self.body)
        return self.server.answer(self)

    def send(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`answer` meets documents, and `trial` the uncounted requests before them."""

    request_queue_size = 64
    no_page = (404, {})

    def __init__(self, answer=obedient, trial=obedient):
        super().__init__(("127.0.0.1", 0), Call)
        self.answer, self.trial = answer, trial
        self.counted, self.uncounted, self.pages = [], [], {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.socket.close()
