"""From a model's name, or a path to a GGUF file, to checked weights that an engine can serve."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ..plumbing.errors import InputError
from ..plumbing.paths import models_dir
from .build import provide, served_name
from .gguf import FILE_TYPES, read_keys
from .lock import UNQUANTISED, LockedModel, find_locked, locked_models, sha256_of

_SHARD = re.compile(r"(.+)-[0-9]{5}-of-((?!00000)[0-9]{5})\.gguf")


@dataclass(frozen=True)
class Weights:
    name: str
    path: Path  # The first shard; the engine finds the others beside it.
    sha256: str  # Of the file. For several shards, of their hashes, each on a line.
    quantisation: str
    context: int  # The longest that it was trained for.
    chat: bool  # False for a base model, which has no chat template.
    flash_attention: bool = False


def obtain(name_or_path: str, quantiser: Path | None) -> Weights:
    """Fetch and build what is missing. With no `quantiser`, a conversion is served as it is."""
    model = find_locked(name_or_path)
    if model:
        if quantiser is None and not model.ready_made and ":" not in name_or_path:
            model = replace(model, quantisation=UNQUANTISED)
        folder = models_dir() / model.folder
        hashes = provide(model, folder, quantiser)
        return _weights(model.name, folder / served_name(model), hashes, model)
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        known = ", ".join(locked_models())
        raise InputError(f"{name_or_path!r} is neither a GGUF file nor a locked model ({known})")
    return _from_file(path.absolute())


def describe(served_path: str) -> Weights | None:
    """The weights of a server that has our models folder mounted, under whatever name."""
    parts = [part for part in PurePosixPath(served_path).parts if part not in ("/", "..")]
    for start in range(len(parts)):
        path = models_dir().joinpath(*parts[start:])
        if path.is_file():
            return _from_file(path)
    return None


def _from_file(path: Path) -> Weights:
    read_keys(path)  # Refuse another kind of file before hashing gigabytes of it.
    name, shards = path.stem, [path]
    split = _SHARD.fullmatch(path.name)
    if split:
        name, count = split.groups()
        shards = [path.with_name(f"{name}-{n + 1:05}-of-{count}.gguf") for n in range(int(count))]
    absent = [shard for shard in shards if not shard.is_file()]
    if absent:
        raise InputError(f"{path} is one shard of a model, and {absent[0].name} is not beside it")
    hashes = [sha256_of(shard) for shard in shards]
    for model in locked_models().values():
        if shards[0] in built_files(model):
            return _weights(model.name, shards[0], hashes, model)
    return _weights(name, shards[0], hashes, None)


def built_files(model: LockedModel) -> list[Path]:
    """The files of `model` that are ready to serve, one for each quantisation."""
    pattern = model.files[0].name if model.ready_made else f"{model.name}-*.gguf"
    return sorted((models_dir() / model.folder).glob(pattern))


def _weights(name: str, path: Path, hashes: list[str], locked: LockedModel | None) -> Weights:
    keys = read_keys(path)
    trained = keys.get(f"{keys.get('general.architecture')}.context_length")
    if not isinstance(trained, int) or trained < 1:
        raise InputError(f"{path} is not a language model: its header gives no context length")
    listing = "".join(f"{digest}\n" for digest in hashes).encode()
    return Weights(
        name=name,
        path=path,
        sha256=hashes[0] if len(hashes) == 1 else hashlib.sha256(listing).hexdigest(),
        quantisation=_quantisation(keys.get("general.file_type")),
        context=trained,
        chat="tokenizer.chat_template" in keys,
        flash_attention=locked is not None and locked.flash_attention,
    )


def _quantisation(file_type: object) -> str:
    for name, number in FILE_TYPES.items():
        if number == file_type:
            return f"unquantised {name}" if name in ("F32", "F16", "BF16") else name
    return "not stated" if file_type is None else f"GGUF file type {file_type}"
