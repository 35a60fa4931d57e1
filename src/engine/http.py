"""JSON over HTTP, with one deadline for the whole call and a cap on the answer's size.

It follows no redirect and uses no proxy, so the key goes to one address only. A request is sent
again only if the server turned it away for load, which is no answer.
"""

import http.client
import io
import json
import socket
import threading
import time
from email.message import Message
from typing import Any
from urllib.parse import urlsplit

from ..plumbing.errors import InputError, WorkError
from ..plumbing.waiting import Patience
from .concurrency_limit import OVERFILLED, Gate

Body = dict[str, Any]

MAX_BODY = 1 << 20
_CONTEXT_FULL = "exceed_context_size_error"


class CallError(Exception):
    """One call failed. `status` is None where no HTTP answer came."""

    def __init__(self, message: str, status: int | None = None):
        super().__init__(message)
        self.status = status


class ContextFull(CallError):
    """The prompt has more tokens than the server's context holds."""


class _Throttled(CallError):
    def __init__(self, message: str, headers: Message):
        super().__init__(message, 429)
        self.headers = headers


class Client:
    def __init__(self, url: str, key: str | None, timeout: float):
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self._host, self._port = parts.hostname or "", parts.port
        except ValueError as error:
            raise InputError(f"the endpoint is not a URL: {error}") from None
        if parts.username or parts.query:
            raise InputError("the endpoint takes no password or query: use EXTRACTLAB_API_KEY")
        if parts.scheme not in ("http", "https") or not self._host or not _is_plain(url):
            raise InputError(f"the endpoint {url!r} is not a URL like http://127.0.0.1:8080")
        if key and not _is_plain(key):
            raise InputError("the API key holds a space, a line break or a non-ASCII character")
        self._secure = parts.scheme == "https"
        self._base = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
        self._key = key
        self._headers = {"Content-Type": "application/json", "Connection": "close"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        self.url = f"{parts.scheme}://{parts.netloc}{self._base}"
        self.timeout = timeout
        self.route: str | None = None  # A llama.cpp router wants the model's name in every POST.
        self._gate, self._thread = Gate(), threading.local()

    def call(self, path: str, body: object = None, timeout: float | None = None) -> Body:
        """POST `body`, or GET without one. Returns the JSON object that came back.

        Raises WorkError, not CallError, if the server limits requests for too long.
        """
        if self.route and isinstance(body, dict):
            body = body | {"model": self.route}
        patience, started = Patience(self.url), self.clock()
        while True:
            try:
                with self._gate.turn() as limit:
                    self._thread.lost = time.perf_counter() - started
                    return self._attempt(path, body, timeout or self.timeout)
            except _Throttled as error:
                patience.wait(error.headers, str(error))
            except CallError as error:
                if OVERFILLED not in str(error) or not self._gate.narrow(limit):
                    raise

    def clock(self) -> float:
        """Seconds for timing calls. It stands still while this thread is kept waiting its turn."""
        return time.perf_counter() - float(getattr(self._thread, "lost", 0))

    def _attempt(self, path: str, body: object, limit: float) -> Body:
        try:
            status, headers, data = self._exchange(path, body, limit)
        except TimeoutError:
            raise CallError(f"timed out after {limit:g} s") from None
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            raise CallError(f"connection failed: {self._quotable(str(error))}") from None
        if len(data) > MAX_BODY:
            raise CallError("the response is larger than 1 MiB", status)
        try:
            answer = json.loads(data)
        except (ValueError, RecursionError):
            answer = None
        said = answer.get("error") if isinstance(answer, dict) else None
        if status == 200 and not said:
            if not isinstance(answer, dict):
                raise CallError("broken envelope: the response is not a JSON object", status)
            return answer
        message = f"HTTP {status}: {self._quotable(_complaint(answer, data))}"
        code = said.get("code") if isinstance(said, dict) else None
        if code == "insufficient_quota":  # A 429 that no wait ends.
            raise WorkError(f"{self.url} has no quota left ({message}). The same command resumes.")
        # A gateway that has already sent its 200 can only give the real status in the body.
        if 429 in (status, code):
            raise _Throttled(message, headers)
        if isinstance(said, dict) and said.get("type") == _CONTEXT_FULL:
            raise ContextFull(message, status)
        raise CallError(message, status)

    def _exchange(self, path: str, body: object, limit: float) -> tuple[int, Message, bytes]:
        deadline = time.monotonic() + limit
        kind = http.client.HTTPSConnection if self._secure else http.client.HTTPConnection
        connection = kind(self._host, self._port, timeout=limit)
        connection.connect()
        with connection.sock as sock:
            connection.sock = _Deadline(sock, deadline)
            payload = None if body is None else json.dumps(body).encode()
            connection.request(
                "POST" if payload else "GET", self._base + path, payload, self._headers
            )
            response = connection.getresponse()
            data = response.read(MAX_BODY + 1)
            if response.length and len(data) <= MAX_BODY:
                raise http.client.IncompleteRead(data, response.length)
            return response.status, response.headers, data

    def _quotable(self, text: str) -> str:
        """Some servers repeat the key in their errors, and errors are saved."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:500]


class _Deadline(io.RawIOBase):
    """A socket whose every wait ends at one moment. A plain time-out restarts with each byte."""

    def __init__(self, sock: socket.socket, deadline: float):
        self._sock, self._deadline, self._unsent = sock, deadline, b""

    def sendall(self, data: bytes) -> None:
        """The head and the body leave together, in one write, once the answer is asked for."""
        self._unsent += data

    def readinto(self, buffer: Any) -> int:
        return self._wait_no_longer().recv_into(buffer)

    def readable(self) -> bool:
        return True

    def makefile(self, _mode: str) -> io.BufferedReader:
        self._wait_no_longer().sendall(self._unsent)
        return io.BufferedReader(self)

    def close(self) -> None:
        """http.client closes this before the body is read; the socket's owner closes it after."""

    def _wait_no_longer(self) -> socket.socket:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._sock


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def _complaint(answer: object, data: bytes) -> str:
    error = answer.get("error") if isinstance(answer, dict) else None
    if isinstance(error, str) and error:
        return error
    if not isinstance(error, dict):
        # Decoded first: a server's own escapes could hide the key from being taken out.
        said = json.dumps(answer, ensure_ascii=False) if answer else data.decode(errors="replace")
        return said or "no explanation"
    if error.get("type") == _CONTEXT_FULL:
        return (
            f"the document is too long: its prompt has {error.get('n_prompt_tokens')} tokens "
            f"and the context holds {error.get('n_ctx')}"
        )
    message, field = str(error.get("message", error)), error.get("param")
    return f"{field}: {message}" if field and str(field) not in message else message
