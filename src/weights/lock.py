"""The models that can be asked for by name, each pinned to a revision and its files' hashes."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from ..plumbing.paths import CONFIGS

LOCK_FILE = CONFIGS / "models.lock.json"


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
        )
        for name, entry in entries.items()
    }
