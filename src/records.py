"""The shared vocabulary: documents, rows, the manifest, and reading a run's folder."""

import json
import math
import re
import sys
from codecs import BOM_UTF8
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import filterfalse, starmap
from pathlib import Path
from typing import Any, NamedTuple

from .plumbing.disk_dict import DiskDict
from .plumbing.errors import InputError
from .plumbing.files import json_line
from .plumbing.paths import PROGRAM

RUN_FORMAT = 4
MANIFEST = "manifest.json"
TASK = "task.json"
DOCUMENTS = "documents.jsonl"
GENERATION = "generation.json"
JOURNAL = "journal.jsonl"  # Rows that have arrived since GENERATION was last written.
SEAL = "seal.json"
KEPT_VERDICTS = "verdicts.jsonl"
STAGED = ".next"  # Files that are about to replace the run's own, all together.
READINGS = "readings"  # The folder in which `verify` keeps a model's own run.
EVALUATION, REPORT = "evaluation.json", "report.html"
EXTRACTED, EXTRACTED_TABLE = "extracted.jsonl", "extracted.csv"
RESULT_FILES = (EVALUATION, REPORT, EXTRACTED, EXTRACTED_TABLE)

MODES = ("free", "forced", "constrained", "grounded", "rules")
DERIVED_MODES = ("grounded", "rules")  # Scored on `derived`, which code has normalised.

_ROW_START = re.compile(rb'\{"id":("(?:[^"\\]|\\.)*+"),"mode":"(?!true"|false")([a-z0-9_-]+)",')
_LINK = re.compile(rb'"[0-9a-f]{64}"\}')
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
        return {key: value for key in keys if (value := getattr(self, key)) is not None}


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
        if not 0 <= (known.setdefault("latency_ms", None) or 0) < math.inf:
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


def read_run(folder: Path, *, shelved: bool = False, with_tokens: bool = True) -> Run:
    """If `shelved`, the rows and documents wait on disk, and are read anew at each use.

    Such rows are twice as quick to read if they need not come `with_tokens`.
    """
    refuse_half_replaced(folder)
    if not (manifest := read_manifest(folder)):
        return Run(None, None, {}, _bare_rows(folder))
    task, documents = stored_task(folder), shelved_documents(folder)
    by_mode: dict[str, Mapping[str, Row]] = {}
    for mode, rows in shelved_rows(folder, with_tokens=with_tokens).items():
        if stray := next(filterfalse(documents.__contains__, rows), None):
            raise InputError(f"{folder}: row {stray!r} has no document in {DOCUMENTS}")
        by_mode[mode] = rows if shelved else dict(rows.items())
    return Run(manifest, task, documents if shelved else dict(documents.items()), by_mode)


def _bare_rows(folder: Path) -> dict[str, dict[str, Row]]:
    rows: dict[str, dict[str, Row]] = {}
    for row in read_rows(folder):
        if rows.setdefault(row.mode, {}).setdefault(row.id, row) is not row:
            # Only a run's own journal may hold a later attempt. Here, one would leave the count.
            raise InputError(f"{folder / GENERATION} has two rows for {row.id!r} in {row.mode}")
    if rows:
        return rows
    if (page := folder / "review.html").exists():
        raise InputError(f"{folder} holds what `verify` wrote, which is no run: see {page}")
    raise InputError(f"no run in {folder}: make one with `{PROGRAM} run`, or give --out")


class SavedRows(DiskDict[Row]):
    """One mode's rows by id. They wait on disk, and each is parsed when it is asked for."""

    def __init__(self, parse: Callable[[bytes], Row] | None = None):
        super().__init__(parse or (lambda line: Row.from_json(json.loads(line))))

    def add(self, row: Row) -> None:
        self.put(sys.intern(row.id), row.to_line())


