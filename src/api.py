"""The Python API: `extract` gets values with evidence, and `verify` checks values from anywhere."""

import json
import os
import weakref
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import date, time
from decimal import Decimal
from enum import Enum
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypedDict, TypeVar, Unpack, overload

from .documents.corpus import Corpus
from .documents.corrections_log import digest_of
from .documents.reader import documents_from, iter_documents, read_examples
from .documents.rows import check_text
from .extraction.acceptance import CLAIMED, Judge, Validator
from .extraction.calibration import find_calibration
from .extraction.in_memory import InMemory
from .extraction.modes import modes_named
from .extraction.pipeline import Judging, host_for, make_results, names_a_model
from .plumbing.console import Progress, silence
from .plumbing.errors import InputError, located
from .plumbing.errors import WorkError as WorkError
from .plumbing.inputs import guarding, protect, versions
from .records import EXTRACTED, Document, Row, read_manifest, stored_documents, stored_task
from .runs.identity import Job
from .runs.serving import Serving
from .tasks.contract import complaint
from .tasks.examples import taught
from .tasks.task import Example, Task
from .tasks.taskfile import load_task, task_from_mapping, task_from_schema


class ModelClass(Protocol):
    """A Pydantic model, or any class with these two methods."""

    @classmethod
    def model_json_schema(cls) -> dict[str, Any]: ...
    @classmethod
    def model_validate_json(cls, text: str, /) -> Any: ...


Location = str | os.PathLike[str]
Model = TypeVar("Model", bound=ModelClass)
Instance = TypeVar("Instance")  # What `Result.instance` gives.
PlainSchema = Mapping[str, Any] | Location | None
Schema = PlainSchema | type[ModelClass]
Documents = Iterable[str] | Mapping[str, str] | Path
Examples = Iterable[tuple[str, object]] | Location


class TaskSettings(TypedDict, total=False):
    task: Location | None  # A bundled task's name or a task file, in place of `schema`.
    locale: str | None


class VerifierSettings(TaskSettings, total=False):
    examples: Examples | None


class Settings(VerifierSettings, total=False):
    encoding: str
    mode: str | None  # By default `grounded`, after `rules` if no model or endpoint is named.
    model: str | None
    endpoint: str | None
    api_key: str | None  # In place of EXTRACTLAB_API_KEY.
    timeout: float | None  # Seconds for one document, waiting included.
    calibration: Location | None
    progress: bool  # Whether notes and a progress bar go to stderr.


@dataclass(frozen=True)
class Evidence:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class FieldCheck:
    reason: str
    evidence: Evidence | None
    passed: bool
    confidence: float | None  # None where no model gave a probability.
    by: Literal["person"] | None = None  # Who decided it, if not the model.


@dataclass(frozen=True)
class Result(Generic[Instance]):
    id: str | None
    values: Any
    verdict: Literal["accept", "review", "failed", "checked"]
    fields: dict[str, FieldCheck]
    doubts: tuple[str, ...] = ()  # What is held against it beyond its fields' checks.
    error: str | None = None
    # What the model said, where a person has decided since.
    model: "Result[Instance] | None" = None
    mode: str | None = None  # The mode that wrote the values, such as `rules` or `grounded`.
    _schema: Any = field(default=None, repr=False, compare=False)

    def instance(self) -> Instance:
        """`values` as an instance of the class that was given as `schema`, unless they failed."""
        if not hasattr(self._schema, "model_validate_json"):
            raise InputError("`schema` was not a class with model_validate_json")
        if self.verdict == "failed":
            raise InputError(f"this result failed: {self.error or 'its values break the schema'}")
        made: Instance = self._schema.model_validate_json(_as_raw(self.values))
        return made

    def to_dict(self) -> dict[str, Any]:
        """With the keys of a row of extracted.jsonl, and ready for `json.dumps`."""
        return {
            "id": self.id,
            "values": _as_json(self.values),
            "verdict": self.verdict,
            "fields": {path: asdict(check) for path, check in self.fields.items()},
            "doubts": list(self.doubts),
            "error": self.error,
            "mode": self.mode,
            "model": self.model.to_dict() if self.model else None,
        }


