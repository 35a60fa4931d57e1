"""corrections.jsonl: a line for each decision, added to the end and never rewritten.

A line holds all that has been decided about one text under one schema, so the last such line is
its state. Every line has `id`, `text` and `expected`, which is null until the text is finished.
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
from ..acceptance import has_text
from .outline import Outline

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
    schema: str  # A digest of the whole schema. An older line has `fields` in its place.

    @property
    def dismisses(self) -> bool:
        """Whether the person found that the text has no valid answer."""
        return self.finished and self.values is None

    @property
    def is_empty(self) -> bool:
        return not (self.decided or self.finished)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def document_key(id: str, text: str) -> str:
    """A decision follows its text. Files with no text are all alike, so those go by their id."""
    return digest_of(text if has_text(text) else f"\0{id}")


class Corrections:
    """The file at `path`, which need not exist. Several processes may add to it."""

    def __init__(self, path: Path):
        self.path = path
        self._forget()
        self.refresh()

    def _forget(self) -> None:
        self.texts: dict[str, str] = {}  # By `document_key`.
        # By the same key and then by schema, the latest last: the states that are not undone.
        self._histories: dict[str, dict[str, list[Correction]]] = {}
        self._end, self._lines, self._last_line = 0, 0, b""
        self.version: tuple[int, int, int] | None = None

    def current(self, key: str, outline: Outline) -> Correction | None:
        """What has been decided about a text under this schema, or else under one like it."""
        histories = self._histories.get(key)
        if not histories:
            return None
        states = [history[-1] for history in reversed(histories.values())]
        own = [state for state in states if state.schema == outline.schema_digest]
        same_fields = [state for state in states if state.fields == outline.fields_digest]
        related = [state for state in states if state.dismisses or outline.overlaps(state.values)]
        best = next(iter(own or same_fields or related), None)
        return None if best is None or best.is_empty else best

    def all_current(self, outline: Outline) -> dict[str, Correction]:
        found = {key: self.current(key, outline) for key in self._histories}
        return {key: correction for key, correction in found.items() if correction}

    def refresh(self) -> None:
        """Read what has been added. A file that has changed in another way is read afresh."""
        version = versions([self.path])[self.path]
        if version == self.version:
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
            self._record(row, _correction(row, where))
        self._end, self._last_line = self._end + len(line), line
        self._lines += line.endswith(b"\n")
        return True

    def _record(self, row: dict[str, Any], state: Correction) -> None:
        key = document_key(row["id"], row["text"])
        self.texts[key] = row["text"]
        histories = self._histories.setdefault(key, {})
        schema = state.schema
        if row.get("undo") and "schema" not in row:  # An older undo is of the latest decision.
            schema = next(reversed(histories), schema)
        history = histories.pop(schema, [])
        if row.get("undo"):
            del history[-1:]
        else:
            history.append(state)
        if history:
            histories[schema] = history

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

    def undo(self, id: str, text: str, outline: Outline) -> None:
        """Go back to the state before this text's last decision. The file must be `held`."""
        histories = self._histories.get(document_key(id, text), {})
        history = histories.get(outline.schema_digest) or histories.get(outline.fields_digest)
        if not history:
            raise InputError("there is nothing to undo in this document")
        untouched = Correction(None, {}, False, None, history[0].fields, history[0].schema)
        self.add(id, text, history[-2] if len(history) > 1 else untouched, undo=True)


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
        "schema": isinstance(row.get("schema", ""), str),
    }
    damaged = [key for key, is_sound in sound.items() if not is_sound]
    if damaged:
        raise InputError(f"{where}: `{damaged[0]}` is missing or damaged; {_REMEDY}")
    if digest_of(row["text"]) != row[TEXT_KEY]:
        raise InputError(f"{where}: `text` is no longer the text that was reviewed; {_REMEDY}")
    schema = str(row.get("schema", row["fields"]))
    return Correction(
        row[values_key], row["decided"], row["finished"], row["model"], row["fields"], schema
    )


def _is_place(place: Any) -> bool:
    match place:
        case None | [int(), int()]:
            return True
    return False
