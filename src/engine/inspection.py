"""Asking an installed llama-server what hardware it can use, without loading a model."""

import os
import re
import subprocess
from pathlib import Path

from ..plumbing.errors import WorkError
from .launch import clean_environment


def gpus(engine: Path) -> list[str]:
    done = _run(engine, "--list-devices")
    if done.returncode:
        raise WorkError(f"{engine} does not start: {done.stdout.strip()[-200:]}")
    lines = (line.strip() for line in done.stdout.partition("Available devices:")[2].splitlines())
    return [line for line in lines if "MiB" in line and not line.startswith("BLAS")]


def vector_instructions(engine: Path) -> set[str] | None:
    """The CPU features that the engine uses, in lower case. None if it does not say."""
    # It logs them just before it finds that this is no model.
    options = ("-m", os.devnull, "--offline", "--host", "127.0.0.1", "--port", "0", "-lv", "4")
    line = re.search(r"system_info:.*", _run(engine, *options).stdout)
    return {name.lower() for name in re.findall(r"(\w+) = 1\b", line[0])} if line else None


def _run(engine: Path, *options: str) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            [engine, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=clean_environment(),
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WorkError(f"{engine} does not start: {error}") from None
