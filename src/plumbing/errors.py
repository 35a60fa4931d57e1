"""The two ways a command fails. Each becomes one message and an exit status, not a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """A wrong call or unusable input: exit status 2."""


class WorkError(Exception):
    """A check failed or the work could not be done: exit status 1."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put `where`, such as a file and a line, before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
