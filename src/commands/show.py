"""`show ID`: one document with every answer, check and overruled token."""

import argparse

from ..analysis.explanation import Explainer
from ..extraction.report import verdicts_to_show
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from ..report.show import document_text
from ..report.table import paragraph
from ..report.terminal import blocks, provenance
from . import options
from .saved import chosen_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the document, as in test-000")
    options.add_saved_run(parser)
    options.add(parser, "modes", *options.TASK)


def main(args: argparse.Namespace) -> int:
    scored = chosen_run(args, modes=args.modes)
    if args.id not in scored.ids:
        raise InputError(
            f"no document {args.id!r} in {args.out}; {suggestion(args.id, scored.ids)}"
        )
    responses = {m: each.by_id(args.id) for m, each in scored.modes.items() if args.id in each.ids}
    if not responses:
        raise InputError(f"the document {args.id!r} has no answer yet in {args.out}")
    verdicts = verdicts_to_show(args.out, scored.task, scored.modes)
    answers = Explainer(scored, verdicts).explain(responses)
    shown = document_text(scored, answers, verdicts.reasons)
    say(blocks(paragraph(" ".join(provenance(scored))), shown))
    return 0
