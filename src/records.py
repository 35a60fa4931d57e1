"""The shared vocabulary: documents, rows, the manifest, and reading a run's folder."""

import json
import math
import sys
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .plumbing.disk_dict import DiskDict
from .plumbing.errors import InputError
from .plumbing.files import json_line
from .plumbing.paths import PROGRAM
from .row_files import array_lines, journal_lines

MIXED_TIMES = "The thread count or the machine changed midway: latencies are mixed."
RUN_FORMAT = 4
MANIFEST = "manifest.json"
TASK = "task.json"
DOCUMENTS = "documents.jsonl"
GENERATION = "generation.json"
JOURNAL = "journal.jsonl"  # Rows that have arrived since GENERATION was last written.
SEAL = "seal.json"
MODELS = "models.json"  # In a folder of several runs: the names of those under models/.
STAGED = ".next"  # Files that are about to replace the run's own, all together.
EVALUATION, REPORT = "evaluation.json", "report.html"
EXTRACTED = "extracted.jsonl"

Parsed = TypeVar("Parsed")
_DAMAGE = (ValueError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    expected: Any = None  # An object, or a list where the schema's top level is one.
    family: str | None = None
    negative: bool | None = None
    error: str | None = None  # Why its file could not be read. Then it is sent to no model.

    def to_json(self) -> dict[str, Any]:
        keys = ("id", "family", "negative", "text", "expected", "error")
        return {key: getattr(self, key) for key in keys if getattr(self, key) is not None}


class Token(NamedTuple):
    """One generated piece, with the model's own probabilities from before any grammar."""

    text: str  # Empty for the end token.
    logprob: float | None  # None: not reported, or text that code wrote in `grounded`.
    top: str | None = None  # What the model preferred, where that was another token.
    top_logprob: float | None = None


@dataclass(frozen=True)
class Row:
    """One document in one mode. `raw` is never altered."""

    id: str
    mode: str
    expected: Any = None
    raw: str | None = None
    error: str | None = None
    finish_reason: str | None = None
    latency_ms: float | None = 0.0  # None only in a file that another program wrote.
    prime_ms: float = 0.0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    tokens: tuple[Token, ...] | None = None  # Includes any fence that the server took off `raw`.
    derived: Any = None
    second_raw: str | None = None  # `grounded`: the second reading.
    # `grounded`, by path: whether the readings agree, then each one's probability if it is known.
    support: dict[str, list[Any]] | None = None
    calls: list[dict[str, Any]] | None = None  # `grounded` in format 1: field, raw, offered.
    # The answers that were not valid, before a retry gave `raw`. Time and tokens are then totals.
    attempts: list[dict[str, Any]] | None = None
    earlier: list[dict[str, Any]] | None = None  # Failed calls that --retry-errors sent again.

    def to_json(self) -> dict[str, Any]:
        always = ("expected", "raw", "error", "finish_reason")
        return {k: v for k, v in vars(self).items() if v is not None or k in always}

    def to_line(self) -> bytes:
        try:
            return json_line(self.to_json()).encode(errors="backslashreplace")
        except ValueError as error:
            raise InputError(f"the row {self.id!r} in {self.mode} is damaged: {error}") from None

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Row":
        if isinstance(data.get("mode"), bool) or data.get("mode") in ("false", "true"):
            data = _from_r4(data)
        for key, kinds in _ROW_TYPES.items():
            if not isinstance(data.get(key), kinds):
                raise ValueError(f"`{key}` is missing or has the wrong type")
        known = {key: data[key] for key in data.keys() & Row.__dataclass_fields__}
        known.setdefault("latency_ms", None)
        if not 0 <= (known["latency_ms"] or 0) < math.inf:
            raise ValueError(f"its time, `latency_ms`, is {known['latency_ms']}")
        if known.get("tokens") is not None:
            known["tokens"] = tuple(starmap(Token, known["tokens"]))
        return Row(**known)


def _from_r4(data: dict[str, Any]) -> dict[str, Any]:
    """r4's `mode` says whether the constraint was on. Its other keys need not mean what ours do."""
    if "raw" not in data and data.get("error") is None:
        raise ValueError("it has neither `raw` nor `error`")
    took = data.get("duration_ms") if data.get("latency_ms") is None else data["latency_ms"]
    if not isinstance(took, _ROW_TYPES["latency_ms"]):
        raise ValueError(f"its duration, {took!r}, is not a number")
    # Beside an answer, "" or false says that there was no error.
    answered = not data.get("error") and data.get("raw")
    return {key: data.get(key) for key in ("id", "expected", "raw", "finish_reason")} | {
        "error": None if answered else data.get("error"),
        "mode": "constrained" if data["mode"] in (True, "true") else "free",
        "latency_ms": took,
    }


_NULL = type(None)
_ROW_TYPES: dict[str, tuple[type, ...]] = {
    "id": (str,),
    "mode": (str,),
    "expected": (dict, list, _NULL),
    "raw": (str, _NULL),
    "error": (str, _NULL),
    "finish_reason": (str, _NULL),
    "latency_ms": (int, float, _NULL),
    "prompt_tokens": (int, _NULL),
    "completion_tokens": (int, _NULL),
    "derived": (dict, list, _NULL),
    "support": (dict, _NULL),
    "attempts": (list, _NULL),
}


@dataclass(frozen=True)
class Manifest:
    """What made a run. `identity` says which of its rows a later command can keep."""

    identity: dict[str, Any]  # corpus, task (digests); sampling; model; engine
    task: str
    corpus: dict[str, Any]  # name, documents
    model: dict[str, Any]  # name, file, sha256, quantisation; null where unknown
    engine: dict[str, Any]  # build, context, command; null where unknown
    machine: dict[str, Any]  # system, cpu, cores, python, gpu, endpoint
    planned: dict[str, int]  # How many documents were asked for, by mode.
    repeatable: bool
    started: str
    version: str
    timeout_s: float
    concurrency: int = 1
    notices: list[str] = field(default_factory=list)
    # By mode, in the tables' order: how it differs from `free`, or why the server cannot run it.
    modes: dict[str, dict[str, Any]] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    as_published: bool = False  # r4's requests were sent with no probabilities and no priming.
    recording: str | None = None  # The bundled recording that this folder is a copy of.
    format: int = RUN_FORMAT


@dataclass(frozen=True)
class Run:
    """A run's folder, read. A bare generation.json has no manifest, task or texts of its own."""

    manifest: Manifest | None
    task: dict[str, Any] | None  # For `Task.from_json`.
    documents: Mapping[str, Document]
    by_mode: Mapping[str, Mapping[str, Row]]  # And then by id.

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.by_mode.values() for row in rows.values()]

    @property
    def missing(self) -> int:
        """How many planned rows have not arrived."""
        planned = self.manifest.planned if self.manifest else {}
        return sum(
            max(0, count - len(self.by_mode.get(mode, ()))) for mode, count in planned.items()
        )


