"""Time a document on a real engine: grounded against one constrained call, and the pinned prefix
against no cache. Each side reads the same documents on one server. Reading the examples is not
counted, since a run does that once.

python3 -m benchmarks.engine --schema schema.json --data rows.jsonl --examples more.jsonl
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace

from src.commands import options
from src.commands.generate import chosen_job, chosen_serving
from src.documents.sample import sample
from src.extraction.pipeline import READING_MODEL
from src.runs.answers import answerer
from src.runs.request import build_request, constraint
from src.runs.serving import Host

MODES = ("constrained", "grounded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    options.add(parser, *options.TASK, *options.INPUTS, "limit", *options.SERVING)
    parser.add_argument("--uncached", action="store_true", help="also time the cache switched off")
    args = parser.parse_args()
    task = options.chosen_task(args)
    job = chosen_job(args, task, ())
    task, documents = job.task, sample(job.documents, args.limit or 10)
    seconds: defaultdict[str, float] = defaultdict(float)
    with Host(
        replace(
            chosen_serving(args), default_model=task.extract_model or task.model or READING_MODEL
        )
    ) as host:
        for mode in options.chosen_modes(task, MODES):
            ready = answerer(host, task, [mode], (each.text for each in documents))
            for document in documents:
                (row,) = ready.answer(document)
                seconds[mode.name] += row.latency_ms / 1000
        server = ready.server
        for document in documents if args.uncached else ():
            started = time.perf_counter()
            path, body = build_request(task, document.text, constraint(task, MODES[0]), True)
            server.complete(path, body | {"cache_prompt": False}, timeout=600)
            seconds["cache off"] += time.perf_counter() - started
    print(f"{task.name}, {server.model}, {server.build}: seconds a document, of {len(documents)}")
    plain = seconds.pop("constrained") / len(documents)
    for side, total in seconds.items():
        each = total / len(documents)
        print(f"{side} {each:.2f} / constrained {plain:.2f} = {each / plain:.2f}")


if __name__ == "__main__":
    main()
