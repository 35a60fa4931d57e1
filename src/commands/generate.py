"""generate: send each document in each mode, and keep every raw answer in generation.json."""

import argparse
from collections.abc import Sequence
from typing import Any

from ..plumbing.console import note, say
from ..records import GENERATION
from ..runs.generate import generate
from ..runs.identity import Job
from ..runs.serving import Serving
from ..tasks.task import Task
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit", *options.SERVING)


def main(args: argparse.Namespace) -> int:
    task = options.chosen_task(args)
    generate(
        chosen_job(args, task, options.chosen_modes(task, args.modes)),
        args.out,
        chosen_serving(args),
    )
    say(f"The rows are in {args.out / GENERATION}")
    return 0


def chosen_job(args: argparse.Namespace, task: Task, modes: Sequence[Any]) -> Job:
    path, documents = options.chosen_corpus(task, args.data, args.encoding)
    task = options.with_examples(task, args).task
    if args.examples:
        note(f"Examples: {len(task.shown_examples)} are shown to the model.")
    settings = (args.limit, args.fresh, args.retry_errors)
    return Job(task, path.name, documents, modes, *settings)


def chosen_serving(args: argparse.Namespace) -> Serving:
    return Serving(args.model, args.endpoint, args.timeout, args.threads, args.concurrency)