def refuse_half_replaced(folder: Path) -> None:
    if (folder / STAGED).exists():
        raise InputError(
            f"the files of the run in {folder} are being replaced: if the command that was "
            "writing them was stopped, give it again"
        )


def read_run(folder: Path, *, on_disk: bool = False, with_tokens: bool = True) -> Run:
    """If `on_disk`, the rows and documents wait on disk, and are read anew at each use.

    Such rows are twice as quick to read if they need not come `with_tokens`.
    """
    refuse_half_replaced(folder)
    manifest = read_manifest(folder)
    if not manifest:
        return Run(None, None, {}, _bare_rows(folder))
    task, documents = stored_task(folder), documents_on_disk(folder)
    by_mode: dict[str, Mapping[str, Row]] = {}
    for mode, rows in rows_on_disk(folder, with_tokens=with_tokens).items():
        for id in rows:
            if id not in documents:
                raise InputError(f"{folder}: row {id!r} has no document in {DOCUMENTS}")
        by_mode[mode] = rows if on_disk else dict(rows.items())
    return Run(manifest, task, documents if on_disk else dict(documents.items()), by_mode)


def _bare_rows(folder: Path) -> dict[str, dict[str, Row]]:
    rows: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in read_rows(folder):
        if row.id in rows[row.mode]:
            # Only a run's own journal may hold a later attempt. Here, one would leave the count.
            raise InputError(f"{folder / GENERATION} has two rows for {row.id!r} in {row.mode}")
        rows[row.mode][row.id] = row
    if not rows:
        raise InputError(f"no run in {folder}: make one with `{PROGRAM} run`, or give --out")
    return dict(rows)


def read_rows(folder: Path) -> Iterator[Row]:
    """Saved rows, one at a time. A later row for a document and mode replaces an earlier one."""
    return _each_row(folder, _parsed)


