"""A limit on the work that trying a learner's schema may take, so that one cannot stall a class."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from ..plumbing.errors import InputError

MAX_CALLS = 200_000  # A schema that passes its exercise takes a few thousand.
TOO_SLOW = "it takes too long to try"


class TooMuchWork(InputError):
    pass


@contextmanager
def limited_work(what: str, max_calls: int = MAX_CALLS) -> Iterator[None]:
    """Counts function calls and not seconds, so that a mark never depends on the machine."""
    calls = count()

    def on_call(*_: object) -> None:
        if next(calls) > max_calls:
            raise TooMuchWork(f"{what} takes too long to try: make it simpler")

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
