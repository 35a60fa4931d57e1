"""Filling a locked model's folder: what is missing is fetched or built, what is sound is kept."""

import json
import subprocess
from pathlib import Path

from ..console import note
from ..errors import WorkError
from ..files import updating
from .convert import convert
from .disk import require_space, taking_turns
from .download import address, bytes_left, download
from .lock import LockedFile, LockedModel, sha256_of


def served_name(model: LockedModel, quantised: bool) -> str:
    """The name of the file that the engine is given."""
    if model.ready_made:
        return model.files[0].name
    return f"{model.name}-{model.quantisation if quantised else 'unquantised'}.gguf"


def provide(model: LockedModel, folder: Path, quantiser: Path | None) -> list[str]:
    """Make sure that the files to serve are in `folder`, and return their checked hashes."""
    # Each first look takes no lock, so a full folder may be read-only.
    if model.ready_made:
        if _missing(model, folder):
            with taking_turns(folder):
                _fetch(model, folder, _missing(model, folder), room_to_build=0)
        return [file.sha256 for file in model.files]
    target = folder / served_name(model, quantised=quantiser is not None)
    if digest := _checked_hash(model, target):
        return [digest]
    with taking_turns(folder):
        return [_checked_hash(model, target) or _build(model, target, quantiser)]


def _missing(model: LockedModel, folder: Path) -> list[LockedFile]:
    return [file for file in model.files if not file.matches(folder / file.name)]


def _fetch(model: LockedModel, folder: Path, files: list[LockedFile], room_to_build: int) -> None:
    if needed := room_to_build + sum(bytes_left(file, folder) for file in files):
        require_space(folder, needed)
    for file in files:
        if (folder / file.name).exists():
            note(f"{folder / file.name} does not match the lock file; fetching it again")
        download(address(model, file), file, folder)


def _receipt(model: LockedModel, digest: str) -> dict[str, object]:
    sources = {file.name: file.sha256 for file in model.files}
    return {"format": 1, "sha256": digest, "sources": sources}


def _checked_hash(model: LockedModel, target: Path) -> str | None:
    """The hash of a built file, if it is still what its receipt says was built."""
    try:
        receipt = json.loads(target.with_suffix(".json").read_bytes())
        digest = sha256_of(target)
    except (FileNotFoundError, ValueError):
        return None
    return digest if receipt == _receipt(model, digest) else None


def _build(model: LockedModel, target: Path, quantiser: Path | None) -> str:
    folder = target.parent
    converted, quantised = folder / "converted.part", folder / "quantised.part"
    if target.exists():
        note(f"{target} does not match its receipt; building it again")
    # The conversion is the size of its source, and 8 bits a weight take under 0.6 of 16.
    room = int(sum(file.size for file in model.files) * (1.6 if quantiser else 1))
    try:
        _fetch(model, folder, _missing(model, folder), room)
        convert(model.name, folder, converted)
        if quantiser:
            quantise(quantiser, converted, quantised, model)
        (quantised if quantiser else converted).replace(target)
    finally:
        converted.unlink(missing_ok=True)
        quantised.unlink(missing_ok=True)
    digest = sha256_of(target)
    with updating(target.with_suffix(".json")) as receipt:
        receipt.write(json.dumps(_receipt(model, digest), indent=2) + "\n")
    return digest


def quantise(quantiser: Path, source: Path, target: Path, model: LockedModel) -> None:
    note(f"Quantising to {model.quantisation}")
    options = ["--token-embedding-type", model.embeddings.lower()] if model.embeddings else []
    command = [str(quantiser), *options, str(source), str(target), model.quantisation]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        last_lines = "\n".join(done.stderr.strip().splitlines()[-3:])
        raise WorkError(f"{quantiser} ended with status {done.returncode}:\n{last_lines}")
