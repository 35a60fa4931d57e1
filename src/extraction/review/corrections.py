"""corrections.jsonl: a line for each decision, added to the end and never rewritten.

A line holds all that has been decided about one text, so the last line for a text is its state.
Every line is also a document, with `id`, `text` and `expected`, which is null until it is finished.
"""

import codecs
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from ...plumbing.console import warn
from ...plumbing.errors import InputError
from ...plumbing.files import json_line, taking_turns
from ...plumbing.inputs import versions
from ...plumbing.ledger import set_aside
from ...structure import decode

CORRECTIONS, CORRECTIONS_FORMAT = "corrections.jsonl", 1
TEXT_KEY = "text_sha256"
_REMEDY = "mend or delete that line"

Decided = dict[str, list[int] | None]  # By path, where the text prints the value, if it does.


@dataclass(frozen=True)
class Correction:
    values: Any  # The whole document's, as the person left them.
    decided: Decided
    finished: bool
    model: Any  # What the model had said.
    fields: str  # A digest of the paths that the schema had.

    @property
    def dismisses(self) -> bool:
        """Whether the person found that the text has no valid answer."""
        return self.finished and self.values is None


_UNTOUCHED = Correction(None, {}, False, None, "")


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class Corrections:
    """The file at `path`, which need not exist. Several processes may add to it."""

    def __init__(self, path: Path):
        self.path = path
        self._forget()
        self.refresh()

    def _forget(self) -> None:
        self.current: dict[str, Correction] = {}  # By the text's digest.
        self.texts: dict[str, str] = {}  # Likewise.
        self._history: dict[str, list[Correction]] = {}  # The states that are not undone.
        self._end, self._lines, self._last_line = 0, 0, b""
        self.version: tuple[int, int, int] | None = None

    def refresh(self) -> None:
        """Read what has been added. A file that has changed in another way is read afresh."""
        if (version := versions([self.path])[self.path]) == self.version:
            return
        if version is None:
            self._forget()
            return
        with self.path.open("rb") as file:
            if not self._only_grew(file, version):
                self._forget()
            file.seek(self._end)
            for line in file:
                if not self._take(line):
                    break
        self.version = version

    def _only_grew(self, file: IO[bytes], version: tuple[int, int, int]) -> bool:
        if not self.version or version[0] != self.version[0] or version[1] <= self.version[1]:
            return False
        file.seek(self._end - len(self._last_line))
        return file.read(len(self._last_line)) == self._last_line

    def _take(self, line: bytes) -> bool:
        """False for a last line that a crash has cut short, or that is still being written."""
        if line.removeprefix(codecs.BOM_UTF8).strip():
            where = f"{self.path}, line {self._lines + 1}"
            try:
                row = decode(line.decode("utf-8-sig"))
            except ValueError as error:
                if line.startswith(b"{") and not any(end in line for end in b"\r\n"):
                    return False
                raise InputError(f"{where}: not JSON in UTF-8: {error}; {_REMEDY}") from None
            state, digest = _correction(row, where), row[TEXT_KEY]
            history = self._history.setdefault(digest, [])
            if row.get("undo"):
                del history[-1:]
            else:
                history.append(state)
            self.current[digest], self.texts[digest] = state, row["text"]
            if not (state.decided or state.finished):
                del self.current[digest]
        self._end, self._last_line = self._end + len(line), line
        self._lines += line.endswith(b"\n")
        return True

    @contextmanager
    def held(self) -> Iterator[None]:
        """Up to date, and closed to other writers until the block ends."""
        with taking_turns(self.path):
            self.refresh()
            yield

    def add(self, id: str, text: str, correction: Correction, *, undo: bool = False) -> None:
        """It is on the disk when this returns. The file must be `held`."""
        row = {"format": CORRECTIONS_FORMAT, "id": id, TEXT_KEY: digest_of(text)} | vars(correction)
        row |= {"at": datetime.now(UTC).isoformat(timespec="seconds")}
        row |= {"undo": True} if undo else {}
        row |= {"expected": row.pop("values") if correction.finished else None, "text": text}
        gap = "\n" if self._last_line and not self._last_line.endswith(b"\n") else ""
        with self.path.open("ab") as file:
            if file.tell() > self._end:
                kept = set_aside(self.path.parent, [self.path.name])
                warn(f"The last line of {self.path} was cut short. The file as it was is in {kept}")
                file.truncate(self._end)
            file.write(f"{gap}{json_line(row)}\n".encode(errors="backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        self.refresh()

    def undo(self, id: str, text: str) -> None:
        """Go back to the state before this text's last decision. The file must be `held`."""
        if not (history := self._history.get(digest_of(text))):
            raise InputError("there is nothing to undo in this document")
        self.add(id, text, [_UNTOUCHED, *history][-2], undo=True)


def _correction(row: Any, where: str) -> Correction:
    if not isinstance(row, dict) or type(row.get("format")) is not int:
        raise InputError(f"{where}: this is no line that `review` wrote; {_REMEDY}")
    if row["format"] > CORRECTIONS_FORMAT:
        raise InputError(f"{where} has format {row['format']}: upgrade extractlab to read it")
    decided, values_key = row.get("decided"), "expected" if row.get("finished") else "values"
    sound = {
        **{key: isinstance(row.get(key), str) for key in ("id", TEXT_KEY, "fields", "text")},
        values_key: isinstance(row.get(values_key, 0), dict | list | None),
        "decided": isinstance(decided, dict) and all(map(_is_place, decided.values())),
        "finished": isinstance(row.get("finished"), bool),
        "model": "model" in row,
    }
    if damaged := [key for key, is_sound in sound.items() if not is_sound]:
        raise InputError(f"{where}: `{damaged[0]}` is missing or damaged; {_REMEDY}")
    if digest_of(row["text"]) != row[TEXT_KEY]:
        raise InputError(f"{where}: `text` is no longer the text that was reviewed; {_REMEDY}")
    return Correction(row[values_key], row["decided"], row["finished"], row["model"], row["fields"])


def _is_place(place: Any) -> bool:
    match place:
        case None | [int(), int()]:
            return True
    return False