def shelved_rows(folder: Path, *, with_tokens: bool = True) -> dict[str, SavedRows]:
    """By mode and id. A row that is laid out as we write one is not parsed until it is used."""

    def row(line: bytes) -> Row:
        try:
            return Row.from_json(json.loads(line.decode()) if with_tokens else _but_tokens(line))
        except _DAMAGE as error:
            deque(read_rows(folder), maxlen=0)  # Its complaint has the row's number.
            raise InputError(f"{folder}: a row is damaged: {error}") from None

    shelves: defaultdict[str, SavedRows] = defaultdict(lambda: SavedRows(row))
    try:
        for line in _own_lines(folder):
            if not (start := _ROW_START.match(line)) or b'},{"id":' in line:
                raise ValueError("this line is not one row")
            id = json.loads(start[1]) if b"\\" in start[1] else start[1][1:-1].decode()
            shelves[start[2].decode()].put(sys.intern(id), line)
    except ValueError:
        shelves.clear()
        for each in read_rows(folder):
            shelves[each.mode].add(each)
    return dict(shelves)


def _own_lines(folder: Path) -> Iterator[bytes]:
    """Each row's JSON. Raises ValueError unless the array's brackets have lines of their own."""
    if (folder / GENERATION).exists():
        with (folder / GENERATION).open("rb") as lines:
            if lines.read(2) != b"[\n":
                raise ValueError("another layout")
            # The end of the file, where the bracket is missing, is a line that is no row.
            yield from (line.rstrip(b",\n") for line in iter(lines.readline, b"]\n"))
    if (folder / JOURNAL).exists():
        yield from map(unlinked, whole_lines(folder / JOURNAL))


def unlinked(line: bytes) -> bytes:
    """A line of the journal without the digest that ends it. Format 1 had none."""
    row, _, link = line.rstrip().rpartition(b',"seal":')
    return row + b"}" if _LINK.fullmatch(link) else line.rstrip()


def _but_tokens(line: bytes) -> Any:
    """The tokens stay if they may hold a fence, which is counted, or if a key follows them."""
    before, found, tokens = line.rpartition(b',"tokens":[[')
    if found and b"`" not in line and b']],"' not in tokens:
        with suppress(ValueError):  # The key that was found belongs to a value.
            return json.loads(before.decode() + "}")
    return json.loads(line.decode())


def shelved_documents(folder: Path) -> DiskDict[Document]:
    # Each mode asks for the same one in turn.
    shelf = DiskDict(lru_cache(1)(lambda line: Document(**json.loads(line.decode()))))
    for document, line in _documents_and_lines(folder):
        shelf.put(sys.intern(str(document.id)), line)
    return shelf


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
            for line in filter(None, (each.removeprefix(BOM_UTF8).strip() for each in lines)):
                yield Document(**json.loads(line.decode())), line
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


def read_rows(folder: Path) -> Iterator[Row]:
    """Saved rows, one at a time. A later row for a document and mode replaces an earlier one."""
    yield from _rows_in(folder / GENERATION, array_items)
    yield from _rows_in(folder / JOURNAL, _journal_items)


def _rows_in(path: Path, items: Callable[[Path], Iterator[Any]]) -> Iterator[Row]:
    count = 0
    try:
        for data in items(path) if path.exists() else ():
            yield Row.from_json(data)
            count += 1
    except _DAMAGE as error:
        raise InputError(f"{path}: row {count + 1} is damaged: {error}") from None


def _journal_items(path: Path) -> Iterator[Any]:
    return map(json.loads, whole_lines(path))


def whole_lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as lines:
        # A last line with no line break was cut by a crash; that call is made again.
        yield from (line for line in lines if line.endswith(b"\n"))


_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def array_items(path: Path) -> Iterator[Any]:
    """The objects of a JSON array, without holding the whole file."""
    decoder, chunk = json.JSONDecoder(), 1 << 20
    with path.open(encoding="utf-8-sig") as file:
        text, at = file.read(chunk).lstrip(), 1
        if not text.startswith("["):
            raise ValueError("the file is not a JSON array")
        while True:
            at = gap.end() if (gap := _BETWEEN_ITEMS.match(text, at)) else at
            if text.startswith("]", at):
                return
            try:
                item, at = decoder.raw_decode(text, at)
            except json.JSONDecodeError as error:
                if not (more := file.read(max(chunk, len(text) - at))):
                    raise ValueError(error.msg) from None
                text, at = text[at:] + more, 0
            else:
                yield item