class SavedRows(DiskDict[Row]):
    """One mode's rows by id. They wait on disk, and each is parsed when it is asked for."""

    def __init__(self, parse: Callable[[bytes], Row] | None = None):
        super().__init__(parse or _parsed)

    def add(self, row: Row) -> None:
        self.put(sys.intern(row.id), row.to_line())


def rows_on_disk(folder: Path, *, with_tokens: bool = True) -> dict[str, SavedRows]:
    """A run's rows by mode and id."""

    def parse(line: bytes) -> Row:
        try:
            return _parsed(line) if with_tokens else Row.from_json(_without_tokens(line))
        except _DAMAGE as error:
            for _row in read_rows(folder):  # This raises too, and with the row's number.
                pass
            raise InputError(f"{folder}: a row is damaged: {error}") from None

    saved: defaultdict[str, SavedRows] = defaultdict(lambda: SavedRows(parse))
    for id, mode, line in _each_row(folder, _with_id_and_mode):
        saved[mode].put(sys.intern(id), line)
    return dict(saved)


def _each_row(folder: Path, read: Callable[[bytes], Parsed]) -> Iterator[Parsed]:
    """What `read` makes of each row's JSON, in generation.json and then in the journal."""
    for name, lines in ((GENERATION, array_lines), (JOURNAL, journal_lines)):
        if not (folder / name).exists():
            continue
        number = 1
        try:
            for line in lines(folder / name):
                yield read(line)
                number += 1
        except _DAMAGE as error:
            raise InputError(f"{folder / name}: row {number} is damaged: {error}") from None


def _parsed(line: bytes) -> Row:
    return Row.from_json(json.loads(line.decode()))


def _with_id_and_mode(line: bytes) -> tuple[str, str, bytes]:
    """Our own rows open with these two keys, so the rest of such a row need not be parsed yet."""
    with suppress(ValueError):
        opening = json.loads(line.partition(b',"expected":')[0].decode() + "}")
        id, mode = opening.get("id"), opening.get("mode")
        if isinstance(id, str) and isinstance(mode, str) and mode not in ("true", "false"):
            return id, mode, line
    row = _parsed(line)
    return row.id, row.mode, line


def _without_tokens(line: bytes) -> Any:
    """The tokens stay if they may hold a fence, which is counted, or if a key follows them."""
    before, found, tokens = line.rpartition(b',"tokens":[[')
    if found and b"`" not in line and b']],"' not in tokens:
        with suppress(ValueError):  # The key that was found belongs to a value.
            return json.loads(before.decode() + "}")
    return json.loads(line.decode())


def documents_on_disk(folder: Path) -> DiskDict[Document]:
    # Each mode asks for the same one in turn.
    documents = DiskDict(lru_cache(1)(lambda line: Document(**json.loads(line.decode()))))
    for document, line in _documents_and_lines(folder):
        documents.put(sys.intern(str(document.id)), line)
    return documents


def stored_task(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / TASK).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise InputError(f"{folder}: its {TASK} is damaged: {error}") from None


def stored_documents(folder: Path) -> Iterator[Document]:
    return (document for document, _ in _documents_and_lines(folder))


def _documents_and_lines(folder: Path) -> Iterator[tuple[Document, bytes]]:
    try:
        with (folder / DOCUMENTS).open("rb") as lines:
            for line in lines:
                content = line.removeprefix(BOM_UTF8).strip()
                if content:
                    yield Document(**json.loads(content.decode())), content
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise InputError(f"{folder}: its {DOCUMENTS} is damaged: {error}") from None


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.exists():
        return None
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > RUN_FORMAT:
            raise InputError(f"{path} has format {data['format']}: upgrade extractlab to read it")
        if not data.get("modes"):
            data["modes"] = _modes_before_format_4(data)
        return Manifest(**data)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is not a run's manifest: {error}") from None


def _modes_before_format_4(manifest: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """There were five modes then, and a manifest gave only their names."""
    by_code = {"by_code": True, "digest": manifest["identity"].get("evidence")}
    settings: dict[str, dict[str, Any]] = {
        "free": {},
        "forced": {"enforce": "schema", "allow_null": False},
        "constrained": {"enforce": "schema"},
        "grounded": by_code,
        "rules": by_code,
    }
    return {name: settings[name] for name in settings if name in manifest["planned"]}
