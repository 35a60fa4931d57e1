"""JSON over HTTP, with one time limit for the whole call and a cap on the answer's size.

It follows no redirect and uses no proxy, so the key goes to one address only. A request is sent
again only if the server turned it away for load, which is no answer.
"""

import http.client
import io
import json
import re
import socket
import ssl
import threading
import time
from email.message import Message
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..plumbing.errors import InputError
from ..plumbing.waiting import Patience, deadline, time_left
from .concurrency_limit import OVERFILLED, ConcurrencyLimit
from .failures import CallError, ContextFull, Overloaded, failure_in

__all__ = ["Body", "CallError", "Client", "ContextFull", "deadline"]

Body = dict[str, Any]

MAX_BODY = 1 << 20
_SHORTEST_SECRET = 20  # A shorter one may be a setting, such as a version, or a dummy key.


class Client:
    """Calls to one address. Several threads may share it.

    With the address "https://host/api/v1?v=2", the path "/v1/models" is sent to
    "/api/v1/models?v=2", and a page of the server's own, such as "/props", to "/api/props?v=2".
    """

    def __init__(self, url: str, key: str | None, timeout: float):
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self._host, self._port = parts.hostname or "", parts.port
        except ValueError as error:
            raise InputError(f"the endpoint is not a URL: {error}") from None
        if parts.username or parts.password:
            raise InputError("the endpoint takes no password: use EXTRACTLAB_API_KEY")
        if parts.scheme not in ("http", "https") or not self._host or not _is_plain(url):
            shown = url.partition("?")[0]
            raise InputError(f"the endpoint {shown!r} is not a URL like http://127.0.0.1:8080")
        if key and not _is_plain(key):
            raise InputError("the API key holds a space, a line break or a non-ASCII character")
        self._secure = parts.scheme == "https"
        self._query = f"?{parts.query}" if parts.query else ""
        given = parts.path.rstrip("/").removesuffix("/chat/completions")
        self._root = given.removesuffix("/v1")
        # Where OpenAI's paths may begin, the likeliest first. People often leave "/v1" out.
        self.api_paths = list(dict.fromkeys([given, f"{self._root}/v1"] if given else ["/v1", ""]))
        self.api_path = self.api_paths[0]
        self.key_headers = [{"Authorization": f"Bearer {key}"}, {"api-key": key}] if key else [{}]
        self.key_header = self.key_headers[0]
        in_query = [value for _, value in parse_qsl(parts.query) if len(value) >= _SHORTEST_SECRET]
        self._secrets = [secret for secret in (key, parts.query, *in_query) if secret]
        self._long_key = key if key and len(key) >= _SHORTEST_SECRET else None
        self.url = f"{parts.scheme}://{parts.netloc}{self._root}"  # Safe to show and to save.
        self.timeout = timeout
        self.route: str | None = None  # A llama.cpp router wants the model's name in every POST.
        self._limit, self._thread = ConcurrencyLimit(), threading.local()

    def call(self, path: str, body: object = None, timeout: float | None = None) -> Body:
        """POST `body`, or GET without one, and wait out an overload. Returns the JSON object.

        Raises WorkError, not CallError, if the server asks for a longer wait than we have.
        """
        patience, started = Patience(self.url), self.clock()
        while True:
            try:
                with self._limit.turn() as at_once:
                    self._thread.waited = time.perf_counter() - started
                    return self.call_once(path, body, timeout)
            except Overloaded as error:
                if not error.asks_to_wait and patience.has_waited_a_while():
                    raise
                patience.wait(error.headers, str(error))
            except CallError as error:
                if OVERFILLED not in str(error) or not self._limit.halve(at_once):
                    raise

    def call_once(self, path: str, body: object = None, timeout: float | None = None) -> Body:
        if self.route and isinstance(body, dict):
            body = body | {"model": self.route}
        limit = time_left(timeout or self.timeout)
        try:
            status, headers, data = self._exchange(path, body, limit)
        except TimeoutError:
            raise CallError(f"timed out after {round(limit, 2):g} s") from None
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            raise CallError(f"connection failed: {self._quotable(str(error))}") from None
        if len(data) > MAX_BODY:
            raise CallError("the response is larger than 1 MiB", status)
        if self._long_key:  # Any part of an answer may be saved.
            data = data.replace(self._long_key.encode(), b"[key]")
        try:
            answer = json.loads(data)
        except (ValueError, RecursionError):
            answer = data.decode(errors="replace")
        failure = failure_in(answer, status, headers, self._quotable)
        if failure:
            raise failure
        if not isinstance(answer, dict):
            start = self._quotable(str(answer))[:60]
            raise CallError(
                f"broken envelope: the response is not a JSON object: {start!r}", status
            )
        if path.endswith("/completions") and not answer.get("choices"):
            said = self._quotable(json.dumps(answer, ensure_ascii=False))
            raise CallError(f"broken envelope: the answer has no `choices`: {said}", status)
        return answer

    def clock(self) -> float:
        """Seconds for timing calls. It stands still while this thread is kept waiting."""
        return time.perf_counter() - float(getattr(self._thread, "waited", 0))

    def _exchange(self, path: str, body: object, limit: float) -> tuple[int, Message, bytes]:
        if limit <= 0:
            raise TimeoutError
        ends = time.monotonic() + limit
        target = self.api_path + path[3:] if path.startswith("/v1/") else self._root + path
        target += self._query.replace("?", "&", 1) if "?" in path else self._query
        headers = {"Content-Type": "application/json", "Connection": "close"} | self.key_header
        if self._secure:
            connection: http.client.HTTPConnection = http.client.HTTPSConnection(
                self._host, self._port, timeout=limit, context=_tls()
            )
        else:
            connection = http.client.HTTPConnection(self._host, self._port, timeout=limit)
        connection.connect()
        with connection.sock as sock:
            connection.sock = _TimedSocket(sock, ends)
            payload = None if body is None else json.dumps(body).encode()
            connection.request("POST" if payload else "GET", target, payload, headers)
            response = connection.getresponse()
            data = response.read(MAX_BODY + 1)
            if response.length and len(data) <= MAX_BODY:
                raise http.client.IncompleteRead(data, response.length)
            return response.status, response.headers, data

    def _quotable(self, text: str) -> str:
        """Some servers repeat the key in their errors, and errors are saved."""
        for secret in self._secrets:
            # The dummy key "x" must leave "context" whole, since errors are known by their words.
            word = r"(?<!\w){}(?!\w)" if len(secret) < _SHORTEST_SECRET else "{}"
            text = re.sub(word.format(re.escape(secret)), "[key]", text)
        return " ".join(text.split())[:800]


class _TimedSocket(io.RawIOBase):
    """A socket whose every wait ends at one moment. A plain time-out restarts with each byte."""

    def __init__(self, sock: socket.socket, ends: float):
        self._sock, self._ends, self._unsent = sock, ends, b""

    def sendall(self, data: bytes) -> None:
        """The head and the body leave together, in one write, once the answer is asked for."""
        self._unsent += data

    def readinto(self, buffer: Any) -> int:
        return self._with_time_left().recv_into(buffer)

    def readable(self) -> bool:
        return True

    def makefile(self, _mode: str) -> io.BufferedReader:
        self._with_time_left().sendall(self._unsent)
        return io.BufferedReader(self)

    def close(self) -> None:
        """http.client closes this before the body is read; the socket's owner closes it after."""

    def _with_time_left(self) -> socket.socket:
        left = self._ends - time.monotonic()
        if left <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._sock


@cache
def _tls() -> ssl.SSLContext:
    """Loading the system's certificates takes longer than a call, so it is done once."""
    return ssl.create_default_context()


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text
