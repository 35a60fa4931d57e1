"""try: one text in each mode, with the four checks and the tokens that a grammar overruled."""

import argparse
from dataclasses import replace

from ..lab import live
from ..lab.checker import label_for
from ..lab.scenes import scene_named, scenes
from ..lab.stepper import scene_text
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..report.document import answer_text
from ..report.table import paragraph
from ..report.terminal import lines
from ..runs.serving import Host, Serving
from ..tasks.modes import modes_of
from . import options

_MODES = ("free", "constrained", "grounded", "rules")
_LIVE_ONLY = (*options.TASK, "instruction", "label", "modes", "model", "endpoint")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("text", nargs="?", metavar="TEXT", help="the document, in quotes")
    what.add_argument(
        "--recorded", metavar="NAME", help=f"step through a recording: {', '.join(scenes())}"
    )
    parser.add_argument("--label", metavar="JSON", help="the right answer, for the fourth check")
    parser.add_argument("--instruction", metavar="TEXT", help="in place of the task's own")
    options.add(parser, *options.TASK, "modes", "model", "endpoint", "timeout", "threads")


def main(args: argparse.Namespace) -> int:
    if args.recorded is not None:
        given = [name for name in _LIVE_ONLY if getattr(args, name) is not None]
        if given:
            raise InputError(f"--recorded shows saved answers, so --{given[0]} cannot apply")
        say(scene_text(scene_named(args.recorded)))
        return 0
    task = options.chosen_task(args)
    if args.instruction is not None:
        task = replace(task, instruction=args.instruction)
    label = label_for(task, args.label or "")
    known = modes_of(task)
    modes = _MODES if args.modes is None else args.modes or list(known)
    with Host(Serving(args.model, args.endpoint, args.timeout, args.threads)) as host:
        responses, unavailable = live.answers(host, task, args.text, modes, label)
    for response in responses:
        remarks = (
            lines([f"  {heading}", *(paragraph(each, "    ") for each in under)])
            for heading, under in live.remarks(task, response)
        )
        about = known[response.row.mode].about or "a mode of the task's own"
        say(lines([answer_text(task, response, about), *remarks]) + "\n")
    for sentence in unavailable:
        say(paragraph(sentence))
    if label is None:
        say("For the fourth check, give the right answer with --label.")
    return 1 if all(response.row.error for response in responses) else 0
