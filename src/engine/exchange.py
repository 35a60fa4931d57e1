"""One HTTP/1.1 request and its response, with one time limit for the whole of both.

http.client's time-out starts again with each byte, and it reads headers with the parser for
e-mail, which takes more CPU than all our own work on a request.
"""

import io
import re
import socket
import ssl
import time
from email.message import Message
from functools import cache
from typing import Any, BinaryIO, NamedTuple

MAX_BODY = 1 << 20
_MAX_LINE, _MAX_HEADERS = 65_536, 100
_STATUS_LINE = re.compile(r"HTTP/1\.[01] ([1-5][0-9][0-9])\b")


class Address(NamedTuple):
    host: str
    port: int
    secure: bool


class Response(NamedTuple):
    status: int
    headers: Message
    body: bytes  # Reading stops once this is longer than MAX_BODY.


def exchange(address: Address, request: bytes, seconds: float) -> Response:
    """Raises TimeoutError, another OSError, or ValueError for a response that is not HTTP."""
    ends = time.monotonic() + seconds
    sock = socket.create_connection((address.host, address.port), _left(ends))
    if address.secure:
        sock = _tls().wrap_socket(sock, server_hostname=address.host)
    with sock:
        sock.settimeout(_left(ends))
        sock.sendall(request)
        stream = io.BufferedReader(_TimedReader(sock, ends))
        status, headers = _head(stream)
        while status < 200:  # Such as "100 Continue". The real response follows.
            status, headers = _head(stream)
        return Response(status, headers, _body(stream, headers))


@cache
def _tls() -> ssl.SSLContext:
    """Loading the system's certificates takes longer than a call, so it is done once."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


def _head(stream: BinaryIO) -> tuple[int, Message]:
    first, headers = _line(stream), Message()
    status = _STATUS_LINE.match(first)
    if not status:
        raise ValueError(f"the response is not HTTP: {first[:60]!r}")
    for _ in range(_MAX_HEADERS):
        name, _colon, value = _line(stream).partition(":")
        if not name:
            return int(status[1]), headers
        headers[name] = value.strip()
    raise ValueError(f"the response has more than {_MAX_HEADERS} headers")


def _body(stream: BinaryIO, headers: Message) -> bytes:
    if headers.get("Transfer-Encoding", "").lower() != "chunked":
        length = headers.get("Content-Length")
        return stream.read(MAX_BODY + 1) if length is None else _exactly(stream, int(length))
    body = bytearray()
    while len(body) <= MAX_BODY:
        size = int(_line(stream).partition(";")[0], 16)
        if size == 0:
            break
        body += _exactly(stream, size)
        stream.read(len(b"\r\n"))
    return bytes(body)


def _line(stream: BinaryIO) -> str:
    line = stream.readline(_MAX_LINE)
    if not line.endswith(b"\n"):
        raise ValueError("the response broke off" if line else "the server hung up")
    return line.decode("latin-1").rstrip("\r\n")


def _exactly(stream: BinaryIO, size: int) -> bytes:
    wanted = min(size, MAX_BODY + 1)
    data = stream.read(max(wanted, 0))
    if len(data) != wanted:
        raise ValueError(f"the response broke off after {len(data)} of {size} bytes")
    return data


def _left(ends: float) -> float:
    left = ends - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


class _TimedReader(io.RawIOBase):
    """Reads a socket until the moment `ends`."""

    def __init__(self, sock: socket.socket, ends: float):
        self._sock, self._ends = sock, ends

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._sock.settimeout(_left(self._ends))
        return self._sock.recv_into(buffer)
