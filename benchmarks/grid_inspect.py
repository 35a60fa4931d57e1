"""Inspect AI's side of grid.py, which runs this with a Python that has that package."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    get_model,
)
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver

MESSAGES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}
SAMPLING = ("temperature", "seed", "max_tokens")


@solver
def send_requests():
    async def solve(state, generate):
        for body in state.metadata["requests"]:
            messages = [MESSAGES[m["role"]](content=m["content"]) for m in body["messages"]]
            sampling = {key: body[key] for key in SAMPLING if key in body}
            rest = {k: v for k, v in body.items() if k not in (*SAMPLING, "messages", "model")}
            config = GenerateConfig(**sampling, extra_body=rest)
            state.output = await get_model().generate(messages, config=config)
        return state

    return solve


@scorer(metrics=[accuracy()])
def same_object():
    async def score(state, target):
        try:
            return Score(value=json.loads(state.output.completion) == state.metadata["expected"])
        except ValueError:
            return Score(value=False)

    return score


def main() -> None:
    path, model = Path(sys.argv[1]), sys.argv[2]
    tasks = [
        inspect_ai.Task(
            name=mode,
            dataset=[Sample(input="document", metadata=sample) for sample in samples],
            solver=send_requests(),
            scorer=same_object(),
        )
        for mode, samples in json.loads(path.read_bytes()).items()
    ]
    logs = inspect_ai.eval(
        tasks,
        model=f"openai-api/local/{model}",
        max_connections=1,
        max_tasks=1,
        log_dir=str(path.parent / "logs"),
        display="none",
    )
    failed = [log for log in logs if log.status != "success"]
    if failed:
        sys.exit(f"Inspect failed: {failed[0].error.message}")


if __name__ == "__main__":
    main()
