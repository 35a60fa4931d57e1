"""One learner's course: what is done, what each exercise asks, and taking an answer.

It neither reads nor prints, so the terminal, the worksheet and the lab follow the same rules.
"""

from contextlib import nullcontext
from pathlib import Path

from ...plumbing.console import printable
from ...plumbing.errors import InputError, WorkError
from ...plumbing.files import replacing
from ...plumbing.inputs import own_files
from ...plumbing.parsing import read_text
from ..assignment import Assignment
from ..assignment_file import read_assignment
from ..experiment import Step
from ..kinds import Edit, Exercise, Prediction
from ..work import MAX_ANSWER, MAX_BYTES, MAX_NAME, WORK_FORMAT, Work, file_stem, read_work

ASSIGNMENT = "assignment.toml"
PROGRESS = "progress.json"
ABOUT_THE_ID = (
    "Your id chooses your questions. In a class, type the one that your instructor asks for. "
    "On your own, any word will do."
)


def saved_work(folder: Path, learner: str | None = None) -> Work | None:
    """The work in progress.json, or else in `learner`'s submission, or else in the only one."""
    if (path := folder / PROGRESS).exists():
        advice = "Move it away to carry on from your submission file"
    else:
        found = list(folder.glob(f"submission-{file_stem(learner) if learner else '*'}.json"))
        if len(found) != 1:
            return None
        path, advice = found[0], "Move it away to start again"
    try:
        with own_files():
            return read_work(path)
    except InputError as error:
        raise InputError(f"{error}. {advice}") from None


def chosen_assignment(folder: Path, given: Path | None) -> Assignment:
    """The `given` file, or else the one given last time, or else the whole course."""
    saved = folder / ASSIGNMENT
    with nullcontext() if given else own_files():
        return read_assignment(given or (saved if saved.exists() else None))


class Course:
    def __init__(self, work: Work, folder: Path, assignment: Assignment):
        self.work, self.folder, self.assignment = work, folder, assignment.set_for(work.format)
        self.exercises = self.assignment.exercises
        self.submission = folder / f"submission-{file_stem(work.learner)}.json"

    def save(self) -> None:
        """The submission is kept up to date, so unfinished work can be handed in too."""
        self.work.save(self.folder / PROGRESS)
        self.work.save(self.submission)

    def remaining(self) -> list[Exercise]:
        """What is left to do, with the optional exercises last."""
        left = [exercise for exercise in self.exercises if not exercise.is_done(self.work)]
        return sorted(left, key=lambda exercise: exercise.optional)

    def state(self, exercise: Exercise) -> str:
        return "done" if exercise.is_done(self.work) else "optional" * exercise.optional

    def text(self, exercise: Exercise) -> str:
        if isinstance(exercise, Edit):
            return f"{exercise.text(self.work)}\n\n  Edit {self.file(exercise)}"
        return exercise.text(self.work)

    def hint(self, exercise: Exercise) -> str:
        """The next hint; after the last, the last again."""
        if not exercise.hints:
            return "There is no hint for this one."
        count = min(self.work.hints.get(exercise.name, 0) + 1, len(exercise.hints))
        self.work.hints[exercise.name] = count
        self.save()
        return f"Hint {count} of {len(exercise.hints)}: {exercise.hints[count - 1]}"

    def awaited(self, exercise: Exercise) -> str | None:
        """The first step of the experiment that `exercise` follows and that is still to do."""
        before = self.exercises[: self.exercises.index(exercise)] if exercise.needs else ()
        steps = (each for each in before if isinstance(each, Step))
        return next((each.name for each in steps if not each.is_done(self.work)), None)

    def obstacle(self, exercise: Exercise) -> str | None:
        """What must happen before `exercise` can be answered."""
        if earlier := self.awaited(exercise):
            return f"`{exercise.name}` comes after `{earlier}`."
        rows, obstacle = self.work.rows, exercise.obstacle(self.work, self.folder)
        if self.work.rows != rows:
            self.save()
        return obstacle

    def check(self, exercise: Exercise, typed: str) -> str:
        """What would be saved. What is no answer at all is refused, so a slip costs nothing."""
        if len(typed) > MAX_ANSWER:
            raise InputError(f"an answer has at most {MAX_ANSWER:,} characters")
        return exercise.stored(self.work, typed)

    def answer(self, exercise: Exercise, typed: str) -> str:
        """Store the answer, and only then say what it was worth."""
        if exercise.is_final(self.work):
            return f"Your first answer stands: {self.work.answers[exercise.name]}"
        stored = self.check(exercise, typed)
        if isinstance(exercise, Edit):
            self.file(exercise, stored)
            return self.check_file(exercise)
        exercise.store(self.work, stored)
        self.save()
        return exercise.reply(self.work)

    def source(self, exercise: Edit) -> str:
        """The learner's file. A missing one comes back as last checked, or else as the starter."""
        if (path := self.folder / exercise.starter.name).exists():
            with own_files():
                return read_text(path, MAX_BYTES)
        return self.work.answers.get(exercise.name) or exercise.starter.read_text(encoding="utf-8")

    def file(self, exercise: Edit, source: str | None = None) -> Path:
        """Where the learner's file is, once `source` has been written to it."""
        path = self.folder / exercise.starter.name
        if source is not None or not path.exists():
            text = self.source(exercise) if source is None else source
            with replacing(path) as file:
                file.write(text)
        return path

    def check_file(self, exercise: Edit) -> str:
        path = self.file(exercise)
        try:
            if len(source := self.source(exercise)) > MAX_ANSWER:
                raise InputError(f"{path} has over {MAX_ANSWER:,} characters: shorten it")
            told, results = exercise.tried(self.work, path, source)
        except (InputError, WorkError) as error:
            return str(error)
        if source != exercise.starter.read_text(encoding="utf-8"):
            self.work.answers[exercise.name] = source
            self.work.results |= {exercise.name: results} if results else {}
            self.save()
        return told

    def standing(self) -> str:
        made = [each for each in self.assignment.of_kind(Prediction) if each.is_done(self.work)]
        right = sum(each.is_right(self.work) for each in made)
        core, extra = (
            [each.is_done(self.work) for each in self.exercises if each.optional == optional]
            for optional in (False, True)
        )
        more = f", and {sum(extra)} of {len(extra)} optional ones" * any(extra)
        return (
            f"{sum(core)} of {len(core)} exercises done{more}; "
            f"{right} of {len(made)} predictions right at the first try."
        )


def enrolled(
    folder: Path,
    assignment: Assignment,
    learner: str,
    name: str = "",
    work_format: int | None = None,
) -> Course:
    """The course of `learner`, begun if it is new. The assignment is saved beside it."""
    work = saved_work(folder, learner) or Work(learner, format=work_format or WORK_FORMAT)
    if work.learner != learner:
        raise InputError(
            f"the work in {folder} is for {work.learner!r}, and {learner!r} gets other questions: "
            "give each learner an --out of their own"
        )
    if work_format not in (None, work.format):
        raise InputError(
            f"the worksheet has other questions than the work in {folder}, which another version "
            "began: write a new worksheet, or choose another --out"
        )
    work.name, work.assignment = printable(name.strip() or work.name)[:MAX_NAME], assignment.title
    if assignment.source and assignment.source != _saved_source(folder):
        with replacing(folder / ASSIGNMENT) as file:
            file.write(assignment.source)
    course = Course(work, folder, assignment)
    course.save()
    return course


def _saved_source(folder: Path) -> str:
    with own_files():
        return read_text(path, MAX_BYTES) if (path := folder / ASSIGNMENT).exists() else ""
