"""The files in a folder or a zip of hand-ins, read where they are and within limits."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...plumbing.errors import InputError
from ...plumbing.parsing import read_bytes
from ...plumbing.textfile import opened
from ..work import MAX_BYTES
from .senders import named_sender

MAX_FILES = 200_000
MAX_ZIP_BYTES = 2 << 30
# For each learner, so that nobody can use up what the others need.
MAX_LEARNERS_FILES = 1000
MAX_LEARNERS_BYTES = 64 << 20

_PROJECT = re.compile(r"(.*/|)src/structure\.py")  # It shows a copy of the whole project.
_SAMPLE = re.compile(r"(?:.*/)?(?:lesson/sample-class|tests/fixtures)/")
_SAVED_WORK = re.compile(r"(?:.*/)?(?:submission-[^/]*\.json|course/progress\.json|worksheet\.txt)")
_LOOSE_FILE = re.compile(r"(?:[^/]*/)?[^/]*\.(?:json|txt)", re.IGNORECASE)
# What zipfile raises for a damaged or encrypted file, or one packed by a method that it lacks.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class DownloadedFile(NamedTuple):
    name: str  # Its path in the download. It is only ever shown, and never opened or written.
    data: bytes = b""
    problem: str = ""


class _Listed(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


def files_in(path: Path, passed_over: Collection[Path] = ()) -> Iterator[DownloadedFile]:
    """Everything in a folder or a zip. A learner's zip gives the files that could be work."""
    with ExitStack() as stack:
        if path.is_dir():
            found = _in_folder(path, "", {each.resolve() for each in passed_over}, stack)
            listed = list(islice(found, MAX_FILES + 1))
        elif _is_zip(path.name):
            file = stack.enter_context(opened(path, MAX_ZIP_BYTES))
            try:
                listed = _in_zip(zipfile.ZipFile(file), "")
            except _DAMAGE as error:
                raise InputError(f"{path} is no whole zip ({error}): download it again") from None
        else:
            data = read_bytes(path, MAX_BYTES)
            listed = [_Listed(path.name, len(data), lambda: data)]
        if len(listed) > MAX_FILES:
            raise InputError(f"{path} has over {MAX_FILES:,} files: is it the right one?")
        reader = _LimitedReader()
        # The small ones first, since a submission is small and the limits may run out.
        for each in sorted(_without_projects(listed), key=lambda each: each.size):
            sender = named_sender(each.name)
            yield from reader.read(each, sender.who if sender else each.name)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_hidden(part: str) -> bool:
    return part.startswith((".", "__MACOSX", "__pycache__")) and part != ".."


def _in_folder(
    folder: Path, prefix: str, passed_over: Collection[Path], stack: ExitStack
) -> Iterator[_Listed]:
    for entry in sorted(folder.iterdir()):
        name = prefix + entry.name
        if _is_hidden(entry.name) or entry.resolve() in passed_over:
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _in_folder(entry, f"{name}/", passed_over, stack)
        elif entry.is_file():
            whole = _Listed(name, entry.stat().st_size, partial(read_bytes, entry, MAX_ZIP_BYTES))
            yield from _in_download(entry, name, stack) or [whole]


def _in_download(path: Path, name: str, stack: ExitStack) -> list[_Listed]:
    """The files of a school's zip that was saved in the folder. For any other file, none."""
    if not _is_zip(name) or named_sender(name):
        return []
    with ExitStack() as opening:
        try:
            listed = _in_zip(opening.enter_context(zipfile.ZipFile(path)), f"{name}/")
        except _DAMAGE:
            return []
        if not any(named_sender(each.name) for each in _without_projects(listed)):
            return []
        stack.enter_context(opening.pop_all())
        return listed


def _in_zip(archive: zipfile.ZipFile, prefix: str) -> list[_Listed]:
    listed = []
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")  # As some Windows tools part folders.
        if not name.endswith("/") and not any(map(_is_hidden, name.removeprefix("./").split("/"))):
            read = partial(_unpacked, archive, member)
            listed.append(_Listed(prefix + name.removeprefix("./"), member.file_size, read))
    return listed


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # For the other methods, zipfile unpacks with no regard to the size that was asked for.
        raise InputError("it is packed by an unusual method")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE as error:
        why = "it has a password" if member.flag_bits & 1 else f"it cannot be unpacked ({error})"
        raise InputError(why) from None


def _without_projects(listed: Sequence[_Listed]) -> list[_Listed]:
    """Of a copy of the whole project, only the work that the learner saved in it is left."""
    roots = tuple(found[1] for found in (_PROJECT.fullmatch(e.name) for e in listed) if found)
    own = [each for each in listed if not _SAMPLE.match(each.name)]
    return [e for e in own if not e.name.startswith(roots) or _SAVED_WORK.fullmatch(e.name)]


class _LimitedReader:
    """Counts what has been read of each learner's, and stops at their limits."""

    def __init__(self) -> None:
        self._files: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()

    def read(self, file: _Listed, owner: str) -> Iterator[DownloadedFile]:
        limit = MAX_LEARNERS_BYTES if _is_zip(file.name) else MAX_BYTES
        try:
            if file.size > limit:
                raise InputError(f"it is over the limit of {limit >> 20} MiB")
            self._spend([file], owner)
            data = file.read()
            if _is_zip(file.name):
                for each in self._work_in(file.name, data, owner):
                    yield from _LimitedReader().read(each, owner)
            else:
                yield DownloadedFile(file.name, data)
        except InputError as error:
            yield DownloadedFile(file.name, problem=str(error))

    def _work_in(self, name: str, data: bytes, owner: str) -> list[_Listed]:
        try:
            listed = _without_projects(_in_zip(zipfile.ZipFile(io.BytesIO(data)), ""))
        except _DAMAGE as error:
            raise InputError(f"it is no whole zip ({error})") from None
        found = [each for each in listed if _SAVED_WORK.fullmatch(each.name)]
        found = found or [each for each in listed if _LOOSE_FILE.fullmatch(each.name)]
        if not found:
            raise InputError("this zip has no submission in it")
        self._spend(found, owner)
        return [each._replace(name=f"{name}/{each.name}") for each in found]

    def _spend(self, files: Sequence[_Listed], owner: str) -> None:
        self._files[owner] += len(files)
        self._bytes[owner] += sum(each.size for each in files)
        if self._files[owner] > MAX_LEARNERS_FILES or self._bytes[owner] > MAX_LEARNERS_BYTES:
            raise InputError(
                f"one learner's files are over the limit of {MAX_LEARNERS_FILES:,}, "
                f"or of {MAX_LEARNERS_BYTES >> 20} MiB"
            )
