"""A program of its own: call a learner's function on each argument from standard input.

It prints a JSON pair: the results, or a string that says why the file did not load, and then
what the learner's code printed.
"""

import io
import json
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

_LONGEST_RESULT = 300
_MOST_PRINTED = 2000


class _Printed(io.StringIO):
    """Keeps only the start, since a loop can print without end."""

    def write(self, text: str) -> int:
        super().write(text[: _MOST_PRINTED - self.tell()])
        return len(text)


def _results(path: Path, arguments: list[Any]) -> list[str] | str:
    try:
        function = runpy.run_path(str(path)).get(path.stem)
    except Exception as error:
        return _described(error, path)
    if not callable(function):
        return f"it must define a function named {path.stem}"
    return [_call(function, argument, path)[:_LONGEST_RESULT] for argument in arguments]


def _call(function: Callable[[Any], object], argument: object, path: Path) -> str:
    try:
        return repr(function(argument))
    except Exception as error:
        return _described(error, path)


def _described(error: Exception, path: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    name = "ValueError" if isinstance(error, ValueError) else type(error).__name__
    return f"{name}: {error}" + (f" (line {lines[-1]})" if lines else "")


if __name__ == "__main__":
    printed = _Printed()
    with redirect_stdout(printed), redirect_stderr(printed):
        answer = _results(Path(sys.argv[1]), json.load(sys.stdin))
    print(json.dumps([answer, printed.getvalue()]))
