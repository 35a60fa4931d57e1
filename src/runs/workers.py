"""Working through several documents at once, with no row lost when one of them stops the run."""

import threading
from collections.abc import Iterable, Iterator
from contextvars import copy_context
from queue import SimpleQueue

from ..records import Row


def in_parallel(jobs: Iterator[Iterable[Row]], workers: int) -> Iterator[Row]:
    """Every job's rows as they come. A failure is raised once the calls in flight have ended."""
    if workers == 1:
        for rows in jobs:
            yield from rows
        return
    arrived: SimpleQueue[Row | None] = SimpleQueue()  # None: one worker has ended.
    taking, stopping = threading.Lock(), threading.Event()
    failures: list[Exception] = []

    def work() -> None:
        try:
            while not stopping.is_set():
                with taking:
                    rows = next(jobs, None)
                if rows is None:
                    return
                for row in rows:
                    arrived.put(row)
        except Exception as failure:
            failures.append(failure)
            stopping.set()
        finally:
            arrived.put(None)

    try:
        for _ in range(workers):
            # Daemons, so that Ctrl-C does not wait. The context says whether notes are wanted.
            threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
        for _ in range(workers):
            yield from iter(arrived.get, None)
    finally:
        stopping.set()
    if failures:
        raise failures[0]
