"""Asking an installed llama-server which GPUs it can use, without loading a model."""

import subprocess
from pathlib import Path

from ..plumbing.errors import WorkError
from .launch import clean_environment


def gpus(engine: Path) -> list[str]:
    try:
        done = subprocess.run(
            [engine, "--list-devices"],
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
    if done.returncode:
        raise WorkError(f"{engine} does not start: {done.stdout.strip()[-200:]}")
    lines = (line.strip() for line in done.stdout.partition("Available devices:")[2].splitlines())
    return [line for line in lines if "MiB" in line and not line.startswith("BLAS")]
