"""The files that were handed in, in this download and earlier ones, and the work in each."""

import io
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ...plumbing.console import printable
from ...plumbing.errors import InputError
from ...plumbing.files import updating
from ...plumbing.textfile import TextFile
from ..assignment import Assignment
from ..learn.worksheet import parse_sheet
from ..work import MAX_ANSWER, MAX_NAME, Work, checked_id, learner_id, parse_work
from .download import DownloadedFile, files_in
from .senders import Sender, senders

HAND_INS_FORMAT = 1

_OWNER = re.compile(rb'"learner"\s*:\s*"([^"\\]{1,100})"|(?m:^learner: *([^\r\n]{1,100}))')
_WORKSHEET = re.compile(r"(?im)^[ \t]*learner[ \t]*[:=：]")
_ASK = "Ask for outputs/course/submission-ID.json"
_MISTAKEN = {
    ".pdf .doc .docx .odt .rtf .pages": "this is a document, and not the file that `learn` saves",
    ".png .jpg .jpeg .heic .gif": "this is a picture",
    ".py .ipynb": "this is code, which counts once `learn` has checked it",
    ".html .htm": "this is text or a link typed into the page, or a saved page",
    ".toml": "this is an assignment or a task, and not the answers",
    ".jsonl": "these are documents, which count once `learn` has checked them",
    ".rar .7z .tar .gz .tgz": "this archive is not a zip",
}
_WHAT_IT_IS = {suffix: what for some, what in _MISTAKEN.items() for suffix in some.split()}


@dataclass(frozen=True, eq=False)
class HandIn:
    file: str
    typed_id: str  # What the file itself says. Empty where a broken one does not.
    work: Work | None = None
    text: str = ""  # Only of one that holds work.
    remark: str = ""  # With no work, why not.
    is_worksheet: bool = False
    unread: Sequence[str] = ()  # A worksheet's lines that could not be read, each with why.
    sender: Sender | None = None
    download: int = 1  # Of the downloads that were graded into one folder, the first that had it.

    @property
    def answers(self) -> dict[str, str]:
        return self.work.answers if self.work else {}

    @property
    def is_late(self) -> bool | None:
        return self.sender.late if self.sender else None

    @property
    def label(self) -> str:
        """It tells a file from the one of that name in another download."""
        return self.file if self.download == 1 else f"{self.file} (download {self.download})"

    @property
    def fault(self) -> str:
        """Its status if it is not the file that is graded."""
        return "duplicate" if self.work else "broken"


def read_hand_ins(
    path: Path, assignment: Assignment, passed_over: Collection[Path]
) -> list[HandIn]:
    hand_ins = [_hand_in(file, assignment) for file in files_in(path, passed_over)]
    hand_ins.sort(key=lambda each: each.file)
    sent_by = senders({each.file: each.typed_id for each in hand_ins})
    return [replace(each, sender=sent_by.get(each.file)) for each in hand_ins]


def _hand_in(file: DownloadedFile, assignment: Assignment) -> HandIn:
    name, problem = printable(file.name), file.problem
    if not problem:
        try:
            text = TextFile("", io.BytesIO(file.data), None).text()
            if not text.lstrip().startswith("{") and _WORKSHEET.search(text):
                return _from_worksheet(name, text, assignment)
            work = parse_work(text, "")
            return HandIn(name, work.learner, work, text)
        except InputError as error:
            problem = str(error).lstrip(":, ") if file.data.strip() else "the file is empty"
    problem = _WHAT_IT_IS.get(PurePosixPath(name).suffix.lower(), problem)
    # The id in what is left of a file keeps its learner from being reported as missing.
    found = _OWNER.search(file.data)
    typed_id = learner_id((found[1] or found[2]).decode(errors="replace")) if found else ""
    return HandIn(name, printable(typed_id), remark=f"{problem}. {_ASK}")


def _from_worksheet(file: str, text: str, assignment: Assignment) -> HandIn:
    """What `learn --answers` would have stored. An answer that it would refuse stays as typed."""
    sheet = parse_sheet(text, "", assignment)
    name, title = (printable(sheet.texts.get(key, ""))[:MAX_NAME] for key in ("name", "assignment"))
    work = Work(checked_id(sheet.texts.get("learner", "")), name, assignment=title)
    work.format = sheet.format or work.format
    unread = [problem.lstrip(", ") for problem in sheet.problems[:20]]
    for exercise, typed in sheet.answers(assignment.set_for(work.format)).items():
        try:
            work.answers[exercise.name] = exercise.stored(work, typed[:MAX_ANSWER])
        except InputError:
            work.answers[exercise.name] = typed[:MAX_ANSWER]
    if not work.answers:
        raise InputError("; ".join(["this worksheet has no answer that can be read", *unread[:1]]))
    remark = "graded from a worksheet, which holds no files and no rows"
    return HandIn(file, work.learner, work, text, remark, is_worksheet=True, unread=unread)


class KeptHandIns:
    """hand-ins.json: the work from every download so far, so that the next one adds to it."""

    def __init__(self, path: Path, given: list[HandIn], assignment: Assignment, fresh: bool):
        self._path = path
        kept = [] if fresh or not path.exists() else self._read()
        first_in = {(each.file, each.text): each.download for each in kept}
        number = max(first_in.values(), default=0) + 1
        now = {(each.file, each.text) for each in given}
        self.earlier = [
            self._opened(each, assignment) for each in kept if (each.file, each.text) not in now
        ]
        self.all = self.earlier + [
            replace(each, download=first_in.get((each.file, each.text), number)) for each in given
        ]
        self._is_changed = fresh or not now <= first_in.keys()

    def save(self) -> None:
        """A broken file is kept only if it says whose it is, so that they are not missing."""
        rows = [
            [each.file, each.download, each.sender, each.text, each.remark]
            for each in self.all
            if each.work or each.sender
        ]
        if self._is_changed:
            with updating(self._path) as file:
                file.write(json.dumps({"format": HAND_INS_FORMAT, "hand_ins": rows}))

    def _read(self) -> list[HandIn]:
        try:
            saved = json.loads(self._path.read_bytes())
            if saved["format"] != HAND_INS_FORMAT:
                raise InputError(f"{self._path} has format {saved['format']}: upgrade extractlab")
            return [
                HandIn(file, "", None, text, why, sender=sent and Sender(*sent), download=number)
                for file, number, sent, text, why in saved["hand_ins"]
            ]
        except (ValueError, TypeError, KeyError):
            raise InputError(
                f"{self._path} is damaged: grade the first download with --fresh, then the others"
            ) from None

    @staticmethod
    def _opened(kept: HandIn, assignment: Assignment) -> HandIn:
        if not kept.text:
            return kept
        read = _hand_in(DownloadedFile(kept.file, kept.text.encode()), assignment)
        return replace(read, text=kept.text, sender=kept.sender, download=kept.download)
