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

_ROOM_FOR_DEFAULT_MODEL = 2 << 30


class Diagnosis(NamedTuple):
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
    checks = [Diagnosis("ok", "python", platform.python_version()), Diagnosis("ok", "cpu", cpu)]
    checks += _endpoint(endpoint, args.model) if endpoint else [*_engine(), *_models(), _docker()]
    for check in checks:
        say(f"{check.state:<8} {check.subject:<10} {check.text}")
    if any(check.state == "missing" for check in checks):
        say(f"\nA live run needs what is missing. `{PROGRAM} run --recorded` works without it.")
        return 1
    return 0


def _engine() -> Iterator[Diagnosis]:
    engine, installer = install.find_engine(), install.find_installer()
    if not engine:
        if installer:
            yield Diagnosis("note", "engine", f"none yet; `run` installs one with {installer}")
        else:
            yield Diagnosis("missing", "engine", f"install it: {install.install_line()}")
        return
    try:
        gpus = inspection.gpus(engine)
    except WorkError as error:
        yield Diagnosis("missing", "engine", f"{error}; reinstall it: {install.install_line()}")
        return
    yield Diagnosis("ok", "engine", str(engine))
    yield Diagnosis(
        "ok" if gpus else "note", "gpu", "; ".join(gpus) or "none that the engine can use"
    )
    if not install.quantiser_beside(engine):
        yield Diagnosis(
            "note", "quantiser", "no llama-quantize beside the engine: models run slower"
        )


def _models() -> Iterator[Diagnosis]:
    home = models_dir()
    ready = [file.stem for model in locked_models().values() for file in built_files(model)]
    listing = ", ".join(ready) or f"none yet; `run` fetches {DEFAULT_MODEL}"
    yield Diagnosis("ok" if ready else "note", "models", f"{listing} (in {home})")
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    free = shutil.disk_usage(nearest).free
    usable = os.access(nearest, os.W_OK) and (ready or free >= _ROOM_FOR_DEFAULT_MODEL)
    fix = "" if usable else "; it needs 2 GiB that it can write to: set EXTRACTLAB_MODELS"
    yield Diagnosis("ok" if usable else "missing", "disk", f"{free / (1 << 30):.0f} GiB free{fix}")


def _docker() -> Diagnosis:
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(["docker", "info"], capture_output=True, check=True, timeout=20)
        return Diagnosis("ok", "docker", "an engine answers, so scripts/run.sh uses Compose")
    return Diagnosis("note", "docker", "no engine answers; only the Compose path needs one")


def _endpoint(url: str, model: str | None) -> list[Diagnosis]:
    client = Client(url, api_key(), 10)
    try:
        wait_until_ready(client, to_listen=0, to_load=0)
        server = identify(client, model)
    except WorkError as error:
        return [Diagnosis("missing", "endpoint", str(error))]
    kind = f"{server.dialect.kind} {server.build or ''}".strip()
    name = server.answers_as or "not stated"
    one_slot = server.native and server.one_cache
    cache = "one slot: runs are repeatable" if one_slot else "cannot be pinned: runs may differ"
    return [
        Diagnosis("ok", "endpoint", f"{client.url}: {kind}, model {name}"),
        Diagnosis("ok" if one_slot else "note", "cache", cache),
    ]
