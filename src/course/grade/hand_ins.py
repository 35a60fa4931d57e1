"""One file that was handed in: the work in it, or advice that fits what it is instead."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...plumbing.console import printable
from ...plumbing.errors import InputError
from ...plumbing.textfile import TextFile
from ..assignment import Assignment
from ..learn.worksheet import parse_sheet
from ..work import MAX_ANSWER, MAX_NAME, Work, checked_id, learner_id, parse_work
from .download import File, Sender, files_in, senders

_OWNER = re.compile(rb'"learner"\s*:\s*"([^"\\]{1,100})"|(?m:^learner: *([^\r\n]{1,100}))')
_WORKSHEET = re.compile(r"(?im)^[ \t]*learner[ \t]*[:=：]")
_ASK = "Ask for outputs/course/submission-ID.json"
_MISTAKEN = {
    ".pdf .doc .docx .odt .rtf .pages": "this is a document, and not the file that `learn` saves",
    ".png .jpg .jpeg .heic .gif": "this is a picture",
    ".py .ipynb": "this is code, which counts once `learn` has checked it",
    ".html .htm": "this is text or a link typed into the page, or a saved page",
    ".toml": "this is the assignment, and not the answers",
    ".jsonl": "this is a ticket of the experiment",
    ".rar .7z .tar .gz .tgz": "this archive is not a zip",
}
_WHAT_IT_IS = {suffix: what for some, what in _MISTAKEN.items() for suffix in some.split()}


@dataclass(frozen=True, eq=False)
class HandIn:
    file: str
    sender: Sender | None
    typed_id: str  # What the file itself says. Empty where a broken one does not.
    work: Work | None = None
    remark: str = ""  # With no work, why not.
    is_worksheet: bool = False

    @property
    def answers(self) -> dict[str, str]:
        return self.work.answers if self.work else {}

    @property
    def fault(self) -> str:
        """Its status if it is not the file that is graded."""
        return "duplicate" if self.work else "broken"


def read_hand_ins(
    path: Path, assignment: Assignment, passed_over: Collection[Path]
) -> list[HandIn]:
    files = files_in(path, passed_over)
    sent_by = senders([file.name for file in files])
    return [_hand_in(file, sent_by.get(file.name), assignment) for file in files]


def _hand_in(file: File, sender: Sender | None, assignment: Assignment) -> HandIn:
    problem = file.problem
    if not problem:
        try:
            text = TextFile("", io.BytesIO(file.data), None).text()
            if text.lstrip().startswith("{") or not _WORKSHEET.search(text):
                work = parse_work(text, "")
                return HandIn(file.name, sender, work.learner, work)
            work, remark = _from_worksheet(text, assignment)
            return HandIn(file.name, sender, work.learner, work, remark, is_worksheet=True)
        except InputError as error:
            problem = str(error).lstrip(":, ") if file.data.strip() else "the file is empty"
    problem = _WHAT_IT_IS.get(PurePosixPath(file.name).suffix.lower(), problem)
    # The id in what is left of a file keeps its learner from being reported as missing.
    found = _OWNER.search(file.data)
    typed_id = learner_id((found[1] or found[2]).decode(errors="replace")) if found else ""
    return HandIn(file.name, sender, typed_id, remark=f"{problem}. {_ASK}")


def _from_worksheet(text: str, assignment: Assignment) -> tuple[Work, str]:
    """What `learn --answers` would have stored, but one unreadable answer costs only itself."""
    sheet = parse_sheet(text, "", assignment)
    name, title = (printable(sheet.texts.get(key, ""))[:MAX_NAME] for key in ("name", "assignment"))
    work = Work(checked_id(sheet.texts.get("learner", "")), name, assignment=title)
    work.format = sheet.format or work.format
    unread = []
    for exercise, typed in sheet.answers(assignment.set_for(work.format)).items():
        try:
            work.answers[exercise.name] = exercise.stored(work, typed[:MAX_ANSWER])
        except InputError:
            unread.append(exercise.name)
    if not work.answers:
        raise InputError("this worksheet has no answer that can be read")
    remark = "graded from a worksheet, which holds no code and no rows of the experiment"
    return work, remark + f"; these answers could not be read: {', '.join(unread)}" * bool(unread)
