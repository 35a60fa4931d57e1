"""Documents a second through one `Extractor`, from one thread and from several.

    python3 -m benchmarks.concurrency 1 8

By default the server is a stand-in that waits and then answers, so the figures show extractlab's
own share. With --endpoint and --task it is a real server, and the texts are the task's own.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import src
from src.documents.reader import read_documents
from src.tasks.taskfile import load_task
from tests.helpers.stand_in import StandIn, obedient


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("threads", nargs="+", type=int, help="the first is the baseline")
    parser.add_argument("--task", default="tickets")
    parser.add_argument("--endpoint")
    parser.add_argument("--limit", type=int, default=32, help="documents for each count")
    parser.add_argument("--wait", type=float, default=0.1, help="the stand-in's seconds a call")
    args = parser.parse_args()
    task = load_task(args.task)
    assert task.corpus, "the task needs documents of its own"
    batches = [[each.text] for each in read_documents(task.corpus, task)[: args.limit]]

    def slowly(call: Any) -> None:
        time.sleep(args.wait)
        obedient(call)

    with ExitStack() as stack:
        endpoint = args.endpoint or stack.enter_context(StandIn(slowly)).url
        extractor = src.Extractor(task=args.task, endpoint=endpoint, mode="grounded")
        stack.enter_context(extractor).extract(batches[0])  # The probes are left out of the time.
        rates = []
        for count in args.threads:
            started = time.perf_counter()
            with ThreadPoolExecutor(count) as pool:
                results = [result for (result,) in pool.map(extractor.extract, batches)]
            rates.append(len(results) / (time.perf_counter() - started))
            failed = sum(result.verdict == "failed" for result in results)
            print(
                f"threads {count}: {rates[-1]:.1f} documents a second, "
                f"{rates[-1] / rates[0]:.2f} times the first; failed {failed}",
                flush=True,
            )


if __name__ == "__main__":
    main()
