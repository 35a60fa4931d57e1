"""`resend`: send a sample of a run's requests again, to see whether a model writes its answers."""

import argparse
import os
import random
from collections.abc import Iterator

from ..analysis.comparison import manifest_differences
from ..analysis.repeats import parting
from ..analysis.selection import ScoredRun
from ..plumbing.console import say
from ..plumbing.errors import InputError, WorkError
from ..records import Manifest, Row
from ..report.repeats import repeats_text
from ..report.table import Table, paragraph
from ..report.terminal import blocks, origin
from ..runs.modes import AnyMode, calls_model
from ..runs.resend import ask_again, own_model
from ..runs.seal import recording
from ..runs.serving import Serving
from ..tasks.modes import Mode, bundled_modes
from . import options
from .saved import chosen_run

_SAMPLE = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_saved_run(parser)
    parser.add_argument("--recorded", metavar="NAME", help="a bundled recording, in place of --out")
    parser.add_argument(
        "--sample",
        type=options.positive_integer,
        default=_SAMPLE,
        metavar="N",
        help=f"how many documents to draw at random (default: {_SAMPLE})",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="draw an earlier sample again")
    options.add(parser, "modes", *options.TASK, "model", "endpoint", "timeout", "threads")


def main(args: argparse.Namespace) -> int:
    if args.recorded:
        args.out = recording(args.recorded)
    scored = chosen_run(args, modes=args.modes)
    run, served = scored.run, args.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT")
    if not run.documents:
        raise InputError(f"{args.out} has no texts to send: give them with --data")
    model = args.model or (None if served else own_model(run.manifest))
    modes, left_out = _repeatable_modes(scored)
    saved = _answers(scored, modes, left_out)
    # Not --limit's fixed sample: whoever edits a run would know which rows to spare.
    seed = random.SystemRandom().randrange(10**6) if args.seed is None else args.seed
    ids = list(dict.fromkeys(id for id, _ in saved))
    drawn = set(random.Random(seed).sample(ids, min(args.sample, len(ids))))
    modes = [mode for mode in modes if any((id, mode.name) in saved for id in drawn)]
    chosen = [document for document in run.documents.values() if document.id in drawn]
    drew = f"Sending {len(drawn)} of {len(ids)} documents again, drawn with --seed {seed}."
    say(paragraph(" ".join([drew, *left_out, *origin(scored)])))
    choice = Serving(model, args.endpoint, args.timeout, args.threads)
    again = ask_again(scored.task, chosen, modes, run.documents.values(), choice)
    both = [(saved[row.id, row.mode], row) for row in again.rows if (row.id, row.mode) in saved]
    repeats = [(was, now, parting(was, now)) for was, now in both]
    say("\n" + blocks(*_set_up(run.manifest, again.manifest), repeats_text(repeats, len(ids))))
    differing = sum(at is not None for _, _, at in repeats)
    if differing:
        raise WorkError(f"{differing} of {len(repeats)} answers did not come back identical")
    return 0


def _repeatable_modes(scored: ScoredRun) -> tuple[list[AnyMode], list[str]]:
    """The run's modes whose requests can be made again, and a sentence on each of the others."""
    manifest, bundled = scored.run.manifest, bundled_modes()
    modes: list[AnyMode] = []
    left_out = []
    for name in scored.modes:
        settings = manifest.modes.get(name) if manifest else None
        mode: AnyMode | None = bundled.get(name)
        if settings is not None and not settings.get("by_code"):
            mode = Mode.from_settings(name, settings)
        elif mode:
            (mode,) = options.chosen_modes(scored.task, [name])
        if mode is None:
            left_out.append(f"Mode {name} is left out: extractlab cannot make its requests.")
        elif not calls_model(mode):
            left_out.append(f"Mode {name} is left out: it makes no call.")
        elif not isinstance(mode, Mode) and mode.settings != settings:
            left_out.append(f"Mode {name} is left out: another version made its requests.")
        else:
            modes.append(mode)
    return modes, left_out


def _answers(
    scored: ScoredRun, modes: list[AnyMode], left_out: list[str]
) -> dict[tuple[str, str], Row]:
    """The saved answers that should come back, by id and mode. It adds to `left_out`."""
    rows = [response.row for mode in modes for response in scored.modes[mode.name]]
    saved = {(row.id, row.mode): row for row in rows if row.error is None}
    failed = len(rows) - len(saved)
    if failed:
        left_out.append(f"Failed calls are left out, having no answer to compare: {failed}.")
    if not saved:
        raise InputError(" ".join(["this run has no answer to compare.", *left_out]))
    return saved


def _set_up(saved: Manifest | None, now: Manifest | None) -> Iterator[str]:
    if not (saved and now):
        return
    found = manifest_differences(saved, now)
    rows = [[d.part, d.first, d.second] for d in found if d.part not in ("corpus", "timeout_s")]
    if rows:
        yield Table(["set-up that differs", "saved", "now"], rows, 3).terminal()
    if not (saved.repeatable and now.repeatable):
        where = "in the saved run" if now.repeatable else "on this server"
        yield f"The prefix was not pinned {where}, so an answer may depend on earlier requests."
