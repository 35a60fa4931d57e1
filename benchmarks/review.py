"""How `review` keeps up with a long queue, in CPU time and without a browser or a model.

    python3 -m benchmarks.review 100 10000

The answers and verdicts are those of a recording, repeated under texts that differ by a number.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from src.extraction.acceptance import Judge
from src.extraction.review.corrected import publish
from src.extraction.review.routes import routes
from src.extraction.review.session import ReviewSession
from src.extraction.review.spot_check import DEFAULT_SAMPLE
from src.plumbing.files import json_line, write_json
from src.plumbing.paths import RECORDED
from src.records import DOCUMENTS, EXTRACTED, TASK, read_run
from src.report.table import Table, number
from src.runs.journal import write_rows
from src.tasks.task import Task
from src.web import PageRequest

TRIED = 50


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sizes", nargs="+", type=int)
    rows = [[f"{size:,}", *_measured(size)] for size in parser.parse_args().sizes]
    print(
        Table(
            ("documents", "start-up, s", "a document, ms", "a decision, ms", "results, s"), rows
        ).markdown()
    )


def _measured(size: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        _write_run(folder := Path(scratch), size)
        started = time.process_time()
        session = ReviewSession(folder / EXTRACTED, DEFAULT_SAMPLE)
        yield number(time.process_time() - started, 2)
        for work in (_open_some, _finish_some):
            yield number(_seconds(partial(work, session)) / TRIED * 1000, 1)
        yield number(_seconds(session.write_results), 2)


def _seconds(work: Callable[[], None]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _open_some(session: ReviewSession) -> None:
    show = routes(session)["POST /show"]
    for id in islice(cycle(reversed(session.queue.order)), TRIED):
        show(PageRequest({"id": id}))


def _finish_some(session: ReviewSession) -> None:
    answers = routes(session)
    reply = answers["POST /show"](PageRequest({}))
    for _ in range(TRIED):
        assert isinstance(reply, dict)
        reply = answers["POST /decide"](PageRequest(reply["document"] | {"action": "finish"}))


def _write_run(folder: Path, size: int) -> None:
    run = read_run(RECORDED / "grounded-payslip")
    task = Task.from_json(run.task or {})
    judge = Judge(task)
    judged = {row.id: judge.verdict(run.documents[row.id].text, row) for row in run.rows}
    copies = dict(zip(map(str, range(size)), cycle(run.rows)))
    documents = [
        replace(original := run.documents[row.id], id=id, text=f"{original.text}\n{id}")
        for id, row in copies.items()
    ]
    write_json(folder / TASK, task.to_json())
    lines = (json_line(document.to_json()) + "\n" for document in documents)
    (folder / DOCUMENTS).write_text("".join(lines), encoding="utf-8")
    write_rows(folder, (replace(row, id=id) for id, row in copies.items()), documents)
    results = ((each.text, judged[copies[each.id].id] | {"id": each.id}) for each in documents)
    publish(folder / EXTRACTED, task, results)


if __name__ == "__main__":
    main()
