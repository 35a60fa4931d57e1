"""Time the whole grid of modes on one real server, against the engine's own time and Inspect AI.

    python3 -m benchmarks.grid --model smollm2-360m --limit 20 [--inspect VENV/bin/python]

The floor is a bare loop that sends the grid's distinct requests in the same order, with no probe,
priming or probabilities. VENV needs `pip install inspect-ai openai`. Inspect gets the same
requests, one at a time, as a task for each mode. `repaired` costs it no call, as it costs us none.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

from src.commands import options
from src.commands.generate import chosen_job, chosen_serving
from src.engine.http import Body, Client
from src.engine.replies import CHAT
from src.engine.trial import PROSE
from src.runs.generate import Generation
from src.runs.identity import Job
from src.runs.serving import Host, Need
from src.tasks.modes import bundled_modes

INSPECT_SCRIPT = Path(__file__).with_name("grid_inspect.py")


@dataclass
class Grid:
    """What one run of the grid sent and took."""

    seconds: float = 0
    engine_seconds: float = 0
    requests: list[Body] = field(default_factory=list)  # Those for documents, in order.
    # By mode: each document's label, and the requests that a tool which shares nothing must send.
    samples: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add(parser, *options.TASK, *options.INPUTS, "modes", "limit", *options.SERVING)
    parser.add_argument("--inspect", metavar="PYTHON", help="a Python that has Inspect AI")
    args = parser.parse_args()
    task = options.chosen_task(args)
    names = args.modes or [name for name, mode in bundled_modes().items() if not mode.by_code]
    if task.style != "chat":
        parser.error("this benchmark takes a chat task")
    job = chosen_job(args, task, options.chosen_modes(task, ["free", *names]))
    with Host(chosen_serving(args)) as host, tempfile.TemporaryDirectory() as scratch:
        server = host.serving(task, Need.of(task, (each.text for each in job.documents))).server
        grid = run_grid(host, job, Path(scratch, "run"))
        sides = {"the engine's own timings during that run": grid.engine_seconds}
        sides["a bare loop"] = run_bare_loop(server.client, grid)
        if args.inspect:
            model = server.model or "model"
            sides["Inspect AI"] = run_inspect(args.inspect, server.client, model, grid, scratch)
    distinct = len({json.dumps(body) for body in grid.requests})
    print(f"{server.model}, {server.build}: {len(grid.requests)} requests, {distinct} distinct")
    print(f"extractlab: {grid.seconds:.1f} s")
    for name, seconds in sides.items():
        ratio = f"{grid.seconds / seconds:.2f}" if seconds else "not reported"
        print(f"{name}: {seconds:.1f} s. extractlab / that: {ratio}")


def run_grid(host: Host, job: Job, folder: Path) -> Grid:
    grid, send = Grid(), Client.call_once
    first_of_free: dict[str, Body] = {}

    def send_and_note(client: Client, path: str, body: Any = None, timeout: Any = None) -> Body:
        envelope = send(client, path, body, timeout)
        timings = envelope.get("timings", {})
        grid.engine_seconds += (timings.get("prompt_ms", 0) + timings.get("predicted_ms", 0)) / 1000
        if path == CHAT and body["messages"][-1]["content"] != PROSE:
            grid.requests.append({k: v for k, v in body.items() if "logprobs" not in k})
        return envelope

    started, seen = time.perf_counter(), 0
    with (
        mock.patch.object(Client, "call_once", send_and_note),
        Generation(host, job, folder) as run,
    ):
        for row in run.new_rows():
            own, seen = grid.requests[seen:], len(grid.requests)
            if row.mode == "free" and own:
                first_of_free[row.id] = own[0]
            if row.mode == "retried" and row.id in first_of_free:
                own = [first_of_free[row.id], *own]
            if own:
                grid.samples[row.mode].append({"requests": own, "expected": row.expected})
    grid.seconds = time.perf_counter() - started
    return grid


def run_bare_loop(client: Client, grid: Grid) -> float:
    started = time.perf_counter()
    for body in grid.requests:
        client.call(CHAT, body)
    return time.perf_counter() - started


def run_inspect(python: str, client: Client, model: str, grid: Grid, scratch: str) -> float:
    samples = Path(scratch, "samples.json")
    samples.write_text(json.dumps(grid.samples), encoding="utf-8")
    key = client.key_header.get("Authorization", "none").removeprefix("Bearer ")
    server = {"LOCAL_BASE_URL": f"{client.url}/v1", "LOCAL_API_KEY": key}
    started = time.perf_counter()
    command = [python, "-P", INSPECT_SCRIPT, samples, model]
    subprocess.run(command, env=os.environ | server, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
