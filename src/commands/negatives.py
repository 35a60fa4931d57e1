"""negatives: test the checker before the model. Each bad answer must fail for its own flaw."""

import argparse

from ..plumbing.console import say
from ..plumbing.files import write_json
from ..studies.checker import negatives
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out")


def main(args: argparse.Namespace) -> int:
    found = negatives()
    write_json(args.out / "negatives.json", found)
    for case in found["cases"]:
        outcome = f"refused by {case['by']}: {case['detail']}" if case["refused"] else "ACCEPTED"
        say(f"{case['name']:<20} {outcome}")
    say(f"{'a good answer':<20} {'REFUSED' if found['control']['refused'] else 'accepted'}")
    say("The checker passed." if found["passed"] else "The checker FAILED.")
    return 0 if found["passed"] else 1
