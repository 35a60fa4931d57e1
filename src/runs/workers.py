"""Working through several documents at once, with no row lost when one of them stops the run."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context

from ..records import Row


def side_by_side(jobs: Iterator[Iterable[Row]], keep: Callable[[Row], None], workers: int) -> None:
    """Give every job's rows to `keep`, which is never called twice at once or after this ends."""
    lock, failures = threading.Lock(), list[BaseException]()
    stopping = left = False

    def work() -> None:
        while not stopping:
            with lock:
                rows = next(jobs, None)
            if rows is None:
                return
            for row in rows:
                with lock:
                    if left:
                        return
                    keep(row)

    def work_in_thread() -> None:
        nonlocal stopping
        try:
            work()
        except Exception as failure:
            failures.append(failure)
            stopping = True

    if workers == 1:
        work()
        return
    # Daemons, so that Ctrl-C does not wait for the calls in flight.
    threads = [
        # With the caller's context, which says whether notes are wanted.
        threading.Thread(target=copy_context().run, args=(work_in_thread,), daemon=True)
        for _ in range(workers)
    ]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        with lock:
            stopping = left = True
    if failures:
        raise failures[0]
