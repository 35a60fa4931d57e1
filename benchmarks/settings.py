"""What a locked model's quantisation, thread count and context cost, and what they change.

    python3 -m benchmarks.settings --model smollm2-360m --task tickets --limit 100

Needs llama-quantize beside the engine, and Linux for the memory figure. The unquantised
conversion stays in the models folder.
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from src.analysis.metrics import Tally
from src.commands import options
from src.commands.saved import open_run
from src.engine.discovery import identify
from src.engine.http import Client
from src.engine.install import ensure_engine, quantiser_beside
from src.engine.launch import launch
from src.extraction.modes import modes_named
from src.records import Document
from src.report.table import Table, number
from src.runs.generate import generate
from src.runs.identity import Job
from src.runs.request import build_request, constraint
from src.runs.serving import Serving
from src.tasks.task import Task
from src.weights.build import quantise
from src.weights.gguf import read_keys
from src.weights.lock import locked_models
from src.weights.store import Weights, obtain

MODE = "constrained"  # In `grounded` the evidence would hide most of what the weights lose.
QUANTISATIONS = ("Q8_0", "Q4_0")
CONTEXTS = (1024, 4096, 8192)
TIMED_DOCUMENTS = 3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    convertible = [name for name, model in locked_models().items() if not model.ready_made]
    parser.add_argument("--model", required=True, choices=convertible)
    options.add(parser, *options.TASK, "data", "limit")
    args = parser.parse_args()
    task = options.chosen_task(args)
    corpus, documents = options.chosen_corpus(task, args.data)
    if not (quantiser := quantiser_beside(ensure_engine())):
        parser.error("there is no llama-quantize beside the engine")
    job = Job(task, corpus.name, documents, modes_named(task, [MODE]), args.limit, False, False)
    header = ("weights", "MB", "s", "fields right", "exact", "as unquantised")
    print(Table(header, list(_by_quantisation(job, args.model, quantiser))).markdown(), flush=True)
    served = _by_server(task, documents[:TIMED_DOCUMENTS], obtain(args.model, quantiser))
    print(Table(("threads", "context", "s", "peak MiB"), list(served), text_columns=0).markdown())


def _by_quantisation(job: Job, name: str, quantiser: Path) -> Iterator[list[str]]:
    whole = obtain(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        files = {whole.quantisation: whole.path}
        for kind in QUANTISATIONS:
            files[kind] = Path(scratch, f"{kind}.gguf")
            model = replace(locked_models()[name], quantisation=kind)
            quantise(quantiser, whole.path, files[kind], model)
        reference = None
        for kind, file in files.items():
            folder = Path(scratch, kind)
            generate(job, folder, Serving(str(file), timeout=600, threads=os.cpu_count()))
            responses = open_run(folder, limit=job.limit).modes[MODE]
            answers = [response.answer for response in responses]
            reference = reference or answers
            same = sum(one == other for one, other in zip(answers, reference, strict=True))
            scores = Tally(responses).rates()
            yield [
                kind,
                number(file.stat().st_size / 1e6),
                number(median(response.row.latency_ms for response in responses) / 1000, 2),
                *("{}/{}".format(*scores[rate]) for rate in ("field_accuracy", "exact")),
                f"{same}/{len(answers)}",
            ]


def _by_server(task: Task, documents: Sequence[Document], weights: Weights) -> Iterator[list[str]]:
    keys, cores = read_keys(weights.path), os.cpu_count() or 1
    trained = keys[f"{keys['general.architecture']}.context_length"]
    settings = {
        (threads, min(weights.context, 4096)) for threads in (max(1, cores // 2), cores, cores + 1)
    }
    settings |= {(cores, context) for context in CONTEXTS if context <= trained}
    for threads, context in sorted(settings):
        with launch(ensure_engine(), weights.path, context=context, threads=threads) as started:
            server, seconds = identify(Client(started.url, started.key, 600)), []
            for document in documents:
                before = time.perf_counter()
                server.complete(*build_request(task, document.text, constraint(task, MODE), True))
                seconds.append(time.perf_counter() - before)
            status = Path(f"/proc/{started.pid}/status").read_text()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
        yield [str(threads), str(context), number(median(seconds), 2), number(peak)]


if __name__ == "__main__":
    main()
