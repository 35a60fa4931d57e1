"""What the harness itself costs, beside a baseline in the same run. No model is involved.

python3 -m benchmarks.harness [PART ...] [--rows N] [--earlier CHECKOUT]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple

from src import Verifier, verify
from src.evidence.reader import Reader
from src.extraction.reading.prompts import Prompts
from src.plumbing.files import json_line, write_json
from src.plumbing.paths import RECORDED, ROOT
from src.records import DOCUMENTS, GENERATION, MANIFEST, RUN_FORMAT, TASK, Row, read_run
from src.row_files import array_text
from src.runs.seal import Seal, write_seal
from src.studies.corpora import invoices, tickets
from src.tasks.examples import taught
from src.tasks.task import Example
from src.tasks.taskfile import load_task
from tests.helpers.stand_in import StandIn, envelope

CLI = ("-m", "src.cli")
_NEW = (
    "shown",
    "grounded_examples",
    "unordered",
    "extract_model",
    "own_modes",
)  # In a task, since format 1.
BARE_LOOP = """
import json, sys, urllib.request
for line in [*open(sys.argv[2])] * 2:
    body = {"messages": [{"role": "user", "content": json.loads(line)["text"]}], "temperature": 0}
    url = sys.argv[1] + "/v1/chat/completions"
    json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
"""
# A child's peak memory starts from its parent's, so a small process does the measuring.
MEASURER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
command = [sys.executable, *sys.argv[1:]]
child = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
unit = 2**20 if sys.platform == "darwin" else 2**10
print(used.ru_utime + used.ru_stime, used.ru_maxrss / unit)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mib: float


def cost(*arguments: object, root: Path = ROOT) -> Cost:
    command = [sys.executable, "-S", "-c", MEASURER, *map(str, arguments)]
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    return Cost(*map(float, subprocess.check_output(command, cwd=root, env=environment).split()))


def alternating(ours: tuple[object, ...], baseline: tuple[object, ...], rounds: int) -> list[Cost]:
    """The median cost of each, taking turns so that both meet the same machine."""
    runs = zip(*((cost(*ours), cost(*baseline)) for _ in range(rounds)), strict=True)
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in runs]


def start_up(_: Path) -> None:
    ours, bare = alternating((*CLI, "--help"), ("-c", "import argparse, json, urllib.request"), 15)
    _show("--help, ms", ours.cpu_s * 1000, bare.cpu_s * 1000)


def requests(folder: Path) -> None:
    with StandIn(lambda call: call.send(envelope())) as server:
        small, large = (_corpus(folder, count) for count in (1_000, 10_000))
        generate = (*CLI, "generate", "--endpoint", server.url, "--fresh", "--out", folder / "out")
        ours, bare = alternating(
            (*generate, "--data", small), ("-c", BARE_LOOP, server.url, small), 5
        )
        _show("CPU a request, of 2,000, ms", ours.cpu_s / 2, bare.cpu_s / 2)
        _show("peak memory, 2,000 requests, MiB", ours.peak_mib, bare.peak_mib)
        tenfold = cost(*generate, "--data", large)
        _show("peak memory, 20,000 against 2,000, MiB", tenfold.peak_mib, ours.peak_mib)


def evaluation(folder: Path, rows: int = 100_000, earlier: Path | None = None) -> None:
    """Each is a first `evaluate`. The baseline is an `earlier` checkout, or a tenth of the rows."""

    def first(kind: str, count: int, *options: str, root: Path = ROOT) -> Cost:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            _write_run(Path(out), kind, count)
            return cost(*CLI, "evaluate", "--out", out, *options, root=root)

    ours, tenth = first("sealed", rows), first("sealed", rows // 10)
    _show(f"evaluate, {rows:,} rows against a tenth, MiB", ours.peak_mib, tenth.peak_mib)
    baseline = first("format 1", rows, root=earlier) if earlier else tenth
    _show("against the baseline, MiB", ours.peak_mib, baseline.peak_mib)
    _show("the same, s", ours.cpu_s, baseline.cpu_s)
    for name, other in (
        ("a run of format 1", first("format 1", rows)),
        ("r4's bare file", first("bare", rows)),
        ("with --details", first("sealed", rows, "--details")),
    ):
        _show(f"{name}, s", other.cpu_s, baseline.cpu_s)
        _show(f"{name}, MiB", other.peak_mib, baseline.peak_mib)


def verification(_: Path) -> None:
    reader, emails = Reader(load_task("invoices")), invoices.generate(3000, seed=1)

    def seconds(pairs: list[tuple[str, object]]) -> float:
        started = time.process_time()
        for text, values in pairs:
            reader.verify(text, values)
        return time.process_time() - started

    rate = len(emails) / min(seconds([(e.text, e.expected) for e in emails]) for _ in range(3))
    print(f"{'verify, invoice e-mails a second':<46}{rate:>9.0f}")
    digits = "12 345,67 10.04.2022 1.727 99 3/4 "
    for name, unit in (
        ("e-mails", emails[0].text + "\n"),
        ("digits", digits),
        ("one digit run", "7"),
    ):
        texts = [unit * (size // len(unit)) for size in (20_000, 200_000)]
        # Each round has another text, since a reader remembers the last one.
        short, long = (
            min(seconds([(text + "\n" * round_, emails[0].expected)]) for round_ in range(3))
            for text in texts
        )
        _show(f"verify, 10 times the text, {name}, ms", long * 1000, short * 1000)


def extraction(folder: Path) -> None:
    """The whole command, with its two files and its page."""
    extract = (*CLI, "extract", "--modes", "rules", "--data")
    small, large = (
        cost(*extract, _corpus(folder, count), "--out", folder / f"extract-{count}")
        for count in (3_000, 30_000)
    )
    _show("extract, 30,000 documents against 3,000, s", large.cpu_s, small.cpu_s)
    _show("the same, peak memory, MiB", large.peak_mib, small.peak_mib)


def api(_: Path) -> None:
    emails, verifier = invoices.generate(300, seed=1), Verifier(task="invoices")
    loop, kept = _fastest(
        lambda: [verify(e.text, e.expected, task="invoices") for e in emails],
        lambda: [verifier.verify(e.text, e.expected) for e in emails],
    )
    _show("verify() against a Verifier, ms a call", *(s * 1000 / len(emails) for s in (loop, kept)))


def nearest(_: Path) -> None:
    """Choosing a document's examples. All come from a few templates, so many are near."""
    task, emails = load_task("invoices"), invoices.generate(10_200, seed=1)
    texts, pool = [each.text for each in emails[:200]], emails[200:]
    build_s, choose_ms = [], []
    for count in (10_000, 1_000):
        started = time.process_time()
        prompts = Prompts(taught(task, (Example(e.text, e.expected) for e in pool[:count])))
        built = time.process_time()
        for text in texts:
            prompts.nearest(text)
        build_s.append(built - started)
        choose_ms.append((time.process_time() - built) * 1000 / len(texts))
    _show("index 10,000 examples against 1,000, s", *build_s)
    _show("choose among them, ms a document", *choose_ms)


