"""The learner's files. They are read afresh for each request, so `learn` can be open too."""

from pathlib import Path

from ..course.assignment import Assignment
from ..course.learn.course import Course, chosen_assignment, enrolled, saved_work
from ..course.work import MAX_ANSWER, MAX_BYTES, Work, checked_id
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, taking_turns, updating
from ..plumbing.inputs import own_files
from ..plumbing.parsing import parse_json, read_text

GUESSES = "guesses.json"  # What was said at each "Predict". It is neither marked nor handed in.
GUESSES_FORMAT = 1


class ProgressFiles:
    def __init__(self, folder: Path, assignment: Assignment):
        self.folder, self._assignment = folder, assignment

    def course(self) -> Course:
        """Until there is an id, its learner is the empty one."""
        # `learn` may have been given an assignment since the lab started.
        assignment = self._assignment
        work = saved_work(self.folder) or Work("")
        if work.learner and work.assignment != assignment.title:
            assignment = chosen_assignment(self.folder, None)
        return Course(work, self.folder, assignment)

    def enrol(self, typed: str, name: str) -> None:
        enrolled(self.folder, self._assignment, checked_id(typed), name)

    def guesses(self) -> dict[str, str]:
        path = self.folder / GUESSES
        if not path.exists():
            return {}
        try:
            with own_files():
                saved = parse_json(read_text(path, MAX_BYTES), str(path))
        except InputError as error:
            raise InputError(f"{error}. Move it away to make your guesses again") from None
        match saved:
            case {"format": 1, "guesses": dict(guesses)}:
                return {key: str(guess) for key, guess in guesses.items()}
        raise InputError(
            f"{path} is damaged, or a later version wrote it: upgrade, or move it away"
        )

    def guess(self, key: str, typed: str) -> None:
        """The first guess stands."""
        if not 0 < len(typed.strip()) <= MAX_ANSWER:
            raise InputError("make a guess first. A wrong one costs nothing")
        with taking_turns(self.folder / GUESSES):
            guesses = {key: typed.strip()} | self.guesses()
            with updating(self.folder / GUESSES) as file:
                file.write(json_line({"format": GUESSES_FORMAT, "guesses": guesses}) + "\n")
