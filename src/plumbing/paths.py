"""Where bundled files are: beside the package in a checkout, inside it once installed."""

import os
from pathlib import Path

from .system import PYTHON, cache_folder

_PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (_PACKAGE / "configs").is_dir()
ROOT = _PACKAGE if INSTALLED else _PACKAGE.parent
CONFIGS = ROOT / "configs"
DATA = ROOT / "data"
RECORDED = DATA / "recorded"
LESSON = ROOT / "lesson"
PROGRAM = "extractlab" if INSTALLED else f"{PYTHON} -m src.cli"


def docs_page(name: str) -> Path:
    """Where a page of the manual is on this machine: "tasks" gives ROOT/docs/tasks.md."""
    return ROOT / "docs" / f"{name}.md"


def models_dir() -> Path:
    """Where models and a self-installed engine are kept."""
    if chosen := os.environ.get("EXTRACTLAB_MODELS"):
        return Path(chosen).expanduser().resolve()
    return cache_folder() / "extractlab" / "models" if INSTALLED else ROOT / "models"
