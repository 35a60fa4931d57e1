"""`show ID`: one document with every answer, check and forced token."""

import argparse
from collections import Counter
from itertools import chain

from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from ..report.document import document_text
from ..report.table import paragraph
from ..report.terminal import blocks, provenance
from . import options
from .saved import chosen_run, say_which_rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the document, as in test-000")
    options.add_saved_run(parser)
    options.add(parser, "modes", *options.TASK)


def main(args: argparse.Namespace) -> int:
    scored = chosen_run(args, modes=args.modes, shelved=True)
    by_mode = [scored.run.by_mode.get(mode, {}) for mode in scored.modes]
    document = scored.run.documents.get(args.id)
    if not (rows := [each[args.id] for each in by_mode if args.id in each]):
        if document:
            raise InputError(f"the document {args.id!r} has no answer yet in {args.out}")
        advice = suggestion(args.id, scored.run.documents or chain(*by_mode))
        raise InputError(f"no document {args.id!r} in {args.out}; {advice}")
    responses = {row.mode: scored.scorer.score(row, document) for row in rows}
    verdicts = {row.mode: scored.verdicts.on(document.text, row) for row in rows if document}
    say_which_rule(scored, Counter(verdict["rule_version"] for verdict in verdicts.values()))
    shown = document_text(scored.task, responses, verdicts)
    say(blocks(paragraph(" ".join(provenance(scored))), shown))
    return 0
