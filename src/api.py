"""The Python API: `extract` gets values with evidence, and `verify` checks values from anywhere."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Any, Literal

from . import extraction
from .console import silence
from .documents.corpus import Corpus
from .documents.reader import check_text, documents_from, iter_documents
from .errors import InputError
from .evidence.reader import Reader
from .inputs import guarding, protect
from .records import MODES, Document
from .runs.identity import Job
from .runs.serving import Serving
from .tasks.task import Task
from .tasks.taskfile import load_task, task_from_schema

Location = str | os.PathLike[str]
Schema = Mapping[str, Any] | Location


@dataclass(frozen=True)
class Evidence:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class FieldCheck:
    reason: str
    evidence: Evidence | None


@dataclass(frozen=True)
class Result:
    id: str | None
    values: Any
    verdict: Literal["accept", "review", "failed"]
    fields: dict[str, FieldCheck]
    doubts: tuple[str, ...] = ()  # What a calibrated rule held against it.
    error: str | None = None


class Verifier:
    """`verify` for many documents: the task is read and its cues are compiled once."""

    def __init__(
        self,
        *,
        task: Location | None = None,
        schema: Schema | None = None,
        locale: str | None = None,
    ):
        self._reader = Reader(_task(task, schema, locale))

    def verify(self, text: str, values: object) -> Result:
        checked = self._reader.verify(check_text(text), _as_json(values))
        return _result({"values": values} | checked.to_json())


def verify(
    text: str,
    values: object,
    *,
    task: Location | None = None,
    schema: Schema | None = None,
    locale: str | None = None,
) -> Result:
    """Whether `text` supports each of `values` in its role. Needs no model."""
    return Verifier(task=task, schema=schema, locale=locale).verify(text, values)


def extract(
    documents: Iterable[str] | Mapping[str, str] | Path,
    *,
    task: Location | None = None,
    schema: Schema | None = None,
    locale: str | None = None,
    encoding: str = "utf-8",
    mode: str | None = None,
    model: str | None = None,
    endpoint: str | None = None,
    timeout: float | None = None,
    calibration: Location | None = None,
    out: Location | None = None,
    progress: bool = False,
) -> list[Result]:
    """A result for each document: texts, a mapping from id to text, or a Path to read.

    With `out`, raw answers are kept there and the same call resumes. Without it nothing is kept.
    With `progress`, notes and a progress bar go to stderr.
    """
    if mode is not None and mode not in MODES:
        raise InputError(f"no mode {mode!r}; there are {', '.join(MODES)}")
    if timeout is not None and not timeout > 0:
        raise InputError("`timeout` must be a number of seconds above 0")
    with (
        silence(not progress),
        nullcontext(out) if out else tempfile.TemporaryDirectory() as folder,
        guarding("extract", Path(folder)),
    ):
        chosen = _task(task, schema, locale)
        modes = [mode or extraction.default_mode(chosen)]
        job = Job(chosen, "documents", _documents(documents, chosen, encoding), modes)
        if not job.documents:
            return []
        rule = Path(calibration) if calibration else None
        rows = extraction.extract(job, Path(folder), Serving(model, endpoint, timeout), rule)
    return [_result(row) for row in rows]


def _task(task: Location | None, schema: Schema | None, locale: str | None) -> Task:
    if task is not None and schema is None:
        chosen = load_task(os.fspath(task))
    elif task is not None or schema is None:
        raise InputError("give either `task` or `schema`")
    elif isinstance(schema, Mapping):
        # Through a file, so that it meets the same checks as one given on the command line.
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "schema.json")).write_text(json.dumps(dict(schema)))
            chosen = task_from_schema(path)
    elif isinstance(schema, str | os.PathLike):
        chosen = task_from_schema(Path(schema))
    else:
        raise InputError("`schema` must be a dict, as from model_json_schema(), or a file's path")
    return replace(chosen, locale=locale) if locale else chosen


def _documents(
    given: Iterable[str] | Mapping[str, str] | Path, task: Task, encoding: str
) -> Sequence[Document]:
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
    if isinstance(value, Enum):
        return _as_json(value.value)
    if isinstance(value, dict):
        return {key: _as_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(part) for part in value]
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else value


def _result(row: dict[str, Any]) -> Result:
    fields = {
        path: FieldCheck(check["reason"], Evidence(**span) if (span := check["evidence"]) else None)
        for path, check in row["fields"].items()
    }
    doubts = tuple(row.get("doubts", ()))
    return Result(row.get("id"), row["values"], row["verdict"], fields, doubts, row.get("error"))
