"""A server that answers only the browser of whoever started it.

Any web page can make a browser send requests to 127.0.0.1, and any user of the machine can connect
to it. So every path starts with a secret, and a request from another site is refused. The server
knows a fixed table of routes: no path is ever looked up on disk.
"""

import errno
import hmac
import html
import json
import os
import secrets
import socketserver
import sys
import traceback
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from ..plumbing.console import note
from ..plumbing.errors import InputError, WorkError
from ..plumbing.system import WINDOWS

MAX_BODY = 1 << 20
# A container's own loopback cannot be published. Compose sets this, and publishes on the host's.
IN_CONTAINER = "EXTRACTLAB_IN_CONTAINER"

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

_ERROR_PAGE = """<!doctype html><html lang="en"><title>{title}</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 1.1rem/1.5 system-ui; max-width: 36rem; margin: 15vh auto; padding: 0 1rem">
<h1>{title}</h1><p style="white-space: pre-wrap">{why}</p>
"""

_Value = TypeVar("_Value")


class PageRequest(NamedTuple):
    values: dict[str, Any]  # The query of a GET, or the JSON object of a POST.

    def get(self, key: str, kind: type[_Value], default: _Value | None = None) -> _Value:
        value = self.values.get(key, default)
        if type(value) is not kind:
            raise InputError(f"`{key}` is missing or has the wrong type")
        return value


class PageResponse(NamedTuple):
    body: str
    type: str = "text/html"
    policy: str = _POLICY  # Scripts and styles come from routes, never from inside a page.
    status: HTTPStatus = HTTPStatus.OK


# It runs on a thread of its own. A dict is sent as JSON.
Route = Callable[[PageRequest], PageResponse | dict[str, Any]]


def asset(*paths: Path) -> Callable[[PageRequest], PageResponse]:
    """A route that sends these files as one."""
    return lambda _: PageResponse(
        "\n".join(path.read_text(encoding="utf-8") for path in paths), _TYPES[paths[0].suffix]
    )


class PageServer(socketserver.ThreadingTCPServer):
    """`routes` is keyed as in "GET /" or "POST /answer". Port 0 takes any free port."""

    allow_reuse_address = not WINDOWS  # There it would let two servers share one port.
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, routes: Mapping[str, Route], port: int = 0):
        self.routes, self.token = routes, secrets.token_urlsafe(18)
        if not 0 <= port < 1 << 16:
            raise InputError(f"a port is a number from 0 to 65535, not {port}")
        host = "0.0.0.0" if os.environ.get(IN_CONTAINER) == "1" else "127.0.0.1"
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            why = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
            raise InputError(f"port {port} {why}: choose another with --port") from None

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/{self.token}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab that was closed is no fault.
            super().handle_error(request, client_address)


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, why: str):
        self.status, self.why = status, why


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        try:
            response = self._respond()
        except _Refused as refusal:
            response = self._failure(refusal.status, refusal.why)
        except (InputError, WorkError) as error:
            response = self._failure(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        except OSError as error:
            response = self._failure(HTTPStatus.INTERNAL_SERVER_ERROR, str(error))
        except Exception:
            note(traceback.format_exc())
            response = self._failure(HTTPStatus.INTERNAL_SERVER_ERROR, "a fault: see the terminal")
        self._send(response)

    do_POST = do_GET

    def _failure(self, status: HTTPStatus, why: str) -> PageResponse:
        """A page for a person who followed a link, and JSON for a script."""
        if self.command != "GET" or "text/html" not in self.headers.get("Accept", ""):
            return PageResponse(json.dumps({"error": why}), "application/json", status=status)
        page = _ERROR_PAGE.format(title=status.phrase, why=html.escape(why))
        if status != HTTPStatus.FORBIDDEN:  # Only then did the request have the secret.
            page += f'<p><a href="/{self.server.token}/">Back to the start</a></p>'
        return PageResponse(
            page, policy=f"{_POLICY}; style-src-attr 'unsafe-inline'", status=status
        )

    def _respond(self) -> PageResponse:
        self._check_sender()
        path, _, query = self.path.partition("?")
        token, slash, name = path.removeprefix("/").partition("/")
        if not (slash and hmac.compare_digest(token.encode(), self.server.token.encode())):
            why = "open the whole address that the terminal shows; it changes at every start"
            raise _Refused(HTTPStatus.FORBIDDEN, why)
        route = self.server.routes.get(f"{self.command} /{name}")
        if not route:
            raise _Refused(HTTPStatus.NOT_FOUND, "there is no such page")
        result = route(
            PageRequest(self._body() if self.command == "POST" else dict(parse_qsl(query)))
        )
        if isinstance(result, PageResponse):
            return result
        return PageResponse(json.dumps(result, allow_nan=False), "application/json")

    def _check_sender(self) -> None:
        # A site can point its own name at 127.0.0.1, but the browser then sends that name.
        host = self.headers.get("Host", "")
        if host.partition(":")[0] not in _LOOPBACK_NAMES:
            raise _Refused(HTTPStatus.FORBIDDEN, "this server answers only as 127.0.0.1")
        if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise _Refused(HTTPStatus.FORBIDDEN, "this server answers only its own pages")

    def _body(self) -> dict[str, Any]:
        # No form can send this type, and another site's script would have to ask first.
        if self.headers.get_content_type() != "application/json":
            raise _Refused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send application/json")
        try:
            size = int(self.headers.get("Content-Length", ""))
            if not 0 <= size <= MAX_BODY:
                why = f"a request has at most {MAX_BODY:,} bytes"
                raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
            values = json.loads(self.rfile.read(size))
            json.dumps(values, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            raise _Refused(HTTPStatus.BAD_REQUEST, "send one JSON object, in UTF-8")
        return values

    def _send(self, response: PageResponse) -> None:
        body = response.body.encode(errors="backslashreplace")
        self.send_response(response.status)
        own = {
            "Content-Type": f"{response.type}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": response.policy,
        }
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing: every line would hold the secret."""
