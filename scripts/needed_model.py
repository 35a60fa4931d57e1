"""For run.sh: check the options of `run`, and print the models that they need, if any.

usage: needed_model.py DEFAULT_MODEL [OPTION ...]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from src.cli import build_parser
from src.commands import options
from src.plumbing.console import note, say
from src.plumbing.errors import InputError
from src.plumbing.textfile import STDIN
from src.runs.modes import calls_model


def main(default: str, *words: str) -> int:
    args = build_parser(["run"]).parse_args(["run", *words])
    try:
        task = options.chosen_task(args)
        modes = options.chosen_modes(task, args.modes)
        if args.data != STDIN:  # It can be read only once, and the run needs it.
            options.chosen_corpus(task, args.data, args.encoding)
    except (InputError, OSError) as error:
        note(f"error: {error}")
        return 2
    if any(map(calls_model, modes)):
        say((args.model or task.model or default).lower())
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
