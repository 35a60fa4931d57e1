"""The Python API: `extract` gets values with evidence, and `verify` checks values from anywhere."""

import json
import os
import tempfile
import threading
import weakref
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, time
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol

from .documents.corpus import Corpus
from .documents.reader import check_text, documents_from, iter_documents
from .extraction import pipeline
from .extraction.acceptance import Judge
from .extraction.review.examples import taught_by
from .plumbing.console import silence
from .plumbing.errors import InputError
from .plumbing.inputs import guarding, protect, recording_reads, versions
from .records import MODES, Document
from .runs.identity import Job
from .runs.serving import Serving
from .tasks.contract import complaint
from .tasks.examples import Taught, taught
from .tasks.task import Example, Task
from .tasks.taskfile import load_task, task_from_mapping, task_from_schema


class ModelClass(Protocol):
    """A Pydantic model, or any class with these two methods."""

    def model_json_schema(self) -> dict[str, Any]: ...
    def model_validate_json(self, text: str, /) -> Any: ...


Location = str | os.PathLike[str]
Schema = Mapping[str, Any] | Location | ModelClass
Documents = Iterable[str] | Mapping[str, str] | Path
Examples = Iterable[tuple[str, object]] | Location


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
class Result:
    id: str | None
    values: Any
    verdict: Literal["accept", "review", "failed", "checked"]
    fields: dict[str, FieldCheck]
    doubts: tuple[str, ...] = ()  # What a calibrated rule held against a single reading.
    error: str | None = None
    model: "Result | None" = None  # What the model said, where a person has decided since.
    _schema: object = field(default=None, repr=False, compare=False)

    def instance(self) -> Any:
        """`values` as an instance of the class that was given as `schema`, whatever the verdict."""
        if not hasattr(self._schema, "model_validate_json"):
            raise InputError("`schema` was not a class with model_validate_json")
        if self.verdict == "failed":
            raise InputError(f"this result failed: {self.error or 'its values break the schema'}")
        return self._schema.model_validate_json(json.dumps(_as_json(self.values)))


class Verifier:
    """`verify` for many documents, with no model: the task is read once."""

    def __init__(
        self,
        *,
        task: Location | None = None,
        schema: Schema | None = None,
        locale: str | None = None,
        examples: Examples | None = None,
    ):
        self._judge = Judge(_taught(_task(task, schema, locale), examples, "utf-8").task)
        self._schema = schema

    def verify(self, text: str, values: object) -> Result:
        return _verified(self._judge, text, values, self._schema)


class Extractor:
    """`extract` for many calls: the model stays loaded, and the examples stay read.

    Use it in a `with` block, or call `close`. Calls from several threads take turns.
    With `progress`, notes and a progress bar go to stderr.
    """

    def __init__(
        self,
        *,
        task: Location | None = None,
        schema: Schema | None = None,
        locale: str | None = None,
        examples: Examples | None = None,
        encoding: str = "utf-8",
        mode: str | None = None,
        model: str | None = None,
        endpoint: str | None = None,
        timeout: float | None = None,
        calibration: Location | None = None,
        progress: bool = False,
    ):
        if mode is not None and mode not in MODES:
            raise InputError(f"no mode {mode!r}; there are {', '.join(MODES)}")
        if timeout is not None and not timeout > 0:
            raise InputError("`timeout` must be a number of seconds above 0")
        with silence(not progress):
            chosen, held_out = _taught(_task(task, schema, locale), examples, encoding)
        self._job = Job(chosen, "documents", (), [mode or "grounded"], held_out=held_out)
        self._schema, self._encoding, self._progress = schema, encoding, progress
        self._calibration = Path(calibration) if calibration else None
        given = (task, schema, examples, calibration)
        self._inputs = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
        self._host = pipeline.host_for(Serving(model, endpoint, timeout), self._calibration)
        self._turn = threading.Lock()
        weakref.finalize(self, self._host.close)

    def __enter__(self) -> "Extractor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the server, if one was started here. A later call starts another."""
        self._host.close()

    def extract(
        self, documents: Documents, *, out: Location | None = None, rejudge: bool = False
    ) -> list[Result]:
        with self._working("extract", out) as folder:
            job = replace(
                self._job, documents=_documents(documents, self._job.task, self._encoding)
            )
            calibration = self._calibration or pipeline.saved_calibration(folder)
            if not job.documents:
                return []
            rows = pipeline.extract(self._host, job, folder, calibration, rejudge=rejudge)
            return [_result(row, self._schema) for row in rows]

    def verify(self, text: str, values: object) -> Result:
        """Check `values` against the model's own reading of `text`."""
        with self._working("verify", None) as folder:
            job = replace(self._job, documents=documents_from([(0, text)]))
            (row,) = pipeline.verify(self._host, job, [_as_json(values)], folder)
        return _result(row | {"id": None, "values": values}, self._schema)

    @contextmanager
    def _working(self, command: str, out: Location | None) -> Iterator[Path]:
        with (
            self._turn,
            silence(not self._progress),
            tempfile.TemporaryDirectory() as scratch,
            guarding(command, folder := Path(out or scratch)),
        ):
            for path in self._inputs:
                protect(path)
            yield folder