class Verifier(Generic[Instance]):
    """`verify` for many documents, with no model: the task is read once."""

    @overload
    def __init__(
        self: "Verifier[Model]", *, schema: type[Model], **settings: Unpack[VerifierSettings]
    ) -> None: ...
    @overload
    def __init__(
        self: "Verifier[Any]", *, schema: PlainSchema = None, **settings: Unpack[VerifierSettings]
    ) -> None: ...
    def __init__(self, *, schema: Schema = None, **settings: Unpack[VerifierSettings]) -> None:
        _refuse_unknown(settings, VerifierSettings)
        task = _taught(_task(schema, settings), settings.get("examples"), "utf-8")
        self._judge, self._schema = Judge(task, _validator(schema)), schema

    def verify(self, text: str, values: object) -> Result[Instance]:
        return _verified(self._judge, text, values, self._schema)


class Extractor(Generic[Instance]):
    """`extract` for many calls: the model stays loaded, and the examples stay read.

    Use it in a `with` block, or call `close`. Threads may share it. Their calls go to the server
    at once, unless that server reads only one document at a time.
    """

    @overload
    def __init__(
        self: "Extractor[Model]", *, schema: type[Model], **settings: Unpack[Settings]
    ) -> None: ...
    @overload
    def __init__(
        self: "Extractor[Any]", *, schema: PlainSchema = None, **settings: Unpack[Settings]
    ) -> None: ...
    def __init__(self, *, schema: Schema = None, **settings: Unpack[Settings]) -> None:
        _refuse_unknown(settings, Settings)
        mode, timeout = settings.get("mode"), settings.get("timeout")
        if timeout is not None and not 0 < timeout <= 86_400:
            raise InputError("`timeout` must be a number of seconds above 0, and up to a day")
        self._schema, self._settings = schema, settings
        self._encoding = settings.get("encoding", "utf-8")
        with self._working():
            task = _taught(_task(schema, settings), settings.get("examples"), self._encoding)
        self._job = Job(task, "documents", (), modes_named(task, [mode or "grounded"]))
        address = (settings.get("model"), settings.get("endpoint"), timeout)
        serving = Serving(*address, api_key=settings.get("api_key"))
        named = settings.get("calibration")
        self._judging = Judging(
            Path(named) if named else None,
            rules_first=not (mode or names_a_model(serving)),
            validator=_validator(schema),
            seconds_each=timeout,
        )
        calibration = find_calibration(None, self._judging.calibration)
        self._host = host_for(serving, task, calibration)
        self._in_memory = InMemory(self._host, self._job, self._judging, calibration)
        weakref.finalize(self, self._host.close)

    def __enter__(self) -> "Extractor[Instance]":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the server, if one was started here. A later call starts another."""
        self._host.close()

    def extract(
        self, documents: Documents, *, out: Location | None = None, rejudge: bool = False
    ) -> list[Result[Instance]]:
        """A result for each of `documents`. With `out`, they join those that the folder has."""
        with self._working():
            given = _documents(documents, self._job.task, self._encoding)
            if out and given:
                has_ids = isinstance(documents, Mapping | Path)
                return self._extract_into(Path(out), given, has_ids, rejudge)
            results: list[Result[Instance]] = []
            with Progress("Extracting", len(given), unit="documents") as progress:
                for document in given:
                    results.append(_result(self._in_memory.extract(document), self._schema))
                    progress.advance()
            return results

    def _extract_into(
        self, folder: Path, given: Sequence[Document], has_ids: bool, rejudge: bool
    ) -> list[Result[Instance]]:
        with self._in_memory.lending_server(folder):
            earlier = Corpus(_documents_in(folder, self._job.task))
            given = given if has_ids else Corpus(_numbered(given, earlier))
            job = replace(self._job, documents=Corpus(_joined(earlier, given)))
            if not self._judging.calibration:  # The folder's own may name the model to start.
                choice = host_for(self._host.choice, job.task, find_calibration(folder)).choice
                self._host.choice = choice
            judging = replace(self._judging, rejudge=rejudge)
            ids = {document.id for document in given}
            rows = make_results(self._host, job, folder / EXTRACTED, judging)
            results = {row["id"]: row for row in rows if row["id"] in ids}
        judge = Judge(job.task, judging.validator)  # A person's values must pass it too.
        return [_result(judge.validated(results[each.id]), self._schema) for each in given]

    def verify(self, text: str, values: object) -> Result[Instance]:
        """Check `values` against the model's own reading of `text`."""
        with self._working():
            row = self._in_memory.verify(check_text(text), _as_raw(values))
        return _result(row | {"id": None, "values": values}, self._schema)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with silence(not self._settings.get("progress")), guarding():
            for given in (self._schema, *map(self._settings.get, _FILE_SETTINGS)):
                if isinstance(given, str | os.PathLike):
                    protect(Path(given))
            yield


