"""Downloading a locked file. It gets its real name only once its size and hash are right."""

import http.client
import os
import urllib.error
import urllib.request
from pathlib import Path

from ..plumbing import system
from ..plumbing.console import Progress, note
from ..plumbing.errors import InputError, WorkError
from ..plumbing.waiting import Patience
from .disk import MEGABYTE
from .lock import LockedFile, LockedModel

_SILENCE_S = 60
_CHUNK = 1 << 20


def address(model: LockedModel, file: LockedFile) -> str:
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    if not hub.startswith(("https://", "http://")):
        raise InputError(f"HF_ENDPOINT is {hub!r}: it must start with https:// or http://")
    return f"{hub.rstrip('/')}/{model.repository}/resolve/{model.revision}/{file.name}"


def bytes_left(file: LockedFile, folder: Path) -> int:
    part = _part(file, folder)
    return max(0, file.size - part.stat().st_size) if part.exists() else file.size


def download(url: str, file: LockedFile, folder: Path) -> None:
    """Put `file` in `folder`, carrying on from whatever an earlier attempt left."""
    part = _part(file, folder)
    resumed = part.exists() and part.stat().st_size > 0
    _complete(url, file, folder)
    if file.matches(part):
        system.replace(part, folder / file.name)
        return
    part.unlink()
    if not resumed:
        raise WorkError(f"{url} does not have the locked SHA-256 {file.sha256}; it was not kept")
    note(f"The part of {file.name} from an earlier attempt was damaged; starting again")
    download(url, file, folder)


def _part(file: LockedFile, folder: Path) -> Path:
    return folder / f"{file.name}.part"


def _complete(url: str, file: LockedFile, folder: Path) -> None:
    """Connect again after a break, for as long as each connection gets further."""
    patience = Patience(url)
    while bytes_left(file, folder):
        left, cause = bytes_left(file, folder), "the connection closed early"
        try:
            _receive(url, file, _part(file, folder), file.size - left)
        except urllib.error.HTTPError as error:
            error.close()
            cause = f"HTTP {error.code} {error.reason}"
            if error.code == http.HTTPStatus.TOO_MANY_REQUESTS:
                patience.wait(error.headers, cause)
                continue
        except urllib.error.URLError as error:
            cause = str(error.reason)
        except (OSError, http.client.HTTPException) as error:
            cause = str(error)
        if bytes_left(file, folder) >= left:
            raise WorkError(
                f"could not download {url}: {cause}. Run the same command to resume, set"
                f" HF_ENDPOINT to a mirror, or copy the file to {folder / file.name}"
            )


def _receive(url: str, file: LockedFile, part: Path, start: int) -> None:
    request = urllib.request.Request(url, headers={"Range": f"bytes={start}-"} if start else {})
    with urllib.request.urlopen(request, timeout=_SILENCE_S) as response:
        # A server that ignores Range sends the whole file.
        position = start if response.status == http.HTTPStatus.PARTIAL_CONTENT else 0
        if response.length not in (None, file.size - position):
            raise WorkError(
                f"{url} offers {position + response.length} bytes, not the locked {file.size}"
            )
        unit, scale = ("MB", MEGABYTE) if file.size >= MEGABYTE else ("bytes", 1)
        with (
            part.open("ab" if position else "wb") as target,
            Progress(f"Fetching {file.name}", file.size, position, unit, scale) as progress,
        ):
            while position < file.size:
                chunk = response.read1(_CHUNK)
                if not chunk:
                    break
                position += target.write(chunk)
                progress.advance(len(chunk))
