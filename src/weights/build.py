"""Filling a locked model's folder: what is missing is fetched or built, what is sound is kept.

A model is built in a folder of its own, which lasts until the build succeeds, so that another
attempt carries on from there. Nothing outside that folder is deleted.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

from ..plumbing import system
from ..plumbing.console import note, warn
from ..plumbing.errors import WorkError
from ..plumbing.files import updating
from .convert import convert
from .disk import filling, in_units, require_space
from .download import address, bytes_left, download
from .lock import UNQUANTISED, LockedFile, LockedModel, sha256_of

_UNFINISHED = "unfinished"
# 8 bits a weight take under 0.6 of 16.
_QUANTISED_SHARE = 0.6


def served_name(model: LockedModel, quantised: bool = True) -> str:
    """The name of the file that the engine is given."""
    if model.ready_made:
        return model.files[0].name
    return f"{model.name}-{model.quantisation if quantised else UNQUANTISED}.gguf"


def provide(model: LockedModel, folder: Path, quantiser: Path | None) -> list[str]:
    """Make sure that the files to serve are in `folder`, and return their checked hashes."""
    # Each first look takes no lock, so a full folder may be read-only.
    if model.ready_made:
        if _missing(model, folder):
            with filling(folder):
                _fetch(model, folder, _missing(model, folder), room_to_build=0)
        return [file.sha256 for file in model.files]
    target = folder / served_name(model)
    digest = _checked_hash(model, target)
    if digest:
        return [digest]
    if model.quantisation == UNQUANTISED:
        quantiser = None
    elif quantiser is None:
        raise WorkError(
            f"making {target.name} needs llama-quantize, and there is none beside llama-server: "
            f"install it, or ask for {model.name}:{UNQUANTISED}"
        )
    with filling(folder):
        return [_checked_hash(model, target) or _build(model, target, quantiser)]


def _missing(model: LockedModel, folder: Path) -> list[LockedFile]:
    return [file for file in model.files if not file.matches(folder / file.name)]


def _fetch(model: LockedModel, folder: Path, files: list[LockedFile], room_to_build: int) -> None:
    left = sum(bytes_left(file, folder) for file in files)
    if left or room_to_build:
        require_space(folder, left + room_to_build)
    if left:
        disk = f"needs {in_units(left + room_to_build)} of disk"
        until = " until it is built" if room_to_build else ""
        warn(f"Downloading {in_units(left)} for {model.name}, which {disk}{until}")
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


def _write_receipt(model: LockedModel, target: Path, digest: str) -> None:
    with updating(target.with_suffix(".json")) as receipt:
        receipt.write(json.dumps(_receipt(model, digest), indent=2) + "\n")


def _build(model: LockedModel, target: Path, quantiser: Path | None) -> str:
    work = target.parent / _UNFINISHED
    work.mkdir(exist_ok=True)
    if target.exists():
        note(f"{target} does not match its receipt; building it again")
    for other in sorted(target.parent.glob(f"{model.name}-*.gguf")):
        if other != target:
            name = other.stem.replace(f"{model.name}-", f"{model.name}:")
            note(f"Building {target.name}. To use {other.name} instead, give --model {name}")
    built, digest = _unquantised(model, work, to_quantise=quantiser is not None)
    if quantiser:
        source, built = built, work / "quantised.part"
        try:
            require_space(work, int(source.stat().st_size * _QUANTISED_SHARE))
            quantise(quantiser, source, built, model)
        except BaseException:
            built.unlink(missing_ok=True)
            raise
        digest = sha256_of(built)
        if source.parent != work:
            note(f"{source} was kept. Compose serves it, and other quantisations start from it")
    _write_receipt(model, target, digest)
    system.replace(built, target)
    shutil.rmtree(work)
    return digest


def _unquantised(model: LockedModel, work: Path, *, to_quantise: bool) -> tuple[Path, str]:
    """The conversion and its hash: one that is sound already, or else a new one in `work`."""
    converted = work / served_name(model, quantised=False)
    for path in (work.parent / converted.name, converted):
        digest = _checked_hash(model, path)
        if digest:
            return path, digest
    # Sources that were put in the model's folder are used where they are.
    fetched = _missing(model, work.parent)
    paths = {
        file.name: (work if file in fetched else work.parent) / file.name for file in model.files
    }
    # The conversion is the size of its sources, and the fetched ones go before it is quantised.
    size, freed = sum(file.size for file in model.files), sum(file.size for file in fetched)
    room = size + (max(0, int(size * _QUANTISED_SHARE) - freed) if to_quantise else 0)
    converted.unlink(missing_ok=True)
    _fetch(model, work, [file for file in fetched if not file.matches(paths[file.name])], room)
    try:
        convert(model.name, paths, converted)
    except BaseException:
        converted.unlink(missing_ok=True)
        raise
    digest = sha256_of(converted)
    _write_receipt(model, converted, digest)
    for file in fetched:
        paths[file.name].unlink()
    return converted, digest


def quantise(quantiser: Path, source: Path, target: Path, model: LockedModel) -> None:
    note(f"Quantising to {model.quantisation}")
    options = ["--token-embedding-type", model.embeddings.lower()] if model.embeddings else []
    # Relative paths, because on Windows llama.cpp cannot open one with an accent.
    paths = [os.path.relpath(source, target.parent), target.name]
    done = subprocess.run(
        [str(quantiser.absolute()), *options, *paths, model.quantisation],
        cwd=target.parent,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != 0:
        last_lines = "\n".join(done.stderr.strip().splitlines()[-3:])
        raise WorkError(f"{quantiser} ended with status {done.returncode}:\n{last_lines}")
