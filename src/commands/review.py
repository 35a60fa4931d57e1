"""review: clear the queue of `extract` or `verify` in a browser, on this machine."""

import argparse
from contextlib import suppress
from pathlib import Path

from ..extraction.results import VERIFIED
from ..extraction.review.routes import routes
from ..extraction.review.session import ReviewSession
from ..extraction.review.spot_check import DEFAULT_SAMPLE
from ..plumbing.console import note, say
from ..plumbing.errors import InputError, WorkError
from ..plumbing.paths import PROGRAM
from ..records import EXTRACTED
from ..web import PageServer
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
    session = ReviewSession(_results(args.out, args.of), args.sample, task)
    locale = session.queue.task.locale or "none"
    if args.locale and args.locale.lower() != locale.lower():
        raise InputError(f"{session.results} was made with another locale: {locale}")
    session.write_results()  # An earlier server may have been killed before it could.
    if session.alarm:
        say(session.alarm)
    say(f"{session.results}: {_standing(session)}")
    server = PageServer(routes(session), args.port)
    with server, suppress(KeyboardInterrupt):
        say(f"Open this address in a browser on this machine:\n\n    {server.address}\n")
        say("Keep it to yourself, since whoever has it can read and change your results.")
        say(f"Each decision is saved at once in {session.corrections.path}. Ctrl-C stops.")
        server.serve_forever()
    with session.current():
        summary = session.summary()
        said = [f"\n{_standing(session)}", summary["bound"], summary["lapsed"]]
        say("\n".join(filter(None, said)))
    if session.trouble:
        raise WorkError(session.trouble)
    if summary["teaches"]:
        command = next(name for name, file in _RESULTS.items() if file == session.results.name)
        say(f"Add new documents and run `{command}` again: it learns from what you finished.")
    return 0


def _standing(session: ReviewSession) -> str:
    progress = session.progress()
    cleared, total = progress["cleared"], progress["total"]
    return f"{cleared:,} of the {total:,} documents in the queue are finished."


def _results(folder: Path, command: str | None) -> Path:
    names = [_RESULTS[command]] if command else list(_RESULTS.values())
    present = [folder / name for name in names if (folder / name).is_file()]
    if not present:
        raise InputError(
            f"{folder} has no {' or '.join(names)}: run `{PROGRAM} {command or 'extract'}` "
            "first, or give its --out"
        )
    if len(present) > 1:
        note(f"{folder} has results of both extract and verify. This is the later; --of chooses.")
    return max(present, key=lambda path: path.stat().st_mtime_ns)
