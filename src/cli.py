"""The command line. A command's module is imported only when called, to keep start-up fast."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

# Before our own imports, which an older Python cannot read.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"error: extractlab needs Python 3.11 or later, and this is {sys.version.split()[0]}")

from . import __version__
from .plumbing import system
from .plumbing.console import note
from .plumbing.errors import InputError, WorkError
from .plumbing.inputs import guarding, protect
from .plumbing.paths import PROGRAM

GROUPS = {
    "The r4 experiment, step by step": {
        "prepare": "check the task and its documents, and count what will be sent",
        "generate": "send each document in each mode and keep every raw answer",
        "negatives": "prove that the checker refuses bad answers",
        "evaluate": "score the saved rows",
        "exercise": "score an answer that is valid and wrong",
    },
    "Measuring your own model or task": {
        "run": "do it all: engine, model, prepare, generate, evaluate, report",
        "init": "write a task file to edit, from a JSON Schema or another task",
        "report": "write the run as one HTML page",
        "show": "print one document with every answer and check",
        "compare": "set runs side by side, document by document",
        "doctor": "say what is installed, what is missing and how to fix it",
    },
    "Checking published figures": {
        "reproduce": "say whether each published claim holds, or check the docs' tables",
        "resend": "send a sample of a run's requests again, and count the identical answers",
    },
    "Learning": {
        "lab": "take the course in a browser, with no model needed",
        "learn": "do the exercises in a terminal, resuming where you stopped",
        "try": "answer one text in each mode, with the four checks",
    },
    "Teaching": {
        "assign": "check an assignment, and write the learners' copy and an autograder",
        "grade": "grade a school's download, and write the marks to upload",
    },
    "Extracting from your documents": {
        "extract": "get values, evidence and a verdict for each document",
        "verify": "check values that any system extracted against their text",
        "review": "confirm or correct the doubtful values, in a browser",
        "calibrate": "use labelled documents to choose which answers are accepted",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


def build_parser(detailed: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the `detailed` commands filled in."""
    listing = []
    for title, group in GROUPS.items():
        listing += ["", f"{title}:"]
        listing += [f"  {name:<10} {summary}" for name, summary in group.items()]
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="\n".join(["A language model's JSON can be valid and still wrong.", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"extractlab {__version__}")
    commands = parser.add_subparsers(
        dest="command", metavar="COMMAND", required=True, help="one of those above"
    )
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, description=summary, allow_abbrev=False)
        if name in detailed:
            module = importlib.import_module(f".commands.{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    system.prepare_process()
    words = list(sys.argv[1:] if argv is None else argv)
    args = build_parser(words[:1]).parse_args(words or ["--help"])
    # A run's rows are many small objects in no cycle, which the collector would walk over and over.
    gc.set_threshold(50_000)
    try:
        status = _run(args)
    except InputError as error:
        return _fail(str(error), 2)
    except WorkError as error:
        return _fail(str(error), 1)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt:
        note("Interrupted. What was done is saved; the same command carries on.")
        return 130
    return status


def _run(args: argparse.Namespace) -> int:
    """Every path that was given, apart from --out, is an input."""
    options = dict(vars(args))
    options.pop("out", None)
    with guarding():
        for value in options.values():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Path):
                    protect(each)
        status: int = args.main(args)
    return status


def _fail(message: str, status: int) -> int:
    note(f"error: {message}")
    return status


if __name__ == "__main__":
    sys.exit(main())
