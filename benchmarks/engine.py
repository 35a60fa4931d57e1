"""Time a document on a real engine: grounded, with its verdict, against one constrained call, and
the pinned prefix against no cache. The sides take turns on one server, so they meet one machine.

python3 -m benchmarks.engine --schema schema.json --data rows.jsonl --examples more.jsonl
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace

from src.commands import options
from src.commands.generate import chosen_job, chosen_serving
from src.documents.sample import sample
from src.evidence import Reader
from src.extraction.acceptance import Judge
from src.extraction.pipeline import host_for
from src.extraction.reading.grounded import prompted
from src.runs.answers import Answerer
from src.runs.passes import Pass
from src.runs.prefix import Prefix
from src.runs.probe import gives_next_tokens, warm_up
from src.runs.request import build_request, constraint
from src.runs.serving import Need

MODES = ("constrained", "grounded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    options.add(parser, *options.TASK, *options.INPUTS, "limit", *options.SERVING)
    parser.add_argument("--uncached", action="store_true", help="also time the cache switched off")
    args = parser.parse_args()
    job = chosen_job(args, options.chosen_task(args), MODES)
    documents = sample(job.documents, args.limit or 10)
    task, judge = job.task, Judge(job.task)
    seconds: defaultdict[str, float] = defaultdict(float)
    with host_for(chosen_serving(args)) as host:
        server = host.serving(task, Need.of(task, (each.text for each in documents))).server
        # One prompt for both sides, or each turn would read the examples again.
        task = prompted(task, server)
        server = replace(server, gives_next_tokens=gives_next_tokens(server))
        (prefix := Prefix(task, server)).pin()
        answerer = Answerer(Pass(task, Reader(job.task), set(MODES)), server, prefix)
        warm_up(task, server)
        for document in documents:
            for row in answerer.rows(document, MODES):
                started = time.perf_counter()
                if row.mode == "grounded":
                    judge.verdict(document.text, row)
                seconds[row.mode] += row.latency_ms / 1000 + time.perf_counter() - started
            if args.uncached:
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
