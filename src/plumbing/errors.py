"""The two ways a command fails. Each becomes one message and an exit status, not a traceback."""


class InputError(Exception):
    """A wrong call or unusable input: exit status 2."""


class WorkError(Exception):
    """A check failed or the work could not be done: exit status 1."""
