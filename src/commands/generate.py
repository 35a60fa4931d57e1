"""generate: send each document in each mode, and keep every raw answer in generation.json."""

import argparse
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..plumbing.console import note, say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.parsing import suggestion
from ..records import GENERATION
from ..runs.generate import generate
from ..runs.grid import copy_plain_run, folder_name, list_models, listed_models, model_folder
from ..runs.identity import Job
from ..runs.modes import AnyMode
from ..runs.request import Request, build_request, constraint, is_r4
from ..runs.serving import Serving
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit")
    options.add_models(parser)


def main(args: argparse.Namespace) -> int:
    task = options.chosen_task(args)
    job = experiment(args, task, args.modes)

    def generate_into(folder: Path, serving: Serving) -> None:
        generate(job, folder, serving)
        say(f"The rows are in {folder / GENERATION}")

    for_each_model(args, generate_into)
    return 0


def chosen_job(args: argparse.Namespace, task: Task, modes: Sequence[AnyMode]) -> Job:
    path, documents = options.chosen_corpus(task, args.data, args.encoding)
    task = options.with_examples(task, args)
    if args.examples:
        note(f"Examples: {len(task.shown_examples)} are shown to the model.")
    return Job(task, path.name, documents, modes, args.limit, args.fresh, args.retry_errors)


def chosen_serving(args: argparse.Namespace) -> Serving:
    return Serving(args.model, args.endpoint, args.timeout, args.threads, args.concurrency)


def experiment(args: argparse.Namespace, task: Task, names: Sequence[str] | None) -> Job:
    """The job of `generate` and `run`."""
    if args.locale or (args.task and Path(args.task).is_file()):
        # A mistake in the user's cues or locale should not wait for the report.
        from ..evidence import reader_for

        reader_for(task)
    job = chosen_job(args, task, options.chosen_modes(task, names))
    unlisted = [name for name in task.own_modes if name not in task.modes]
    if unlisted and args.modes is None:
        note(f"Not run, as the task's `modes` does not list them: {', '.join(unlisted)}.")
    if not args.as_published:
        return job
    others = [m.name for m in job.modes if m.name not in ("free", "constrained", "repaired")]
    r4 = load_task("tickets")
    if not is_r4(job.task) or _request(job.task) != _request(r4):
        raise InputError("--as-published sends r4's requests: it needs --task tickets, unchanged")
    if others:
        raise InputError(f"--as-published sends r4's requests, and r4 had no mode {others[0]}")
    if args.concurrency > 1:
        raise InputError("--as-published sends one request at a time: leave out --concurrency")
    return replace(job, as_published=True)


def _request(task: Task) -> Request:
    return build_request(task, "", constraint(task, "constrained"), native=False)


def for_each_model(args: argparse.Namespace, work: Callable[[Path, Serving], None]) -> None:
    """Do `work` for each model of --model, in its own folder if there are several."""
    serving, models = chosen_serving(args), _chosen_models(args)
    if not models:
        work(args.out, serving)
        return
    failed = []
    for model in models:
        note(f"Model {model}")
        try:
            if not args.fresh:
                copy_plain_run(args.out, model)
            work(model_folder(args.out, model), replace(serving, model=model))
        except WorkError as error:  # It costs only this model.
            note(f"error: {model}: {error}")
            failed.append(model)
        finally:
            list_models(args.out, [model])
    if failed:
        raise WorkError(f"no whole run for {', '.join(failed)}. The same command resumes.")


def _chosen_models(args: argparse.Namespace) -> list[str]:
    """The models that are to lie side by side under --out. There are none for a plain run."""
    if not args.model:
        return []
    if "," not in args.model or Path(args.model).is_file():
        return [args.model] if listed_models(args.out) else []
    from ..weights.lock import locked_models  # A run on one endpoint has no use for it.

    models = list(dict.fromkeys(name.strip() for name in args.model.split(",") if name.strip()))
    served_here = not (args.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT"))
    by_folder: dict[str, str] = {}
    for model in models:
        # A slip in the last name must not show only after the others have run for an hour.
        is_locked = model.partition(":")[0].lower() in locked_models()
        if served_here and not (is_locked or Path(model).is_file()):
            raise InputError(f"no model or file {model!r}; {suggestion(model, locked_models())}")
        other = by_folder.setdefault(folder_name(model), model)
        if other != model:
            raise InputError(f"{other} and {model} would share a folder: rename one")
    return models
