"""Record the lesson's scenes token by token, from real models.

    python3 -m scripts.record_traces [--threads N] [SCENE ...]

The scenes are in lesson/scenes.toml. The whole reply that episode 13 shows is saved too, as the
scene `envelope`. Afterwards, check_masks.py holds what was struck out to llama.cpp's own code.
"""

import argparse
import os
from contextlib import chdir
from itertools import groupby
from pathlib import Path

from lesson.ask import post
from src.engine.install import ensure_engine, quantiser_beside
from src.engine.launch import launch
from src.engine.server import Server
from src.lab.scenes import TRACE_FORMAT, TRACES, Scene, scenes
from src.lab.traces import Trace, traced
from src.plumbing.files import json_line, json_text
from src.plumbing.paths import LESSON
from src.runs.request import constraint
from src.runs.serving import DEFAULT_MODEL, Host, Need, Served, Serving
from src.tasks.taskfile import load_task
from src.weights.store import obtain

AMOUNT_SCHEMA = {
    "type": "object",
    "properties": {"montant": {"type": ["integer", "null"]}},
    "required": ["montant"],
    "additionalProperties": False,
}
AMOUNT_REQUEST = {
    "messages": [
        {"role": "system", "content": "Give the ticket's amount as JSON, or null if it has none."},
        {"role": "user", "content": "Catégorie : technique. Priorité : haute. Montant : 260."},
    ],
    "temperature": 0,
    "max_tokens": 128,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "ticket", "schema": AMOUNT_SCHEMA},
    },
}


def answers(server: Server, scene: Scene) -> list[Trace]:
    task, traces = load_task(scene.task), []
    for mode in scene.modes:
        if mode == "hand-written":
            limit = {"grammar": scene.grammar}
        else:
            schema = constraint(task, mode)
            limit = {"json_schema": schema} if schema else {}
        traces.append(traced(server, task, scene.text, mode, limit))
    return traces


def record(served: Served, chosen: list[Scene]) -> None:
    for scene in chosen:
        traces = answers(served.server, scene)
        saved = {
            "format": TRACE_FORMAT,
            "model": served.model_facts(),
            "engine": served.server.build,
            "text": scene.text,
            "traces": [vars(trace) for trace in traces],
        }
        (TRACES / f"{scene.name}.json").write_text(json_line(saved) + "\n", encoding="utf-8")
        print(scene.name, *(f"  {trace.mode}: {trace.raw!r}" for trace in traces), sep="\n")


def record_envelope(threads: int) -> None:
    engine = ensure_engine()
    weights = obtain(DEFAULT_MODEL, quantiser_beside(engine))
    # The reply names the model by the path that the server was given.
    with (
        chdir(weights.path.parent),
        launch(engine, Path(weights.path.name), context=4096, threads=threads) as server,
    ):
        os.environ["EXTRACTLAB_API_KEY"] = server.key
        reply = post(f"{server.url}/v1/chat/completions", AMOUNT_REQUEST)
    (LESSON / "envelope.json").write_text(json_text(reply), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*scenes(), "envelope"], metavar="SCENE")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    TRACES.mkdir(exist_ok=True)
    wanted = [scenes()[name] for name in args.names if name != "envelope"]
    for model, group in groupby(wanted, lambda scene: scene.model):
        with Host(Serving(model, threads=args.threads, timeout=300)) as host:
            record(host.serving(load_task("tickets"), Need()), list(group))
    if "envelope" in args.names:
        record_envelope(args.threads)
