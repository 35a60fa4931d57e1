"""Reading documents."""

from pathlib import Path
from typing import Any

from ..records import Document
from .reading import parse_json, read_text
from .task import Task


def _rows(path: Path) -> list[Any]:
    lines = enumerate(read_text(path, 1 << 30).split("\n"), start=1)
    return [parse_json(line, f"{path}, line {n}") for n, line in lines if line.strip()]


def read_documents(path: Path, task: Task) -> list[Document]:
    return [
        Document(str(r["id"]), r["text"], r.get("expected"), r.get("family"), r.get("negative"))
        for r in _rows(path)
    ]


def read_claims(path: Path, task: Task) -> list[tuple[Document, object]]:
    return [(Document(str(r["id"]), r["text"]), r["values"]) for r in _rows(path)]
