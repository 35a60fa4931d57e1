"""run: the whole job in one go, live or from a recording."""

import argparse
from pathlib import Path

from ..analysis.selection import Known
from ..plumbing.console import say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.files import sole_writer
from ..records import read_run
from ..report.progress import RunProgress
from ..report.table import paragraph
from ..runs.folder import copy_recording
from ..runs.generate import Generation
from ..runs.identity import Job
from ..runs.seal import check_seal, recording
from ..runs.serving import Host, Serving
from ..tasks.modes import Mode
from ..tasks.task import Task
from . import options
from .evaluate import conclude
from .generate import experiment, for_each_model
from .prepare import prepare

_LIVE_ONLY = (
    *options.TASK,
    "data",
    "examples",
    "model",
    "endpoint",
    "retry_errors",
    "as_published",
)
_OTHER_MODES = (
    "To try the other ways of asking, give the same command with --modes all, or name some: "
    "--modes free,retried,described. Only the new requests are sent."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "modes", "limit", "details")
    options.add_models(parser)
    parser.add_argument(
        "--recorded",
        nargs="?",
        const="tickets",
        metavar="NAME",
        help="replay a bundled recording (default: tickets), with no model and no network",
    )


def main(args: argparse.Namespace) -> int:
    known: dict[Path, Known] = {}
    if args.recorded:
        _replay(args)
    else:
        known = _run_live(args)
    say()
    page = conclude(args.out, modes=args.modes, limit=args.limit, details=args.details, known=known)
    say(f"For every answer, token by token, open {page} in a browser.")
    if args.modes is None and not args.recorded:
        say(paragraph(_OTHER_MODES))
    return 0


def _run_live(args: argparse.Namespace) -> dict[Path, Known]:
    """Make the rows. Returns the scores that were worked out on the way, by run's folder."""
    task = options.chosen_task(args)
    job = experiment(args, task, _usual_modes(task) if args.modes is None else args.modes)
    with sole_writer(args.out):
        prepare(job, args.out)
    known: dict[Path, Known] = {}

    def generate_into(folder: Path, serving: Serving) -> None:
        progress = RunProgress(job.task, job.documents)
        with Host(serving) as host, Generation(host, job, folder) as generation:
            for row in generation.new_rows():
                comment = progress.on(row)
                if comment:
                    generation.tell(comment)
        known[folder] = progress.scored

    for_each_model(args, generate_into)
    return known


def _usual_modes(task: Task) -> list[str]:
    """The task's own, and `repaired` wherever it costs no call."""
    return [*task.modes, "repaired"] if "free" in task.modes else list(task.modes)


def _replay(args: argparse.Namespace) -> None:
    given = [name for name in _LIVE_ONLY if getattr(args, name)]
    if given:
        raise InputError(
            f"--recorded replays saved answers, so --{given[0].replace('_', '-')} cannot apply; "
            f"choose a recording with --recorded NAME"
        )
    source = recording(args.recorded)
    alarm = check_seal(source).alarm
    if alarm:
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
