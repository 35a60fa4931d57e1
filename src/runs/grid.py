"""Several models in one folder: an ordinary run for each under models/, and a list of them."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..plumbing.errors import InputError
from ..plumbing.files import write_json
from ..plumbing.ledger import Ledger
from ..records import JOURNAL, MANIFEST, MODELS, SEAL, read_manifest
from .seal import SEALED_FILES
from .staging import together

GRID_FORMAT = 1


def folder_name(model: str) -> str:
    """A name that every system allows: `qwen2.5:7b` gives `qwen2.5-7b`."""
    name = Path(model).stem if model.lower().endswith(".gguf") else model
    return re.sub(r"[^\w.-]+", "-", name).strip(".-").lower() or "model"


def model_folder(folder: Path, model: str) -> Path:
    return folder / "models" / folder_name(model)


def listed_models(folder: Path) -> list[str]:
    """The names of the runs under `folder`/models. There are none if it holds one plain run."""
    path = folder / MODELS
    if not path.exists():
        return []
    try:
        listed = json.loads(path.read_bytes())
        if listed["format"] > GRID_FORMAT:
            raise InputError(f"{path} has format {listed['format']}: upgrade extractlab to read it")
        return [folder_name(name) for name in listed["models"]]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is no list of models: {error}") from None


def list_models(folder: Path, models: Sequence[str]) -> None:
    """Add those of `models` that have a run under `folder` to its list."""
    names = dict.fromkeys([*listed_models(folder), *map(folder_name, models)])
    present = [name for name in names if (model_folder(folder, name) / MANIFEST).exists()]
    if present:
        write_json(folder / MODELS, {"format": GRID_FORMAT, "models": present})


def copy_plain_run(folder: Path, model: str) -> None:
    """If `folder` has a run of `model` alone, begin from that, so that nothing is asked twice."""
    target, manifest = model_folder(folder, model), read_manifest(folder)
    if target.exists() or not manifest or manifest.recording or manifest.model["name"] != model:
        return
    target.mkdir(parents=True)
    with together(target) as staged:
        for name in (*SEALED_FILES, SEAL, JOURNAL):
            if (folder / name).exists():
                shutil.copyfile(folder / name, staged / name)


def leave_grid(folder: Path) -> None:
    """Make `folder` stand for its own run again. The runs under models/ stay where they are."""
    with Ledger(folder) as ledger:
        if folder / MODELS in ledger:
            ledger.remove(folder / MODELS)