def fields(_: Path) -> None:
    """A form with a labelled line for each field. Reading the schema is counted."""

    def form(count: int) -> Callable[[], object]:
        names = [
            "".join(letters) + "x"
            for letters in islice(product("bdfgklmnpr", "aeiou", "bdfgklmnpr"), count)
        ]
        values = {name: 1000 + number for number, name in enumerate(names)}
        text = "\n".join(f"{name}: {value}" for name, value in values.items())
        schema = {"type": "object", "properties": {name: {"type": "integer"} for name in names}}
        return lambda: Verifier(schema=schema).verify(text, values)

    many, few = _fastest(form(400), form(40))
    _show("verify, 400 fields against 40, ms", many * 1000, few * 1000)


def _fastest(*jobs: Callable[[], object]) -> list[float]:
    """Each job's least CPU time in three turns."""

    def seconds(job: Callable[[], object]) -> float:
        started = time.process_time()
        job()
        return time.process_time() - started

    return list(map(min, zip(*([seconds(job) for job in jobs] for _ in range(3)), strict=True)))


def _corpus(folder: Path, count: int) -> Path:
    path = folder / f"{count}.jsonl"
    path.write_text("".join(json_line(t.to_json()) + "\n" for t in tickets.generate(count)))
    return path


def _write_run(out: Path, kind: str, count: int) -> None:
    """The recorded answers over and over. Each ticket gets a signature, so no text repeats."""
    source, modes = RECORDED / "tickets", ("free", "constrained")
    run = read_run(source)
    names = ("".join(letters).title() for letters in product("bdfgklmnpr", "aeiou", repeat=4))
    copies = list(zip(islice(names, count // 2), cycle(run.documents.values())))
    rows = (replace(run.by_mode[mode][d.id], id=name) for name, d in copies for mode in modes)
    with (out / GENERATION).open("w") as file:
        if kind == "bare":
            json.dump(list(map(_as_r4_wrote_it, rows)), file, indent=2)
            return
        file.writelines(array_text(json_line(row.to_json()) for row in rows))
    documents = (replace(d, id=name, text=f"{d.text}\n{name}") for name, d in copies)
    (out / DOCUMENTS).write_text("".join(json_line(d.to_json()) + "\n" for d in documents))
    manifest = json.loads((source / MANIFEST).read_bytes())
    manifest["planned"] = dict.fromkeys(modes, len(copies))
    if kind == "sealed":
        write_json(out / MANIFEST, manifest | {"format": RUN_FORMAT})
        write_json(out / TASK, run.task)
        write_seal(out, Seal())
    else:
        for key in ("modes", "unavailable", "as_published"):
            del manifest[key]
        write_json(out / MANIFEST, manifest | {"format": 1})
        write_json(out / TASK, {k: v for k, v in run.task.items() if k not in _NEW} | {"format": 1})


def _as_r4_wrote_it(row: Row) -> dict[str, object]:
    keys = ("id", "expected", "raw", "error", "finish_reason", "latency_ms")
    return {key: getattr(row, key) for key in keys} | {"mode": row.mode == "constrained"}


def _show(what: str, ours: float, baseline: float) -> None:
    print(f"{what:<46}{ours:>9.2f}{baseline:>10.2f}{ours / baseline:>7.2f}", flush=True)


PARTS = {
    part.__name__: part
    for part in (start_up, requests, verification, api, nearest, fields, evaluation, extraction)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--rows", type=int, default=100_000, help="for `evaluation`")
    parser.add_argument("--earlier", type=Path, help="a checkout, as `evaluation`'s baseline")
    args = parser.parse_args()
    chosen = args.parts or PARTS
    parts = PARTS | {"evaluation": partial(evaluation, rows=args.rows, earlier=args.earlier)}
    if unknown := [name for name in chosen if name not in PARTS]:
        parser.error(f"no part {unknown[0]!r}")
    print(f"{'':<46}{'ours':>9}{'baseline':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen:
            parts[name](Path(scratch))
