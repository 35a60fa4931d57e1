"""Where bundled files are: beside the package in a checkout, inside it once installed."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (_PACKAGE / "configs").is_dir()
ROOT = _PACKAGE if INSTALLED else _PACKAGE.parent
CONFIGS = ROOT / "configs"
DATA = ROOT / "data"
RECORDED = DATA / "recorded"
LESSON = ROOT / "lesson"
PROGRAM = "extractlab" if INSTALLED else "python3 -m src.cli"


def models_dir() -> Path:
    """Where models and a self-installed engine are kept."""
    if chosen := os.environ.get("EXTRACTLAB_MODELS"):
        return Path(chosen).expanduser().resolve()
    if not INSTALLED:
        return ROOT / "models"
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or default) / "extractlab" / "models"
