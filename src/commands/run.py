"""run: the whole job in one go, live or from a recording."""

import argparse

from ..plumbing.console import say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.files import sole_writer
from ..records import read_run
from ..report.progress import Commentary
from ..runs.folder import copy_recording
from ..runs.generate import Generation
from ..runs.identity import Job
from ..runs.seal import check_seal, recording
from ..runs.serving import Host
from ..tasks.modes import Mode
from ..tasks.task import Task
from . import options
from .evaluate import conclude
from .generate import chosen_job, chosen_serving
from .prepare import prepare

_LIVE_ONLY = ("task", "schema", "locale", "data", "examples", "model", "endpoint", "retry_errors")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit", *options.SERVING)
    options.add(parser, "details")
    parser.add_argument(
        "--recorded",
        nargs="?",
        const="tickets",
        metavar="NAME",
        help="replay a bundled recording (default: tickets), with no model and no network",
    )


def main(args: argparse.Namespace) -> int:
    known = None
    if args.recorded:
        _replay(args)
    else:
        task = options.chosen_task(args)
        names = [*task.modes, "repaired"] if args.modes is None else args.modes
        job = chosen_job(args, task, options.chosen_modes(task, names))
        with sole_writer(args.out):
            prepare(job, args.out)
        commentary = Commentary(job.task, job.documents)
        known = commentary.scored
        with Host(chosen_serving(args)) as host, Generation(host, job, args.out) as generation:
            for row in generation.new_rows():
                comment = commentary.on(row)
                if comment:
                    generation.tell(comment)
    say()
    page = conclude(args.out, modes=args.modes, limit=args.limit, details=args.details, known=known)
    say(f"For every answer, token by token, open {page} in a browser.")
    return 0


def _replay(args: argparse.Namespace) -> None:
    if given := [name for name in _LIVE_ONLY if getattr(args, name)]:
        raise InputError(
            f"--recorded replays saved answers, so --{given[0].replace('_', '-')} cannot apply; "
            f"choose a recording with --recorded NAME"
        )
    source = recording(args.recorded)
    if alarm := check_seal(source).alarm:
        raise WorkError(f"{alarm} Restore {source}")
    say(f"This is a recording ({args.recorded}), not a live run: no model is called.")
    with sole_writer(args.out):
        copy_recording(source, args.out)
        run = read_run(args.out)
        if run.manifest and run.task:
            task, documents = Task.from_json(run.task), list(run.documents.values())
            modes = [Mode(name) for name in args.modes or run.manifest.planned]
            limit = args.limit or max(run.manifest.planned.values())
            prepare(Job(task, run.manifest.corpus["name"], documents, modes, limit), args.out)
