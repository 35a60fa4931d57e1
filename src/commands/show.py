"""`show ID`: one document with every answer, check and forced token."""

import argparse
import difflib

from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..report.document import document_text
from ..report.table import paragraph
from ..report.terminal import blocks, provenance
from . import options
from .saved import chosen_run, say_whose_verdicts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the document, as in test-000")
    options.add_saved_run(parser)
    options.add(parser, "modes", *options.TASK)


def main(args: argparse.Namespace) -> int:
    scored = chosen_run(args, modes=args.modes)
    everything = [response for responses in scored.modes.values() for response in responses]
    responses = {r.row.mode: r for r in everything if r.row.id == args.id}
    if not responses:
        if args.id in scored.run.documents:
            raise InputError(f"the document {args.id!r} has no answer yet in {args.out}")
        near = difflib.get_close_matches(args.id, {r.row.id for r in everything}, cutoff=0)
        raise InputError(f"no document {args.id!r} in {args.out}; nearest: {', '.join(near)}")
    say_whose_verdicts(scored, {mode: [response] for mode, response in responses.items()})
    shown = document_text(scored.task, responses, scored.verdicts)
    say(blocks(paragraph(" ".join(provenance(scored))), shown))
    return 0
