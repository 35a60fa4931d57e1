"""Print a corpus as JSONL: `python3 -m src.studies.corpora tickets --count 300 --seed 1`."""

import argparse

from ...plumbing.files import json_line
from . import invoices, tickets

GENERATORS = {"tickets": tickets, "invoices": invoices}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m src.studies.corpora", description=__doc__)
    parser.add_argument("corpus", choices=GENERATORS)
    parser.add_argument("--count", type=int, help="default: that of the bundled corpus")
    parser.add_argument("--seed", type=int, help="default: that of the bundled corpus")
    args = parser.parse_args()
    generator = GENERATORS[args.corpus]
    seed = generator.SEED if args.seed is None else args.seed
    for document in generator.generate(args.count or generator.COUNT, seed):
        print(json_line(document.to_json()))


if __name__ == "__main__":
    main()
