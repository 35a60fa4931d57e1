"""Reading documents and their labels from whatever --data names: a file of rows, or a folder.

Every container becomes the same rows first, so each is held to the same checks.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..plumbing.console import warn
from ..plumbing.errors import InputError, located
from ..plumbing.files import json_line
from ..plumbing.parsing import closest, half_character, letters, shown
from ..plumbing.textfile import STDIN, UTF8, TextFile, check_encoding, name_of, opened
from ..records import Document
from ..schema.fields import children, whole
from ..tasks.contract import complaint, is_valid
from ..tasks.task import Example, Task
from .corpus import Corpus
from .corrections_log import finished_rows, is_log
from .folder import DOCUMENT_SUFFIXES, PLAIN_SUFFIXES, UNREAD_KINDS, file_rows, folder_rows
from .json_rows import json_rows
from .rows import (
    LABEL_KEYS,
    MAX_DOCUMENTS,
    MAX_FILE_BYTES,
    OWN_KEYS,
    SourceRow,
    check_text,
    too_many,
)

MAX_NAME_CHARACTERS = 1_000  # In an id or a family.

_STARTS_AS_JSON = re.compile(r'\s*+(\Z|[{\[][\s{]*")')  # An empty file counts: it has no rows.
_STARTS_WITH_A_STRING = re.compile(r'\s*+"(?:[^"\\\n]|\\.)*+(?:"[ \t]*(?:\n|\Z)|\Z)')


class AnsweredDocument(NamedTuple):
    """A document with some system's answer to it, valid or not. None: it gave no answer."""

    document: Document
    raw: str | None


def read_documents(path: Path, task: Task, encoding: str = UTF8) -> list[Document]:
    """The documents at `path`, all with a label or all without. InputError names what is wrong."""
    return list(iter_documents(path, task, encoding))


def iter_documents(path: Path, task: Task, encoding: str = UTF8) -> Iterator[Document]:
    """As `read_documents`, one at a time. A fault is raised when its row is reached.

    A file that is one document and cannot be read is no fault: its Document has an `error`.
    """
    return map(_document, _evenly_labelled(_rows(path, task, "expected", encoding), task))


def read_examples(path: Path, task: Task, encoding: str = UTF8) -> Iterator[Example]:
    for document in iter_documents(path, task, encoding):
        if document.error:
            warn(f"Left out of the examples: {document.error}")
        elif document.expected is None:
            raise InputError(
                f"{name_of(path)} has no labels, and an example is a text with its right values: "
                "give them under `expected`, in a column for each field, or in a .json file "
                "beside the document"
            )
        else:
            yield Example(document.text, document.expected)


def iter_claims(path: Path, task: Task, encoding: str = UTF8) -> Iterator[AnsweredDocument]:
    """Rows with `values`, which become JSON text, or else with `raw`. They may have labels too."""
    for source in _evenly_labelled(_rows(path, task, "values", encoding), task):
        where, row, error = source
        if error:
            raw = None
        elif "values" in row:
            raw = json_line(row["values"])
        elif "raw" not in row:
            raise InputError(
                f"{where}: no `values` to verify; give them under that key, in a column for each "
                "field or in a .json file beside the document, or give the answer's text as `raw`"
            )
        elif isinstance(row["raw"], str | None):
            raw = row["raw"]
        else:
            raise InputError(f"{where}: `raw` must be text; give parsed JSON as `values`")
        yield AnsweredDocument(_document(source), raw)


def documents_from(pairs: Iterable[tuple[object, object]]) -> Sequence[Document]:
    """Documents from ids and texts given in Python, within the limits that a file's are held to."""

    def checked() -> Iterator[Document]:
        seen: set[str] = set()
        for given, text in pairs:
            with located(f"document {shown(given)}"):
                name = _within_name_limit("id", str(given))
                document = Document(name, check_text(text))
            if name in seen:
                raise InputError(f"two ids are the same once written as text: {shown(name)}")
            seen.add(name)
            if len(seen) > MAX_DOCUMENTS:
                raise too_many("`documents`")
            yield document

    return Corpus(checked())


def _document(source: SourceRow) -> Document:
    row = source.row
    label = row.get("expected")
    return Document(row["id"], row["text"], label, row["family"], row["negative"], source.error)


def _evenly_labelled(sources: Iterable[SourceRow], task: Task) -> Iterator[SourceRow]:
    """All with a valid label, or all without. Among labelled files, a stray one is left out."""
    first: dict[bool, str] = {}  # Where a labelled row, and an unlabelled one, first stood.
    strays: list[SourceRow] = []  # Unread and unlabelled. They wait until the corpus's kind shows.
    for source in sources:
        label = source.row.get("expected")
        if source.error and label is None:
            strays.append(source)
            continue
        if label is not None and (problem := complaint(task, label)):
            raise InputError(f"{source.where}: the label breaks the schema: {problem}")
        first.setdefault(label is not None, source.where)
        if len(first) > 1:
            raise InputError(
                f"{first[False]}: it has no label, though {first[True]} has one. "
                "Label every document or none: a score on some would pass for a score on all"
            )
        if label is None:
            yield from strays
            strays.clear()
        yield source
    if True not in first:
        yield from strays
    elif strays:
        warn(f"Left out {len(strays)} with no text and no label, such as {strays[0].error}")


