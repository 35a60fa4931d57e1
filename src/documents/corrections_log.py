"""The corrections.jsonl that `review` writes, read as labelled documents."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..plumbing.console import note
from ..plumbing.errors import InputError
from ..plumbing.parsing import parse_json
from ..plumbing.textfile import TextFile, opened
from ..tasks.contract import is_valid
from ..tasks.task import Task
from .rows import MAX_FILE_BYTES, SourceRow

REVIEWED = "reviewed"  # Their family. The queue chose them, so they are no random sample.

_FIRST_BYTES = 1 << 14  # The keys come after the id, whose length has a limit.


def is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with opened(path, MAX_FILE_BYTES) as file:
        first_line = file.read(_FIRST_BYTES).lstrip().partition(b"\n")[0]
    return b'"format":' in first_line and b'"text_sha256":' in first_line


def finished_rows(path: Path, task: Task) -> Iterator[SourceRow]:
    """Each text whose last decision finished it with values that fit `task`."""
    # By text, and then by the schema under which it was decided. 0 if that decision is no label.
    last_lines: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for number, row in _lines(path):
        by_schema = last_lines[str(row["text_sha256"])]
        schema = str(row.get("schema", row.get("fields")))
        if row.get("undo") and not schema and by_schema:  # Format 1 does not say whose it undoes.
            by_schema.popitem()
            continue
        values = row.get("expected") if row["finished"] is True else None
        is_label = values is not None and str(row["text"]).strip() and is_valid(task, values)
        by_schema.pop(schema, None)
        by_schema[schema] = number if is_label else 0
    chosen = {max(by_schema.values(), default=0) for by_schema in last_lines.values()} - {0}
    if not chosen:
        raise InputError(
            f"{path} has no document that was finished under this schema: finish some in `review`"
        )
    if left := len(last_lines) - len(chosen):
        note(f"{path}: {left:,} are left out as dismissed, unfinished or of another schema.")
    uses: Counter[str] = Counter()  # A file that was changed has one id for two texts.
    for number, row in _lines(path):
        if number in chosen:
            name = str(row["id"])
            uses[name] += 1
            name = name if uses[name] == 1 else f"{name}~{uses[name]}"
            labelled = {"id": name, "text": row["text"], "expected": row["expected"]}
            yield SourceRow(f"{path}, line {number}", labelled | {"family": REVIEWED})


def _lines(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    with opened(path, MAX_FILE_BYTES) as file:
        lines = (line for piece in file for line in piece.splitlines(keepends=True))
        for number, line in enumerate(lines, start=1):
            where = f"{path}, line {number}"
            is_cut_short = not line.endswith((b"\n", b"\r", b"}"))  # By a crash.
            if is_cut_short or not line.strip():
                continue
            row = parse_json(TextFile(where, io.BytesIO(line), None).text(), where)
            if not isinstance(row, dict) or not {"id", "text", "text_sha256", "finished"} <= {*row}:
                raise InputError(f"{where}: this is no line that `review` wrote; mend or delete it")
            yield number, row
