"""doctor: what is present, what is missing, and the fix. It changes nothing."""

import argparse
import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from ..engine import inspection, install, machine
from ..engine.discovery import identify, wait_until_ready
from ..engine.http import Client
from ..plumbing.console import say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.paths import PROGRAM, models_dir
from ..runs.serving import DEFAULT_MODEL, api_key
from ..weights.lock import locked_models
from ..weights.store import built_files
from . import options

_FASTER = (
    "for a faster one, put a build from https://github.com/ggml-org/llama.cpp/releases, "
    "Homebrew or your distribution on PATH"
)
_ROOM_FOR_DEFAULT_MODEL = 2 << 30


class Check(NamedTuple):
    state: Literal["ok", "note", "missing"]
    subject: str
    text: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "endpoint")
    parser.add_argument("--model", metavar="NAME", help="the model to ask --endpoint about")


def main(args: argparse.Namespace) -> int:
    endpoint = args.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT")
    if args.model and not endpoint:
        raise InputError("--model goes with --endpoint; without it, every local model is listed")
    cpu = f"{machine.describe()['cpu']}; a run would use {machine.spare_threads()} thread(s) now"
    checks = [Check("ok", "python", platform.python_version()), Check("ok", "cpu", cpu)]
    checks += _endpoint(endpoint, args.model) if endpoint else [*_engine(), *_models(), _docker()]
    for check in checks:
        say(f"{check.state:<8} {check.subject:<10} {check.text}")
    if any(check.state == "missing" for check in checks):
        say(f"\nA live run needs what is missing. `{PROGRAM} run --recorded` works without it.")
        return 1
    return 0


def _engine() -> Iterator[Check]:
    engine, installer = install.find_engine(), install.find_installer()
    if not engine:
        if installer:
            yield Check("note", "engine", f"none yet; `run` installs one with {installer}")
        else:
            yield Check("missing", "engine", f"install it: {install.install_line()}")
        return
    try:
        gpus, used = inspection.gpus(engine), inspection.vector_instructions(engine)
    except WorkError as error:
        yield Check("missing", "engine", f"{error}; reinstall it: {install.install_line()}")
        return
    yield Check("ok", "engine", str(engine))
    yield Check("ok" if gpus else "note", "gpu", "; ".join(gpus) or "none that the engine can use")
    flags = (machine.cpu_fact("flags") or "").replace("avx512f", "avx512").split()
    offered = [name for name in ("avx2", "avx512") if name in flags]
    if offered and used is not None and not gpus:
        lacking = [name for name in offered if name not in used]
        if lacking:
            yield Check("note", "vectors", f"the engine lacks this CPU's {lacking[0]}; {_FASTER}")
        else:
            yield Check("ok", "vectors", f"the engine uses this CPU's {offered[-1]}")
    if not install.quantiser_beside(engine):
        yield Check("note", "quantiser", "no llama-quantize beside the engine: models run slower")


def _models() -> Iterator[Check]:
    home = models_dir()
    ready = [file.stem for model in locked_models().values() for file in built_files(model)]
    listing = ", ".join(ready) or f"none yet; `run` fetches {DEFAULT_MODEL}"
    yield Check("ok" if ready else "note", "models", f"{listing} (in {home})")
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    free = shutil.disk_usage(nearest).free
    usable = os.access(nearest, os.W_OK) and (ready or free >= _ROOM_FOR_DEFAULT_MODEL)
    fix = "" if usable else "; it needs 2 GiB that it can write to: set EXTRACTLAB_MODELS"
    yield Check("ok" if usable else "missing", "disk", f"{free / (1 << 30):.0f} GiB free{fix}")


def _docker() -> Check:
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(["docker", "info"], capture_output=True, check=True, timeout=20)
        return Check("ok", "docker", "an engine answers, so scripts/run.sh uses Compose")
    return Check("note", "docker", "no engine answers; only the Compose path needs one")


def _endpoint(url: str, model: str | None) -> list[Check]:
    client = Client(url, api_key(), 10)
    try:
        wait_until_ready(client, to_listen=0, to_load=0)
        server = identify(client, model)
    except WorkError as error:
        return [Check("missing", "endpoint", str(error))]
    kind = f"{server.dialect.kind} {server.build or ''}".strip()
    name = server.answers_as or "not stated"
    one_slot = server.native and server.one_cache
    cache = "one slot: runs are repeatable" if one_slot else "cannot be pinned: runs may differ"
    return [
        Check("ok", "endpoint", f"{client.url}: {kind}, model {name}"),
        Check("ok" if one_slot else "note", "cache", cache),
    ]
