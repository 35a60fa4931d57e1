"""The learner's files. They are read afresh for each request, so `learn` may be used in between."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..course.assignment import Assignment
from ..course.learn.course import Course, enrolled, saved_work
from ..course.work import MAX_ANSWER, MAX_BYTES, Work, checked_id
from ..plumbing.errors import InputError
from ..plumbing.files import json_line, sole_writer, updating
from ..plumbing.inputs import own_files
from ..plumbing.parsing import parse_json, read_text

GUESSES = "guesses.json"  # What was said at each "Predict". It is neither marked nor handed in.
GUESSES_FORMAT = 1


class ProgressFiles:
    def __init__(self, folder: Path, assignment: Assignment):
        self.folder, self._assignment = folder, assignment
        self._turn = threading.Lock()

    def course(self) -> Course:
        """For reading only. Until there is an id, its learner is the empty one."""
        return Course(saved_work(self.folder) or Work(""), self.folder, self._assignment)

    @contextmanager
    def writing(self) -> Iterator[Course]:
        with self._turn, sole_writer(self.folder):
            if not (course := self.course()).work.learner:
                raise InputError("give your id first: reload this page")
            yield course

    def enrol(self, typed: str, name: str) -> None:
        with self._turn, sole_writer(self.folder):
            enrolled(self.folder, self._assignment, checked_id(typed), name)

    def guesses(self) -> dict[str, str]:
        if not (path := self.folder / GUESSES).exists():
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
        with self._turn:
            guesses = {key: typed.strip()} | self.guesses()
            with updating(self.folder / GUESSES) as file:
                file.write(json_line({"format": GUESSES_FORMAT, "guesses": guesses}) + "\n")
