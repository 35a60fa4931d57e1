"""Gradescope: results.json for one submission, and the autograder that asks for it."""

import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any

from ...plumbing.errors import InputError
from ...plumbing.parsing import parse_json, read_text
from ...plumbing.paths import CONFIGS, INSTALLED, LESSON
from ..assignment import Assignment
from ..work import learner_id
from .grading import Graded, review
from .hand_ins import read_hand_ins
from .learners import Learner, choose_file
from .points import tidy

_PACKAGE = Path(__file__).resolve().parents[2]
_MAX_METADATA_BYTES = 256 << 20  # It holds the results of every earlier submission.
_SCRIPTS = ("setup.sh", "run_autograder")


def results(path: Path, assignment: Assignment) -> dict[str, Any]:
    """Only what is marked automatically is scored. The rest is shown, to be marked by hand."""
    metadata = _metadata(path.resolve().parent / "submission_metadata.json")
    users = [user for user in metadata.get("users") or [] if isinstance(user, dict)]
    ids = {
        learner_id(str(user[key])) for user in users for key in ("email", "sid") if user.get(key)
    }
    ids |= {each.partition("@")[0] for each in ids}
    learner = Learner("", files=read_hand_ins(path, assignment, ()))
    choose_file(learner, ids)
    work = learner.work
    if not work:
        reasons = [f"{each.file}: {why}" for each, why in learner.set_aside.items()]
        if learner.status == "duplicate":
            reasons = ["These files give different answers. Hand in just one of them."]
        advice = reasons[:20] or ["Hand in outputs/course/submission-ID.json."]
        output = "\n".join(["Nothing could be graded.", *advice])
        return {"score": 0, "output": output, "output_format": "text"}
    graded = learner.grade(assignment, _lateness(metadata, users, assignment))
    told = learner.remarks + learner.flags  # They can mend these, and hand in again.
    if ids and work.learner not in ids:
        learner.flags.append(f"the file has the id {work.learner!r}, which is not this learner's")
    answered = sum(each.name in work.answers for each in graded.assignment.exercises)
    summary = f"Read {answered} of {len(graded.assignment.exercises)} answers by {work.learner}."
    tests = list(_tests(graded))
    if learner.flags:
        flags = "\n".join(learner.flags)
        tests.append({"name": "For the instructor", "output": flags, "visibility": "hidden"})
    return {
        "score": graded.so_far,
        "output": "\n".join([summary, *told]),
        "output_format": "text",
        "test_output_format": "text",
        "tests": tests,
    }


def _tests(graded: Graded) -> Iterator[dict[str, Any]]:
    # A learner who saw the verdicts could change the answers and hand the file in again.
    later = {"visibility": "after_published"}
    for mark in graded.automatic:
        said = "Right." if mark.is_right else "No answer."
        if mark.remark:
            said = review(mark)
        score = {"score": mark.points, "max_score": mark.exercise.marks}
        yield {"name": mark.exercise.name, **score, "output": said, **later}
    if graded.penalty:
        output = f"Days late: {graded.days_late}."
        yield {"name": "Late", "score": -graded.penalty, "max_score": 0, "output": output, **later}
    for mark in graded.by_hand:
        name = f"{mark.exercise.name} (marked by hand, out of {tidy(mark.exercise.marks)})"
        rubric = f"Rubric:\n{mark.exercise.rubric}" if mark.exercise.rubric else ""
        parts = (mark.exercise.ask, mark.answer, mark.remark, rubric)
        yield {"name": name, "output": "\n\n".join(filter(None, parts)), **later}


def _metadata(path: Path) -> dict[str, Any]:
    data = parse_json(read_text(path, _MAX_METADATA_BYTES), str(path)) if path.exists() else {}
    if not isinstance(data, dict):
        raise InputError(f"{path} is not Gradescope's metadata")
    return data


def _lateness(
    metadata: dict[str, Any], users: list[dict[str, Any]], assignment: Assignment
) -> timedelta:
    """By Gradescope's own due date, which is the learner's where they have an extension."""
    if "created_at" not in metadata:
        return timedelta()
    try:
        handed_in = datetime.fromisoformat(metadata["created_at"])
        dates = ((each.get("assignment") or {}).get("due_date") for each in (*users, metadata))
        stated = next(filter(None, dates), None)
        due = datetime.fromisoformat(stated) if stated else assignment.due or handed_in
        return max(handed_in - due.replace(tzinfo=due.tzinfo or handed_in.tzinfo), timedelta())
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"a date in Gradescope's metadata cannot be read: {error}") from None


def write_autograder(file: IO[bytes], assignment: Assignment) -> None:
    """This very extractlab, laid out as it is installed. The same input gives the same bytes."""
    # Read as text, since bash cannot run the line ends of a checkout on Windows.
    contents = {
        name: read_text(CONFIGS / "gradescope" / name, 1 << 20).encode() for name in _SCRIPTS
    }
    if assignment.source:
        contents["assignment.toml"] = assignment.source.encode()
    for folder, place in ((_PACKAGE, ""), (CONFIGS, "configs/"), (LESSON, "lesson/")):
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            is_data = INSTALLED and inner.parts[0] == "data"
            if path.is_file() and "__pycache__" not in inner.parts and not is_data:
                contents[f"extractlab/{place}{inner.as_posix()}"] = path.read_bytes()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in contents.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, or the modes below would be ignored.
            member.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
