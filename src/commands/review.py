"""review: clear the queue of `extract` or `verify` in a browser, on this machine."""

import argparse
from contextlib import suppress
from pathlib import Path

from ..extraction.results import VERIFIED
from ..extraction.review.routes import routes
from ..extraction.review.session import ReviewSession
from ..extraction.review.spot_check import DEFAULT_SAMPLE
from ..plumbing.console import note, say
from ..plumbing.errors import InputError
from ..plumbing.paths import PROGRAM
from ..records import EXTRACTED
from ..web import Server
from . import options

_RESULTS = {"extract": EXTRACTED, "verify": VERIFIED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "out", "port")
    parser.add_argument(
        "--sample",
        type=int,
        default=DEFAULT_SAMPLE,
        metavar="N",
        help=f"accepted documents to check, drawn at random (default: {DEFAULT_SAMPLE})",
    )
    parser.add_argument(
        "--of", choices=_RESULTS, help="whose results, if the folder has both (default: the later)"
    )
    options.add(parser, *options.TASK)


def main(args: argparse.Namespace) -> int:
    if args.sample < 0:
        raise InputError("--sample is a number of documents: 0 or more")
    task = options.chosen_task(args) if args.task or args.schema else None
    desk = ReviewSession(_results(args.out, args.of), args.sample, task)
    if args.locale and args.locale.lower() != (own := desk.queue.task.locale or "").lower():
        raise InputError(
            f"{desk.results} was made with {f'the locale {own}' if own else 'no locale'}"
        )
    if desk.alarm:
        say(desk.alarm)
    say(f"{desk.results}: {_standing(desk)}")
    server = Server(routes(desk), args.port)
    with desk.publishing(), server, suppress(KeyboardInterrupt):
        say(f"Open this address in a browser on this machine:\n\n    {server.address}\n")
        say("Keep it to yourself, since whoever has it can read and change your results.")
        say(f"Each decision is saved at once in {desk.corrections.path}. Ctrl-C stops.")
        server.serve_forever()
    with desk.current():
        summary = desk.summary()
        say("\n".join(filter(None, [f"\n{_standing(desk)}", summary["bound"], summary["lapsed"]])))
    if summary["command"]:
        say(f"To let the next run learn from your corrections:\n\n    {summary['command']}")
    return 0


def _standing(desk: ReviewSession) -> str:
    return "{cleared:,} of the {total:,} documents in the queue are finished.".format(
        **desk.progress()
    )


def _results(folder: Path, command: str | None) -> Path:
    names = [_RESULTS[command]] if command else list(_RESULTS.values())
    if not (present := [folder / name for name in names if (folder / name).is_file()]):
        raise InputError(
            f"{folder} has no {' or '.join(names)}: run `{PROGRAM} {command or 'extract'}` "
            "first, or give its --out"
        )
    if len(present) > 1:
        note(f"{folder} has results of both extract and verify. This is the later; --of chooses.")
    return max(present, key=lambda path: path.stat().st_mtime_ns)
