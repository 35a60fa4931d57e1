"""Time a document on a real engine: the pinned prefix against no cache, and grounded against
constrained. The sides take turns on one server, so they meet the same machine.

python3 -m scripts.bench_engine --task invoices --model gpt2-medium --limit 4
"""

import argparse
import time
from collections import defaultdict

from src.commands import options
from src.commands.generate import chosen_serving
from src.documents.sample import sample
from src.evidence.reader import Reader
from src.runs.answers import Answerer
from src.runs.derived import Deriver
from src.runs.prefix import Prefix
from src.runs.probe import takes_grammar, warm_up
from src.runs.request import build_request, constraint
from src.runs.serving import serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    options.add(parser, *options.TASK, "data", "limit", *options.SERVING)
    args = parser.parse_args()
    task = options.chosen_task(args)
    documents = sample(options.chosen_corpus(task, args.data)[1], args.limit or 10)
    seconds: defaultdict[str, float] = defaultdict(float)
    with serve(task, chosen_serving(args)) as served:
        server, deriver = served.server, Deriver(task, Reader(task))
        deriver.by_grammar = takes_grammar(server)
        prefix = Prefix(task, server)
        answerer = Answerer(task, task.modes, server, prefix, deriver)
        prefix.pin()
        warm_up(task, server)
        for document in documents:
            started = time.perf_counter()
            rows = list(answerer.rows(document, task.modes))
            seconds["prefix pinned"] += time.perf_counter() - started
            for row in (*rows, *answerer.rows(document, ["grounded"])):
                seconds[row.mode] += row.latency_ms / 1000
            started = time.perf_counter()
            for mode in task.modes:
                path, body = build_request(task, document.text, constraint(task, mode), True)
                server.complete(path, body | {"cache_prompt": False}, timeout=600)
            seconds["cache off"] += time.perf_counter() - started
    print(f"{task.name}, {server.model}, {server.build}: seconds a document, of {len(documents)}")
    for one, other in (("cache off", "prefix pinned"), ("grounded", "constrained")):
        first, second = (seconds[side] / len(documents) for side in (one, other))
        print(f"{one} {first:.2f} / {other} {second:.2f} = {first / second:.2f}")


if __name__ == "__main__":
    main()
