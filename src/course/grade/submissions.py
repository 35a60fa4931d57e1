"""A folder of handed-in files, sorted into those to grade and those with a reason why not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ...errors import InputError
from ..work import MAX_BYTES, Work, learner_id, read_work

MAX_FILES = 20_000
_OWNER = re.compile(rb'"learner"\s*:\s*"([^"\\]{1,100})"')


@dataclass(frozen=True)
class Submission:
    status: Literal["graded", "broken", "duplicate", "missing"]
    learner: str  # Empty where a broken file does not say.
    name: str = ""
    file: str = ""
    reason: str = ""
    work: Work | None = None  # Only if it is graded.


def read_folder(folder: Path, passed_over: Collection[Path]) -> list[Submission]:
    """One entry a file. Subfolders are read too: school systems make one for each learner."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: put the submissions in one, unzipped")
    by_learner: defaultdict[str, list[Submission]] = defaultdict(list)
    broken = []
    for count, path in enumerate(_files(folder, {p.resolve() for p in passed_over}), start=1):
        if count > MAX_FILES:
            raise InputError(f"{folder} has over {MAX_FILES:,} files: is it the right folder?")
        file = path.relative_to(folder).as_posix()
        try:
            work = read_work(path)
        except InputError as error:
            reason = str(error).removeprefix(str(path)).lstrip(":, ")
            broken.append(Submission("broken", _owner(path), file=file, reason=reason))
        else:
            graded = Submission("graded", work.learner, work.name, file, work=work)
            by_learner[work.learner].append(graded)
    return [*(each for same in by_learner.values() for each in _settled(same)), *broken]


def _files(folder: Path, passed_over: Collection[Path]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "__MACOSX")) or entry.resolve() in passed_over:
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files(entry, passed_over)


def _owner(path: Path) -> str:
    """The id in what is left of a file, so that its learner is not reported as missing."""
    try:
        with path.open("rb") as file:
            found = _OWNER.search(file.read(MAX_BYTES))
    except OSError:
        return ""
    return learner_id(found[1].decode(errors="replace")) if found else ""


def _settled(same: list[Submission]) -> list[Submission]:
    """A file that holds all of the others' answers is graded. Otherwise the instructor chooses."""
    fullest = max(same, key=lambda each: len(_answers(each)))
    if all(_answers(each).items() <= _answers(fullest).items() for each in same):
        reason = f"its answers are all in {fullest.file}, which was graded"
        return [each if each is fullest else _set_aside(each, reason) for each in same]
    reason = f"{len(same)} files with this id give different answers: keep one and grade again"
    return [_set_aside(each, reason) for each in same]


def _answers(submission: Submission) -> dict[str, str]:
    return submission.work.answers if submission.work else {}


def _set_aside(submission: Submission, reason: str) -> Submission:
    return replace(submission, status="duplicate", reason=reason, work=None)
