"""prepare: read and check the task and its documents, and count what a run will send."""

import argparse
from collections import Counter
from pathlib import Path

from ..documents.sample import sample
from ..plumbing.console import say
from ..plumbing.files import write_json
from ..runs.identity import Job
from . import options
from .generate import chosen_job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, "data", "encoding", "out", "modes", "limit")
    parser.set_defaults(fresh=False, retry_errors=False, examples=None)


def main(args: argparse.Namespace) -> int:
    task = options.chosen_task(args)
    prepare(chosen_job(args, task, options.chosen_modes(task, args.modes)), args.out)
    return 0


def prepare(job: Job, folder: Path) -> None:
    documents = sample(job.documents, job.limit)
    families = Counter(document.family for document in documents if document.family)
    names = [mode.name for mode in job.modes]
    planned = len(documents) * len(job.modes)
    prepared = {
        "tickets": len(documents),  # r4's name for the count, whatever the documents are.
        "planned_responses": planned,
        "families": dict(families),
        "example": documents[0].to_json(),
        "task": job.task.name,
        "modes": names,
    }
    write_json(folder / "prepared.json", prepared)
    spread = f" in {len(families)} families" if len(families) > 1 else ""
    say(
        f"Task {job.task.name}: {len(documents)} documents{spread}, "
        f"{planned} responses planned ({', '.join(names)})."
    )
