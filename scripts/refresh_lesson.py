"""Run the lesson's commands and rewrite the output that it shows.

    python3 -m scripts.refresh_lesson

A `console` block holds commands after `$ `; a `pycon` block holds Python after `>>> `. In their
output, a line `...` stands for lines left out. Other blocks are not run. Read the diff afterwards:
the prose may quote a figure that has moved.
"""

import code
import io
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from difflib import SequenceMatcher
from pathlib import Path

from src import cli
from src.plumbing.paths import LESSON, PROGRAM, ROOT

GAP = "..."
_BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_PROMPTS = {"console": "$ ", "pycon": ">>> "}


def refreshed_pages() -> dict[Path, str]:
    """Each page with its real output. They run in order in one scratch folder, as for a learner."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in ("compose.yaml", "configs", "data", "lesson"):
            Path(name).symlink_to(ROOT / name)
        pages = sorted(LESSON.glob("*.md"))
        return {page: _refreshed(page.read_text(encoding="utf-8")) for page in pages}


def _refreshed(text: str) -> str:
    python = code.InteractiveInterpreter()
    runners: dict[str, Callable[[str], object]] = {"console": _shell, "pycon": python.runsource}

    def block(found: re.Match[str]) -> str:
        prompt, lines = _PROMPTS[found[1]], []
        for step in re.split(f"^{re.escape(prompt)}", found[2], flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            lines += [prompt + command, *excerpt(shown, _printed(runners[found[1]], command))]
        return "\n".join([f"```{found[1]}", *lines, "```"])

    return _BLOCK.sub(block, text)


def _printed(run: Callable[[str], object], command: str) -> list[str]:
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        run(command)
    if "Traceback (most recent call last)" in output.getvalue():
        raise RuntimeError(f"`{command}` failed:\n{output.getvalue()}")
    return [line.rstrip() for line in output.getvalue().splitlines()]


def _shell(command: str) -> None:
    if not command.startswith(PROGRAM):
        print(subprocess.check_output(shlex.split(command), encoding="utf-8"), end="")
        return
    status = 2
    with suppress(SystemExit):
        status = cli.main(shlex.split(command.removeprefix(PROGRAM)))
    if status:
        raise RuntimeError(f"`{command}` ended with status {status}")


def excerpt(shown: list[str], actual: list[str]) -> list[str]:
    """The parts of `actual` that `shown` shows. What is still true comes back as it is."""
    parts: list[list[str]] = [[]]
    for line in shown:
        if line == GAP:
            parts.append([])
        else:
            parts[-1].append(line)
    lines, at = [], 0
    for number, part in enumerate(parts):
        first, last = number == 0, number == len(parts) - 1
        if part or (first and last):
            start, end = _place(part, actual, at)
            at = len(actual) if last else end
            lines += actual[0 if first else start : at]
        lines += [] if last else [GAP]
    return lines


def _place(part: list[str], actual: list[str], at: int) -> tuple[int, int]:
    """Where `part` stands, or else the stretch between the lines most like its first and last."""
    for start in range(at, len(actual) + 1):
        if actual[start : start + len(part)] == part:
            return start, start + len(part)

    def nearest(line: str, since: int) -> int:
        def likeness(index: int) -> float:
            return SequenceMatcher(None, line.split(), actual[index].split()).ratio()

        return max(range(since, len(actual)), key=likeness, default=since)

    start = nearest(part[0], at)
    return start, nearest(part[-1], start) + 1


if __name__ == "__main__":
    for path, fresh in refreshed_pages().items():
        if fresh != path.read_text(encoding="utf-8"):
            path.write_text(fresh, encoding="utf-8")
            print(f"Rewrote {path.relative_to(ROOT)}", file=sys.stderr)