def extract(
    documents: Documents, *, out: Location | None = None, rejudge: bool = False, **settings: Any
) -> list[Result]:
    """A result for each document: texts, a mapping from id to text, or a Path to read.

    With `out`, raw answers are kept there and the same call resumes, and the results hold what a
    person has decided there in `review`. Without it nothing is kept.
    With `rejudge`, the verdicts that are kept there give way to the current rule's.
    The `settings` are those of an `Extractor`.
    """
    if out and not settings.get("calibration"):
        settings["calibration"] = pipeline.saved_calibration(Path(out))  # It names the model.
    with Extractor(**settings) as extractor:
        return extractor.extract(documents, out=out, rejudge=rejudge)


def verify(
    text: str,
    values: object,
    *,
    task: Location | None = None,
    schema: Schema | None = None,
    locale: str | None = None,
) -> Result:
    """Whether `text` supports each of `values` in its role. Needs no model."""
    return _verified(_judge_for(task, schema, locale), text, values, schema)


def _verified(judge: Judge, text: str, values: object, schema: object) -> Result:
    return _result({"values": values} | judge.claimed(check_text(text), _as_json(values)), schema)


def _judge_for(task: Location | None, schema: Schema | None, locale: str | None) -> Judge:
    """One that an earlier call built, if its schema is the same and its files are unchanged."""
    if isinstance(schema, Mapping):
        given: Hashable = ("mapping", _as_text(schema))
    else:
        given = schema if isinstance(schema, type) else repr(schema)
    kept = _kept_judge(Path.cwd(), repr(task), given, locale)
    if not kept or kept[1] != versions(kept[1]):
        with recording_reads() as read:
            built = Judge(_task(task, schema, locale))
        kept[:] = built, versions(read)
    judge: Judge = kept[0]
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


def _task(task: Location | None, schema: Schema | None, locale: str | None) -> Task:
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


def _taught(task: Task, examples: Examples | None, encoding: str) -> Taught:
    if isinstance(examples, str | os.PathLike):
        return taught_by(task, [Path(examples)], encoding)
    return taught(task, (_example(task, n, pair) for n, pair in enumerate(examples or (), start=1)))


def _example(task: Task, number: int, pair: object) -> Example:
    try:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("it must be a pair of a text and its values")
        values = _as_json(pair[1])
        if problem := complaint(task, values):
            raise InputError(f"its values break the schema: {problem}")
        return Example(check_text(pair[0]), values)
    except InputError as error:
        raise InputError(f"example {number}: {error}") from None


def _documents(given: Documents, task: Task, encoding: str) -> Sequence[Document]:
    if isinstance(given, Path):
        protect(given)
        return Corpus(iter_documents(given, task, encoding))
    if isinstance(given, str):
        raise InputError(
            "`documents` is one string: give [text] for a text, or Path(...) for a file"
        )
    return documents_from(given.items() if isinstance(given, Mapping) else enumerate(given))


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
        return float(value)
    return value.isoformat() if isinstance(value, date | time) else value


def _completed(plain: object, spelled: object) -> object:
    """With a model's own spelling of a UUID or a duration. It would make a decimal a string."""
    if isinstance(plain, dict) and isinstance(spelled, dict):
        return {key: _completed(part, spelled.get(key)) for key, part in plain.items()}
    if isinstance(plain, list) and isinstance(spelled, list) and len(plain) == len(spelled):
        return list(map(_completed, plain, spelled))
    return plain if plain is None or isinstance(plain, str | int | float) else spelled


def _result(row: dict[str, Any], schema: object) -> Result:
    fields = {
        path: FieldCheck(
            **check | {"evidence": check["evidence"] and Evidence(**check["evidence"])}
        )
        for path, check in row["fields"].items()
    }
    told = (row["verdict"], fields, tuple(row.get("doubts", ())), row.get("error"))
    model = _result({"id": row["id"]} | row["model"], schema) if "model" in row else None
    return Result(row.get("id"), row["values"], *told, model, schema)