_FILE_SETTINGS = ("task", "examples", "calibration")


@overload
def extract(
    documents: Documents,
    *,
    schema: type[Model],
    out: Location | None = None,
    rejudge: bool = False,
    **settings: Unpack[Settings],
) -> list[Result[Model]]: ...
@overload
def extract(
    documents: Documents,
    *,
    schema: PlainSchema = None,
    out: Location | None = None,
    rejudge: bool = False,
    **settings: Unpack[Settings],
) -> list[Result[Any]]: ...
def extract(
    documents: Documents,
    *,
    schema: Any = None,
    out: Location | None = None,
    rejudge: bool = False,
    **settings: Unpack[Settings],
) -> list[Result[Any]]:
    """A result for each document: texts, a mapping from id to text, or a Path to read.

    With `out`, raw answers are kept there and the same call resumes, and the results hold what a
    person has decided there in `review`. Without it nothing is kept.
    With `rejudge`, the verdicts that are kept there give way to new ones.
    """
    with Extractor(schema=schema, **settings) as extractor:
        return extractor.extract(documents, out=out, rejudge=rejudge)


@overload
def verify(
    text: str, values: object, *, schema: type[Model], **settings: Unpack[TaskSettings]
) -> Result[Model]: ...
@overload
def verify(
    text: str, values: object, *, schema: PlainSchema = None, **settings: Unpack[TaskSettings]
) -> Result[Any]: ...
def verify(
    text: str, values: object, *, schema: Schema = None, **settings: Unpack[TaskSettings]
) -> Result[Any]:
    """Whether `text` supports each of `values` in its role. Needs no model."""
    _refuse_unknown(settings, TaskSettings)
    return _verified(_judge_for(schema, settings), text, values, schema)


def _refuse_unknown(settings: Mapping[str, object], known: type) -> None:
    for name in settings:
        if name not in known.__annotations__:
            raise TypeError(f"no setting {name!r}; there are {', '.join(known.__annotations__)}")


def _verified(judge: Judge, text: str, values: object, schema: object) -> Result[Any]:
    row = judge.verdict(check_text(text), Row("", CLAIMED, raw=_as_raw(values)))
    return _result(row | {"id": None, "values": values, "mode": CLAIMED}, schema)


def _validator(schema: object) -> Validator | None:
    return partial(_refusal, schema) if hasattr(schema, "model_validate_json") else None


def _refusal(model: Any, values: object) -> str | None:
    """Why the class's own validators refuse `values`. They may raise anything."""
    try:
        model.model_validate_json(_as_raw(values))
    except Exception as error:
        said = " ".join(str(error).split())
        return f"{getattr(model, '__name__', 'the class')} refuses these values: {said[:500]}"
    return None


def _documents_in(folder: Path, task: Task) -> Iterable[Document]:
    """Those that `folder` has for the same schema."""
    if read_manifest(folder) and stored_task(folder).get("schema") == task.schema:
        return stored_documents(folder)
    return ()


def _numbered(given: Iterable[Document], earlier: Sequence[Document]) -> Iterator[Document]:
    """Texts with no ids keep those that the folder has for them, and new ones get free numbers."""
    taken = {document.id for document in earlier}
    free = (id for id in map(str, count()) if id not in taken)
    by_text: dict[str, list[str]] = {}
    for document in earlier:
        by_text.setdefault(digest_of(document.text), []).append(document.id)
    for document in given:
        known = by_text.get(digest_of(document.text))
        yield replace(document, id=known.pop(0) if known else next(free))


def _joined(earlier: Sequence[Document], given: Sequence[Document]) -> Iterator[Document]:
    """A given document takes the place of an earlier one with its id."""
    positions = {document.id: number for number, document in enumerate(given)}
    for document in earlier:
        yield given[positions.pop(document.id)] if document.id in positions else document
    yield from (given[number] for number in positions.values())


def _judge_for(schema: Schema, settings: TaskSettings) -> Judge:
    """One that an earlier call built, if its schema is the same and its files are unchanged."""
    if isinstance(schema, Mapping):
        given: Hashable = ("mapping", _as_text(schema))
    else:
        given = schema if isinstance(schema, type) else repr(schema)
    place = _kept_judge(Path.cwd(), repr(settings), given)
    if not place or place[1] != versions(place[1]):
        with guarding() as read:
            built = Judge(_task(schema, settings), _validator(schema))
        place[:] = built, versions(read.values())
    judge: Judge = place[0]
    return judge


