"""What correcting part of the queue does for the next run, with labels in place of the person.

    python3 -m benchmarks.corrections video-games book-ratings --outside DIR --limit 30

DIR is as for benchmarks.accuracy. `extract` reads a set's odd rows with no examples. The first 5,
20 and 50 documents of its queue are corrected, and --limit of the even rows are scored with that
corrections.jsonl as examples. A queue that is shorter is corrected whole. Runs resume, and the one
with no examples is benchmarks.accuracy's own, if --out is the same.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Work, run_folder, tallied, works_named
from src.commands import options
from src.commands.generate import chosen_serving
from src.documents.sample import sample
from src.extraction.pipeline import extract, host_for
from src.extraction.review.corrections import CORRECTIONS, Corrections
from src.extraction.review.examples import taught_by
from src.extraction.review.outline import path_of, value_at
from src.extraction.review.queue import Queue
from src.extraction.review.spot_check import DEFAULT_SAMPLE
from src.plumbing.textfile import UTF8
from src.records import EXTRACTED, Document
from src.report.table import Table, counted
from src.runs.identity import Job
from src.runs.serving import Host
from src.schema.validator import identity

HEADER = ("work", "corrected", "exact", "accepted", "wrong of those", "wrong fields")
SHARES = (
    ("exact", "documents"),
    ("accepted", "documents"),
    ("wrong", "accepted"),
    ("wrong_fields", "fields"),
)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("works", nargs="+")
    parser.add_argument("--outside", type=Path, metavar="DIR", required=True)
    count = options.positive_integer
    parser.add_argument("--after", type=count, nargs="+", default=[5, 20, 50], metavar="N")
    parser.add_argument("--queued", type=count, metavar="N", help="read only N of the odd rows")
    parser.add_argument(
        "--doubts-only",
        action="store_true",
        help="the person leaves a field that passed as it is, even if it is wrong",
    )
    options.add(parser, "out", "limit", *options.SERVING)
    args = parser.parse_args()
    works = [work for name in args.works for work in works_named(name, args)]
    if without := [work.name for work in works if not work.examples]:
        raise SystemExit(f"{without[0]} has no rows to take examples from")
    rows = []
    with host_for(chosen_serving(args)) as host:
        for work in works:
            for corrected, tally in _measured(host, work, args):
                shares = (counted({"hits": tally[a], "of": tally[b]}) for a, b in SHARES)
                rows.append([work.name, str(corrected), *shares])
                print(*rows[-1], sep="  ", flush=True)
    print(Table(HEADER, rows).markdown())


def _measured(
    host: Host, work: Work, args: argparse.Namespace
) -> Iterator[tuple[int, Counter[str]]]:
    yield 0, _scored(host, work, [], run_folder(args, work, "extract", 0), args)
    queued = run_folder(args, work, "queue", 0)
    unlabelled = [Document(each.id, each.text) for each in sample(work.examples, args.queued)]
    settings = (None, args.fresh, args.retry_errors)
    extract(
        host, Job(work.task, work.name, unlabelled, ["grounded"], *settings), queued, rejudge=True
    )
    method = "doubts-corrected" if args.doubts_only else "corrected"
    with tempfile.TemporaryDirectory() as scratch:
        corrections = Corrections(Path(scratch, CORRECTIONS))
        queue = Queue(queued / EXTRACTED, corrections, DEFAULT_SAMPLE, None)
        labels, done = {each.id: each.expected for each in work.examples}, 0
        for count in sorted({min(wanted, len(queue.order)) for wanted in args.after}):
            for id in queue.order[done:count]:
                _correct(queue, corrections, id, labels[id], args.doubts_only)
            done, folder = count, run_folder(args, work, method, count)
            folder.mkdir(parents=True, exist_ok=True)
            examples = Path(shutil.copy(corrections.path, folder / f"queue-{CORRECTIONS}"))
            yield count, _scored(host, work, [examples], folder, args)


def _correct(
    queue: Queue, corrections: Corrections, id: str, label: object, doubts_only: bool
) -> None:
    """A field at a time, and a list as a whole."""
    text, draft = queue.document(id)
    parts = (part for part in draft.parts.values() if part.keys or part.kind == "list")
    slots = (part.slot[:1] for part in parts if not doubts_only or part.path in draft.open)
    with corrections.held():
        for slot in dict.fromkeys(slots):
            draft, right = queue.document(id)[1], value_at(label, slot)
            if identity(value_at(draft.values, slot)) != identity(right):
                corrections.add(id, text, draft.set(path_of(slot), right))
        corrections.add(id, text, queue.document(id)[1].finish())


def _scored(
    host: Host, work: Work, examples: list[Path], folder: Path, args: argparse.Namespace
) -> Counter[str]:
    task = taught_by(work.task, examples, UTF8).task
    job = Job(
        task, work.name, work.documents, ["grounded"], args.limit, args.fresh, args.retry_errors
    )
    labels = {document.id: document.expected for document in work.documents}
    results = extract(host, job, folder, rejudge=True)
    return sum((tallied(work, labels[result["id"]], result) for result in results), Counter())


if __name__ == "__main__":
    main()
