"""Rewrite what the lesson shows: its commands' output, its files, and its figures.

    python3 -m scripts.refresh_lesson

A `console` block holds commands after `$ `; a `pycon` block holds Python after `>>> `. A block
after `<!-- file: PATH -->` shows that file. In all three, a line `...` stands for lines left out.
lesson_figures.py lists the figures in the prose. Read the diff afterwards: a sentence beside a
figure that has moved may no longer be true.
"""

import ast
import code
import io
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from difflib import SequenceMatcher
from pathlib import Path

from scripts.lesson_figures import with_figures
from src import cli
from src.plumbing.paths import LESSON, ROOT

GAP = "..."
PROGRAM = "python3 -m src.cli"
_BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"^(<!-- file: ([^\n]*) -->\n```\w+\n)(.*?)^```$", re.MULTILINE | re.DOTALL)
_PROMPTS = {"console": "$ ", "pycon": ">>> "}


def refreshed_pages() -> dict[Path, str]:
    """Each page with its real output. They run in order in one scratch folder, as for a learner."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in ("data", "lesson"):
            shutil.copytree(ROOT / name, name)
        pages = sorted(LESSON.glob("[0-9]*.md"))
        return {page: with_figures(page, _refreshed(page.read_text("utf-8"))) for page in pages}


def _refreshed(text: str) -> str:
    python = code.InteractiveInterpreter()
    runners: dict[str, Callable[[str], object]] = {"console": _shell, "pycon": python.runsource}

    def block(found: re.Match[str]) -> str:
        prompt, lines = _PROMPTS[found[1]], []
        for step in re.split(f"^{re.escape(prompt)}", found[2], flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            lines += [prompt + command, *excerpt(shown, _printed(runners[found[1]], command))]
        return "\n".join([f"```{found[1]}", *lines, "```"])

    def file(found: re.Match[str]) -> str:
        lines = excerpt(found[3].splitlines(), _file_part(*found[2].split()))
        return found[1] + "\n".join([*lines, "```"])

    return _FILE.sub(file, _BLOCK.sub(block, text))


def _file_part(path: str, *names: str) -> list[str]:
    """The whole file, or a number of its first lines, or the functions and classes named."""
    source = (ROOT / path).read_text(encoding="utf-8")
    if not names:
        return source.splitlines()
    if names[0].isdigit():
        return source.splitlines()[: int(names[0])]
    defined = {getattr(node, "name", None): node for node in ast.parse(source).body}
    return "\n\n".join(str(ast.get_source_segment(source, defined[n])) for n in names).splitlines()


def _printed(run: Callable[[str], object], command: str) -> list[str]:
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        run(command)
    if "Traceback (most recent call last)" in output.getvalue():
        raise RuntimeError(f"`{command}` failed:\n{output.getvalue()}")
    return [line.rstrip() for line in output.getvalue().splitlines()]


def _shell(command: str) -> None:
    status = 2
    with suppress(SystemExit):
        status = cli.main(shlex.split(command.removeprefix(PROGRAM)))
    expected = 1 if "--require" in command else 0  # The lesson shows a guard that fails.
    if status != expected:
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
            if any(line.startswith("--") for line in actual[start:end]):
                while end < len(actual) and actual[end]:  # A table is shown to its last row.
                    end += 1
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
            path.write_text(fresh, encoding="utf-8", newline="\n")
            print(f"Rewrote {path.relative_to(ROOT)}", file=sys.stderr)