@lru_cache(maxsize=16)
def _kept_judge(*_key: object) -> list[Any]:
    """A place for a judge, and the versions of the files that it was built from."""
    return []


def _as_text(schema: Mapping[str, Any]) -> str:
    try:
        return json.dumps(dict(schema))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"`schema` is not JSON: {error}") from None


def _task(schema: Schema, settings: TaskSettings) -> Task:
    task, locale = settings.get("task"), settings.get("locale")
    if task is not None and schema is None:
        chosen = load_task(os.fspath(task))
    elif task is not None or schema is None:
        raise InputError("give either `task` or `schema`")
    elif isinstance(schema, Mapping):
        chosen = task_from_mapping(json.loads(_as_text(schema)), "schema")
    elif isinstance(schema, str | os.PathLike):
        chosen = task_from_schema(Path(schema))
    elif hasattr(schema, "model_json_schema"):
        chosen = task_from_mapping(
            schema.model_json_schema(), getattr(schema, "__name__", "schema")
        )
    else:
        raise InputError(
            "`schema` must be a dict, a class with model_json_schema, or a file's path"
        )
    return replace(chosen, locale=locale) if locale else chosen


def _taught(task: Task, examples: Examples | None, encoding: str) -> Task:
    if isinstance(examples, str | os.PathLike):
        return taught(task, read_examples(Path(examples), task, encoding))
    pairs = enumerate(examples or (), start=1)
    return taught(task, (_example(task, number, pair) for number, pair in pairs))


def _example(task: Task, number: int, pair: object) -> Example:
    with located(f"example {number}"):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("it must be a pair of a text and its values")
        values = _as_json(pair[1])
        problem = complaint(task, values)
        if problem:
            raise InputError(f"its values break the schema: {problem}")
        return Example(check_text(pair[0]), values)


def _documents(given: Documents, task: Task, encoding: str) -> Sequence[Document]:
    if isinstance(given, Path):
        protect(given)
        return Corpus(iter_documents(given, task, encoding))
    if isinstance(given, str):
        raise InputError(
            "`documents` is one string: give [text] for a text, or Path(...) for a file"
        )
    return documents_from(given.items() if isinstance(given, Mapping) else enumerate(given))


def _as_raw(values: object) -> str:
    """What JSON cannot hold, such as NaN or any other object, gives text that is not JSON."""
    try:
        return json.dumps(_as_json(values))
    except (TypeError, ValueError, RecursionError):
        return ""


def _as_json(value: object) -> object:
    """Pydantic's model_dump() leaves dates, decimals and enums as Python objects."""
    if hasattr(value, "model_dump"):
        plain = _as_json(value.model_dump(by_alias=True))
        return _completed(plain, value.model_dump(by_alias=True, mode="json"))
    if isinstance(value, Enum):
        return _as_json(value.value)
    if isinstance(value, dict):
        return {str(_as_json(key)): _as_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(part) for part in value]
    if isinstance(value, Decimal):
        is_whole = value.is_finite() and value == value.to_integral_value()
        return int(value) if is_whole and value.adjusted() < 100 else float(value)
    return value.isoformat() if isinstance(value, date | time) else value


def _completed(plain: object, spelled: object) -> object:
    """With a model's own spelling of a UUID or a duration. It would make a decimal a string."""
    if isinstance(plain, dict) and isinstance(spelled, dict):
        return {key: _completed(part, spelled.get(key)) for key, part in plain.items()}
    if isinstance(plain, list) and isinstance(spelled, list) and len(plain) == len(spelled):
        return list(map(_completed, plain, spelled))
    return plain if plain is None or isinstance(plain, str | int | float) else spelled


def _result(row: dict[str, Any], schema: object) -> Result[Any]:
    fields = {}
    for path, check in row["fields"].items():
        evidence = Evidence(**check["evidence"]) if check["evidence"] else None
        fields[path] = FieldCheck(**check | {"evidence": evidence})
    model = None
    if "model" in row:
        model = _result({"id": row["id"], "mode": row.get("mode")} | row["model"], schema)
    doubts, error, mode = tuple(row.get("doubts", ())), row.get("error"), row.get("mode")
    return Result(
        row["id"], row["values"], row["verdict"], fields, doubts, error, model, mode, schema
    )
