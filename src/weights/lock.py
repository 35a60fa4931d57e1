"""The models that can be asked for by name, each pinned to a revision and its files' hashes."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.paths import CONFIGS
from .gguf import FILE_TYPES

LOCK_FILE = CONFIGS / "models.lock.json"
UNQUANTISED = "unquantised"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class LockedFile:
    name: str
    size: int
    sha256: str

    def matches(self, path: Path) -> bool:
        return (
            path.is_file() and path.stat().st_size == self.size and sha256_of(path) == self.sha256
        )


@dataclass(frozen=True)
class LockedModel:
    name: str
    repository: str
    revision: str
    folder: str
    quantisation: str
    embeddings: str | None  # A finer type for them, where quantising them distorts the answers.
    files: tuple[LockedFile, ...]
    flash_attention: bool  # Twice as fast on long prompts. The published runs were made without.
    quantisation_if_unrecorded: str  # Early calibrations name a model and no quantisation.

    @property
    def ready_made(self) -> bool:
        """Whether the publisher gives GGUF files, so that there is nothing to convert."""
        return self.files[0].name.endswith(".gguf")


def locked_models() -> dict[str, LockedModel]:
    entries = json.loads(LOCK_FILE.read_text(encoding="utf-8"))["models"]
    return {
        name: LockedModel(
            name,
            entry["repository"],
            entry["revision"],
            entry["folder"],
            entry["quantisation"],
            entry.get("embeddings"),
            tuple(LockedFile(f["name"], f["bytes"], f["sha256"]) for f in entry["files"]),
            entry.get("flash_attention", False),
            entry.get("quantisation_if_unrecorded", entry["quantisation"]),
        )
        for name, entry in entries.items()
    }


def find_locked(asked: str) -> LockedModel | None:
    """The model that "granite-3.3-2b" or "granite-3.3-2b:Q8_0" names. None if it is not locked."""
    name, _, wanted = asked.lower().partition(":")
    model = locked_models().get(name)
    if model is None or not wanted:
        return model
    offered = [model.quantisation] if model.ready_made else [*FILE_TYPES, UNQUANTISED]
    for quantisation in offered:
        if quantisation.lower() == wanted:
            return replace(model, quantisation=quantisation)
    raise InputError(f"there is no {asked}: {name} comes as {', '.join(offered)}")


def recorded_name(facts: Mapping[str, Any]) -> str | None:
    """What to ask for to be served a manifest's or a calibration's model again.

    {"name": "granite-3.3-2b", "quantisation": "Q4_0"} gives "granite-3.3-2b:Q4_0". A model that is
    not locked gives None, so a stranger's file never chooses a path.
    """
    model = locked_models().get(str(facts.get("name")))
    if model is None:
        return None
    quantisation = str(facts.get("quantisation"))
    if quantisation.startswith(UNQUANTISED):
        quantisation = UNQUANTISED
    elif quantisation not in FILE_TYPES:
        quantisation = model.quantisation_if_unrecorded
    return f"{model.name}:{quantisation}"