def _rows(path: Path, task: Task, label_key: str, encoding: str) -> Iterator[SourceRow]:
    """Rows that have a text, an id of their own, and `family` and `negative` or None."""
    places: dict[str, str] = {}
    unnamed: Counter[str] = Counter()
    top = whole(task.schema)
    names = [field.path for field in children(top)] if "object" in top.types else []
    for where, data, error in _sources(path, task, label_key, check_encoding(encoding)):
        with located(where):
            row = _checked({"text": data} if isinstance(data, str) else data)
            if label_key not in row and not (label_key == "values" and "raw" in row):
                row |= _label_elsewhere(row, task, names, label_key)
        name = row["id"] = row["id"] or _id_from_text(row["text"], unnamed)
        if name in places:
            raise InputError(f"{where}: duplicate id {shown(name)}, first at {places[name]}")
        places[name] = where
        if len(places) > MAX_DOCUMENTS:
            raise too_many(name_of(path))
        yield SourceRow(where, row, error)
    if not places:
        kinds = ", ".join(DOCUMENT_SUFFIXES)
        cause = f"no file in it ends in {kinds}" if path.is_dir() else "it is empty of rows"
        raise InputError(f"{name_of(path)} has no documents: {cause}")


def _sources(path: Path, task: Task, label_key: str, encoding: str) -> Iterator[SourceRow]:
    suffix = path.suffix.lower()
    if path != STDIN and path.is_dir():
        yield from folder_rows(path, label_key, encoding)
    elif suffix in UNREAD_KINDS:
        raise InputError(f"{path}: {suffix} files are not read; {UNREAD_KINDS[suffix]}")
    elif label_key == "expected" and is_log(path):
        yield from finished_rows(path, task)
    else:
        with opened(path, MAX_FILE_BYTES) as file:
            text = TextFile(name_of(path), file, encoding)
            if suffix in (".json", ".jsonl", ".ndjson"):
                yield from json_rows(text)
            elif suffix in DOCUMENT_SUFFIXES and suffix not in PLAIN_SUFFIXES:
                yield from file_rows([path], path.parent, label_key, encoding)
            else:
                yield from _other_rows(path, text, task, label_key)


def _other_rows(path: Path, file: TextFile, task: Task, label_key: str) -> Iterable[SourceRow]:
    """A table, or what only its content tells apart from one."""
    # These are slow to load, and a JSONL corpus needs none of them.
    from .tables import csv_rows, find_header, resembles_table, workbook_rows
    from .workbook import WORKBOOK_SUFFIXES, Workbook

    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return workbook_rows(Workbook(file.name, file.file), task, label_key)
    start, is_plain = next(file.pieces(), ""), suffix in PLAIN_SUFFIXES
    if _STARTS_AS_JSON.match(start) and (start.strip() or not is_plain):
        return json_rows(file)
    if path != STDIN and not is_plain:
        return csv_rows(file, task, label_key)
    # Excel's "Text (tab delimited)" is a table under the name of a single document.
    header = find_header(file, task)
    if header and header.known > 1:
        return csv_rows(file, task, label_key)
    if is_plain:
        return file_rows([path], path.parent, label_key, file.encoding or UTF8)
    if header and header.above == 0:
        return csv_rows(file, task, label_key)
    if _STARTS_WITH_A_STRING.match(start):
        return json_rows(file)
    if resembles_table(file):
        raise InputError(
            f"{file.name} looks like a table with no column named `text`: give that name to the "
            "column that holds the documents, or save a single document as a .txt file"
        )
    return [SourceRow(file.name, file.text().strip())]


def _checked(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise InputError(f'{shown(data)} is not a row such as {{"id": "a", "text": "..."}}')
    row = {_own_spelling(key): value for key, value in data.items()} | data
    if "text" not in row:
        raise InputError(f"this row has no `text`, only {shown(list(data))}")
    row["text"] = check_text(row["text"])
    if not isinstance(row.setdefault("negative"), bool | None):
        raise InputError(f"`negative` must be true or false, not {shown(row['negative'])}")
    return row | {key: _name(key, row.get(key)) for key in ("id", "family")}


@lru_cache(maxsize=1024)
def _own_spelling(key: str) -> str:
    return letters(key) if letters(key) in (*OWN_KEYS, *LABEL_KEYS, "raw") else key


def _name(key: str, value: Any) -> str | None:
    if value is None:
        return None
    if type(value) not in (str, int):
        raise InputError(f"`{key}` must be a string or a whole number, not {shown(value)}")
    return _within_name_limit(key, str(value)).strip() or None


def _within_name_limit(key: str, name: str) -> str:
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"`{key}` is over the limit of {MAX_NAME_CHARACTERS:,} characters")
    if problem := half_character(name):
        raise InputError(f"`{key}`: {problem}")
    return name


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
        if has_fields and (is_valid(task, value) or closest(key, [label_key, "label"])):
            raise InputError(f"`{key}` holds the task's fields: name it `{label_key}`")
    return {}
