"""The CPU time and memory of each command and API call, on few documents and on many.

    python3 -m benchmarks.commands 20 2000 [--schema FILE --data FILE]

The labelled documents are repeated under texts that differ by a number. A stand-in server answers
with each one's label, so no model is involved.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from benchmarks.harness import CLI, Cost, cost
from src.documents.reader import read_documents
from src.plumbing.files import json_line
from src.plumbing.paths import DATA, ROOT
from src.records import Document
from src.report.table import Table, number
from src.tasks.taskfile import task_from_schema
from tests.helpers.stand_in import Call, StandIn, envelope

_API = """
import json, sys
import src as extractlab
schema, path, url = sys.argv[1:]
rows = [json.loads(line) for line in open(path, encoding="utf-8")]
texts = [row["text"] for row in rows]
"""
_API_CALLS = {
    "verify()": "[extractlab.verify(r['text'], r['expected'], schema=schema) for r in rows]",
    "extract()": "extractlab.extract(texts, schema=schema, endpoint=url)",
    "extract(out=)": "extractlab.extract(texts, schema=schema, endpoint=url, out=path + '-api')",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sizes", nargs=2, type=int)
    parser.add_argument("--schema", type=Path, default=ROOT / "configs/tasks/invoices.schema.json")
    parser.add_argument("--data", type=Path, default=DATA / "fixtures/invoices-unseen.jsonl")
    args = parser.parse_args()
    labelled = read_documents(args.data, task_from_schema(args.schema))
    few, many = args.sizes
    small, large = (_costs(args.schema.resolve(), labelled, size) for size in args.sizes)
    header = ("", f"s, {few:,}", f"s, {many:,}", "ms for one more", "MiB", "MiB")
    rows = []
    for name, first in small.items():
        second = large[name]
        each_ms = (second.cpu_s - first.cpu_s) * 1000 / (many - few)
        times = (number(value, 2) for value in (first.cpu_s, second.cpu_s, each_ms))
        rows.append([name, *times, number(first.peak_mib, 0), number(second.peak_mib, 0)])
    print(Table(header, rows).markdown())


def _costs(schema: Path, labelled: Sequence[Document], size: int) -> dict[str, Cost]:
    documents = [
        replace(each, id=str(count), text=f"{each.text}\n{count}")
        for count, each in zip(range(size + 1), cycle(labelled))
    ]

    def answer(call: Call) -> None:
        count = call.text.rpartition("\n")[2]
        label = documents[int(count) if count.isdigit() else 0].expected
        call.send(envelope(json.dumps(label)))

    with tempfile.TemporaryDirectory() as scratch, StandIn(answer) as server:
        folder = Path(scratch)
        rows = [each.to_json() | {"values": each.expected} for each in documents]
        for name, part in (("data", rows[:-1]), ("more", rows), ("one", rows[-1:])):
            lines = (json_line(row) + "\n" for row in part)
            (folder / f"{name}.jsonl").write_text("".join(lines), "utf-8")
        calls = _calls(folder, schema, server.url)
        return {name: cost(*arguments) for name, arguments in calls.items()}


def _calls(folder: Path, schema: Path, endpoint: str) -> dict[str, tuple[object, ...]]:
    """In the order in which they must run."""
    data, more, one = (folder / f"{name}.jsonl" for name in ("data", "more", "one"))
    task, server = ("--schema", schema, "--data", data), ("--endpoint", endpoint)
    run, extracted = ("--out", folder / "run"), ("--out", folder / "extracted")
    commands = {
        "init": ("init", *task, "--out", folder / "task"),
        "prepare": ("prepare", *task, *run),
        "generate": ("generate", *task, *run, *server),
        "evaluate": ("evaluate", *run),
        "report": ("report", *run),
        "show": ("show", "0", *run),
        "compare": ("compare", folder / "run", folder / "run"),
        "resend": ("resend", *run, *server),
        "run": ("run", *task, *server, "--out", folder / "whole"),
        "verify": ("verify", *task, "--out", folder / "verified"),
        "extract": ("extract", *task, *extracted, *server),
        "extract, with one more": ("extract", *task, "--data", more, *extracted, *server),
        "calibrate": ("calibrate", *extracted, "--max-error", 0.99),
        "extract, of one with all as examples": (
            *("extract", "--schema", schema, "--data", one, "--examples", data),
            *("--out", folder / "taught", *server),
        ),
    }
    api = {name: ("-c", _API + call, schema, data, endpoint) for name, call in _API_CALLS.items()}
    return {name: (*CLI, *arguments) for name, arguments in commands.items()} | api


if __name__ == "__main__":
    main()
