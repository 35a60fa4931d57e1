"""Reads corrections.jsonl, in which `review` keeps a person's decisions.

A line holds all that has been decided about one text under one schema, so the last such line is
its state. Every line has `id`, `text` and `expected`, which is null until the text is finished.
"""

import codecs
import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ..plumbing.console import note
from ..plumbing.errors import InputError
from ..plumbing.inputs import versions
from ..plumbing.textfile import opened
from ..structure import decode
from ..tasks.contract import is_valid
from ..tasks.task import Task
from .rows import MAX_FILE_BYTES, SourceRow

CORRECTIONS, CORRECTIONS_FORMAT = "corrections.jsonl", 1
TEXT_KEY = "text_sha256"
REVIEWED = "reviewed"  # Their family. The queue chose them, so they are no random sample.
_FIRST_BYTES = 1 << 14  # The keys come after the id, whose length has a limit.
_REMEDY = "mend or delete that line"

Decided = dict[str, list[int] | None]  # By path, where the text prints the value, if it does.


@dataclass(frozen=True)
class DocumentDecisions:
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


def has_text(text: str) -> bool:
    """False for nothing but blanks and invisible marks, such as the form feed that a scan gives."""
    return any(mark.isprintable() and mark not in " \ufffd" for mark in text)


def document_key(id: str, text: str) -> str:
    """A decision follows its text. Files with no text are all alike, so those go by their id."""
    return digest_of(text if has_text(text) else f"\0{id}")


class CorrectionsLog:
    """The file at `path`, which need not exist. Several processes may add to it."""

    def __init__(self, path: Path):
        self.path = path
        self._forget()
        self.refresh()

    def _forget(self) -> None:
        self.documents: dict[str, tuple[str, str]] = {}  # The id and the text, by `document_key`.
        # By the same key and then by schema, the latest last: the states that are not undone.
        self._histories: dict[str, dict[str, list[DocumentDecisions]]] = {}
        self._end, self._lines, self._last_line = 0, 0, b""
        self.version: tuple[int, int, int] | None = None

    def states(self, key: str) -> list[DocumentDecisions]:
        """What stands decided about a text under each schema, the latest first."""
        return [history[-1] for history in reversed(self._histories.get(key, {}).values())]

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

    def _record(self, row: dict[str, Any], state: DocumentDecisions) -> None:
        key = document_key(row["id"], row["text"])
        self.documents[key] = row["id"], row["text"]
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


def _correction(row: Any, where: str) -> DocumentDecisions:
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
    return DocumentDecisions(
        row[values_key], row["decided"], row["finished"], row["model"], row["fields"], schema
    )


def _is_place(place: Any) -> bool:
    match place:
        case None | [int(), int()]:
            return True
    return False


def is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with opened(path, MAX_FILE_BYTES) as file:
        first_line = file.read(_FIRST_BYTES).lstrip().partition(b"\n")[0]
    return b'"format":' in first_line and b'"text_sha256":' in first_line


def finished_rows(path: Path, task: Task) -> Iterator[SourceRow]:
    """As labelled documents, the texts that were finished with values that fit `task`."""
    log = CorrectionsLog(path)
    uses: Counter[str] = Counter()  # A file that was changed has one id for two texts.
    for key, (id, text) in log.documents.items():
        finished = (each.values for each in log.states(key) if each.finished)
        label = next((values for values in finished if is_valid(task, values)), None)
        if label is not None and has_text(text):
            uses[id] += 1
            name = id if uses[id] == 1 else f"{id}~{uses[id]}"
            row = {"id": name, "text": text, "expected": label, "family": REVIEWED}
            yield SourceRow(f"{path}, document {id!r}", row)
    if not uses:
        raise InputError(
            f"{path} has no document that was finished under this schema: finish some in `review`"
        )
    left = len(log.documents) - uses.total()
    if left:
        note(f"{path}: {left:,} are left out as dismissed, unfinished or of another schema.")
