"""Starting llama-server for one run, and stopping it whatever happens."""

import os
import secrets
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..plumbing import system
from ..plumbing.errors import WorkError
from .discovery import wait_until_ready
from .http import Client

_LOAD_SECONDS = 600


@dataclass(frozen=True)
class Launched:
    url: str
    key: str
    pid: int
    command: list[str]  # Without folders, so that a manifest can be shared.


@contextmanager
def launch(
    engine: Path,
    model: Path,
    *,
    context: int,
    threads: int,
    slots: int = 1,
    key: str | None = None,
    flash_attention: bool = False,
) -> Iterator[Launched]:
    """A ready server on a free loopback port, behind `key` or a random one."""
    port, key = _free_port(), key or secrets.token_urlsafe(24)
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", str(context * slots)]
    options += ["-np", str(slots), "-t", str(threads), "-ngl", "999"]
    options += ["-fa", "on" if flash_attention else "off"]
    options += ["--cache-ram", "0", "-fit", "off", "--no-webui", "--no-slots", "--offline"]
    # The key is kept off the command line, which other users can read.
    environment = clean_environment() | {"LLAMA_API_KEY": key}
    # On Windows llama.cpp cannot open a path with an accent, so it starts in such a folder.
    folder = None if str(model.parent).isascii() else model.parent
    with (
        tempfile.TemporaryFile() as log,
        # It is killed: it has nothing to save, and a polite signal waits for the prompt to be read.
        system.child(
            [engine.absolute(), "-m", model if folder is None else model.name, *options],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
        ) as process,
    ):
        url = f"http://127.0.0.1:{port}"
        wait_until_ready(
            Client(url, key, _LOAD_SECONDS),
            to_listen=_LOAD_SECONDS,
            to_load=_LOAD_SECONDS,
            check=lambda: _require_running(process, log),
        )
        yield Launched(url, key, process.pid, [engine.name, "-m", model.name, *options])


def clean_environment() -> dict[str, str]:
    """Ours without LLAMA_*, which can change answers silently or open the server to others."""
    return {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}


def _require_running(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
    if process.poll() is not None:
        log.seek(0)
        last_lines = "\n".join(log.read().decode(errors="replace").splitlines()[-8:])
        raise WorkError(f"llama-server ended with status {process.returncode}:\n{last_lines}")


def _free_port() -> int:
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        return int(sock.getsockname()[1])
