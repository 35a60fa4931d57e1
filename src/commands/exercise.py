"""exercise: score an answer that is readable, valid and wrong."""

import argparse
import json

from ..analysis.scoring import Scorer
from ..plumbing.console import say
from ..plumbing.files import write_json
from ..records import Row
from ..report.document import numbered_checks
from ..structure import score
from ..studies.checker import valid_and_wrong
from ..tasks.taskfile import load_task
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out")


def main(args: argparse.Namespace) -> int:
    task = load_task("tickets")
    ticket = options.chosen_corpus(task)[1][0]
    expected = ticket.expected or {}
    raw = valid_and_wrong(expected)
    result = score(raw, expected)
    write_json(
        args.out / "exercise.json", {**result, "id": ticket.id, "expected": expected, "raw": raw}
    )
    say(f"Ticket    {ticket.text}")
    say(f"Label     {json.dumps(expected)}")
    say(f"Answer    {raw}")
    row = Row(ticket.id, "free", expected, raw, finish_reason="stop")
    say("\n".join(numbered_checks(task, Scorer(task).score(row))))
    say(f"Score     {json.dumps(result)}")
    return 0
