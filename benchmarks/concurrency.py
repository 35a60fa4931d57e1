"""Documents a minute through `extract`, one at a time and several at once.

python3 -m benchmarks.concurrency --schema FILE --data PATH --limit 24 1 4
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from src.commands import options
from src.commands.generate import chosen_job, chosen_serving
from src.extraction.pipeline import extract, host_for
from src.plumbing.console import silence
from src.runs.serving import Need


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="+", type=int, help="the first is the baseline")
    options.add(parser, *options.TASK, *options.INPUTS, "limit", *options.SERVING)
    args = parser.parse_args()
    job = replace(chosen_job(args, options.chosen_task(args), ["grounded"]), held_out=())
    need = Need.of(job.task, (document.text for document in job.documents))
    first: tuple[float, list[object]] | None = None
    for count in args.counts:
        serving = replace(chosen_serving(args), concurrency=count)
        with silence(), host_for(serving) as host, tempfile.TemporaryDirectory() as folder:
            host.serving(job.task, need)  # Loading the model is left out of the time.
            started = time.perf_counter()
            values = [result["values"] for result in extract(host, job, Path(folder))]
            rate = 60 * len(values) / (time.perf_counter() - started)
        first = first or (rate, values)
        same = sum(ours == theirs for ours, theirs in zip(values, first[1], strict=True))
        print(
            f"{count} at once: {rate:.1f} a minute, {rate / first[0]:.2f} times the first; "
            f"the same values for {same} of {len(values)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
