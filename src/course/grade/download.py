"""The files in a school's download, read where they are, and who each one's name says sent it."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ...plumbing.errors import InputError
from ...plumbing.parsing import read_bytes
from ...plumbing.textfile import opened
from ..work import MAX_BYTES

MAX_FILES = 20_000
MAX_ZIP_BYTES = 2 << 30
MAX_INNER_ZIP_BYTES = 64 << 20  # A learner's zip is held in memory.
MAX_UNPACKED_BYTES = 2 << 30  # In all. A file that is over its own limit is never unpacked.

# `\w` alone would miss the vowel signs of Hindi or Thai, and an accent that macOS has set apart.
_CANVAS = re.compile(
    r"(?:(?P<name>[0-9A-Za-z_\x80-\U0010ffff]*?)_)??(?P<late>LATE_)?"
    r"(?P<number>[0-9]{1,20}|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>[0-9]{1,20})_.+|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>[0-9]{1,20})_assignsubmission_")
_COURSE_FILE = re.compile(
    r"(?:.*/)?course/(?:submission-[^/]*\.json|progress\.json|worksheet\.txt)"
)
_LOOSE_FILE = re.compile(r"(?:[^/]*/)?[^/]*\.(?:json|txt)", re.IGNORECASE)
# What zipfile raises for a damaged or encrypted file, or one packed by a method that it lacks.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Sender(NamedTuple):
    name: str
    number: str  # Canvas's id, or Moodle's participant number. Empty if Canvas hides it.
    late: bool | None = None  # Only Canvas puts this in a name.
    upload: int = 0  # Canvas numbers the uploads in order.


class File(NamedTuple):
    name: str  # Its path in the download. It is only ever shown, and never opened or written.
    data: bytes = b""
    problem: str = ""


def files_in(path: Path, passed_over: Collection[Path] = ()) -> list[File]:
    """Everything in a folder or a zip. A zip in there gives the files that could be work."""
    reader = _Reader(path)
    if path.is_dir():
        return list(reader.folder(path, {each.resolve() for each in passed_over}))
    if not _is_zip(path.name):
        return [File(path.name, read_bytes(path, MAX_BYTES))]
    with opened(path, MAX_ZIP_BYTES) as file:
        return list(reader.download(file, ""))


def senders(names: Sequence[str]) -> dict[str, Sender]:
    """By file name. `ada_2027_03_work.json` looks like Canvas's, so they are judged as a whole."""
    moodle, canvas = {}, {}
    for name in names:
        parts = name.split("/")
        if found := _first(_MOODLE.match(part) for part in parts):
            moodle[name] = Sender(found["name"], found["number"])
        elif found := _first(_CANVAS.fullmatch(part[:300]) for part in parts):
            late, upload = bool(found["late"]), int(found["upload"] or 0)
            if found["number"].isdecimal():
                canvas[name] = Sender(found["name"] or "", found["number"], late, upload)
            else:
                canvas[name] = Sender(found["number"], "", late, upload)
    called = defaultdict(set)
    for sender in canvas.values():
        called[sender.number or sender.name].add(sender.name)
    return moodle | (canvas if 2 * len(called) > sum(map(len, called.values())) else {})


def _first(matches: Iterable[re.Match[str] | None]) -> re.Match[str] | None:
    return next(filter(None, matches), None)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _limit(name: str) -> int:
    return MAX_INNER_ZIP_BYTES if _is_zip(name) else MAX_BYTES


def _too_big(name: str) -> File:
    return File(name, problem=f"it is over the limit of {_limit(name) >> 20} MiB")


def _is_hidden(part: str) -> bool:
    return part.startswith((".", "__MACOSX", "__pycache__")) and part != ".."


def _members(archive: zipfile.ZipFile) -> dict[zipfile.ZipInfo, str]:
    """Each file with its name. Some Windows tools part folders with a backslash."""
    names = {each: each.filename.replace("\\", "/") for each in archive.infolist()}
    return {
        each: name
        for each, name in sorted(names.items(), key=lambda pair: pair[1])
        if not name.endswith("/") and not any(map(_is_hidden, PurePosixPath(name).parts))
    }


class _Reader:
    """Keeps the count of files and bytes, which the limits hold for the whole download."""

    def __init__(self, path: Path):
        self._path, self._files, self._bytes = path, 0, 0

    def _spend(self, sizes: Iterable[tuple[str, int]]) -> None:
        for name, size in sizes:
            self._files += 1
            self._bytes += size if size <= _limit(name) else 0
        if self._files > MAX_FILES:
            raise InputError(f"{self._path} has over {MAX_FILES:,} files: is it the right one?")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self._path} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB"
            )

    def folder(self, folder: Path, passed_over: Collection[Path]) -> Iterator[File]:
        for entry in sorted(folder.iterdir()):
            if _is_hidden(entry.name) or entry.resolve() in passed_over:
                continue
            if entry.is_dir() and not entry.is_symlink():
                yield from self.folder(entry, passed_over)
            elif entry.is_file():
                name, size = entry.relative_to(self._path).as_posix(), entry.stat().st_size
                self._spend([(name, size)])
                if _is_zip(name) and not senders([name]) and _is_download(entry):
                    with opened(entry, MAX_ZIP_BYTES) as file:
                        yield from self.download(file, f"{name}/")
                    continue
                try:
                    data = read_bytes(entry, _limit(name))
                except InputError as error:
                    yield File(name, problem=str(error).replace(str(entry), "it"))
                else:
                    yield from self._opened(File(name, data))

    def download(self, file: IO[bytes], prefix: str) -> Iterator[File]:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE as error:
            where = self._path / prefix
            raise InputError(f"{where} is no whole zip ({error}): download it again") from None
        members = _members(archive)
        self._spend((name, member.file_size) for member, name in members.items())
        for member, name in members.items():
            yield from self._opened(_unpacked(archive, member, prefix + name))

    def _opened(self, file: File) -> list[File]:
        """A learner's zip may hold the whole project, whose tests have submissions of their own."""
        if file.problem or not _is_zip(file.name):
            return [file]
        try:
            archive = zipfile.ZipFile(io.BytesIO(file.data))
        except _DAMAGE as error:
            return [File(file.name, problem=f"it is no whole zip ({error})")]
        members = _members(archive)
        for pattern in (_COURSE_FILE, _LOOSE_FILE):
            if found := {each: name for each, name in members.items() if pattern.fullmatch(name)}:
                # One learner's zip must not use up the limits of the whole class.
                if sum(min(each.file_size, MAX_BYTES) for each in found) > MAX_INNER_ZIP_BYTES:
                    return [_too_big(file.name)]
                if len(found) > MAX_FILES // 20:
                    return [File(file.name, problem=f"it holds over {MAX_FILES // 20:,} files")]
                self._spend((name, each.file_size) for each, name in found.items())
                return [_unpacked(archive, e, f"{file.name}/{name}") for e, name in found.items()]
        return [File(file.name, problem="this zip has no submission in it")]


def _is_download(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(senders(list(_members(archive).values())))
    except _DAMAGE:
        return False


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> File:
    if member.file_size > _limit(name):
        return _too_big(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # For the other methods, zipfile unpacks with no regard to the size that was asked for.
        return File(name, problem="it is packed by an unusual method")
    try:
        with archive.open(member) as file:
            return File(name, file.read(member.file_size + 1))
    except _DAMAGE as error:
        why = "it has a password" if member.flag_bits & 1 else f"it cannot be unpacked ({error})"
        return File(name, problem=why)
