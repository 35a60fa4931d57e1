"""The command line. A command's module is imported only when called, to keep start-up fast."""

import argparse
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__
from .plumbing.console import note
from .plumbing.errors import InputError, WorkError
from .plumbing.inputs import guarding, protect
from .plumbing.paths import PROGRAM

COMMANDS = {
    "run": "do it all: engine, model, prepare, generate, evaluate, report",
    "prepare": "check the task and its documents, and count what will be sent",
    "generate": "send each document in each mode and keep every raw answer",
    "negatives": "prove that the checker refuses bad answers",
    "evaluate": "score the saved rows",
    "exercise": "score an answer that is valid and wrong",
    "report": "write the run as one HTML page",
    "show": "print one document with every answer, check and forced token",
    "init": "write a starter task file from a JSON Schema",
    "extract": "get values, evidence and a verdict for each document",
    "verify": "check values that any system extracted against their text",
    "review": "confirm or correct the doubtful values of extract or verify, in a browser",
    "calibrate": "choose an acceptance rule with a bound on its error",
    "compare": "pair two runs by document",
    "reproduce": "set a run beside published figures, or check the docs' tables",
    "resend": "send a sample of a run's requests again, and count the identical answers",
    "lab": "take the course in a browser, with no model needed",
    "try": "answer one text in each mode, with the four checks and the forced tokens",
    "learn": "do the exercises, resuming where you stopped",
    "assign": "check an assignment, and write the learners' copy and an autograder",
    "grade": "grade a school's download, and write the marks to upload",
    "doctor": "say what is installed, what is missing and how to fix it",
}


def build_parser(detailed: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the `detailed` commands filled in."""
    parser = argparse.ArgumentParser(
        prog=PROGRAM, description="A language model's JSON can be valid and still wrong."
    )
    parser.add_argument("--version", action="version", version=f"extractlab {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in detailed:
            module = importlib.import_module(f".commands.{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    args = build_parser(words[:1]).parse_args(words or ["--help"])
    # A run's rows are many small objects in no cycle, which the collector would walk over and over.
    gc.set_threshold(50_000)
    # Ending by signal unwinds like Ctrl-C, so a server that we started is always stopped.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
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
    with guarding(args.command, options.pop("out", None)):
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
