"""Put the recordings in data/recorded on the project's list, after adding or remaking one.

    python3 -m scripts.seal_recordings

Earlier editions stay on the list, so that a copy made by an earlier release is still known.
"""

import sys
from pathlib import Path

from src.plumbing.errors import InputError
from src.plumbing.files import json_text, updating
from src.plumbing.paths import RECORDED
from src.records import JOURNAL, MANIFEST, SEAL, read_run
from src.runs.seal import (
    RECORDING_SEALS,
    SEAL_FORMAT,
    SEALED_FILES,
    Digests,
    check_seal,
    file_digest,
    listed_recordings,
)


def refresh(recorded: Path) -> list[str]:
    """The names of the recordings that have a new edition."""
    listed, renewed = listed_recordings(), []
    for folder in sorted(path.parent for path in recorded.glob(f"*/{MANIFEST}")):
        edition: Digests = {name: file_digest(folder / name) for name in SEALED_FILES}
        editions = listed.get(folder.name, [])
        if [edition] != editions[-1:]:
            _refuse_unfit(folder)
            listed[folder.name] = [*(each for each in editions if each != edition), edition]
            renewed.append(folder.name)
    with updating(recorded / RECORDING_SEALS) as file:
        file.write(json_text({"format": SEAL_FORMAT, "recordings": dict(sorted(listed.items()))}))
    return renewed


def _refuse_unfit(folder: Path) -> None:
    if read_run(folder).missing or (folder / JOURNAL).exists():
        raise InputError(f"{folder} is unfinished")
    alarm = check_seal(folder, own_first=True).alarm
    if alarm and (folder / SEAL).exists():
        raise InputError(f"{folder}: {alarm}")


if __name__ == "__main__":
    try:
        print(f"Newly listed: {', '.join(refresh(RECORDED)) or 'nothing'}")
    except InputError as error:
        sys.exit(f"error: {error}")
