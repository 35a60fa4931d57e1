"""Reading documents and their labels from JSONL, a JSON array, CSV, TSV, or a folder of files.

Every container becomes the same rows first, so each is held to the same checks.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..records import Document
from .columns import LABEL_KEYS, OWN_KEYS
from .contract import complaint, is_valid
from .fields import children, whole
from .reading import letters, read_text, shown
from .sources import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    SINGLE_SUFFIXES,
    Source,
    folder_rows,
    json_rows,
    single_row,
)
from .tables import find_header, table_rows
from .task import Task

MAX_NAME_CHARACTERS = 1_000  # In an id or a family.

_NOT_TEXT = dict.fromkeys((".xlsx", ".xls", ".xlsm", ".ods", ".numbers"), 'save it as "CSV UTF-8"')
_NOT_TEXT |= dict.fromkeys((".pdf", ".doc", ".docx", ".msg"), "save its text as a .txt file")
_NOT_TEXT |= dict.fromkeys((".zip", ".gz"), "unpack it")
_STARTS_AS_JSON = re.compile(r'\s*+(\Z|[{\[][\s{]*")')  # An empty file counts: it has no rows.


def read_documents(path: Path, task: Task) -> list[Document]:
    """The documents at `path`, all with a label or all without. InputError names what is wrong."""
    documents = []
    first: dict[bool, str] = {}  # Where a labelled row, and an unlabelled one, first stood.
    for where, row in _rows(path, task, "expected"):
        label = row.get("expected")
        if label is not None and (problem := complaint(task, label)):
            raise InputError(f"{where}: the label breaks the schema: {problem}")
        first.setdefault(label is not None, where)
        if len(first) > 1:
            raise InputError(
                f"{first[False]}: it has no label, though {first[True]} has one. "
                "Label every document or none: a score on some would pass for a score on all"
            )
        documents.append(Document(row["id"], row["text"], label, row["family"], row["negative"]))
    return documents


def read_claims(path: Path, task: Task) -> list[tuple[Document, object]]:
    """Each document with the values that some system extracted from it, valid or not."""
    claims = []
    for where, row in _rows(path, task, "values"):
        if "values" not in row:
            raise InputError(
                f"{where}: no `values` to verify; give them under that key, "
                "in a column for each field, or in a .json file beside the document"
            )
        document = Document(row["id"], row["text"], None, row["family"], row["negative"])
        claims.append((document, row["values"]))
    return claims


def _rows(path: Path, task: Task, label_key: str) -> Iterator[Source]:
    """Rows that have a text, an id of their own, and `family` and `negative` or None."""
    places: dict[str, str] = {}
    unnamed: Counter[str] = Counter()
    top = whole(task.schema)
    names = [field.path for field in children(top)] if "object" in top.types else []
    for where, data in _sources(path, task, label_key):
        try:
            row = _checked({"text": data} if isinstance(data, str) else data)
            if label_key not in row:
                row |= _label_elsewhere(row, task, names, label_key)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        name = row["id"] = row["id"] or _id_from_text(row["text"], unnamed)
        if name in places:
            raise InputError(f"{where}: duplicate id {shown(name)}, first at {places[name]}")
        places[name] = where
        yield Source(where, row)
    if not places:
        kinds = ", ".join(SINGLE_SUFFIXES)
        cause = f"no file in it ends in {kinds}" if path.is_dir() else "it is empty of rows"
        raise InputError(f"{path} has no documents: {cause}")


def _sources(path: Path, task: Task, label_key: str) -> Iterator[Source]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return folder_rows(path, label_key)
    if suffix in _NOT_TEXT:
        raise InputError(f"{path}: {suffix} files are not read; {_NOT_TEXT[suffix]}")
    if suffix == ".eml":
        return iter([single_row(path, path.parent, label_key)])
    text = read_text(path, MAX_FILE_BYTES)
    is_json = suffix in (".json", ".jsonl", ".ndjson") or _STARTS_AS_JSON.match(text)
    if suffix in SINGLE_SUFFIXES and not is_json:
        # Excel's "Text (tab delimited)" is a table under the name of a single document.
        header = find_header(text, task)
        if not header or header.known < 2:
            return iter([single_row(path, path.parent, label_key)])
    if is_json:
        return json_rows(path, text)
    return table_rows(path, text, task, label_key, complete=label_key == "expected")


def _checked(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise InputError(f'{shown(data)} is not a row such as {{"id": "a", "text": "..."}}')
    row = {_own_spelling(key): value for key, value in data.items()} | data
    if "text" not in row:
        raise InputError(f"this row has no `text`, only {shown(list(data))}")
    if not isinstance(row["text"], str):
        raise InputError(f"`text` must be a string, not {shown(row['text'])}")
    if len(row["text"]) > MAX_CHARACTERS:
        raise InputError(f"the document is over the limit of {MAX_CHARACTERS:,} characters")
    if not isinstance(row.setdefault("negative"), bool | None):
        raise InputError(f"`negative` must be true or false, not {shown(row['negative'])}")
    return row | {key: _name(key, row.get(key)) for key in ("id", "family")}


@lru_cache(maxsize=1024)
def _own_spelling(key: str) -> str:
    return letters(key) if letters(key) in (*OWN_KEYS, *LABEL_KEYS) else key


def _name(key: str, value: Any) -> str | None:
    if value is None:
        return None
    if type(value) not in (str, int):
        raise InputError(f"`{key}` must be a string or a whole number, not {shown(value)}")
    if len(str(value)) > MAX_NAME_CHARACTERS:
        raise InputError(f"`{key}` is over the limit of {MAX_NAME_CHARACTERS:,} characters")
    return str(value).strip() or None


def _id_from_text(text: str, unnamed: Counter[str]) -> str:
    """The same when other rows are added, removed or reordered."""
    name = f"doc-{hashlib.sha256(text.encode()).hexdigest()[:10]}"
    unnamed[name] += 1
    return name if unnamed[name] == 1 else f"{name}-{unnamed[name]}"


def _label_elsewhere(
    row: dict[str, Any], task: Task, names: list[str], label_key: str
) -> dict[str, Any]:
    """Other keys are passed over, but a corpus must not lose its labels to their placing."""
    others = {key: value for key, value in row.items() if key not in (*OWN_KEYS, *LABEL_KEYS)}
    if names and all(name in others for name in names):
        return {label_key: {name: others[name] for name in names}}
    for key, value in others.items():
        has_fields = isinstance(value, dict) and not value.keys().isdisjoint(names)
        if not names and isinstance(value, list):
            has_fields = bool(value)  # The top level is a list, which has no names to go by.
        if has_fields and (is_valid(task, value) or get_close_matches(key, [label_key, "label"])):
            raise InputError(f"`{key}` holds the task's fields: name it `{label_key}`")
    return {}
