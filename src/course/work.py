"""A learner's work: the progress file, which is also what is handed in. It holds no score."""

import hashlib
import re
import unicodedata
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..plumbing.errors import InputError, located
from ..plumbing.files import write_json
from ..plumbing.parsing import parse_json, read_text, shown
from ..records import Row

# Grading rebuilds each question from the learner's id, so changing a question changes the format.
# Work keeps the format that it was begun in, and with it its questions.
WORK_FORMAT = 3
MAX_BYTES = 1 << 20
MAX_ANSWER = 10_000  # Characters, in an explanation or a coding task's file.
MAX_NAME = 100


@dataclass
class Work:
    learner: str
    name: str = ""
    # By exercise: a prediction's first answer, an explanation, or a coding task's source.
    answers: dict[str, str] = field(default_factory=dict)
    results: dict[str, list[str]] = field(default_factory=dict)  # What that source returned.
    hints: dict[str, int] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)  # The experiment: before, after.
    assignment: str = ""  # Its title, if the instructor set one.
    format: int = WORK_FORMAT
    # The capstone's run: `model`, whether it is `recorded`, its two `modes`, and their `rows`.
    capstone: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        saved = {"format": self.format} | asdict(self)
        if not self.capstone:
            del saved["capstone"]
        write_json(path, saved)


def learner_id(typed: str) -> str:
    """One spelling for an id, whatever its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", typed).casefold().split())


def checked_id(typed: str) -> str:
    learner = learner_id(typed)
    if not (0 < len(learner) <= MAX_NAME and learner.isprintable()):
        raise InputError(f"an id is 1 to {MAX_NAME} printable characters, not {shown(typed)}")
    return learner


def file_stem(learner: str) -> str:
    """A file name that is safe on any system, and differs where ids differ."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_.@-]*", learner):
        return learner
    plain = re.sub(r"[^a-z0-9]+", "-", learner).strip("-")
    return f"{plain}_{hashlib.sha256(learner.encode()).hexdigest()[:8]}"


def read_work(path: Path) -> Work:
    return parse_work(read_text(path, MAX_BYTES), str(path))


def parse_work(text: str, where: str) -> Work:
    data = parse_json(text, where)
    if not isinstance(data, dict) or type(data.get("format")) is not int or "learner" not in data:
        raise InputError(f"{where}: not a file that `learn` wrote")
    if not 1 <= data["format"] <= WORK_FORMAT:
        raise InputError(
            f"{where}: it has format {data['format']} and this extractlab reads up to "
            f"{WORK_FORMAT}: upgrade it"
        )
    with located(where):
        # Any other key, such as a score that someone added, is not read.
        return _checked(Work(**{key: data[key] for key in data.keys() & Work.__dataclass_fields__}))


def _checked(work: Work) -> Work:
    sound = {
        "learner": isinstance(work.learner, str),
        "name": isinstance(work.name, str) and len(work.name) <= MAX_NAME,
        "assignment": isinstance(work.assignment, str) and len(work.assignment) <= MAX_NAME,
        "answers": _holds(work.answers, dict, str)
        and all(len(answer) <= MAX_ANSWER for answer in work.answers.values()),
        "results": _holds(work.results, dict, list)
        and all(_holds(results, list, str) for results in work.results.values()),
        "hints": _holds(work.hints, dict, int) and min(work.hints.values(), default=0) >= 0,
        "rows": _holds(work.rows, list, dict) and len(work.rows) in (0, 2),
        "capstone": _is_capstone(work.capstone),
    }
    for key in sound:
        if not sound[key]:
            raise InputError(f"`{key}` is not as `learn` writes it")
    try:
        for row in [*work.rows, *work.capstone.get("rows", [])]:
            Row.from_json(row)
    except (ValueError, TypeError) as error:
        raise InputError(f"a row of an experiment is damaged: {error}") from None
    work.learner = checked_id(work.learner)
    return work


def _is_capstone(run: Any) -> bool:
    match run:
        case {"model": str(), "recorded": bool(), "modes": [str(), str()], "rows": rows}:
            return _holds(rows, list, dict)
    return bool(run == {})


def _holds(value: Any, container: type, item: type) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, container) and all(type(each) is item for each in items)
